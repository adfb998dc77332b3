"""Which language a submission is in, and which of its files holds each function."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.intake.submission import Submission
from grader.runs.base import RunDeclaration
from grader.runs.lab import RUNTIMES
from grader.runtimes.base import EntryError, Language, Runtime


@dataclass(frozen=True)
class Entries:
    runtime: Runtime
    by_run: Mapping[str, str | EntryError]
    runs: Mapping[str, RunDeclaration]

    @property
    def required(self) -> dict[str, str | EntryError]:
        """By function."""
        return {run.function: self.by_run[name] for name, run in self.runs.items() if not run.optional}

    @property
    def paths(self) -> list[str]:
        return [entry for entry in self.by_run.values() if isinstance(entry, str)]


def find_entries(
    submission: Submission,
    runs: Mapping[str, RunDeclaration],
    languages: Sequence[Language],
    starter: Submission,
) -> Entries:
    """A starter file that was handed in untouched is no candidate."""
    untouched = {"".join(starter.text(path).split()) for path in starter.files}
    suffixes = tuple(suffix for language in languages for suffix in RUNTIMES[language].suffixes)
    sources = [path for path in submission.files if path.lower().endswith(suffixes)]
    left_out = {path for path in sources if "".join(submission.text(path).split()) in untouched}
    own = replace(submission, files={p: content for p, content in submission.files.items() if p not in left_out})

    def merit(entries: Entries) -> tuple[int, int]:
        return len(entries.paths), sum(path.lower().endswith(entries.runtime.suffixes) for path in own.files)

    best, *others = sorted((_in(RUNTIMES[language], own, runs) for language in languages), key=merit, reverse=True)
    if others and best.paths and len(others[0].paths) == len(best.paths):
        both = EntryError(
            f"There is a solution in two languages: {best.paths[0]} and {others[0].paths[0]}.",
            "Keep the one that you want graded, and remove the other.",
        )
        return Entries(best.runtime, dict.fromkeys(runs, both), runs)
    return best


def _in(runtime: Runtime, submission: Submission, runs: Mapping[str, RunDeclaration]) -> Entries:
    targets = [run.target for run in runs.values()]
    by_run: dict[str, str | EntryError] = {}
    for name, run in runs.items():
        try:
            by_run[name] = runtime.locate(submission, run.target, targets)
        except EntryError as error:
            by_run[name] = error
    return Entries(runtime, by_run, runs)
