"""Reading and writing the zip format safely. What the files mean is left to the caller."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO

from grader.errors import RejectedError
from grader.intake.litter import Parts
from grader.intake.text import harmless, quoted

_REMAKE = "Make a new zip with your system's own Compress or Send to command."
_OTHER_FORMATS = (
    (rb"Rar!", "a RAR archive"),
    (rb"7z\xbc\xaf", "a 7z archive"),
    (rb"\x1f\x8b", "a gzip or tar.gz archive"),
    (rb"BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd", "a compressed tar archive"),
    (rb"(?!PK\x03\x04).{257}ustar", "a tar archive"),
    (rb"%PDF", "a PDF"),
)
_METHODS = {9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "XZ", 98: "PPMd"}
_NAME_CODE_PAGES = ["cp437", "cp866", "gb18030", "cp932", "cp950", "cp949"]
_ENCRYPTED, _UTF8_NAME = 0x41, 0x800
_UNICODE_PATH_FIELD = 0x7075
_LOCAL_HEADER_BYTES = 30
# All that zipfile raises on malformed bytes.
_MALFORMED = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, OverflowError, ValueError)


@dataclass(frozen=True)
class Member:
    name: str  # decoded and harmless, with forward slashes, and not yet checked
    info: zipfile.ZipInfo

    @property
    def parts(self) -> Parts:
        return tuple(part for part in self.name.split("/") if part not in ("", "."))

    @property
    def is_folder(self) -> bool:
        marked = stat.S_ISDIR(self.info.external_attr >> 16) or bool(self.info.external_attr & 0x10)
        return self.name.endswith("/") or (marked and not self.info.file_size)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16)

    @property
    def escapes(self) -> bool:
        # Dropbox writes an entry for "/" itself, which has no parts.
        return bool(self.parts) and (".." in self.parts or bool(re.match(r"/|[A-Za-z]:/", self.name)))


class _Capped:
    """zipfile reads the central directory in one call, so a cap on each read bounds what it will parse."""

    def __init__(self, file: BinaryIO, cap: int | None, label: str) -> None:
        self.cap, self._file, self._label = cap, file, label
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if self.cap is not None and size > self.cap:
            raise RejectedError(f"{self._label} lists far too many files. Leave out environments, data sets and logs.")
        return self._file.read(size)


class ZipReader:
    """A zip's members. Every fault is a RejectedError that begins with `label` or names the member."""

    def __init__(self, label: str, file: BinaryIO, max_directory_bytes: int) -> None:
        self.label = label
        _check_signature(label, file.read(512))
        capped = _Capped(file, max_directory_bytes, label)
        cut_off = RejectedError(
            f"{label} is cut off or damaged: its list of files cannot be read. "
            "The copy or download probably did not finish. Make the zip again, and check that it opens."
        )
        try:
            self._zip = zipfile.ZipFile(capped)
        except NotImplementedError:
            raise RejectedError(f"{label} uses a zip feature that is not supported. {_REMAKE}") from None
        except _MALFORMED:
            raise cut_off from None
        capped.cap = None
        infos = self._zip.infolist()
        by_offset = sorted(infos, key=lambda info: info.header_offset)
        # In a cut-off file, zipfile may find the directory of a zip that was stored inside it.
        if infos and not 0 <= by_offset[0].header_offset <= 4:
            raise cut_off
        for first, second in pairwise(by_offset):
            if first.header_offset + _LOCAL_HEADER_BYTES + first.compress_size > second.header_offset:
                raise RejectedError(f"{label} is damaged: its files overlap, as in a zip bomb. {_REMAKE}")
        self.members = [Member(name, info) for name, info in zip(_names(infos), infos, strict=True)]

    def read(self, member: Member) -> bytes:
        """Never unpacks more than the size that the member declares, which the caller has checked."""
        info, where = member.info, f"{quoted(member.name)} in {self.label}"
        if info.flag_bits & _ENCRYPTED:
            raise RejectedError(f"{self.label} is protected by a password. Make the zip again without one.")
        # zipfile would unpack bzip2 and LZMA with no bound on their output.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            method = _METHODS.get(info.compress_type, f"method {info.compress_type}")
            raise RejectedError(
                f"{where} is compressed with {method}, which is not supported. "
                "Make the zip again with the standard method, Deflate."
            )
        with suppress(NotImplementedError, *_MALFORMED), self._zip.open(info) as stream:
            content = stream.read(info.file_size + 1)
            if len(content) == info.file_size:
                return content
        raise RejectedError(f"{where} is damaged: it does not match its size and checksum (CRC). {_REMAKE}")


def write_zip(members: Iterable[tuple[str, bytes]]) -> bytes:
    """The same members give the same bytes. A folder's name ends in a slash."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            info = zipfile.ZipInfo(name)
            info.create_system = 3
            info.external_attr = (0o40755 if name.endswith("/") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED if content else zipfile.ZIP_STORED)
    return buffer.getvalue()


def _check_signature(label: str, start: bytes) -> None:
    if not start:
        raise RejectedError(f"{label} is empty (0 bytes). Make the zip again, and check that it opens.")
    advice = "Put your files in a folder and compress that as a zip; renaming a file does not make it one."
    for signature, kind in _OTHER_FORMATS:
        if re.match(signature, start, re.DOTALL):
            raise RejectedError(f"{label} is {kind}, not a zip. {advice}")
    if not start.startswith(b"PK"):
        raise RejectedError(f"{label} is not a zip file. {advice}")


def _names(infos: list[zipfile.ZipInfo]) -> Iterator[str]:
    # Decoding comes before splitting: in GBK and Shift JIS, half of a character can be a backslash.
    stated = [_stated_name(info) for info in infos]
    legacy = [info.orig_filename for info, name in zip(infos, stated, strict=True) if name is None]
    code_page = _code_page(legacy) if legacy else "cp437"
    for info, name in zip(infos, stated, strict=True):
        if name is None:
            name = info.orig_filename.encode("cp437").decode(code_page, errors="replace")
        yield harmless(name).replace("\\", "/")


def _code_page(names: list[str]) -> str:
    import chardet  # slow to load, and few zips need it

    sample = "\n".join(names[:200]).encode("cp437")
    return chardet.detect(sample, include_encodings=_NAME_CODE_PAGES, no_match_encoding="cp437")["encoding"] or "cp437"


def _stated_name(info: zipfile.ZipInfo) -> str | None:
    """The name, if it is in Unicode: flagged, in Info-ZIP's field, or unflagged as macOS has it."""
    if info.flag_bits & _UTF8_NAME or info.orig_filename.isascii():
        return info.orig_filename
    raw, position = info.orig_filename.encode("cp437"), 0
    while position + 4 <= len(info.extra):
        field, size = struct.unpack_from("<HH", info.extra, position)
        body = info.extra[position + 4 : position + 4 + size]
        if field == _UNICODE_PATH_FIELD and body[:5] == struct.pack("<BI", 1, zlib.crc32(raw)):
            return body[5:].decode(errors="replace")
        position += 4 + size
    with suppress(UnicodeDecodeError):
        return raw.decode()
    return None
