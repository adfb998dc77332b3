"""The MATLAB code in a submission: M-files in any encoding, and live scripts."""

import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import PurePosixPath
from xml.etree import ElementTree

from grader.intake.submission import Submission
from grader.runtimes.base import EntryError

MAX_SOURCE_BYTES = 2_000_000

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def stem(path: str) -> str:
    return PurePosixPath(path).stem


def read_sources(submission: Submission) -> dict[str, str]:
    """The code of each file. A live script counts unless it is damaged, or an M-file has its name."""
    paths = sorted(submission.files)
    sources = {path: submission.files[path] for path in paths if path.lower().endswith(".m")}
    exported = {stem(path).lower() for path in sources}
    size = sum(map(len, sources.values()))
    for path in paths:
        is_live = path.lower().endswith(".mlx") and stem(path).lower() not in exported
        if is_live and size <= MAX_SOURCE_BYTES and (document := _live_document(submission.files[path])):
            size += len(document)
            if code := _live_code(document):
                sources[path] = code.encode()
    if size > MAX_SOURCE_BYTES:
        raise EntryError(
            f"The M-files and live scripts hold more than {MAX_SOURCE_BYTES:,} bytes.",
            "Leave out toolboxes, and keep data in .mat files.",
        )
    return {path: _decoded(data) for path, data in sources.items()}


def _decoded(data: bytes) -> str:
    """Before R2020a, MATLAB saved in the system's code page. Only comments and text depend on the guess."""
    text = data.decode("latin-1")
    for encoding in ("utf-16",) if data[:2] in (b"\xff\xfe", b"\xfe\xff") else ("utf-8-sig", "gbk"):
        with suppress(UnicodeError):
            text = data.decode(encoding)
            break
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _live_document(data: bytes) -> bytes | None:
    with (
        suppress(zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, EOFError),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        member = archive.getinfo("matlab/document.xml")
        # Python unpacks the other methods with no limit on their size.
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(member) as document:
                return document.read(MAX_SOURCE_BYTES + 1)
    return None


def _live_code(document: bytes) -> str:
    """The code paragraphs, whose lines the Live Editor numbers in one sequence."""
    text = document.decode(errors="replace")
    if "<!DOCTYPE" in text:
        return ""
    try:
        body = ElementTree.fromstring(text)
    except ElementTree.ParseError:
        return ""
    # A paragraph with a slider or a menu is there twice, and the last form is the plain one.
    for alternatives in body.findall(".//{*}AlternateContent"):
        del alternatives[:-1]
    return "\n".join(
        "".join(run.text or "" for run in paragraph.iterfind(f"{_WORD}r/{_WORD}t"))
        for paragraph in body.iter(f"{_WORD}p")
        if paragraph.find(f"{_WORD}pPr//{_WORD}pStyle[@{_WORD}val='code']") is not None
    )
