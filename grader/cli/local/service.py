"""The operator's commands, which run where the database is. Each imports the server only when it runs."""

import json
from contextlib import closing
from pathlib import Path

import click

from grader.cli.output import json_option

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The service's folder. [default: BELLMARK_DATA, or ~/.local/share/bellmark]",
)


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--workers", type=click.IntRange(0, 256), help="Grading slots. [default: one a processor]")
def serve(data: Path | None, host: str, port: int, workers: int | None) -> None:
    """Run the API, its queue and workers.

    It uses SQLite and a private Redis in DIR, unless BELLMARK_DATABASE_URL and BELLMARK_BROKER_URL are set.
    The first start writes DIR/admin-token.
    """
    from grader.service.serve import serve as run
    from grader.service.settings import Settings

    run(Settings.from_environment(data), host, port, workers, click.echo)


@click.command()
@data_option
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    envvar="BELLMARK_WORKERS",
    help="Grading slots. [default: one a processor]",
)
@click.option("--check", is_flag=True, help="Start nothing, and fail unless a slot of this host is alive.")
def worker(data: Path | None, workers: int | None, check: bool) -> None:
    """Grade for the service at BELLMARK_DATABASE_URL and BELLMARK_BROKER_URL, or for the one in DIR."""
    from grader.service.settings import Settings

    settings = Settings.from_environment(data)
    if check:
        from grader.course.status import require_slot_here

        with closing(settings.open_database()) as database:
            click.echo(f"Live slots on this host: {require_slot_here(database)}.")
        return
    from grader.service.children import run_worker

    run_worker(settings, workers)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@json_option
def backup(file: Path, data: Path | None, as_json: bool) -> None:
    """Copy the whole database to a new FILE. The service may keep running."""
    from grader.course.backup import backup as run
    from grader.service.settings import Settings

    with closing(Settings.from_environment(data).open_database()) as database:
        _print_counts(f"Wrote {file}", run(database, file), as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@json_option
def restore(file: Path, data: Path | None, as_json: bool) -> None:
    """Fill a database that has no course from FILE, a backup of either SQLite or PostgreSQL."""
    from grader.course.backup import restore as run
    from grader.service.settings import Settings

    settings = Settings.from_environment(data)
    with settings.exclusive(), closing(settings.open_database(create=True)) as database:
        _print_counts(f"Restored {file}", run(file, database, scratch=settings.data), as_json)


def _print_counts(done: str, counts: dict[str, int], as_json: bool) -> None:
    summary = ", ".join(f"{table}: {counts[table]}" for table in ("courses", "members", "submissions"))
    click.echo(json.dumps(counts, indent=2) if as_json else f"{done} ({summary}).")
