"""A Canvas or Moodle bulk download becomes one archive for each person."""

import io
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Literal

from grader.errors import RejectedError
from grader.intake.archive import (
    ARCHIVE_SUFFIXES,
    MAX_FOLDER_DEPTH,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    check_archive_size,
    check_contents,
    enclosing_folders,
    link_error,
    read_archive,
)
from grader.intake.litter import Litter
from grader.intake.submission import Submission
from grader.intake.text import quoted
from grader.intake.zips import Member, ZipReader, write_zip

MAX_BULK_BYTES = 4096 * MEGABYTE  # packed, and also unpacked
MAX_BULK_DIRECTORY_BYTES = 16 * MEGABYTE
MAX_BULK_PEOPLE = 10_000
MAX_BULK_EXPANSION = 20  # times the download's size, after room for two of the largest submissions

_LONGEST_NAME = 2000
_ATTACHMENT = r"_(?:(?P<attachment>[1-9]\d*)_(?=.)|(?=(?:text|link)\.html$))(?P<file>[^/]+)"
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)" + _ATTACHMENT)
_CANVAS = re.compile(r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)" + _ATTACHMENT)
_MOODLE = re.compile(r"(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_)(?P<file>.+)")
_MOODLE_ANONYMOUS = {"Participant", "Participante", "Partecipante", "Deelnemer", "Teilnehmerin"}
_HINT = re.compile(r"_\d+_[1-9]|anon_|_assignsubmission_")  # spares ordinary zips the rest
_RESUBMITTED = re.compile(r"-[1-9]\d?(?=(\.tar)?\.\w+$)")


@dataclass(frozen=True)
class BulkEntry:
    system: Literal["canvas", "moodle"]
    person_name: str
    external_id: str  # Canvas's user id or anonymous id, or the n of Moodle's "Participant n"
    late: bool
    anonymous: bool
    archive_name: str
    archive: bytes = field(repr=False)
    problem: str = ""  # why this person's files could not be taken out; `archive` is then empty

    def read(self) -> Submission:
        if self.problem:
            raise RejectedError(self.problem)
        return read_archive(self.archive_name, self.archive)


@dataclass(frozen=True)
class _Upload:
    owner: BulkEntry
    file: str
    member: Member
    is_attachment: bool  # rather than text that was typed into the page
    is_distinctive: bool  # a student's own file would hardly have such a name


def split_bulk(name: str, data: bytes | Path) -> list[BulkEntry] | None:
    """None when this is not a bulk download, which the list of files alone decides."""
    if isinstance(data, bytes):
        return _split(name, io.BytesIO(data), len(data))
    if not data.is_file():
        return None
    try:
        with data.open("rb") as file:
            return _split(name, file, data.stat().st_size)
    except OSError as error:
        raise RejectedError(f"{quoted(name)} cannot be read: {error.strerror}.") from None


def _split(name: str, file: BinaryIO, size: int) -> list[BulkEntry] | None:
    try:
        reader = ZipReader(quoted(name), file, MAX_BULK_DIRECTORY_BYTES)
    except RejectedError:
        return None  # read_archive names the cause
    uploads, strays = _recognise(reader.members)
    if not _is_bulk(uploads, strays):
        return None
    by_person: dict[str, list[_Upload]] = {}
    for upload in uploads:
        by_person.setdefault(upload.owner.external_id, []).append(upload)
    if size > MAX_BULK_BYTES or len(by_person) > MAX_BULK_PEOPLE:
        raise RejectedError(
            f"{quoted(name)} is over the limit of {MAX_BULK_BYTES // MEGABYTE} MB or {MAX_BULK_PEOPLE:,} "
            "people for a bulk download. Download one section or group at a time."
        )

    entries = []
    room = min(MAX_BULK_BYTES, 2 * MAX_UNPACKED_BYTES + MAX_BULK_EXPANSION * size)
    # Smallest first, so that a huge upload takes room from nobody else.
    for theirs in sorted(by_person.values(), key=_size):
        entry = _entry(reader, theirs, room)
        room -= _size(theirs) if _size(theirs) <= MAX_UNPACKED_BYTES else 0
        entries.append(entry)
    for stray in strays:
        problem = f"{quoted(stray)} in {quoted(name)} is not named after a person. Hand it in by itself."
        entries.append(BulkEntry(uploads[0].owner.system, "", "", False, False, stray, b"", problem))
    return sorted(entries, key=lambda entry: (entry.person_name, entry.external_id))


def _recognise(members: list[Member]) -> tuple[list[_Upload], list[str]]:
    """People's uploads, and the names of any other files."""
    files = [member for member in members if member.parts and not member.is_folder]
    if not any(_HINT.search(member.name) for member in files):
        return [], []
    litter = Litter(member.parts for member in files)
    # What is too deep to look through cheaply stays, and gets its owner a refusal.
    files = [m for m in files if len(m.parts) > 2 * MAX_FOLDER_DEPTH or m.parts not in litter]
    if not files:
        return [], []
    # A download that was unpacked and zipped again has gained a folder.
    shared = enclosing_folders([member.parts for member in files], ())
    depth = next((at for at, folder in enumerate(shared) if "_assignsubmission_" in folder), len(shared))
    uploads, strays = [], []
    for member in files:
        path = "/".join(member.parts[depth:])
        if upload := _upload(path, member):
            uploads.append(upload)
        else:
            strays.append(path)
    return uploads, strays


def _upload(path: str, member: Member) -> _Upload | None:
    if len(path) > _LONGEST_NAME:
        return None
    if match := _MOODLE.fullmatch(path):
        anonymous = match["name"] in _MOODLE_ANONYMOUS
        owner = BulkEntry("moodle", "" if anonymous else match["name"], match["id"], False, anonymous, "", b"")
        return _Upload(owner, match["file"], member, match["plugin"] == "file", True)
    if "/" not in path and (match := _CANVAS_ANONYMOUS.fullmatch(path) or _CANVAS.fullmatch(path)):
        anonymous = match.re is _CANVAS_ANONYMOUS
        name = "" if anonymous else match["name"]
        owner = BulkEntry("canvas", name, match["id"], bool(match["late"]), anonymous, "", b"")
        distinctive = len(match["attachment"] or "") >= 3 or _is_archive(path)
        return _Upload(owner, match["file"], member, bool(match["attachment"]), distinctive)
    return None


def _is_bulk(uploads: list[_Upload], strays: list[str]) -> bool:
    """A student's own plot_1_500_rewards.png must not make a class out of one submission."""
    people = {(upload.owner.external_id, upload.owner.person_name) for upload in uploads}
    systems = {upload.owner.system for upload in uploads}
    if len(systems) != 1 or len(strays) > len(people):
        return False
    if systems == {"moodle"}:
        return not strays or len(people) > 1
    if strays and sum(_is_archive(upload.file) for upload in uploads) < 2:
        return False
    one_name_each = len(people) == len(dict(people))
    return one_name_each and any(upload.is_distinctive for upload in uploads)


def _entry(reader: ZipReader, uploads: list[_Upload], room: int) -> BulkEntry:
    owner = replace(uploads[0].owner, late=any(upload.owner.late for upload in uploads))
    uploads = [upload for upload in uploads if upload.is_attachment] or uploads
    names = [upload.file for upload in uploads]
    if owner.system == "canvas":
        names = _as_uploaded(names)
    is_packed = len(names) == 1 and _is_archive(names[0])
    made_up = f"{owner.person_name or 'anonymous'}_{owner.external_id}.zip"
    entry = replace(owner, archive_name=names[0].rpartition("/")[2] if is_packed else made_up)
    label = quoted(entry.archive_name)
    try:
        if is_packed:
            check_archive_size(label, _size(uploads))
        check_contents(label, len(uploads), _size(uploads))
        if _size(uploads) > room:
            raise RejectedError(f"The download unpacks to too much to take out {label}. Hand it in by itself.")
        for upload in uploads:
            if upload.member.is_link:
                raise link_error(label, upload.file)
        files: dict[str, bytes] = {}
        for name, upload in zip(names, uploads, strict=True):
            content = reader.read(upload.member)
            if files.setdefault(name, content) != content:
                raise RejectedError(f"{label} has two different files called {quoted(name)}. Hand in one.")
    except RejectedError as error:
        return replace(entry, problem=str(error))
    return replace(entry, archive=files[names[0]] if is_packed else write_zip(sorted(files.items())))


def _as_uploaded(names: list[str]) -> list[str]:
    """Canvas renames a file that it has seen before. task-1.py beside task-2.py is the student's doing."""
    originals = [_RESUBMITTED.sub("", name) for name in names]
    uses = Counter(originals)
    return [original if uses[original] == 1 else name for name, original in zip(names, originals, strict=True)]


def _is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def _size(uploads: list[_Upload]) -> int:
    return sum(upload.member.info.file_size for upload in uploads)
