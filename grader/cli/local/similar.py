"""`bellmark similar`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from grader.cli.files import write_file
from grader.cli.local.options import complete_spec
from grader.cli.output import json_option, tell
from grader.cli.progress import with_progress
from grader.cli.remote.common import connected, print_data
from grader.client.api import assignment_route
from grader.errors import BellmarkError, RejectedError
from grader.intake.archive import name_of, pack, read_archive
from grader.intake.bulk import split_bulk
from grader.intake.submission import Submission
from grader.similarity.model import Pair


@click.command()
@click.argument("targets", metavar="COURSE/ASSIGNMENT | PATH...", nargs=-1, required=True)
@click.option(
    "--spec",
    shell_complete=complete_spec,
    help="For PATHs: a spec whose starter and samples count, beside the bundled ones.",
)
@click.option("--limit", type=click.IntRange(1, 500), default=50, show_default=True, help="The most pairs to list.")
@click.option("--html", "page", type=click.Path(dir_okay=False, path_type=Path), help="Write the pairs side by side.")
@json_option
def similar(targets: tuple[str, ...], spec: str | None, limit: int, page: Path | None, as_json: bool) -> None:
    """List pairs of alike submissions, the most alike first. It informs a person, and changes no score.

    A PATH is a zip, a folder, or a Canvas or Moodle bulk download.
    """
    course, _, name = targets[0].partition("/")
    if len(targets) == 1 and course and name and "/" not in name and not Path(targets[0]).exists():
        with connected() as client:
            pairs = client.about(list[Pair], "GET", (course, name), "similar", query={"limit": limit})
            if page is not None:
                path = assignment_route((course, name), "similar.html")
                write_file(page, client.send("GET", path, course=course, query={"limit": limit}))
    else:
        pairs = _here([Path(target) for target in targets], spec, limit, page)
    if pairs or as_json:
        rows = ((p.left, f"{p.share_left:.0%}", p.right, f"{p.share_right:.0%}", len(p.matches)) for p in pairs)
        print_data(pairs, as_json, ("submission", "share", "submission", "share", "passages"), rows)
    else:
        tell("No two submissions are alike enough to list.", err=False)
    if page is not None:
        tell(f"Wrote {page}.")


def _here(paths: Sequence[Path], spec: str | None, limit: int, page: Path | None) -> list[Pair]:
    # These load NumPy and every check, which an assignment's pairs do not need.
    from grader.similarity.comparison import compare
    from grader.similarity.page import pairs_page
    from grader.spec.loading import load_spec
    from grader.spec.published import with_published

    loaded = load_spec(spec) if spec else None
    spec_files = with_published(loaded.name, loaded.files) if loaded else with_published("", {})
    work = {each.name: each for path in paths for each in _read(path, paths)}
    if not work:
        raise BellmarkError("None of the submissions could be read.")
    if len(work) == 1:
        tell("That is one submission, so it is compared with the samples alone. Give each as a PATH of its own.")
    found = compare(work, spec_files, limit, lambda names: with_progress(names, len(names), "Comparing"))
    if page is not None:
        write_file(page, pairs_page(found.pairs, found.submissions).encode())
    return found.pairs


def _read(path: Path, paths: Sequence[Path]) -> Iterator[Submission]:
    from grader.similarity.comparison import code_of

    if not path.exists():
        raise click.UsageError(f"There is no file or folder {path}.")
    entries = split_bulk(name_of(path), path)
    readers = {f"{e.person_name} {e.external_id}".strip() or e.archive_name: e.read for e in entries or ()}
    if entries is None:
        name = name_of(path) if sum(other.name == path.name for other in paths) == 1 else str(path)
        readers = {name: lambda: read_archive(name, pack(path))}
    for name, read in readers.items():
        try:
            yield code_of(name, read().files)
        except RejectedError as error:
            tell(f"Left out {name}: {error}")
