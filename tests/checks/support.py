"""Specs and submissions that are written in a test."""

import io
import json

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from grader.intake.zips import write_zip
from grader.spec.loading import load_spec, read_spec


class Memory(dict):
    """A store of evidence."""

    put = dict.__setitem__


def zipped(files):
    return write_zip((path, text.encode() if isinstance(text, str) else text) for path, text in files.items())


def spec_from(text, files=None):
    return read_spec(zipped({"spec.yaml": text, **(files or {})}))


def sample_files(spec_name, sample):
    return load_spec(spec_name).files_under(f"samples/{sample}")


def checks_of(grader, files, **options):
    report = grader.grade("submission.zip", zipped(files), **options)
    assert report.status == "graded", report.message
    return {check.id: check for check in report.checks}


def failures(checks):
    """The name given to each failed check's bug."""
    return {name: check.bug for name, check in checks.items() if check.status == "failed"}


def notebook(*cells):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def pdf(*pages):
    buffer = io.BytesIO()
    with PdfPages(buffer) as document:
        for text in pages:
            figure = Figure()
            figure.text(0.1, 0.5, text)
            document.savefig(figure)
    return buffer.getvalue()
