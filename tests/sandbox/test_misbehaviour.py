import pytest

from tests.sandbox.misbehaviour import ALL, OCTAVE, SPACE, TIME
from tests.sandbox.support import eventually, grade, octave, programs, python, verdict


def contain(lab, name):
    case = ALL[name]
    report = grade(lab, case.files, cpu_seconds=case.cpu_seconds)
    assert (verdict(report), {run.ending for run in report.runs}) == (case.verdict, {case.ending}), report.runs
    assert case.error in report.runs[-1].traceback, report.runs
    eventually(lambda: not programs())
    assert verdict(grade(lab, python())) == "passed"


@pytest.mark.parametrize("name", ALL)
def test_is_contained(lab, name):
    contain(lab, name)


@pytest.mark.parametrize("name", [*TIME, *SPACE, *OCTAVE])
def test_is_contained_without_cgroups(lab_without_cgroups, name):
    contain(lab_without_cgroups, name)


@pytest.mark.parametrize(
    "files",
    [
        octave(),
        octave("assert(system('echo fine | cat > note.txt') == 0);"),
        python("held = np.ones(25_000_000)"),
        python("import multiprocessing\nwith multiprocessing.get_context('fork').Pool(3) as p: p.map(abs, range(9))"),
        python("for _ in range(31): in_child(lambda: time.sleep(5))"),
        python("subprocess.run(['true'], check=True)"),
        python("import tempfile\ntempfile.TemporaryFile().write(bytes(60_000_000))"),
        python("import scipy.linalg, sqlite3, ssl, logging"),
        python() | {f"data/{n % 50}/é {n}.txt": "" for n in range(4900)},
    ],
    ids=["Octave", "shell", "memory", "pool", "processes", "program", "disk", "imports", "many files"],
)
def test_what_is_within_the_limits_passes(each_lab, files):
    report = grade(each_lab, files)
    assert verdict(report) == "passed", report.runs


def test_the_end_of_a_run_leaves_none_of_its_children(each_lab):
    files = python("for _ in range(20): in_child(lambda: (os.setsid(), time.sleep(20)))")
    assert verdict(grade(each_lab, files)) == "passed"
    assert programs() == []


def test_a_run_is_over_when_its_result_is_given_and_its_channel_closed(lab):
    gives = "say(event='finished', ending='returned'); os.read(3, 32); os.close(4)"
    assert {run.output for run in grade(lab, python(f"{gives}; time.sleep(9); print('late')")).runs} == {""}


def test_the_start_and_the_end_of_the_output_are_kept(lab):
    report = grade(lab, python("for n in range(20_000): print(n)\nos._exit(3)"))
    output = report.runs[-1].output
    assert output.startswith("0\n1\n") and output.endswith("19999\n") and "bytes left out" in output
    assert len(output) < 17_000
    assert report.checks[0].findings[0].found == "exit status 3"
