"""Follows docs/tutorial.md to the letter, and arrives at examples/."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from grader.cli import main
from grader.spec.loading import load_spec

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:(Write|Add)\sthis\s(?:in|to)\s`(\S+)`:\n\n)?```\w+\n(.*?)```", re.DOTALL)


def run_commands(block):
    """The lines below a command are an excerpt of what it prints."""
    for step in block.split("$ bellmark ")[1:]:
        command, *excerpt = step.splitlines()
        one_job = ["--jobs", "1"] if " verify " in command else []
        result = CliRunner().invoke(main, shlex.split(command) + one_job, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        for line in excerpt:
            assert line in " ".join(result.output.split())


def test_the_tutorial_is_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for verb, path, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if verb:
            Path(path).parent.mkdir(exist_ok=True)
            Path(path).write_text(Path(path).read_text() + block if verb == "Add" else block)
        else:
            assert block.startswith("$ bellmark ")
            run_commands(block)
    for name in ("taxi", "mazes"):
        made, kept = (dict(load_spec(str(folder / name)).files) for folder in (tmp_path, ROOT / "examples"))
        assert made.keys() == kept.keys()
        assert {path for path in made if made[path] != kept[path]} <= {"handout.md", "starter/run.py"}
        assert len(kept["spec.yaml"].splitlines()) <= 40
