"""Bellmark as it is installed outside the checkout, and the client that such a server offers."""

import csv
import json
import shutil
import sys
import tarfile
import zipfile
from contextlib import closing

import httpx
import pytest

from tests.install.support import ROOT, Environment, run
from tests.service.support import CHEAP_SPEC, ROSTER, Served

SHIPPED = {"grader": "", "reference": "", "worker": "", "specs": "grader/", "migrations": "grader/"}
STRAYS = (
    ".venv-peers/lib/peer.py",
    ".env",
    "demo-output/report.html",
    "data/admin-token",
    "class/student-017.zip",
    "grader/.mypy_cache/cache.json",
    "reference/__pycache__/solvers.nbi",
)
NO_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}
LOOKS_AROUND = """
import os

def value_iteration(P, R, gamma):
    print(*(path for path in {paths!r} if os.path.exists(path)))
    return R
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout as a repository of its own, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("source") / "bellmark"
    litter = shutil.ignore_patterns(".git", ".venv*", ".*_cache", ".hypothesis", "__pycache__", "demo-output")
    shutil.copytree(ROOT, folder, ignore=litter)
    for step in (("init",), ("add", "."), ("commit", "--message", "All")):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.edu", *step, cwd=folder, **NO_GIT_SETTINGS)
    return folder


def shipped_files(source):
    paths = [path.relative_to(source) for name in SHIPPED for path in (source / name).rglob("*") if path.is_file()]
    return {SHIPPED[path.parts[0]] + str(path) for path in paths}


def wheel_from_the_sdist(source, folder):
    """Built where a developer's files lie about."""
    untidy = shutil.copytree(source, folder / "untidy")
    for stray in STRAYS:
        (untidy / stray).parent.mkdir(parents=True, exist_ok=True)
        (untidy / stray).write_text("stray")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, untidy)
    (sdist,), (wheel,) = folder.glob("*.tar.gz"), folder.glob("*.whl")
    with tarfile.open(sdist) as archive:
        assert not {name.partition("/")[2] for name in archive.getnames()} & set(STRAYS)
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == shipped_files(source)
    return wheel


def git_url(source, _folder):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel_from_the_sdist, git_url])
def test_it_grades_and_serves_and_its_client_submits(package, source, unpacked_client, tmp_path):
    staff = Environment(tmp_path / "staff")
    staff.borrow_all_libraries()
    staff.install("--no-deps", "--no-build-isolation", "--ignore-installed", package(source, tmp_path))
    assert not [name for name in shipped_files(source) if not (staff.packages / name).is_file()]
    where = run(staff.python, "-P", "-c", "import grader, sys; print(grader.__file__, *sys.path)").stdout.split()
    assert where[0] == str(staff.packages / "grader/__init__.py")
    assert str(ROOT) not in where

    grades_a_bundled_spec(staff, tmp_path)
    hides_itself_from_the_sandbox(staff, tmp_path)
    with closing(Served(tmp_path / "data", command=[staff.command])) as server:
        student = Environment(tmp_path / "student")
        student.borrow(unpacked_client.requires)
        takes_a_submission(server, staff, student, tmp_path)


def grades_a_bundled_spec(staff, folder):
    sample = ROOT / "specs/hidden-rewards/samples/right/python-plain"
    (report,) = json.loads(staff.bellmark("grade", "hidden-rewards", sample, "--json", "--html", folder).stdout)
    assert report["score"] > 0
    assert not [check for check in report["checks"] if check["status"] in ("failed", "skipped")]
    assert "data:image/svg" in (folder / "python-plain.html").read_text()


def hides_itself_from_the_sandbox(staff, folder):
    hidden = ("reference/solvers.py", "grader/grading.py", "grader/specs/hidden-rewards/spec.yaml", "worker/app.py")
    paths = [staff.packages / name for name in ("libraries.pth", *hidden)]
    assert all(path.is_file() for path in paths)
    (work := folder / "looks-around").mkdir()
    (work / "solution.py").write_text(LOOKS_AROUND.format(paths=list(map(str, paths))))
    (report,) = json.loads(staff.bellmark("grade", CHEAP_SPEC, work, "--json").stdout)
    assert {path for each in report["runs"] for path in each["output"].split()} == {str(paths[0])}


def takes_a_submission(server, staff, student, folder):
    admin = {"BELLMARK_URL": server.url, "BELLMARK_TOKEN": server.admin_token}
    staff.bellmark("course", "create", "rl", **admin)
    staff.bellmark("spec", "upload", "rl", CHEAP_SPEC, **admin)
    staff.bellmark("roster", "import", "rl", "-", "--tokens", folder / "tokens.csv", stdin=ROSTER.decode(), **admin)
    letter = next(csv.DictReader((folder / "tokens.csv").read_text("utf-8-sig").splitlines()))
    for page in ("/", "/client"):
        assert letter["install"] in httpx.get(server.url + page, trust_env=False).text

    student.install(letter["install"].removeprefix("pip install "))
    home = {"XDG_CONFIG_HOME": str(folder / "home")}
    student.bellmark(*letter["command"].split()[1:], stdin=letter["token"], **home)
    submitted = student.bellmark("submit", "rl/value-iteration", CHEAP_SPEC / "samples/right/vectorised", **home)
    assert "100 of 100" in submitted.stdout
    student.bellmark("report", submitted.stdout.partition("Received as ")[2].split()[0], "--html", "r.html", **home)
    assert "100 of 100" in (student.folder / "r.html").read_text()
