"""Grading a few files under a small spec."""

import yaml

from grader.grading import Grader
from grader.intake.zips import write_zip
from grader.spec.loading import load_spec, read_spec


class Memory(dict):
    put = dict.__setitem__


STORE = Memory()  # so that the reference is trained once


def zipped(files):
    return write_zip((name, text if isinstance(text, bytes) else text.encode()) for name, text in files.items())


def grader_of(lab, spec_yaml, seed=0):
    spec = read_spec(zipped({"spec.yaml": spec_yaml}))
    return Grader(spec, b"seed %d" % seed, lab, STORE, keep_evidence=False)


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
