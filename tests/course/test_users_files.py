"""Users' text stays text, and their files give one result however they were saved or zipped."""

import csv
import io
import json
import re

from click.testing import CliRunner

from grader.cli import main
from grader.intake.zips import write_zip
from grader.spec.bundled import BUNDLED
from grader.spec.starter import FOR_STUDENTS
from tests.course.support import RIGHT, folder_of, spec_files, work

NASTY = '=HYPERLINK("x")\x1b]0;title\x07\x1b[2J\x9b31m\u202e<script>alert(1)</script>[bold]\r\nforged row'
ASSIGNMENT = "text/planning"


def test_text_stays_text_in_terminals_pages_and_exports(terminal, tmp_path):
    run, ask = terminal.run, terminal.json
    run("admin", "course", "create", "text")
    with (roster := tmp_path / "roster.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "name", "section"), ("=1+1", NASTY, NASTY), ("@two", "-2+3", "+4")])
    printed = [run("admin", "roster", "import", "text", roster, "--tokens", tmp_path / "tokens.csv").output]
    terminal.tokens["student"] = next(csv.DictReader(io.StringIO((tmp_path / "tokens.csv").read_text())))["token"]
    run("admin", "spec", "upload", "text", folder_of(tmp_path / "spec", spec_files()))
    code = f"# <script>\x1b[2J\n{RIGHT}".replace(
        "    return q", f"    print({NASTY!r})\n    raise ValueError({NASTY!r})"
    )
    (archive := tmp_path / "\x1b[2J<b>=a.zip").write_bytes(work(code, more=[("\x1b[2J<script>.txt", b"")]))
    submission = ask("student", "submit", ASSIGNMENT, archive)["id"]
    number = ask("student", "request", "new", submission, NASTY)["id"]
    for who, *command in (
        ("student", "submit", ASSIGNMENT, archive, "--practice"),
        ("admin", "mark", "set", submission, "plot=3", "--comment", NASTY),
        ("admin", "request", "answer", number, NASTY),
        ("admin", "override", ASSIGNMENT, "@two", 5, "--reason", NASTY),
        ("admin", "release", ASSIGNMENT, "--marks"),
        ("student", "report", submission, "--html", tmp_path / "report.html"),
        ("student", "request", "list", ASSIGNMENT),
        ("student", "assignment", "show", ASSIGNMENT),
        ("admin", "mark", "show", submission),
        ("admin", "assignment", "reference", ASSIGNMENT),
        ("admin", "mark", "queue", ASSIGNMENT),
        ("admin", "roster", "list", "text"),
        ("admin", "scores", ASSIGNMENT),
        ("admin", "scores", ASSIGNMENT, "--json"),
        ("admin", "overview", ASSIGNMENT),
        ("admin", "audit", "text"),
        ("admin", "similar", ASSIGNMENT, "--html", tmp_path / "similar.html"),
    ):
        printed.append(run(who, *command).output)
    printed.append(run("admin", "excuse", ASSIGNMENT, NASTY, status=1).output)
    exports = [
        run("admin", "export", *more).stdout for more in (["text"], [ASSIGNMENT], [ASSIGNMENT, "--format", "canvas"])
    ]
    pages = [(tmp_path / name).read_text() for name in ("report.html", "similar.html")]

    assert sum("HYPERLINK" in text for text in printed) >= 9 and "&lt;script&gt;" in pages[0]
    for text in (*printed, *exports, *pages):
        assert not re.search("[\x07\x1b\x9b\u202e]", text)
    assert not any(re.search("^forged row", text, re.MULTILINE) for text in printed)
    assert not any("<script" in page for page in pages)
    for text in (*exports, (tmp_path / "tokens.csv").read_text()):
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        assert any("HYPERLINK" in cell for cell in cells) and not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_rosters_as_spreadsheets_save_them_are_one_roster(school):
    clean = "id,email,name,role\n007,a@example.edu,Étudiant 007,student\n0080,b@example.edu,Student 080,ta\n"
    forms = [
        clean.encode(),
        clean.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        clean.replace(",", "\t").encode("utf-16"),
        f"Class list,,,\n,,,\n{clean},,,\n".encode("utf-8-sig"),
        clean.replace("id,email,name,role", " ID , E-mail ,Full Name,ROLE").replace(",ta", ",TA").encode(),
    ]
    for number, form in enumerate(forms):
        school.ok("admin", "POST", "/api/courses", json={"name": f"c{number}"})
        people = school.ok("admin", "POST", f"/api/courses/c{number}/roster", content=form)
        found = [(person["id"], person["name"], person["role"]) for person in people]
        assert found == [("007", "Étudiant 007", "student"), ("0080", "Student 080", "ta")], form


def test_every_zip_form_scores_as_the_clean_one_and_draws_no_warning(school):
    code, readme = RIGHT.encode(), b"Mine."
    litter = ("__MACOSX/._solution.py", "._solution.py", ".DS_Store", ".ipynb_checkpoints/solution-checkpoint.py")
    litter += ("__pycache__/solution.pyc", ".git/HEAD", "venv/pyvenv.cfg", "venv/lib/solution.py")
    forms = {
        "clean": {"solution.py": code, "readme.txt": readme},
        "two folders": {"a/b/solution.py": code, "a/b/readme.txt": readme},
        "a zip inside": {"inner.zip": work()},
        "old copies": {"solution.py": code, "readme.txt": readme, "old/solution.py": code[:70], "plot.py": b"1 / 0"},
        "litter": {"solution.py": code, "readme.txt": readme} | dict.fromkeys(litter, b"\0"),
        "backslashes": {"my work\\solution.py": code, "my work\\readme.txt": readme},
        "case and script": {"作业/Solution.PY": code, "作业/README.TXT": readme},
        "windows": {"solution.py": b"\xef\xbb\xbf" + code.replace(b"\n", b"\r\n"), "readme.txt": readme},
        "gbk": {"solution.py": "# 价值迭代\n".encode("gbk") + code, "readme.txt": readme},
        "latin-1": {"solution.py": "# itération\n".encode("latin-1") + code, "readme.txt": readme},
    }
    scores = {
        form: school.report("001", school.submit("001", write_zip(files.items()), hold="always"))["score"]
        for form, files in forms.items()
    }
    assert scores == dict.fromkeys(forms, 80)


def test_similar_on_local_paths_discounts_the_starter_and_includes_the_samples(tmp_path):
    spec = BUNDLED / "cliff-walking"
    starter = {path.name: path.read_bytes() for path in (spec / "starter").glob("*.py")}
    starter["worlds.py"] = (FOR_STUDENTS / "worlds.py").read_bytes()
    copied = (spec / "samples/right/textbook/solution.py").read_bytes().replace(b"epsilon", b"eps")
    paths = [folder_of(tmp_path / name, starter) for name in ("idle", "also idle")]
    paths.append(folder_of(tmp_path / "copier", starter | {"solution.py": copied}))
    (broken := tmp_path / "broken.zip").write_text("no zip")
    command = [
        "similar",
        *map(str, [*paths, broken]),
        "--spec",
        "cliff-walking",
        "--html",
        str(tmp_path / "pairs.html"),
    ]
    done = CliRunner().invoke(main, [*command, "--json"], catch_exceptions=False)
    pairs = json.loads(done.stdout)
    assert (pairs[0]["left"], pairs[0]["right"]) == ("copier", "sample right/textbook")
    assert {pair["left"] for pair in pairs} == {"copier"} and "Left out broken.zip" in done.stderr
    assert "sample right/textbook" in (tmp_path / "pairs.html").read_text()
    without_spec = json.loads(CliRunner().invoke(main, ["similar", *map(str, paths), "--json"]).stdout)
    assert without_spec[0] == pairs[0] | {"right": "sample cliff-walking right/textbook"}
