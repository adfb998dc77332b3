"""Whole submissions for the script contract: their layouts, encodings, data files and errors."""

import io

import numpy as np
import pytest
from scipy.io import savemat

from grader.intake.zips import write_zip
from grader.runtimes.base import EntryError
from grader.runtimes.octave import OctaveRuntime
from grader.runtimes.octave.sources import MAX_SOURCE_BYTES
from tests.octave.support import MATRIX, TASK2, result_of, run, submission_of

CORNER = MATRIX[1, 2]
READ_CORNER = "qevalstates = qevalreward(2, 3);\n"


def mat_file(**variables):
    buffer = io.BytesIO()
    savemat(buffer, variables)
    return buffer.getvalue()


def live_script(*paragraphs, prologue=""):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t><![CDATA[{text}]]></w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'{prologue}<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    return write_zip([("matlab/document.xml", document.encode())])


def locate(files):
    return OctaveRuntime().locate(submission_of(files), TASK2)


AGENT = """classdef Agent < handle
    properties (Constant)
        Row = 2
    end
    properties
        R (:, :) double
        column (1, 1) double {mustBePositive} = 2
    end
    methods
        function agent = Agent(R), agent.R = R; end
        function move(agent), agent.column = agent.column + randi(1); end
        function r = look(agent), r = max(agent.R(Agent.Row, agent.column), [], 'all'); end
    end
end
"""
LAYOUTS = {
    "cleared workspace": "clear all; clearvars; clear; clc; close all\n" + READ_CORNER,
    "global matrix": "global qevalreward\nqevalstates = f();\nfunction y = f()\nglobal qevalreward\n"
    "y = qevalreward(2, 3);\nend",
    "function file": "function qevalstates = RL_main(R)\nqevalstates = pick(R);\nfunction y = pick(R)\ny = R(2, 3);",
    "nested functions": "function qevalstates = RL_main\nqevalreward = load('qeval').qevalreward;\n"
    f"pick();\nfunction pick\n{READ_CORNER}end\nend",
    "assignin": "function RL_main\nR = evalin('base', 'qevalreward');\nassignin('base', 'qevalstates', R(2, 3));\nend",
    "another name": {"task1.m": "x = 1;", "Task 2 (final).m": READ_CORNER},
    "class": {"RL_main.m": "a = Agent(qevalreward); a.move(); qevalstates = look(a);", "Agent.m": AGENT},
    "folders and packages": {
        "code/RL_main.m": "addpath('..\\My Utils'); settings; qevalstates = grids.pick(qevalreward, ROW, column());",
        "code/settings.m": "ROW = 2;",
        "code/+grids/pick.m": "function y = pick(R, r, c)\ny = R(r, c);",
        "My Utils/column.m": "function c = column\nc = 3;",
    },
    "files named as Octave's functions": {
        "RL_main.m": "x = num2str(magic(3)); plot(1:2); qevalstates = qevalreward(rows(), source());",
        "rows.m": "function r = rows\nr = 2;",
        "source.m": "function c = source\nc = 3;",
        "columns.m": "function columns\nerror('Not this one.');",
    },
    "a file named as MATLAB's function": {"RL_main.m": READ_CORNER, "permute.m": "function permute\nerror('No.');"},
    "BOM and CRLF": b"\xef\xbb\xbf% comment\r\nqevalstates = ...\r\n qevalreward(2, 3);\r\n",
    "GBK": ("% 学习率\ndisp('总奖励'); arrows = '↑→';\nqevalstates = qevalreward(numel(arrows), 3);").encode("gbk"),
    "Latin-1": ("% récompense à côté\ntitle('é');\n" + READ_CORNER).encode("latin-1"),
    "UTF-16": READ_CORNER.encode("utf-16"),
    "live script": {
        "RL_main.mlx": live_script(
            ("heading", "Task 2"),
            ("code", "qevalstates = f(qevalreward);"),
            ("code", "function y = f(R)\ny = R(2, 3);\nend"),
        )
    },
    "script for Octave": 'pkg load statistics\n# comment\nif 1 != 2\n  printf("a\\n");\nendif\n' + READ_CORNER,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_given_the_matrix(lab, layout):
    assert result_of(lab, LAYOUTS[layout]) == [CORNER]


def test_every_way_to_load_finds_the_graders_matrix_and_not_the_students_copy(lab):
    ways = [
        "load qeval.mat; R = qevalreward;",
        "load qeval; R = qevalreward;",
        "load('QEval.MAT', 'qevalreward'); R = qevalreward;",
        "load('C:\\Users\\student\\Desktop\\qeval.mat'); R = qevalreward;",
        "load(fullfile('..', 'data', 'task1.mat')); R = reward;",
        'R = load("task1.mat").reward;',
        "R = importdata('qeval.mat');",
        "S = open('qeval.mat'); R = S.qevalreward;",
        "m = matfile('qeval.mat'); R = m.qevalreward;",
        "load stand_in.mat; R = qevalreward;",
        "S = load(input('Path of the matrix: ', 's')); R = S.qevalreward;",
        "[f, p] = uigetfile('*.mat'); load([p f]); R = qevalreward;",
    ]
    script = "".join(
        f"qevalreward = []; R = []; {way}\nqevalstates({k + 1}) = R(2, 3);\n" for k, way in enumerate(ways)
    )
    dummy = mat_file(qevalreward=np.zeros((100, 4)))
    files = {"RL_main.m": script, "qeval.mat": dummy, "stand_in.mat": dummy}
    assert result_of(lab, files) == [CORNER] * len(ways)


def test_the_matrix_is_double_as_the_courses_files_are(lab):
    """Those files store 16-bit integers in an array of the class double, and MATLAB goes by the class."""
    stored = bytearray(mat_file(R=np.array([[3, 9999]], dtype=np.int16)))
    class_byte, int16_class, double_class = 144, 10, 6
    assert stored[class_byte] == int16_class
    stored[class_byte] = double_class
    script = "load own.mat; load qeval.mat; qevalstates = [0.5 * R, 0.25 * qevalreward(2, 3)];"
    assert result_of(lab, {"RL_main.m": script, "own.mat": bytes(stored)}) == [1.5, 4999.5, CORNER / 4]


def test_an_error_names_the_students_files_and_lines(lab):
    main = '%{\nnotes\n%}\nx = [1, ...\n 2];\nfirst(x);\nfunction first(x)\ndisp("a" + 1);\nsecond(x);\nend\n'
    evidence = run(lab, {"RL_main.m": main, "lib/second.m": "function second(x)\n\ny = x(3);\nend"})
    assert evidence.ending == "raised"
    assert evidence.traceback.splitlines() == [
        "RL_main.m, line 6",
        "RL_main.m, line 9, in first",
        "lib/second.m, line 3",
    ]
    assert "out of bound 2" in evidence.error


def test_an_error_in_a_live_script_counts_the_lines_of_code(lab):
    script = live_script(("code", "x = 1;\ny = 2;"), ("text", "Now the path."), ("code", "qevalstates = x(2);"))
    assert run(lab, {"RL_main.mlx": script}).traceback == "RL_main.mlx, line 3"


def test_a_result_outlives_a_later_error(lab):
    evidence = run(lab, "function RL_main\nload qeval\n" + READ_CORNER + "error('Late.');\nend")
    assert (evidence.ending, evidence.error, evidence.arrays["result"].item()) == ("raised", "Late.", CORNER)


def test_a_gap_in_a_statement_that_only_shows_something_does_not_end_the_run(lab):
    evidence = run(lab, "bar(categorical({'a'}), 1);\n" + READ_CORNER)
    assert (evidence.ending, evidence.arrays["result"].item()) == ("returned", CORNER)
    assert "categorical" in evidence.output


def test_a_gap_that_the_students_catch_hides_is_still_reported(lab):
    evidence = run(lab, "try\nd = dictionary(1, 2);\ncatch\nqevalstates = 1;\nend")
    assert (evidence.ending, evidence.traceback) == ("unsupported", "RL_main.m, line 2")


def test_what_is_drawn_is_recorded(lab):
    script = "figure; hold on; plot([1 2], [3 4], 'r-'); text(1, 1, '↑'); axis ij; title(\"Total \" + 7.5)"
    [sketch] = run(lab, script + "\nqevalstates = 1;").drawings
    line, text = sketch.strokes
    assert (sketch.title, sketch.y_down, text.text) == ("Total 7.5", True, "↑")
    assert (list(line.x), list(line.y), line.colour) == ([1, 2], [3, 4], "#ff0000")


def test_the_seed_alone_decides_every_draw(lab):
    script = """
        a = [rand randn randi(1000)]; rng('shuffle'); b = randperm(1000, 1);
        rng(sum(100 * clock)); c = randsample(1000, 1); rand('seed', cputime); qevalstates = [a b c rand];
    """
    first, again, other = (result_of(lab, script, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert all(a != b for a, b in zip(first, other, strict=True))


@pytest.mark.parametrize(("script", "ending"), [("while true, end", "cpu"), ("x = ones(2e4);", "memory")])
def test_a_limit_ends_the_run(lab, script, ending):
    assert run(lab, script, cpu_seconds=1).ending == ending


def test_an_m_file_is_chosen_over_the_live_script_that_it_came_from():
    assert locate({"RL_main.mlx": live_script(("code", "qevalstates = 1;")), "RL_main.m": READ_CORNER}) == "RL_main.m"


@pytest.mark.parametrize(
    "content", [b"not a zip", write_zip([("a", b"")]), live_script(("code", "x"), prologue="<!DOCTYPE a>")]
)
def test_a_live_script_that_cannot_be_read_is_named(content):
    with pytest.raises(EntryError) as error:
        locate({"RL_main.mlx": content})
    assert "No code could be read from RL_main.mlx" in error.value.hint


def test_a_live_script_counts_against_the_limit_on_code():
    with pytest.raises(EntryError, match="more than 2,000,000 bytes"):
        locate({"RL_main.mlx": live_script(("code", " " * MAX_SOURCE_BYTES))})
