"""Grading a few files under a small spec."""

import yaml

from grader.grading import Grader
from grader.local import secret_for
from grader.spec.loading import load_spec
from tests.checks.support import Memory, spec_from, zipped

STORE = Memory()  # so that the reference is trained once


def grader_of(lab, spec_yaml, seed=0):
    return Grader(spec_from(spec_yaml), secret_for(seed), lab, STORE, keep_evidence=False)


def grade(grader, files, **options):
    """`files` may be just the text of solution.py."""
    report = grader.grade("work.zip", zipped({"solution.py": files} if isinstance(files, str) else files), **options)
    assert report.status == "graded", report.message
    return report


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def part_of_grid_dqn(*checks, steps=None):
    """The bundled spec with only these checks, and perhaps with shorter training."""
    spec = yaml.safe_load(load_spec("grid-dqn").files["spec.yaml"])
    spec["checks"] = [check for check in spec["checks"] if check["id"] in checks]
    spec["checks"].append(
        {"id": "rest", "kind": "rubric", "points": 100 - sum(c.get("points", 0) for c in spec["checks"])}
    )
    for run in ("dqn", "dqn-replay") if steps else ():
        spec["runs"][run]["steps"] = steps
    return yaml.dump(spec, Dumper=_Dumper)
