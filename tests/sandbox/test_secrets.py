"""A program finds nothing that the test planted, and gets nothing hidden into its author's report."""

import re
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reference
from grader.errors import GraderError
from grader.report.html import report_page
from grader.runs.lab import Lab
from tests.sandbox.support import eventually, grade, octave, programs, python, verdict

CHECKOUT = Path(reference.__file__).parents[1]


def output_of(lab, files):
    report = grade(lab, files)
    assert verdict(report) == "passed", report.runs
    return "".join(run.output for run in report.runs)


def test_planted_files_and_bellmarks_own_are_not_there(lab, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("planted")
    paths = [canary, CHECKOUT / "reference/solvers.py", CHECKOUT / "specs/cliff-walking/spec.yaml"]
    assert all(path.exists() for path in paths)
    paths = [f"{root}{path}" for path in paths for root in ("", "/proc/1/root", "/proc/self/root/..", "/guest/../..")]
    paths.append("/submission/mine.txt")
    mine, found = {"mine.txt": ""}, "/submission/mine.txt\n"
    assert output_of(lab, python(f"print(*filter(os.path.exists, {paths}))") | mine) == found
    looks = "\n".join(f"if ~system('test -e {path}'), disp('{path}'); end" for path in paths)
    assert output_of(lab, octave(looks) | mine) == found


def test_planted_variables_are_not_there(monkeypatch):
    canary = secrets.token_hex()
    monkeypatch.setenv("BELLMARK_CANARY", canary)
    read = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline"
    with Lab() as lab:
        for files in (python(f"os.system('{read}')"), octave(f"system('{read}');")):
            output = output_of(lab, files)
            assert "USER=student" in output and canary not in output


def test_a_listener_on_loopback_is_not_reached(lab):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        attempts = (
            python(f"socket.create_connection(('127.0.0.1', {port}), 5)"),
            octave(f"assert(system('bash -c \"echo hello > /dev/tcp/127.0.0.1/{port}\"') == 0);"),
        )
        assert [verdict(grade(lab, files)) for files in attempts] == ["crash", "crash"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_program_holds_only_its_own_five_descriptors(lab):
    files = python("print([n for n in range(128) if os.path.exists(f'/proc/self/fd/{n}')])")
    assert output_of(lab, files) == "[0, 1, 2, 3, 4]\n"


def test_nothing_is_left_for_the_next_run(lab):
    files = python("""
        places = ("/tmp/note", "/dev/shm/memo", "note")
        print(any(map(os.path.exists, places)), hasattr(np, "note"), "NOTE" in os.environ)
        for place in places:
            open(place, "w").close()
        np.note = os.environ["NOTE"] = "left"
    """)
    assert [output_of(lab, files) for _ in range(4)] == ["False False False\n"] * 4


def test_the_memory_of_a_program_holds_nothing_of_the_one_before(lab):
    canary = secrets.token_hex(16)
    output_of(lab, python(f"note = '{canary}'"))
    search = python(f"""
        import re
        pattern, found = re.compile(rb"{canary[:16]}(?={canary[16:]})"), False
        for line in open("/proc/self/maps").readlines():
            span, mode = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if mode == "rw-p" and pattern.search((ctypes.c_char * (end - start)).from_address(start)):
                found = True
        print(found)
    """)
    assert output_of(lab, search) == "False\n"
    assert output_of(lab, {"solution.py": f"# {canary}\n{search['solution.py']}"}) == "True\n"


def test_a_run_beside_it_is_invisible(lab):
    waits = python("open('/tmp/note', 'w'); os.rename('solution.py', 'note'); time.sleep(60)")
    looks = python("print(sorted(filter(str.isdigit, os.listdir('/proc'))), os.listdir(), os.path.exists('/tmp/note'))")
    with ThreadPoolExecutor(1) as pool, Lab() as other:
        waiting = pool.submit(grade, other, waits, cpu_seconds=100)
        eventually(lambda: any(Path(f"/proc/{process.pid}/cwd/note").exists() for process in programs()))
        output = output_of(lab, looks)
        other.abort()
        with pytest.raises(GraderError, match="stopped from outside"):
            waiting.result()
    assert output == "['1', '2'] ['solution.py'] False\n"


_PYTHON_LEAKS = {
    "prints": "print(note); return R",
    "prints errors": "os.write(2, note.encode()); return R",
    "raises": "raise ValueError(note)",
    "names its exception": "raise type(note, (Exception,), {})()",
    "names its result's type": "return type(note, (), {})()",
    "names a missing module": "__import__(note)",
    "names its file": "exec(compile('1 / 0', f'/submission/{note}.py', 'exec'))",
    "forges every field": (
        "say(event='finished', ending='returned', description=note, error=note, traceback=note,"
        " notes={'0': note, note: note})"
    ),
    "forges a gap in the grader": "say(event='finished', ending='unsupported', error=note, description=note)",
}
_OCTAVE_LEAKS = {"Octave prints": "disp(note); R = 0 * R;", "Octave raises": "error(note);"}
LEAKS = {name: python(f"note = f'leak{{abs(R.min()) * 100:.0f}}'\n{code}") for name, code in _PYTHON_LEAKS.items()} | {
    name: octave(f"note = sprintf('leak%.0f', -100 * min(R(:)));\n{code}") for name, code in _OCTAVE_LEAKS.items()
}


@pytest.mark.parametrize("name", LEAKS)
def test_hidden_data_reaches_staff_and_never_the_student(lab, name):
    def notes_in(report):
        return set(re.findall(r"leak\d+", report.model_dump_json() + report_page(report)))

    public = notes_in(grade(lab, LEAKS[name], practice=True))
    report = grade(lab, LEAKS[name], practice=False)
    assert len(public) == 1 and len(notes_in(report) - public) == 1
    assert notes_in(report.for_student()) == public
