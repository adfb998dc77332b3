"""A spec's own submissions: right ones, and wrong ones that are filed with the check that they must fail."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import Field, RootModel

from grader.declaration import Declaration, FieldError, likely_meant
from grader.errors import SpecError
from grader.intake.zips import write_zip
from grader.spec.document import Document
from grader.spec.loading import Spec

EXPECTED_FILE = "samples/expected.yaml"
PARTIAL_FILE = "samples/partial.yaml"


class Expected(Declaration):
    fails: str = Field(description="The id of a check.")
    bug: str | None = Field(None, description="The name that the check must give the bug, if it gives one.")


class _Filing(RootModel[dict[str, Expected]]):
    """By the wrong sample's name."""


class _LeftOut(RootModel[dict[str, tuple[str, ...]]]):
    """By the name of a right sample that does only part of the work: the checks that it does not attempt."""


@dataclass(frozen=True)
class Sample:
    name: str
    archive: bytes
    expected: Expected | None = None  # None for a right sample
    leaves_out: tuple[str, ...] = ()


def right_samples(spec: Spec) -> list[Sample]:
    archives = _archives(spec, "samples/right")
    document = Document(PARTIAL_FILE, spec.files.get(PARTIAL_FILE, b"{}"))
    left_out, ids = document.read_as(_LeftOut).root, [check.id for check in spec.definition.checks]
    for name, checks in left_out.items():
        if name not in archives:
            raise document.error(FieldError(f"There is no such right sample. {likely_meant(name, archives)}", name))
        for check in set(checks) - set(ids):
            raise document.error(FieldError(f"{check} is not a check of this spec. {likely_meant(check, ids)}", name))
    return [Sample(f"right/{name}", archive, leaves_out=left_out.get(name, ())) for name, archive in archives.items()]


def wrong_samples(spec: Spec) -> list[Sample]:
    archives = _archives(spec, "samples/wrong")
    document = Document(EXPECTED_FILE, spec.files.get(EXPECTED_FILE, b"{}"))
    filing = document.read_as(_Filing).root
    ids = [check.id for check in spec.definition.checks]
    for name, expected in filing.items():
        if name not in archives:
            raise document.error(FieldError(f"There is no such wrong sample. {likely_meant(name, archives)}", name))
        if expected.fails not in ids:
            message = f"{expected.fails} is not a check of this spec. {likely_meant(expected.fails, ids)}"
            raise document.error(FieldError(message, name, "fails"))
    for name in archives.keys() - filing.keys():
        raise SpecError(f"samples/wrong/{name} is not filed. Add `{name}: {{fails: CHECK}}` to {EXPECTED_FILE}.")
    return [Sample(f"wrong/{name}", archive, filing[name]) for name, archive in archives.items()]


def _archives(spec: Spec, folder: str) -> dict[str, bytes]:
    """A sample is a folder, a zip or one file. A readme or a .gitkeep beside them is none."""
    members = defaultdict[str, dict[str, bytes]](dict)
    for path, content in spec.files_under(folder).items():
        if "/" in path or not path.lower().startswith((".", "readme")):
            members[path.partition("/")[0]][path] = content
    return {
        name: files[name] if name.lower().endswith(".zip") and name in files else write_zip(files.items())
        for name, files in members.items()
    }
