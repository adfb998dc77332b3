"""A class compared with itself and with the samples that it may have copied."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from grader.errors import RejectedError
from grader.intake.archive import read_archive
from grader.intake.submission import Submission
from grader.similarity.model import Pair
from grader.similarity.pairs import alike_pairs
from grader.similarity.tokens import language_of


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]
    submissions: dict[str, Submission]  # all that were compared, by the names that the pairs use


def code_of(name: str, files: Mapping[str, bytes]) -> Submission:
    """Without the reports and data, so that a whole class fits in memory."""
    return Submission(name, {path: content for path, content in files.items() if language_of(path)})


def compare(
    work: Mapping[str, Submission],
    spec_files: Mapping[str, bytes],
    limit: int,
    watch: Callable[[list[str]], Iterable[str]] = iter,
) -> Comparison:
    starter = code_of("starter", {path: text for path, text in spec_files.items() if path.startswith("starter/")})
    samples = _samples(spec_files)
    everything = {**samples, **work}
    pairs = alike_pairs(everything, starter=[starter], samples=samples.keys() - work.keys(), limit=limit, watch=watch)
    return Comparison(pairs, everything)


def _samples(spec_files: Mapping[str, bytes]) -> dict[str, Submission]:
    """A sample is a folder, a zip or one source file."""
    samples: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for path, content in spec_files.items():
        parts = path.split("/", 3)
        if parts[0] == "samples" and len(parts) > 2:
            files = {parts[-1]: content}
            if len(parts) == 3 and path.lower().endswith(".zip"):
                with suppress(RejectedError):  # `spec verify` is the place to say so
                    files = dict(read_archive(path, content).files)
            samples[f"sample {parts[1]}/{parts[2]}"] |= files
    return {name: code_of(name, files) for name, files in samples.items()}
