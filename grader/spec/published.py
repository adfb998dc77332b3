"""The code that students may have seen: what they are given, and the samples that ship with Bellmark."""

from collections.abc import Mapping
from functools import cache

from grader.intake.archive import pack, read_archive
from grader.spec.bundled import BUNDLED, bundled_names
from grader.spec.starter import FOR_STUDENTS


def with_published(name: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A spec's files, with all that anyone can read added under `starter/` and `samples/`."""
    found = {f"starter/given/{path.name}": path.read_bytes() for path in FOR_STUDENTS.iterdir() if path.is_file()}
    for bundled in bundled_names():
        for path, content in _files_of(bundled).items():
            folder, _, rest = path.partition("/")
            if folder in ("starter", "samples") and not (bundled == name and files.get(path) == content):
                found[f"{folder}/{bundled} {rest}"] = content
    return found | dict(files)


@cache
def _files_of(bundled: str) -> Mapping[str, bytes]:
    return read_archive(bundled, pack(BUNDLED / bundled)).files
