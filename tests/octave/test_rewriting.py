"""The host reads any text, and its rewriting keeps every line in its place."""

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.runtimes.base import Call, EntryError
from grader.runtimes.octave import OctaveRuntime
from tests.octave.support import MATRIX, TASK2, submission_of

PIECES = """
    function end if else for parfor while switch case try catch classdef properties methods arguments import global
    x y.z qevalstates randi max table struct plot disp round exist fopen length true Inf containers.Map string intmax
    ( ) [ ] { } = == , ; : @ + - . ' " 'all' "s" 1 4 ~ % ... %{ %} ↑
"""
SOURCES = st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\n"]), max_size=30).map("".join)
SPACED = st.lists(st.sampled_from([*PIECES.split(), "\n", "\n"]), max_size=30).map(" ".join)


def rewritten(source):
    runtime, submission = OctaveRuntime(), submission_of(source)
    try:
        entry = runtime.locate(submission, TASK2)
    except EntryError:
        return source
    return runtime.program(submission, entry, Call(TASK2, {"qevalreward": MATRIX[:1]}, 0)).files["RL_main.m"].decode()


@settings(max_examples=400)
@given(SOURCES | SPACED | st.text())
def test_no_text_makes_the_grader_fail(source):
    assert isinstance(rewritten(source), str)


@settings(max_examples=200)
@given(SPACED.filter(lambda source: "function" not in source and "%{" not in source))
def test_lines_keep_their_numbers(source):
    before, _, _ = rewritten(f"{source}\nlast_line").partition("last_line")
    assert before.count("\n") == source.count("\n") + 1
