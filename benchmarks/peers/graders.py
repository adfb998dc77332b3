"""The same assignment and class, set up for each grader. Each is one command, and a way to read its scores."""

import csv
import json
import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.value_iteration_class import SPEC, solution, write_class
from grader.local import local_grader, secret_for
from grader.spec.loading import load_spec

PEERS = Path(__file__).parents[2] / ".venv-peers/bin"
_SEED = 0
_POINTS = 20  # for each of the five grids
_TEST = """
import numpy as np
grids = np.load({path!r})
assert np.abs(value_iteration(grids["P{n}"], grids["R{n}"], 0.7) - grids["Q{n}"]).max() <= 0.01
"""


@dataclass(frozen=True)
class Grading:
    folder: Path
    command: list[str | Path]
    scores: Callable[[str], list[float]]  # from what the command printed, in the order of the class


def write_tests(folder: Path) -> list[str]:
    """The peers' five tests, on the very grids that Bellmark hides."""
    with local_grader(load_spec(str(SPEC)), secret_for(_SEED)) as grader:
        instances = grader.truth.instances("value-iteration", hidden=True)
    arrays: dict[str, Any] = {}
    for n, instance in enumerate(instances):
        mdp = instance.world.mdp
        arrays |= {f"P{n}": mdp.dense_transitions(), f"R{n}": mdp.expected_rewards, f"Q{n}": instance.solution(0.7).q}
    np.savez(path := folder / "grids.npz", **arrays)
    return [_TEST.format(path=str(path), n=n) for n in range(len(instances))]


def bellmark(folder: Path, size: int, tests: list[str]) -> Grading:
    program = Path(sys.executable).with_name("bellmark")
    command = [program, "grade", SPEC, *write_class(folder, size), "--jobs", "1", "--seed", str(_SEED), "--json"]
    return Grading(folder, command, lambda printed: [report["score"] for report in json.loads(printed)])


def bare_python(folder: Path, size: int, tests: list[str]) -> Grading:
    scoring = f"""
score = 0
for test in {tests!r}:
    try:
        exec(test)
        score += {_POINTS}
    except AssertionError:
        pass
print(score)
"""
    for number in range(size):
        (folder / f"student{number:04}.py").write_text(solution(number) + scoring)
    loop = f'for file in student*.py; do "{sys.executable}" "$file"; done'
    return Grading(folder, ["sh", "-c", loop], lambda printed: list(map(float, printed.split())))


def nbgrader(folder: Path, size: int, tests: list[str]) -> Grading:
    def cell(name: str, source: str, **role: object) -> dict[str, Any]:
        usual = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
        return _cell(source, nbgrader=usual | {"grade_id": name} | role)

    def run(*arguments: str) -> None:
        subprocess.run([PEERS / "nbgrader", *arguments], cwd=folder, check=True, capture_output=True)

    def scores(printed: str) -> list[float]:
        run("export")
        with (folder / "grades.csv").open() as file:
            return [float(row["score"]) for row in sorted(csv.DictReader(file), key=lambda row: row["student_id"])]

    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'rl'\n")
    cells = [cell(f"test{n}", test, grade=True, locked=True, points=_POINTS) for n, test in enumerate(tests)]
    _write_notebook(folder / "source/vi/vi.ipynb", [cell("answer", solution(0), solution=True), *cells])
    run("generate_assignment", "vi")
    answer, *cells = json.loads((folder / "release/vi/vi.ipynb").read_text())["cells"]
    for number in range(size):
        path = folder / f"submitted/student{number:04}/vi/vi.ipynb"
        _write_notebook(path, [answer | {"source": solution(number)}, *cells])
    return Grading(folder, [PEERS / "nbgrader", "autograde", "vi"], scores)


def otter(folder: Path, size: int, tests: list[str]) -> Grading:
    """Through its API in one process, which is its fastest way without containers."""
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for n, test in enumerate(tests):
            archive.writestr(
                f"tests/grid{n}.py",
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = 'grid{n}'\n"
                f"@test_case(points={_POINTS})\ndef test(value_iteration):" + test.replace("\n", "\n    "),
            )
    for number in range(size):
        _write_notebook(folder / f"student{number:04}.ipynb", [_cell(solution(number))])
    program = """
import glob, otter.api
for path in sorted(glob.glob("student*.ipynb")):
    print(otter.api.grade_submission(path, "autograder.zip", quiet=True).total)
"""
    return Grading(folder, [PEERS / "python", "-c", program], lambda printed: list(map(float, printed.split())))


def _cell(source: str, **metadata: object) -> dict[str, Any]:
    return {"cell_type": "code", "source": source, "metadata": metadata, "outputs": [], "execution_count": None}


def _write_notebook(path: Path, cells: list[dict[str, Any]]) -> None:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells})
    )
