"""The host's side of a run of M-files."""

import hashlib
import shutil
import sysconfig
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar

from grader.errors import GraderError
from grader.intake.submission import Submission
from grader.runtimes.base import Call, Language, Target
from grader.runtimes.octave.locate import locate
from grader.runtimes.octave.workspace import GENERATED, Workspace
from grader.sandbox.program import GUEST_FOLDER, WORK_FOLDER, Command, Program

_PACKAGE = Path(__file__).parent
_GUEST = _PACKAGE / "guest"
_OPTIONS = ("--quiet", "--norc", "--no-history", "--no-line-editing", "--no-init-path")
_ENVIRONMENT = {"LC_ALL": "C.UTF-8"}


def _executable() -> Path:
    found = shutil.which("octave-cli", path="/usr/bin")  # the sandbox does not show /usr/local
    if not found:
        raise GraderError("M-files need GNU Octave 7 or later in /usr/bin. Install it: apt install octave")
    return Path(found).resolve()


@cache
def _allocator() -> dict[str, str]:
    """The interpreter allocates for every operation, and jemalloc, which comes with Redis, is quicker at it."""
    found = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "libjemalloc.so.2")
    return {"LD_PRELOAD": str(found), "MALLOC_CONF": "narenas:1,retain:false"} if found.exists() else {}


@cache
def _layer_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted([*_PACKAGE.glob("*.py"), *_GUEST.rglob("*.m")]):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


class OctaveRuntime:
    language: ClassVar[Language] = "matlab"
    suffixes: ClassVar[tuple[str, ...]] = (".m", ".mlx")
    emulated: ClassVar[bool] = True

    def __init__(self, *, lean: bool = True) -> None:
        """Without `lean`, programs run on Octave's own functions and allocator, for comparison."""
        self._lean = lean

    def version(self) -> str:
        # The launcher holds its library's version and a build id, so nothing has to be started.
        build = hashlib.sha256(_executable().read_bytes()).hexdigest()[:16]
        return f"octave-{build}-layer-{_layer_digest()}"

    def locate(self, submission: Submission, target: Target, others: Sequence[Target] = ()) -> str:
        return locate(submission, target)

    def program(self, submission: Submission, entry: str, call: Call) -> Program:
        # It leaves the student's folder first, since their files may have the names of Octave's functions.
        start = f"builtin('cd', '/'); addpath('{GUEST_FOLDER}/run'); "
        start += f"bm_main('{GUEST_FOLDER}', '{WORK_FOLDER}/{GENERATED}')"
        environment = _ENVIRONMENT | _allocator() if self._lean else _ENVIRONMENT
        return Program(
            start=Command((str(_executable()), *_OPTIONS, "--eval", start), environment),
            guest_folder=str(_GUEST),
            files=Workspace(submission, entry, call, self._lean).files,
            folders=(*submission.empty_folders, f"{GENERATED}/last"),
        )

    def baseline(self) -> Program:
        submission = Submission("baseline", {"baseline.m": (_GUEST / "baseline.m").read_bytes()})
        return self.program(submission, "baseline.m", Call(Target("baseline", ()), {}, seed=0))
