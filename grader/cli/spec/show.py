"""`bellmark spec list`, `solve` and `starter`."""

from pathlib import Path

import click

from grader.cli.files import write_file, write_new_files
from grader.cli.local.options import html_option, seed_option, spec_argument
from grader.cli.output import json_option, print_json, tell
from grader.report.pictures import Frozen
from grader.report.terminal import print_exhibits, print_table
from grader.spec.bundled import bundled_names


class Listed(Frozen):
    name: str
    title: str
    languages: tuple[str, ...]
    max_score: float


@click.command()
@json_option
def list_specs(as_json: bool) -> None:
    """List the bundled specs."""
    from grader.spec.loading import load_spec

    specs = map(load_spec, bundled_names())
    listed = [
        Listed(name=s.name, title=s.title, languages=s.definition.languages, max_score=s.max_score) for s in specs
    ]
    if as_json:
        print_json(listed)
    else:
        print_table(("name", "languages", "title"), [(s.name, ", ".join(s.languages), s.title) for s in listed])


@click.command()
@spec_argument
@seed_option
@html_option
@json_option
def solve(spec: str, seed: int | None, pages: Path | None, as_json: bool) -> None:
    """Print SPEC's ground truth. With --html, also draw it: policies, heatmaps, curves and sweeps."""
    from grader.local import local_grader, secret_for
    from grader.spec.loading import load_spec

    loaded = load_spec(spec)
    with local_grader(loaded, secret_for(seed)) as grader:
        exhibits = grader.exhibits()
    if as_json:
        print_json(exhibits)
    else:
        print_exhibits(exhibits)
    if pages:
        from grader.report.html import exhibits_page

        write_file(page := pages / f"{loaded.name}.html", exhibits_page(loaded.title, exhibits).encode())
        tell(f"Wrote {page}.")


@click.command()
@spec_argument
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def starter(spec: str, folder: Path) -> None:
    """Write SPEC's handout, starter code and public worlds into DIR. Nothing in it is hidden."""
    from grader.local import local_grader
    from grader.spec.loading import load_spec
    from grader.spec.starter import starter_files

    loaded = load_spec(spec)
    with local_grader(loaded, b"no hidden instance is made") as grader:
        write_new_files(folder, starter_files(loaded, grader.truth))
