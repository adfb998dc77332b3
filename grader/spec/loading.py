"""A bundled name, a folder or an upload becomes a Spec."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from grader.declaration import FieldError, Place, likely_meant
from grader.errors import RejectedError, SpecError
from grader.intake.archive import pack, read_archive
from grader.intake.submission import Submission
from grader.intake.text import quoted
from grader.intake.zips import write_zip
from grader.spec.bundled import BUNDLED, SPEC_FILE, bundled_names
from grader.spec.definition import Definition
from grader.spec.document import Document


@dataclass(frozen=True, eq=False)
class Spec:
    definition: Definition
    files: Mapping[str, bytes]
    digest: str
    document: Document

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def title(self) -> str:
        return self.definition.title

    @property
    def max_score(self) -> float:
        return self.definition.points

    def files_under(self, folder: str) -> dict[str, bytes]:
        prefix = f"{folder}/"
        return {path.removeprefix(prefix): content for path, content in self.files.items() if path.startswith(prefix)}

    @contextmanager
    def pointing_at_mistakes(self) -> Iterator[None]:
        """For the mistakes that show only when worlds are built and solved."""
        try:
            yield
        except FieldError as mistake:
            raise self.document.error(mistake) from None


def load_spec(name_or_folder: str) -> Spec:
    path = Path(name_or_folder)
    folder = path.parent if path.name == SPEC_FILE else path
    if not (folder / SPEC_FILE).is_file():
        if name_or_folder not in bundled_names():
            if others := [path] if path.is_file() else sorted(path.glob("*.y*ml*")):
                raise SpecError(f"{quoted(str(others[0]))} is not a spec. A spec is a folder with a {SPEC_FILE}.")
            raise SpecError(
                f"{quoted(name_or_folder)} is neither a folder with a {SPEC_FILE} nor a bundled spec. "
                + likely_meant(name_or_folder, bundled_names())
            )
        folder = BUNDLED / name_or_folder
    try:
        archive = pack(folder)
    except RejectedError as error:
        raise SpecError(str(error)) from None
    return read_spec(archive, str(folder / SPEC_FILE))


def pack_spec(spec: Spec) -> bytes:
    return write_zip(sorted(spec.files.items()))


def read_spec(archive: bytes, shown_as: str = SPEC_FILE) -> Spec:
    try:
        folder = read_archive("the spec", archive)
    except RejectedError as error:
        raise SpecError(str(error)) from None
    if SPEC_FILE not in folder.files:
        raise SpecError(f"The spec has no {SPEC_FILE} at its top.")
    document = Document(shown_as, folder.files[SPEC_FILE])
    spec = Spec(document.read_as(Definition), folder.files, Submission("", folder.files).digest, document)
    with spec.pointing_at_mistakes():
        _require_named_files(spec)
    return spec


def _require_named_files(spec: Spec) -> None:
    definition = spec.definition
    named: dict[Place, tuple[str, ...]] = {
        ("worlds", name, field): paths
        for name, world in definition.worlds.items()
        for field, paths in world.named_files().items()
    }
    named |= {("checks", index): check.named_files() for index, check in enumerate(definition.checks)}
    for place, paths in named.items():
        for path in paths:
            if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
                raise FieldError(f"{path} is outside the spec's folder. Copy it in, and name the copy.", *place)
            if path not in spec.files:
                beside = [other for other in spec.files if not other.startswith(("samples/", "starter/"))]
                raise FieldError(f"The spec's folder has no file {path}. {likely_meant(path, beside)}", *place)
            if path.startswith("starter/"):
                raise FieldError(f"Students get all of starter/, and {path} is the grader's. Move it out.", *place)
