"""Files that are made to hang or exhaust whatever reads them."""

import io
import json
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
import scipy.io

from grader.grading import Grader
from grader.local import secret_for
from grader.runs import truth
from grader.sandbox.program import MEGABYTE, Limits
from tests.checks.support import Memory, checks_of, notebook, pdf, spec_from
from tests.sandbox.support import grade, octave, python, verdict

REPORT_SPEC = """
name: report
title: Report
checks:
  - {id: report, kind: pdf, points: 100, cover: {a title: cliff}}
"""


@pytest.fixture
def grader(lab, monkeypatch):
    monkeypatch.setattr(truth, "_READER_LIMITS", Limits(cpu_seconds=1, wall_seconds=5, memory_bytes=128 * MEGABYTE))
    return Grader(spec_from(REPORT_SPEC), secret_for(0), lab, Memory(), keep_evidence=False)


def pdf_of(*objects):
    """The catalogue is object 1, and these follow it."""
    body, offsets = b"%PDF-1.7\n", []
    for number, content in enumerate((b"<</Type/Catalog/Pages 2 0 R>>", *objects), 1):
        offsets.append(len(body))
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    size = len(offsets) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n" % size + b"".join(b"%010d 00000 n \n" % at for at in offsets)
    return body + table + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(body))


def page_with(content):
    packed = zlib.compress(content, 1)
    return pdf_of(
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>\nstream\n%b\nendstream" % (len(packed), packed),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    )


PDFS = {
    "pages that hold themselves": lambda: pdf_of(b"<</Type/Pages/Kids[2 0 R]/Count 1>>"),
    "a billion pages": lambda: pdf_of(
        *(b"<</Type/Pages/Kids[%b]>>" % (b"%d 0 R " % (level + 3) * 10) for level in range(9)), b"<</Type/Page>>"
    ),
    "deep nesting": lambda: pdf_of(b"[" * 100_000),
    "a stream that inflates": lambda: page_with(bytes(100 * MEGABYTE)),
    "millions of operators": lambda: page_with(b"q Q " * 5_000_000),
    "cut short": lambda: pdf("The cliff")[:500],
}


def test_a_plain_pdf_made_in_the_same_way_passes(grader):
    content = page_with(b"BT /F 12 Tf (A report on learning at the cliff) Tj ET")
    assert checks_of(grader, {"report.pdf": content})["report"].status == "passed"


@pytest.mark.parametrize("name", PDFS)
def test_a_hostile_pdf_goes_to_a_ta(grader, name):
    assert checks_of(grader, {"report.pdf": PDFS[name]()})["report"].status == "review"


def mat_file(**variables):
    file = io.BytesIO()
    scipy.io.savemat(file, variables)
    return file.getvalue()


def inflating_mat_file(megabytes):
    """One compressed matrix of zeros."""
    size = megabytes * MEGABYTE
    head = struct.pack("<8I", 6, 8, 6, 0, 5, 8, size // 8, 1) + struct.pack("<HH4s2I", 1, 1, b"R", 9, size)
    packer = zlib.compressobj(1)
    packed = packer.compress(struct.pack("<2I", 14, len(head) + size) + head)
    packed += b"".join(packer.compress(bytes(MEGABYTE)) for _ in range(megabytes)) + packer.flush()
    return mat_file()[:128] + struct.pack("<2I", 15, len(packed)) + packed


def test_a_mat_file_is_read_within_the_limits_and_refused_past_them(grader):
    assert grader.truth.read_mat(inflating_mat_file(1))["R"].shape == (MEGABYTE // 8, 1)
    with pytest.raises(ValueError, match=r"cannot be read as a MATLAB file \((?i:memory|cpu)"):
        grader.truth.read_mat(inflating_mat_file(200))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: good[:150],
        lambda good: good[:160] + b"\xff\xff\xff\x7f" * 2 + good[168:],
        lambda good: b"\xff" * 999,
    ],
    ids=["cut short", "huge dimensions", "garbage"],
)
def test_a_broken_mat_file_is_refused(grader, spoil):
    with pytest.raises(ValueError, match="cannot be read as a MATLAB file"):
        grader.truth.read_mat(spoil(mat_file(R=np.ones((4, 4)))))


def test_a_students_own_inflating_mat_file_meets_the_runs_limit(lab):
    files = octave("loaded = load('big.mat');")
    assert verdict(grade(lab, files | {"big.mat": inflating_mat_file(1)})) == "passed"
    assert verdict(grade(lab, files | {"big.mat": inflating_mat_file(300)})) in ("memory", "review")


NOTEBOOKS = {
    "deep nesting": lambda: '{"cells": [], "metadata": ' + "[" * 200_000,
    "millions of values": lambda: '{"cells": [' + "0," * 5_000_000 + "0]}",
    "a great many cells": lambda: json.dumps({"cells": [{"cell_type": "code"}] * 300_000}),
    "a great many faults": lambda: json.dumps({"cells": [{"cell_type": "code", "source": [0] * 1_000_000}]}),
    "megabytes of code": lambda: notebook("def plan(P, R, gamma):\n" + "\n" * 6_000_000),
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_hostile_notebook_is_named_and_does_not_stop_the_code_beside_it(lab, name):
    files = {"notes.ipynb": NOTEBOOKS[name]()}
    assert verdict(grade(lab, files | python())) == "passed"
    tracemalloc.start()
    (check,) = grade(lab, files).checks
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert check.score == 0 and "notes.ipynb" in check.message
    assert peak < 100 * MEGABYTE


def test_code_that_exhausts_the_parser_fails_in_the_sandbox(lab):
    report = grade(lab, {"solution.ipynb": notebook("def plan(P, R, gamma):\n    return " + "-" * 100_000 + "R")})
    assert verdict(report) in ("crash", "memory")
