"""Grading a few files under a small spec."""

from grader.grading import Grader
from grader.intake.zips import write_zip
from grader.spec.loading import read_spec


class Memory(dict):
    put = dict.__setitem__


def zipped(files):
    return write_zip((name, text if isinstance(text, bytes) else text.encode()) for name, text in files.items())


def grader_of(lab, spec_yaml, seed=0, store=None):
    spec = read_spec(zipped({"spec.yaml": spec_yaml}))
    return Grader(spec, b"seed %d" % seed, lab, Memory() if store is None else store, keep_evidence=False)


def grade(grader, files, **options):
    """`files` may be just the text of solution.py."""
    report = grader.grade("work.zip", zipped({"solution.py": files} if isinstance(files, str) else files), **options)
    assert report.status == "graded", report.message
    return report
