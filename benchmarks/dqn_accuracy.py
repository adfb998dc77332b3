"""How often grid-dqn takes points from right code, and how often it catches and names each bug.

    python -m benchmarks.dqn_accuracy right --seeds 100   whole right samples, in turn, one a seed
    python -m benchmarks.dqn_accuracy forms --seeds 20    right forms of value iteration and of the loss
    python -m benchmarks.dqn_accuracy bugs --seeds 100    bugs in value iteration and in the loss
    python -m benchmarks.dqn_accuracy training --seeds 5  bugs in the network, in training and in replay

With --log FILE each grading is added to FILE as it ends, so that a stopped run goes on where it was.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import click

from grader.grading import Grader
from grader.local import ReferenceCache, secret_for
from grader.report.model import Report
from grader.runs.lab import Lab
from grader.spec.loading import Spec, load_spec, read_spec
from grader.spec.samples import right_samples
from reference.statistics import upper_bound
from tests.checks.support import zipped
from tests.dqn import networks, planners
from tests.dqn.networks import IMPORTS, LOSS, MODULE, SEQUENTIAL
from tests.dqn.support import part_of_grid_dqn

# By part and check: the programs, and the code that goes before each.
CATALOGUE = {
    "forms": {
        "value-iteration": (planners.RIGHT_VALUE_ITERATION, ""),
        "td-loss": (networks.RIGHT_LOSSES, IMPORTS + MODULE),
    },
    "bugs": {
        "value-iteration": (planners.WRONG_VALUE_ITERATION, ""),
        "td-loss": (networks.WRONG_LOSSES, IMPORTS + MODULE),
    },
    "training": {
        "network": (networks.WRONG_NETWORKS, IMPORTS),
        "dqn": (networks.WRONG_LOOPS, IMPORTS + SEQUENTIAL + LOSS),
        "replay": (networks.WRONG_REPLAYS, IMPORTS + SEQUENTIAL + LOSS),
    },
}


@dataclass(frozen=True)
class Trial:
    label: str
    archive: bytes
    check: str | None = None  # the only one that is graded
    bug: str | None = None
    leaves_out: tuple[str, ...] = ()

    def outcome(self, report: Report) -> str:
        if self.bug:
            check = report.checks[0]
            if check.status != "failed":
                return "missed"
            return "named" if check.bug == self.bug else "misnamed" if check.bug else "caught, unnamed"
        # A bonus always goes to a TA.
        checks = [c for c in report.checks if c.id not in self.leaves_out and c.kind != "rubric"]
        if any(c.status not in ("passed", "review") or c.score < c.max_score for c in checks):
            return "deducted"
        return "review" if any(c.status == "review" and not c.multiplier for c in checks) else "passed"


@cache
def spec_with(check: str | None) -> Spec:
    return read_spec(zipped({"spec.yaml": part_of_grid_dqn(check)})) if check else load_spec("grid-dqn")


def trials(part: str, seed: int) -> Iterator[Trial]:
    if part == "right":
        samples = [sample for sample in right_samples(spec_with(None)) if "dqn" not in sample.leaves_out]
        sample = samples[seed % len(samples)]
        yield Trial(sample.name, sample.archive, leaves_out=sample.leaves_out)
        return
    for check, (programs, before) in CATALOGUE[part].items():
        for label, source in programs.items():
            bug = None if part == "forms" else planners.bug_of(label)
            yield Trial(f"{check}: {label}", zipped({"solution.py": before + source}), check, bug)


def summarise(records: list[dict[str, Any]]) -> None:
    outcomes = defaultdict[str, Counter[str]](Counter)
    for record in records:
        outcomes[record["label"]][record["outcome"]] += 1
    outcomes["all"] = sum(outcomes.values(), Counter[str]())
    for label, counts in outcomes.items():
        click.echo(f"{label:62} {', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}")
    wrong = sum(outcomes["all"][outcome] for outcome in ("deducted", "missed", "misnamed"))
    bound = upper_bound(wrong, len(records))
    click.echo(f"{wrong} wrong verdicts in {len(records)} gradings: under {bound:.2%}, with 95% confidence.")
    click.echo(f"Student code took {sum(r['cpu_seconds'] for r in records) / len(records):.2f} s of CPU a grading.")


@click.command(help=__doc__)
@click.argument("part", type=click.Choice(["right", *CATALOGUE]))
@click.option("--seeds", type=click.IntRange(1), default=100)
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path))
def main(part: str, seeds: int, log: Path | None) -> None:
    logged = [json.loads(line) for line in log.read_text().splitlines()] if log and log.exists() else []
    records = [record for record in logged if record["part"] == part and record["seed"] < seeds]
    done = {(record["seed"], record["label"]) for record in records}
    with Lab() as lab:
        grader = lru_cache(1)(
            lambda check, seed: Grader(spec_with(check), secret_for(seed), lab, ReferenceCache(), keep_evidence=False)
        )
        for seed in range(seeds):
            for trial in (trial for trial in trials(part, seed) if (seed, trial.label) not in done):
                report = grader(trial.check, seed).grade("work.zip", trial.archive)
                records.append(
                    {"part": part, "seed": seed, "label": trial.label, "outcome": trial.outcome(report)}
                    | {"cpu_seconds": round(sum(run.cpu_seconds for run in report.runs), 3)}
                )
                if log:
                    with log.open("a") as file:
                        file.write(json.dumps(records[-1]) + "\n")
            click.echo(f"{seed + 1} of {seeds} seeds", err=True)
    summarise(records)


if __name__ == "__main__":
    main()
