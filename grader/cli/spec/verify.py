"""`bellmark spec verify`."""

from typing import TYPE_CHECKING

import click

from grader.cli.local.options import jobs_option, spec_argument
from grader.cli.output import json_option, print_json, tell
from grader.cli.progress import with_progress
from grader.errors import SpecError
from grader.report.terminal import print_table

if TYPE_CHECKING:
    from grader.verify import Rate, Verification


@click.command()
@spec_argument
@click.option("--seeds", type=click.IntRange(1, 100_000), default=1, help="Grade each sample under this many.")
@click.option("--first-seed", type=int, default=0, help="The others follow it.")
@jobs_option
@json_option
def verify(spec: str, seeds: int, first_seed: int, jobs: int | None, as_json: bool) -> None:
    """Grade SPEC's samples, and count false failures and missed bugs for each check.

    To see one of the gradings, run `bellmark grade` on that sample with its seed.
    """
    from grader.grading import require_packages
    from grader.local import Work, grade_all, local_grader, secret_for
    from grader.spec.loading import load_spec
    from grader.spec.samples import right_samples, wrong_samples
    from grader.verify import tally

    loaded = load_spec(spec)
    require_packages(loaded)
    samples = [*right_samples(loaded), *wrong_samples(loaded)]
    with local_grader(loaded, secret_for(first_seed)) as grader:
        grader.exhibits()
    if not samples:
        raise SpecError(f"{loaded.name} has no samples to grade. Put a solution in samples/right/NAME/.")
    pairs = [(sample, seed) for seed in range(first_seed, first_seed + seeds) for sample in samples]
    reports = grade_all(loaded, [Work(sample.name, sample.archive, secret_for(seed)) for sample, seed in pairs], jobs)
    gradings = ((*pair, report) for pair, report in zip(pairs, with_progress(reports, len(pairs)), strict=True))
    verification = tally(loaded, seeds, gradings)
    if as_json:
        print_json(verification)
    else:
        _print(verification)
    if verification.faults:
        raise SystemExit(1)


def _print(verification: "Verification") -> None:
    rows = [
        (c.id, _bounded(c.false_failures), _share(c.reviews), _bounded(c.missed_bugs), _share(c.named_bugs))
        for c in verification.checks
    ]
    rows.append(("any check", _bounded(verification.false_failures), "", _bounded(verification.missed_bugs), ""))
    print_table(("check", "false failures", "to review", "missed bugs", "bugs named"), rows)
    tell("In brackets: what the true rate can be, with 95% confidence. More --seeds narrow it.", err=False)
    for fault in verification.faults:
        tell(fault, err=False)
    verdict = "gives wrong verdicts" if verification.faults else "gave every sample the right verdict"
    tell(f"{verification.spec} {verdict}.", err=False)


def _share(rate: "Rate") -> str:
    return f"{rate.count} of {rate.of}" if rate.of else ""


def _bounded(rate: "Rate") -> str:
    percent = float(f"{100 * rate.upper_bound:.2g}")
    return f"{_share(rate)} (up to {percent:g}%)" if rate.of else ""
