"""What the students' client holds, needs and says."""

import ast
import base64
import hashlib
import re
import sys

import pytest
from packaging.requirements import Requirement
from starlette.requests import Request

from grader.cli import COMMANDS
from grader.client_wheel import LIBRARIES, OLDEST_PYTHON, WHEEL_NAME, client_wheel
from grader.web.api.client import public_url
from tests.install.support import ROOT, Environment, run

LEFT_OUT = {"grade", "spec", "doctor", "serve", "worker", "backup", "restore", "similar"}
LOADS_EVERY_MODULE = """
import importlib, pkgutil, bellmark
for module in pkgutil.walk_packages(bellmark.__path__, "bellmark."):
    if module.name != "bellmark.__main__":
        importlib.import_module(module.name)
"""


@pytest.fixture(scope="module")
def student(tmp_path_factory, unpacked_client):
    folder = tmp_path_factory.mktemp("student")
    (folder / WHEEL_NAME).write_bytes(client_wheel())
    student = Environment(folder / "environment")
    student.borrow(unpacked_client.requires)
    student.install(folder / WHEEL_NAME)
    return student


def imports_in(path):
    """Those within functions too. A `from a import b` gives both a and a.b."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_it_imports_its_own_modules_and_its_libraries_and_nothing_else(unpacked_client):
    files = {str(file): file.locate() for file in unpacked_client.files if file.suffix == ".py"}
    imported = {name for path in files.values() for name in imports_in(path)}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"bellmark", *LIBRARIES}
    own = {f"{name.replace('.', '/')}.py" for name in imported if name.startswith("bellmark.")}
    modules = {name for name in own if (ROOT / name.replace("bellmark", "grader", 1)).is_file()}
    kept = (module for name, (module, _, _) in COMMANDS.items() if name not in LEFT_OUT)
    commands = {f"bellmark/cli/{module.replace('.', '/')}.py" for module in kept}
    assert modules | commands == {name for name in files if "/__" not in name}, "Bring MODULES up to date."


def test_it_holds_nothing_of_the_grader(unpacked_client):
    folders = {file.parts[1] for file in unpacked_client.files if len(file.parts) > 2}
    assert folders == {"cli", "client", "gradebook", "intake", "report"}
    assert not {Requirement(line).name for line in unpacked_client.requires} & {"numpy", "sqlalchemy", "celery"}
    for file in unpacked_client.files:
        if file.name != "RECORD":
            assert base64.urlsafe_b64decode(f"{file.hash.value}=") == hashlib.sha256(file.read_binary()).digest()


def test_its_help_lists_what_it_can_do_and_all_of_that_loads(student):
    listed = re.findall(r"^  (\w+) ", student.bellmark("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    assert set(listed) == COMMANDS.keys() - LEFT_OUT
    run(student.python, "-P", "-c", LOADS_EVERY_MODULE)
    assert WHEEL_NAME.split("-")[1] in run(student.python, "-m", "bellmark", "--version").stdout


@pytest.mark.parametrize("command", ["grade a b --json", "serve --port 1", "worker", "doctor", "spec verify a"])
def test_what_it_cannot_do_says_what_to_do(student, command):
    said = student.bellmark(*command.split(), status=1).stderr
    assert all(words in said for words in ("students' client", "--practice", "WSL", "Compose"))


def test_the_client_and_the_starters_use_only_what_windows_and_the_oldest_python_have(unpacked_client, tmp_path):
    """Typeshed knows which system and version has each name of the standard library."""
    starters = [*ROOT.glob("specs/*/starter/**/*.py"), *ROOT.glob("grader/spec/for_students/*.py")]
    for number, path in enumerate(starters):
        assert path.read_bytes().isascii(), path
        shown = tmp_path / f"starter_{number}_{path.name}"
        shown.write_bytes(path.read_bytes())
    (tmp_path / "control.py").write_text("import fcntl\nfcntl.flock\nfrom datetime import UTC\n")
    options = f"--platform win32 --python-version {OLDEST_PYTHON} --no-site-packages --check-untyped-defs".split()
    command = [sys.executable, "-m", "mypy", *options, ".", unpacked_client.locate_file("bellmark")]
    faults = run(*command, cwd=tmp_path, status=1).stdout.splitlines()
    missing = [line for line in faults if re.search(r"Module .*has no attribute|\[syntax\]|tomllib", line)]
    assert [line.partition(":")[0] for line in missing] == ["control.py"] * 2, missing


@pytest.mark.parametrize(
    ("host", "url"), [("127.0.0.1:8000", "http://127.0.0.1:8000"), ("rl.example.edu", "https://rl.example.edu")]
)
def test_code_is_offered_unencrypted_only_on_this_host(host, url):
    scope = {"type": "http", "scheme": "http", "path": "/client", "headers": [(b"host", host.encode())]}
    assert public_url(Request(scope)) == url
