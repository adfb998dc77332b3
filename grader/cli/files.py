"""The files that commands write."""

import json
from pathlib import Path

import click

from grader.cli.output import tell
from grader.errors import BellmarkError


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BellmarkError(f"Cannot write {path}: {error.strerror}.") from None


def write_new_files(folder: Path, files: dict[str, bytes], *, as_json: bool = False) -> None:
    for name, content in files.items():
        if (folder / name).is_file() and (folder / name).read_bytes() != content:
            raise BellmarkError(f"{folder / name} is there already, and would be lost. Choose an empty folder.")
    for name, content in files.items():
        write_file(folder / name, content)
    tell(f"Wrote {', '.join(files)} in {folder.absolute()}.", err=as_json)
    if as_json:
        click.echo(json.dumps([str(folder / name) for name in files], indent=2))
