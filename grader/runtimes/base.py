"""What a language must provide. The rest of a run is the same for all of them: see `channel`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Protocol

from grader.errors import BellmarkError
from grader.intake.submission import Submission
from grader.sandbox.program import Program

Language = Literal["python", "matlab"]


@dataclass(frozen=True)
class Script:
    """In MATLAB, a script that reads and sets workspace variables may stand in for a function."""

    file: str  # its usual name; otherwise it is the script that names the call's argument or `output`
    output: str  # the variable that holds the result
    aliases: tuple[str, ...] = ()  # other names under which scripts look for the call's one argument
    data_files: tuple[str, ...] = ()  # .mat files from which they load it; the student's copies are replaced


@dataclass(frozen=True)
class Target:
    """The piece of a submission that a run calls."""

    function: str
    parameters: tuple[str, ...]
    script: Script | None = None


@dataclass(frozen=True)
class Call:
    target: Target
    arguments: Mapping[str, Any]  # in the contract's order: numbers, None and float arrays
    seed: int  # below 2**32, for every source of randomness in the sandbox
    spaces: tuple[int, int] | None = None  # states and actions of the served `env`, which is passed first
    record_drawings: bool = False
    driver: str = "plain"  # the guest module that makes the call and turns what it gives into arrays
    driver_options: Mapping[str, Any] = field(default_factory=dict)
    graded_functions: tuple[str, ...] = ()  # all of the spec's; top-level code that calls one is training
    packages: tuple[str, ...] | None = None  # that Python code may import; None allows all that are installed


class EntryError(BellmarkError):
    """The target is not in the submission, or is there more than once."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class Runtime(Protocol):
    language: ClassVar[Language]
    suffixes: ClassVar[tuple[str, ...]]  # of its source files, in lower case
    # True when the code runs on something other than what the student wrote it for. Its times and its
    # missing features then say little about the student's work, and a TA decides.
    emulated: ClassVar[bool]

    def version(self) -> str:
        """Changes whenever a run could give other evidence. Raises GraderError if not installed."""

    def locate(self, submission: Submission, target: Target, others: Sequence[Target] = ()) -> str:
        """The path of the file that holds `target`, found without running anything, or EntryError."""

    def program(self, submission: Submission, entry: str, call: Call) -> Program:
        """What the sandbox runs to make `call` in the file `entry`."""

    def baseline(self) -> Program:
        """A fixed Q-learning workload of about 0.1 s, against which CPU times are measured."""
