"""The sandbox under other users and installations, and on a host that fails."""

import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from grader.errors import GraderError
from grader.runs.lab import Lab
from tests.sandbox.hosts import CHECKOUT, as_ordinary_user, home_in
from tests.sandbox.support import eventually, grade, programs, python, verdict

_ORDINARY_USERS_CASES = """
from grader.runs.lab import Lab
from tests.sandbox.misbehaviour import ALL, ENDINGS, RIGHTS
from tests.sandbox.test_misbehaviour import contain
import os
assert os.geteuid() != 0
limits = "loops in children", "sleeps", "spreads memory over children", "keeps memory in files", "forks"
with Lab() as lab:
    for name in (*ENDINGS, *RIGHTS, *limits, "fills /dev/shm", "Octave forks", "Octave leaves a detached child"):
        contain(lab, name)
"""

_WORKER = """
from grader.runs.lab import Lab
from tests.sandbox.support import grade, python
lingers = python("in_child(lambda: (os.setsid(), time.sleep(90))); time.sleep(90)")
with Lab() as lab:
    grade(lab, lingers, cpu_seconds=99)
"""


def test_an_ordinary_users_sandbox_contains_the_same(tmp_path):
    command = [*as_ordinary_user(tmp_path), sys.executable, "-c", _ORDINARY_USERS_CASES]
    done = subprocess.run(command, env=home_in(tmp_path), cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("ordinary", [False, True], ids=["this user", "an ordinary user"])
def test_a_worker_that_is_killed_leaves_no_process(tmp_path, ordinary):
    command = [*(as_ordinary_user(tmp_path) if ordinary else []), sys.executable, "-c", _WORKER]
    with subprocess.Popen(command, env=home_in(tmp_path), cwd=CHECKOUT) as started:
        top = psutil.Process(started.pid)
        eventually(lambda: len(programs(top)) == 2)
        family = [top, *top.children(recursive=True)]
        next(process for process in family if process.cmdline()[:3] == [sys.executable, "-c", _WORKER]).kill()
    eventually(lambda: not any(map(_is_alive, family)))


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_installed_copy_under_tmp_is_hidden_and_its_neighbours_are_not(tmp_path):
    """Laid out as the wheel is: the packages in site-packages, with the specs inside `grader`."""
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = tmp_path.glob("env/lib/python*/site-packages")
    for source, target in {"grader": "grader", "reference": "reference", "specs": "grader/specs"}.items():
        shutil.copytree(CHECKOUT / source, packages / target)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (packages / "neighbour.py").write_text("")
    submission = tmp_path / "submission"
    submission.mkdir()
    (submission / "solution.py").write_text(f"""
import os
def value_iteration(P, R, gamma):
    import neighbour
    print([file for _, _, files in os.walk({str(packages)!r}) for file in sorted(files)])
    os.mkdir(neighbour.__file__ + ".left-over")
""")
    command = [tmp_path / "env/bin/python", "-c", "from grader.cli import main; main()", "grade", "--json"]
    done = subprocess.run(
        [*command, CHECKOUT / "benchmarks/value-iteration", submission], cwd=tmp_path, capture_output=True, check=True
    )
    run = json.loads(done.stdout)[0]["runs"][0]
    assert run["output"] == "['libraries.pth', 'neighbour.py']\n"
    assert "Read-only file system" in run["traceback"]


@contextmanager
def meanwhile(act):
    """Acts on the program once it is under way."""

    def under_way():
        return [process for process in programs() if Path(f"/proc/{process.pid}/cwd/here").exists()]

    with ThreadPoolExecutor(1) as pool:
        acted = pool.submit(lambda: act(eventually(under_way)[0]))
        yield
        acted.result()


_WAITS = python("open('here', 'w'); time.sleep(2)")


def test_a_program_that_someone_else_kills_is_run_again(lab):
    with meanwhile(lambda program: program.kill()):
        assert verdict(grade(lab, _WAITS)) == "passed"


@pytest.mark.parametrize("generation", [0, 1], ids=["its parent", "the interpreter"])
def test_the_death_of_the_interpreter_is_the_graders_fault_and_passes(lab, generation):
    with meanwhile(lambda program: program.parents()[generation].kill()):
        try:
            assert verdict(grade(lab, _WAITS)) == "passed"
        except GraderError as error:
            assert "killed from outside" in str(error)
    assert verdict(grade(lab, python())) == "passed"


def test_idle_processes_that_are_killed_cost_no_verdict():
    others = set(psutil.Process().children(recursive=True))
    with Lab() as lab:
        grade(lab, python())
        for process in (ours := set(psutil.Process().children()) - others):
            process.kill()
        eventually(lambda: not any(map(_is_alive, ours)))
        assert verdict(grade(lab, python())) == "passed"


def test_runs_leak_no_descriptor_process_or_cgroup():
    def held():
        gc.collect()
        cgroups = sum(f"/bellmark-slot-{os.getpid()}-" in folder for folder, _, _ in os.walk("/sys/fs/cgroup"))
        return psutil.Process().num_fds(), cgroups, len(psutil.Process().children())

    before = held()
    with Lab() as lab:
        counts = [(grade(lab, python()), held())[1] for _ in range(8)]
    assert counts[4] == counts[-1]
    assert held() == before


@contextmanager
def one_crowded_core(hogs):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        with ExitStack() as stack:
            for _ in range(hogs):
                hog = stack.enter_context(subprocess.Popen(["timeout", "120", "sh", "-c", "while :; do :; done"]))
                stack.callback(hog.send_signal, signal.SIGTERM)
            yield
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize("use_cgroups", [True, False])
def test_waiting_for_a_core_is_not_held_against_a_program(use_cgroups):
    """Its wall limit is 0.5 s, and it gets at most a sixth of a core for its 0.15 s."""
    files = python("start = time.monotonic(); spin(0.15); print(time.monotonic() - start)")
    with one_crowded_core(5), Lab(use_cgroups=use_cgroups) as lab:
        report = grade(lab, files, cpu_seconds=0.25)
    assert verdict(report) == "passed"
    assert float(report.runs[0].output) > 0.5
