import io

import numpy as np
import pytest
from scipy.io import savemat

from grader.errors import GraderError, SpecError
from grader.runs.lab import Lab
from grader.spec.loading import load_spec
from grader.spec.samples import wrong_samples
from reference.hidden_rewards import generate_task1_matrix
from tests.checks.support import checks_of, failures, pdf, sample_files, spec_from, zipped

SPEC = load_spec("hidden-rewards")
YAML = SPEC.files["spec.yaml"].decode()
FOLDER = "A0000001X"
EXACT = """
import numpy as np

def best_path(r):
    shifts = np.array([-1, 10, 1, -10])
    ahead = np.clip(np.arange(100)[:, None] + shifts, 0, 99)
    q = np.zeros((100, 4))
    for _ in range(200):
        q = np.where(r == -1, -np.inf, r + 0.9 * q.max(axis=1)[ahead])
        q[99] = 0
    path = [0]
    while path[-1] != 99:
        path.append(ahead[path[-1], q[path[-1]].argmax()])
    return np.array(path) + 1

def solve(qevalreward):
    path = best_path(qevalreward)
    return {}
"""
COVER = "Student 001, A0000001X, student001@example.edu, Q-learning"


def handed_in(result="path", others=None):
    files = {"solution.py": EXACT.format(result), "task1.py": "", f"{FOLDER}_RL.pdf": pdf(COVER)} | (others or {})
    return {f"{FOLDER}/{name}": content for name, content in files.items() if content is not None}


@pytest.fixture(scope="module")
def grader(grader_for):
    return grader_for(SPEC)


@pytest.mark.parametrize(
    "result",
    [
        *("path", "path[1:]", "path[:, None]", "list(path)", "path * 1.0", "np.pad(path, (0, 81))"),
        *("path, 12.5", "path[1:], np.diff(path)"),
    ],
)
def test_every_form_of_the_optimal_path_earns_all_that_the_grader_gives(grader, result):
    checks = checks_of(grader, handed_in(result))
    assert failures(checks) == {}
    assert sum(check.score for check in checks.values()) == 65


@pytest.mark.parametrize(
    ("result", "check", "bug"),
    [
        ("None", "output", "no-output"),
        ("'1 2 3'", "output", "not-numbers"),
        ("path - 1", "output", "states-from-zero"),
        ("path * np.nan", "output", "not-states"),
        ("np.where(np.diff(path) == 1, 3, 2)", "output", "actions-for-states"),
        ("np.full(100, 2)", "output", "policy-for-states"),
        ("path[:-1]", "path", "path-stops-short"),
        ("np.delete(path, 5)", "path", "jump"),
        ("[1, *path]", "path", "off-grid-move"),
        ("[1, 2] * 30", "path", "path-loops"),
        ("[1, 2] * 60 + list(path)", "optimality", None),
    ],
)
def test_a_result_in_another_form_is_named(grader, result, check, bug):
    assert failures(checks_of(grader, handed_in(result)))[check] == bug


def test_each_kind_of_failure_has_a_message_of_its_own_and_spoils_no_later_grading(grader_for):
    grader = grader_for(spec_from(YAML.replace("{kind: path}", "{kind: path, cpu_seconds: 1}")))
    names = ("typed-in-path", "two-step-lookahead", "jump", "crash", "missing-entry")
    archives = [sample.archive for sample in wrong_samples(SPEC) if sample.name.removeprefix("wrong/") in names]
    archives += [zipped(handed_in("next(n for n in iter(int, 1) if n)")), b"plain text", _with_password(handed_in())]
    reports = [grader.grade("s.zip", archive) for archive in archives]
    messages = [r.message or next(c.message for c in r.checks if c.status == "failed") for r in reports]
    assert len(set(messages)) == len(names) + 3
    assert "did not finish within 1 s" in messages[-3] and "zip" in messages[-2] and "password" in messages[-1]
    assert [(report.status, report.score) for report in reports[-2:]] == [("rejected", None)] * 2
    assert failures(checks_of(grader, handed_in())) == {}


def _with_password(files):
    """Sets the flag that says so, in each member's entry of the directory."""
    archive = bytearray(zipped(files))
    position = 0
    while (position := archive.find(b"PK\x01\x02", position) + 1) > 0:
        archive[position + 7] |= 1
    return bytes(archive)


def test_a_crash_on_hidden_matrices_alone_does_not_send_the_student_to_a_traceback(grader):
    (practice,) = grader.truth.instances("task2", hidden=False)
    check = checks_of(grader, handed_in(f"path if qevalreward.sum() == {practice.matrix.sum()} else 1 // 0"))["output"]
    assert check.bug == "crash" and check.hint.startswith("The practice run did not stop")


def test_a_fault_of_the_graders_is_no_score(grader, monkeypatch):
    def broken(*arguments):
        raise GraderError("No sandbox.")

    monkeypatch.setattr(Lab, "run", broken)
    with pytest.raises(GraderError):
        grader.grade("s.zip", zipped(handed_in()))


@pytest.mark.parametrize(
    ("others", "lost", "bug"),
    [
        ({f"{FOLDER}_RL.pdf": None}, 4, "missing-pdf"),
        ({f"{FOLDER}_RL.pdf": b"PK a Word file"}, 4, "not-a-pdf"),
        ({f"{FOLDER}_RL.pdf": pdf(COVER, *"abcdefghijk")}, 2, "too-many-pages"),
        ({f"{FOLDER}_RL.pdf": pdf("A report on Q-learning, by A0000001X")}, 2, "incomplete-cover"),
        ({"task1.py": None}, 2, "missing-file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_in_the_files_costs_once(grader, others, lost, bug):
    checks = checks_of(grader, handed_in(others=others))
    assert list(failures(checks).values()) == [bug]
    assert sum(check.score for check in checks.values()) == 65 - lost


def table1(counts):
    schedules = ("1/k", "100/(100+k)", "(1+log k)/k", "(1+5 log k)/k")
    cells = [(schedule, gamma) for gamma in (0.5, 0.9) for schedule in schedules]
    rows = [f"{schedule},{gamma},{count},1.5" for (schedule, gamma), count in zip(cells, counts, strict=False)]
    return "\n".join(["schedule,gamma,goal_reached,mean_seconds", *rows])


TYPICAL = (0, 0, 0, 0, 0, 10, 0, 1)


@pytest.mark.parametrize(
    ("table", "status", "score"),
    [
        (table1(TYPICAL), "passed", 10),
        ("\ufeffTable 1\r\n\r\n" + table1(TYPICAL).upper().replace(",", ";").replace(".", ","), "passed", 10),
        (table1(TYPICAL[:-1]), "failed", 8.75),
        (table1((10, *TYPICAL[1:])), "failed", 8.75),
        (table1((*TYPICAL[:5], 11, 0, 1)), "failed", 8.75),
        (None, "review", 0),
        ("schedule,reached at 0.5,reached at 0.9\n1/k,0,0", "review", 0),
    ],
    ids=["typical", "spreadsheet", "a row missing", "goal at gamma 0.5", "eleven of ten", "in the report", "wide"],
)
def test_table_1(grader, table, status, score):
    check = checks_of(grader, handed_in(others={"table1.csv": table}))["table"]
    assert (check.status, check.score) == (status, score)


def with_own_matrix(**variables):
    buffer = io.BytesIO()
    savemat(buffer, variables)
    return spec_from(YAML.replace("# hidden:", "hidden:"), {"qeval.mat": buffer.getvalue()})


def test_a_spec_can_name_its_own_hidden_matrix(grader_for):
    matrix = generate_task1_matrix(np.random.default_rng(5)).astype(np.int16)
    grader = grader_for(with_own_matrix(reward=matrix))
    report = grader.grade("s.zip", zipped(handed_in("print(int(qevalreward.sum())) or path")))
    assert [run.output.strip() for run in report.runs if run.hidden] == [str(matrix.sum())]
    assert report.score == 65


def test_a_hidden_matrix_of_another_shape_is_the_specs_mistake(grader_for):
    with pytest.raises(SpecError, match=r"qeval\.mat"):
        grader_for(with_own_matrix(reward=np.ones((99, 3)))).exhibits()


def test_a_slow_program_is_measured_against_the_baseline_and_keeps_its_other_points(grader_for):
    bands = "kind: runtime, bands: [{up_to: 0.001, credit: 1}, {up_to: 1000, credit: 0.6}],"
    checks = checks_of(grader_for(spec_from(YAML.replace("kind: runtime,", bands))), handed_in())
    assert (checks["runtime"].status, checks["runtime"].score) == ("failed", 3)
    assert checks["optimality"].score == 30


@pytest.mark.parametrize("sample", ["right/python-plain", "wrong/greedy-walk"])
def test_the_same_seed_gives_the_same_checks(grader_for, sample):
    first, second = (checks_of(grader_for(SPEC, 3), sample_files(SPEC.name, sample)) for _ in range(2))
    assert first | {"runtime": None} == second | {"runtime": None}


def test_a_table_1_that_was_not_filled_in_earns_nothing_by_itself(grader):
    check = checks_of(grader, handed_in(others={"table1.csv": table1([""] * 8)}))["table"]
    assert (check.status, check.score) == ("review", 0)


def test_python_that_loads_the_courses_file_need_not_hand_it_back(grader):
    code = "from scipy.io import loadmat\nN = len(loadmat('task1.mat')['reward'])\n" + EXACT.format("path[:N]")
    assert failures(checks_of(grader, handed_in(others={"solution.py": code}))) == {}
