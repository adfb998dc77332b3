"""A zip becomes a Submission, and a folder becomes a zip."""

import io
import os
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from grader.errors import RejectedError
from grader.intake.litter import Litter, Parts
from grader.intake.submission import Submission
from grader.intake.text import harmless, quoted
from grader.intake.zips import Member, ZipReader, write_zip

MEGABYTE = 1024 * 1024
MAX_ARCHIVE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE  # without litter
MAX_FILES = 5000  # without litter; as many folders again
MAX_DIRECTORY_BYTES = 8 * MEGABYTE  # the zip's list of files, litter included
MAX_NESTED_ZIPS = 3
MAX_FOLDER_DEPTH = 32
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024

ARCHIVE_SUFFIXES = (".zip", ".rar", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".md", ".txt", "readme", ".png", ".jpg", ".jpeg", ".svg")
_SLIM_DOWN = "Leave out virtual environments, data sets, videos and saved models."


def read_archive(name: str, data: bytes) -> Submission:
    """The student's files, however they were zipped."""
    label = quoted(name)
    enclosing: Parts = ()
    beside: dict[Parts, bytes] = {}  # the documents that lay next to an inner zip
    for _ in range(MAX_NESTED_ZIPS + 1):
        files, folders = _unpack(label, data, beside.values())
        shared = enclosing_folders(files, folders)
        enclosing += shared
        files = {parts[len(shared) :]: content for parts, content in files.items()}
        inner = _inner_archive(label, files)
        if inner is None:
            # The outer copy of a document is the one that a person sees on opening the zip.
            files |= beside
            empty = _empty_folders(label, files, {parts[len(shared) :] for parts in folders})
            by_path = {"/".join(parts): files[parts] for parts in sorted(files)}
            return Submission(harmless(name), by_path, enclosing, tuple(map("/".join, empty)))
        data = files.pop(inner)
        beside = files | beside
        label = f"{quoted('/'.join(inner))} inside {quoted(name)}"
    raise RejectedError(
        f"{quoted(name)} holds zips within zips, more than {MAX_NESTED_ZIPS} deep. Zip your folder once."
    )


def pack(path: Path) -> bytes:
    """What to hand in for this path: a file as it is, or a folder as a zip."""
    label = quoted(str(path))
    try:
        if path.is_dir():
            data = _pack_folder(label, path)
            check_archive_size(label, len(data))
            return data
        check_archive_size(label, path.stat().st_size)
        return _read_file(path)
    except OSError as error:
        raise RejectedError(f"{quoted(str(error.filename or path))} cannot be read: {error.strerror}.") from None


def name_of(path: Path) -> str:
    """What a submission is called. Not resolve(): a link keeps the name that was typed."""
    return Path(os.path.normpath(path.absolute())).name or "submission"


def check_archive_size(label: str, size: int) -> None:
    if size > MAX_ARCHIVE_BYTES:
        raise RejectedError(
            f"{label} is {size / MEGABYTE:.1f} MB, over the limit of {MAX_ARCHIVE_BYTES // MEGABYTE} MB. " + _SLIM_DOWN
        )


def _unpack(label: str, data: bytes, held: Collection[bytes]) -> tuple[dict[Parts, bytes], list[Parts]]:
    """One zip's files and empty folders. What is `held` from outer zips counts towards the limits."""
    check_archive_size(label, len(data))
    reader = ZipReader(label, io.BytesIO(data), MAX_DIRECTORY_BYTES)
    members = [(parts, member) for member in reader.members if (parts := _checked_path(label, member))]
    litter = Litter(parts for parts, _ in members)
    folders: set[Parts] = set()
    kept: list[tuple[Parts, Member]] = []
    for parts, member in members:
        real = litter.strip(parts)
        if real != parts or member.is_folder:
            folders.add(real[:-1] if litter.is_environment(real) else real)
        elif member.is_link:
            raise link_error(label, member.name)
        else:
            kept.append((parts, member))
    size = sum(member.info.file_size for _, member in kept) + sum(map(len, held))
    check_contents(label, len(kept) + len(held), size)
    check_contents(label, len(folders), 0)

    files: dict[Parts, bytes] = {}
    for parts, member in kept:
        content = reader.read(member)
        if files.setdefault(parts, content) != content:
            raise RejectedError(
                f"{label} holds two different files called {quoted(member.name)}. "
                "Delete the zip and make a new one, rather than adding to it."
            )
    # Some tools write a folder as a file of no bytes.
    for parts in _ancestors([*files, *folders]) | folders:
        if files.get(parts) == b"":
            del files[parts]
    if not files:
        raise RejectedError(f"{label} is empty: it holds none of your files. Zip the folder with your work.")
    if ("[Content_Types].xml",) in files:
        raise RejectedError(f"{label} is an Office or MATLAB document, not a zip. Zip the folder with your work.")
    return files, _empty_folders(label, files, folders)


def _checked_path(label: str, member: Member) -> Parts:
    parts, name = member.parts, quoted(member.name)
    if member.escapes:
        raise RejectedError(
            f"{label} holds the path {name}, which leads outside its folder. "
            "Put all your files in one folder and zip that."
        )
    if len(parts) > MAX_FOLDER_DEPTH + 1:
        raise RejectedError(f"{name} in {label} is more than {MAX_FOLDER_DEPTH} folders deep. Move it up.")
    if len(member.name.encode()) > MAX_PATH_BYTES or any(len(p.encode()) > MAX_NAME_BYTES for p in parts):
        raise RejectedError(
            f"The name {name} in {label} is too long: the limit is {MAX_NAME_BYTES} bytes for a name "
            f"and {MAX_PATH_BYTES} for a path. Shorten it."
        )
    return parts


def check_contents(label: str, count: int, size: int) -> None:
    if count > MAX_FILES:
        raise RejectedError(f"{label} holds more than {MAX_FILES} files or folders. {_SLIM_DOWN}")
    if size > MAX_UNPACKED_BYTES:
        raise RejectedError(
            f"{label} unpacks to {size / MEGABYTE:.1f} MB, over the limit of "
            f"{MAX_UNPACKED_BYTES // MEGABYTE} MB. {_SLIM_DOWN}"
        )


def link_error(label: str, name: str) -> RejectedError:
    return RejectedError(f"{quoted(name)} in {label} is a link. Replace it with a copy of what it points to.")


def _ancestors(paths: Collection[Parts]) -> set[Parts]:
    return {parts[:depth] for parts in paths for depth in range(len(parts))}


def _empty_folders(label: str, files: Collection[Parts], folders: set[Parts]) -> list[Parts]:
    occupied = _ancestors([*files, *folders])
    if clashes := (occupied | folders).intersection(files):
        raise RejectedError(
            f"{label} holds both a file and a folder called {quoted('/'.join(min(clashes)))}. Rename one."
        )
    return sorted(folders - occupied)


def enclosing_folders(files: Collection[Parts], empty_folders: Collection[Parts]) -> Parts:
    places = [*(parts[:-1] for parts in files), *empty_folders]
    first, last = min(places), max(places)
    return tuple(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False)))


def _inner_archive(label: str, files: Collection[Parts]) -> Parts | None:
    """The archive that holds the work, when there is nothing else but documents."""
    rest = sorted(parts for parts in files if not parts[-1].lower().endswith(_DOCUMENTS))
    if not rest or not all(parts[-1].lower().endswith(ARCHIVE_SUFFIXES) for parts in rest):
        return None
    if len(rest) > 1:
        raise RejectedError(
            f"{label} holds no code but several archives, among them {quoted('/'.join(rest[0]))} and "
            f"{quoted('/'.join(rest[1]))}. Unpack the ones that you mean into one folder and zip that."
        )
    return rest[0]


def _read_file(path: Path) -> bytes:
    if not path.is_file():
        raise RejectedError(f"{quoted(str(path))} is not an ordinary file or folder. Leave it out.")
    return path.read_bytes()


def _pack_folder(label: str, root: Path) -> bytes:
    litter = Litter()
    files: list[Parts] = []
    folders: set[Parts] = set()
    size = 0
    pending: list[Parts] = [()]
    while pending:
        folder = pending.pop()
        children = [(*folder, child.name) for child in root.joinpath(*folder).iterdir()]
        litter.notice(children)
        if folder not in litter and not litter.is_environment(folder):
            folders.add(folder)
        for parts in children:
            path = root.joinpath(*parts)
            if parts in litter:
                continue
            if path.is_symlink():
                raise link_error(label, "/".join(parts))
            if path.is_dir():
                pending.append(parts)
            else:
                files.append(parts)
                size += path.stat().st_size
        check_contents(label, max(len(files), len(folders)), size)
    top = name_of(root)
    members = {"/".join((top, *parts)): _read_file(root.joinpath(*parts)) for parts in files}
    members |= {"/".join((top, *parts, "")): b"" for parts in _empty_folders(label, files, folders)}
    return write_zip(sorted((harmless(name), content) for name, content in members.items()))
