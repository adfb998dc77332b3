"""How often right tabular learners lose points, and how often bugs are caught and named.

python -m benchmarks.accuracy right SPEC
python -m benchmarks.accuracy bugs
"""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice

import click

from grader.cli.local.options import jobs_option
from grader.cli.progress import with_progress
from grader.local import Work, grade_all, secret_for
from grader.report.model import Report
from grader.report.terminal import print_table
from grader.spec.loading import Spec, load_spec
from grader.spec.samples import right_samples
from reference.statistics import upper_bound
from tests.checks.learners import BUGS, PROBES_SPEC, RIGHT_FORMS, edited
from tests.checks.support import spec_from, zipped

# The sample whose other files a right form is handed in with.
_COMPANIONS = {
    "cliff-walking": "textbook",
    "windy-gridworld": "numpy-script",
    "stochastic-gridworld": "plain-lists",
    "hidden-rewards": None,
}
_OCTAVE_EVERY = 5  # rounds: an M-file takes ten times as long

first_seed_option = click.option("--first-seed", default=1000)


@click.group()
def main() -> None:
    pass


def right_submissions(spec: Spec, companion: str | None) -> Iterator[tuple[str, bytes]]:
    """The spec's right samples and every right form, round after round."""
    archives = {sample.name: sample.archive for sample in right_samples(spec)}
    if companion:
        files = spec.files_under(f"samples/right/{companion}")
        code = next(path for path in files if path.endswith(".py"))
        archives |= {form: zipped(files | {code: edited(edits)}) for form, edits in RIGHT_FORMS.items()}
    for turn in cycle(range(_OCTAVE_EVERY)):
        yield from ((name, archive) for name, archive in archives.items() if turn == 0 or "matlab" not in name)


def graded(spec: Spec, work: list[Work], jobs: int | None) -> Iterator[Report]:
    for report in with_progress(grade_all(spec, work, jobs), len(work)):
        if report.status != "graded":
            raise click.ClickException(f"{report.submission}: {report.message}")
        yield report


@main.command()
@click.argument("name", metavar="SPEC", type=click.Choice(list(_COMPANIONS)))
@click.option("--gradings", default=1000)
@first_seed_option
@jobs_option
def right(name: str, gradings: int, first_seed: int, jobs: int | None) -> None:
    """Every grading has a seed of its own."""
    spec = load_spec(name)
    submissions = islice(right_submissions(spec, _COMPANIONS[name]), gradings)
    work = [Work(*submission, secret_for(seed)) for seed, submission in enumerate(submissions, first_seed)]
    lost = in_octave = 0
    for seed, report in enumerate(graded(spec, work, jobs), first_seed):
        if faults := [check for check in report.checks if check.status in ("failed", "skipped")]:
            click.echo(f"{report.submission}, seed {seed}: {faults[0].id}: {faults[0].message}")
        lost, in_octave = lost + bool(faults), in_octave + (report.language == "matlab")
    click.echo(f"{name}: {gradings} gradings of {len({w.name for w in work})} programs, {in_octave} in Octave")
    click.echo(f"{lost} lost points: a rate of at most {upper_bound(lost, gradings):.5f}, with 95% confidence.")


@main.command()
@click.argument("only", nargs=-1, type=click.Choice(list(BUGS)), metavar="[BUG]...")
@click.option("--seeds", default=100)
@first_seed_option
@jobs_option
def bugs(only: tuple[str, ...], seeds: int, first_seed: int, jobs: int | None) -> None:
    """A wrong name is any other than the bug's own, from any check."""
    with_softmax = spec_from(PROBES_SPEC)
    lines = PROBES_SPEC.replace("points: 6", "points: 4").replace(", softmax: argument", "").splitlines()
    without = spec_from("\n".join(line for line in lines if "strategy: softmax" not in line))
    caught, named, misnamed = Counter[str](), Counter[str](), Counter[str]()
    for spec in (without, with_softmax):
        titles = [title for title in only or BUGS if (BUGS[title].check == "softmax") == (spec is with_softmax)]
        archives = {t: zipped({"solution.py": edited(BUGS[t].edits, [BUGS[t].function])}) for t in titles}
        secrets = map(secret_for, range(first_seed, first_seed + seeds))
        work = [Work(title, archive, secret) for secret in secrets for title, archive in archives.items()]
        for item, report in zip(work, graded(spec, work, jobs), strict=True):
            bug = BUGS[item.name]
            names = {c.id: c.bug for c in report.checks if c.status == "failed" and c.id.startswith(bug.function)}
            caught[item.name] += (check := f"{bug.function}-{bug.check}") in names
            named[item.name] += bool(bug.name) and names.get(check) == bug.name
            if wrong := set(names.values()) - {bug.name, None}:
                misnamed[item.name] += 1
                click.echo(f"{item.name}, {item.secret.decode()}: called {wrong}")
    rows = [(title, str(caught[title]), str(named[title]), str(misnamed[title])) for title in only or BUGS]
    print_table(("bug", f"caught, of {seeds}", "named", "misnamed"), rows)


if __name__ == "__main__":
    main()
