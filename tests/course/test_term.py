"""A term from the roster to the gradebook, through the commands, the server, a worker and the sandbox."""

import csv
import io
import json
import zipfile
from contextlib import closing
from datetime import datetime

from sqlalchemy import func, select, update

from grader.course.database import Database
from grader.course.tables import StoredEvidence, Submission
from grader.intake.zips import write_zip
from tests.course.support import RIGHT, UNDISCOUNTED, folder_of, from_now, spec_files, work

FIRST, SECOND = "term/planning", "term/more-planning"
ROSTER = "First Name,Last Name,SID,Email,Role\n" + "".join(
    [f"Student,00{n},00{n},student-00{n}@example.edu,Student\n" for n in range(1, 10)]
    + [f"TA,{n},ta{n},ta{n}@example.edu,TA\n" for n in (1, 2)]
    + ["The,Instructor,boss,boss@example.edu,Instructor\n"]
)
# Berlin's clocks went forward on 2026-03-29, a day of 23 hours.
DUE = "Fri 27 March 2026 at 11:59pm"
ARRIVALS = {
    "001": "2026-03-27T23:59:00+01:00",  # to the second
    "002": "2026-03-30T00:30:00+02:00",  # 47.5 hours late, but on the third day
    "003": "2026-03-27T12:00:00+01:00",  # for the team with 004
    "005": "2026-03-30T23:58:00+02:00",  # within an extension of three days
    "006": "2026-03-31T00:10:00+02:00",  # within 72 hours, but after the same extension
}


def table(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def test_a_term(terminal, tmp_path):
    run, ask = terminal.run, terminal.json

    def saved(content, name="work.zip"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    run("admin", "course", "create", "term", "--timezone", "Europe/Berlin", "--grace-days", 1)
    run("admin", "roster", "import", "term", saved(ROSTER.encode(), "roster.csv"), "--tokens", tmp_path / "tokens.csv")
    assert (tmp_path / "tokens.csv").stat().st_mode & 0o777 == 0o600
    terminal.tokens |= {row["id"]: row["token"] for row in table((tmp_path / "tokens.csv").read_text())}
    run("boss", "spec", "upload", "term", folder_of(tmp_path / "spec", spec_files()), "--due", "2099-01-01")
    run("boss", "assignment", "set", FIRST, "--late-penalty", "10%", "--attempts", 2, "--team-size", 2)

    run("001", "assignment", "get", FIRST, tmp_path / "start")
    assert {"handout.md", "solution.py", "worlds.json"} <= {path.name for path in (tmp_path / "start").iterdir()}
    assert "Missing: a readme" in run("001", "submit", FIRST, saved(work(readme=False)), status=1).stderr
    assert ask("001", "submit", FIRST, saved(work(UNDISCOUNTED)))["score"] == 10
    assert ask("003", "team", "join", FIRST, "004") == [{"members": ["003", "004"], "waiting_for": ["004"]}]
    run("004", "team", "join", FIRST, "STUDENT-003@example.edu")
    ids = {
        who: ask(who, "submit", FIRST, saved(work(f"# {who}\n{RIGHT}")))["id"] for who in ("001", "002", "003", "005")
    }
    ids["006"] = ask("006", "submit", FIRST, saved(work(readme=False)), "--anyway")["id"]
    assert "used the 2 attempts" in run("001", "submit", FIRST, saved(work()), status=1).stderr
    assert "can still submit" in run("boss", "release", FIRST, status=1).stderr

    with closing(Database(f"sqlite:///{next(terminal.service.data.glob('*.db'))}")) as database:
        # The one thing that no command can do: the students' own uploads move into a week that has a clock change.
        with database.write() as session:
            early = datetime.fromisoformat("2026-03-20T12:00+01:00")
            session.execute(update(Submission).filter_by(name="work.zip").values(arrived_at=early))
            for who, arrival in ARRIVALS.items():
                session.execute(
                    update(Submission).filter_by(id=ids[who]).values(arrived_at=datetime.fromisoformat(arrival))
                )
        run("boss", "assignment", "set", FIRST, "--due", DUE, "--late-days", 5)
        for who in ("005", "006"):
            assert ask("boss", "extend", FIRST, who, "--days", 3)["due"] == "2026-03-30T23:59:00+02:00"
        assert "closed on" in run("007", "submit", FIRST, saved(work()), status=1).stderr
        behalf = ("--for", "007", "--at", "2026-03-27 20:00", "--reason", "Came by email.")
        ids["007"] = ask("boss", "submit", FIRST, saved(work(UNDISCOUNTED)), *behalf)["id"]
        run("boss", "excuse", FIRST, "008")
        run("boss", "roster", "drop", "term", "009")

        queue = ask("ta1", "mark", "queue", FIRST)
        assert sorted(task["submission_id"] for task in queue) == sorted(ids.values())
        assert [task["marker"] for task in queue] == ["ta1", "ta2"] * 3
        sheet = ask("ta1", "mark", "set", ids["001"], "plot=15", "--comment", "No axis labels.")
        run("ta2", "mark", "set", ids["002"], f"plot=@{sheet['comments'][0]['id']}")
        run("ta2", "mark", "set", ids["005"], "method=no", "--comment", "The answers are typed in.")
        for who, marks in {"003": ["plot=20"], "005": ["plot=10"], "006": ["plot=5"], "007": ["plot=no"]}.items():
            run("ta1", "mark", "set", ids[who], *marks)
        while sheet := ask("ta2", "mark", "next", FIRST):
            run("ta2", "mark", "set", sheet["submission_id"], "method=yes", "--revision", sheet["revision"])

        corrected = folder_of(tmp_path / "spec", spec_files(files=20, values=40, plot=40))
        assert "check values, points: 70 to 40" in run("boss", "spec", "upload", "term", corrected).output
        with database.read() as session:
            evidence = session.scalar(select(func.count()).select_from(StoredEvidence))
        before = ask("boss", "scores", FIRST)
        moves = {move["id"]: (move["before"], move["after"]) for move in ask("boss", "regrade", FIRST)["moves"]}
        assert moves == {"001": (95, 90), "002": (76, 72), "005": (20, 40), "006": (80, 60), "007": (10, 20)}
        assert ask("boss", "scores", FIRST) == before
        run("boss", "regrade", FIRST, "--apply", "--reason", "The weights were wrong.")
        with database.read() as session:
            assert session.scalar(select(func.count()).select_from(StoredEvidence)) == evidence  # nothing ran again

    own = ask("002", "report", ids["002"])
    assert (own["score"], own["open_points"]) == (60, 40) and "It counts as 48" in own["message"]
    assert not any(each["hidden"] for each in own["runs"]) and "axis" not in json.dumps(own)
    run("boss", "override", FIRST, "007", "33,5", "--reason", "Oral exam.")
    run("boss", "release", FIRST)
    own = ask("002", "report", ids["002"])
    assert own["score"] == 90 and any(each["hidden"] for each in own["runs"]) and "axis" in json.dumps(own)
    assert ask("004", "report", ids["003"])["score"] == 100

    number = ask("006", "request", "new", ids["006"], "The second plot is on page 2.")["id"]
    assert [task["submission_id"] for task in ask("ta2", "mark", "queue", FIRST)] == [ids["006"]]
    assert "ta1 gave plot 5" in run("ta2", "mark", "set", ids["006"], "plot=25", status=1).stderr
    revision = ask("ta2", "mark", "show", ids["006"])["revision"]
    run("ta2", "mark", "set", ids["006"], "plot=25", "--revision", revision, "--comment", "Page 2.")
    run("ta2", "request", "answer", number, "You are right.")
    assert "You are right." in run("006", "request", "list", FIRST).stdout

    second = folder_of(tmp_path / "second", spec_files("more-planning"))
    run("boss", "spec", "upload", "term", second, "--due", from_now(hours=-12))
    run("boss", "assignment", "set", SECOND, "--late-penalty", 25)
    for who in ("001", "002"):  # 002 has spent the grace day already
        run("ta1", "mark", "set", ask(who, "submit", SECOND, saved(work()))["id"], "plot=20", "method=yes")

    files, values, plot = 20, 40, 40
    first = {
        "001": files + values + plot * 15 / 20,
        "002": (files + values + plot * 15 / 20) * (1 - 0.10 * (3 - 1)),
        "003": files + values + plot,
        "004": files + values + plot,
        "005": files + plot * 10 / 20,
        "006": files / 2 + values + 25,  # one day late, which the grace day covers
        "007": 33.5,
    }
    exported = table(run("boss", "export", FIRST).stdout)
    assert {row["id"]: row["score"] for row in exported} == {k: f"{v:g}" for k, v in first.items()} | {"008": ""}
    assert [row["days_late"] for row in exported] == list("03000100")
    totals = first | {"001": first["001"] + 100, "002": first["002"] + 100 * 0.75, "008": 0}
    whole = table(run("boss", "export", "term").stdout)
    assert {row["id"]: float(row["score"]) for row in whole} == totals
    assert [row["max_score"] for row in whole] == ["200"] * 7 + ["100"]

    canvas = table(run("boss", "export", FIRST, "--format", "canvas").stdout)
    assert [row["Planning"] for row in canvas] == ["100", *(f"{score:g}" for score in first.values()), "EX"]
    worksheet = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 7,S,student-002@example.edu,,50\n"
    moodle = run("boss", "export", FIRST, "--format", "moodle", "--worksheet", saved(worksheet.encode(), "sheet.csv"))
    assert float(table(moodle.stdout)[0]["Grade"]) == first["002"] / 2
    run("boss", "export", FIRST, "--format", "gradescope", "-o", tmp_path / "results.zip")
    with zipfile.ZipFile(tmp_path / "results.zip") as results:
        assert {name[:3]: json.loads(results.read(name))["score"] for name in results.namelist()} == first

    # Each student's entries form an unbroken chain from no score to the exported one.
    log = ask("boss", "audit", FIRST)
    for who, final in first.items():
        chain = [entry for entry in log if entry["student"] == who]
        assert [entry["before"] for entry in chain] == [None] + [entry["after"] for entry in chain[:-1]]
        assert chain[-1]["after"] == final
    override = next(entry for entry in log if entry["action"] == "override")
    assert (override["actor"], override["before"], override["after"], override["reason"]) == (
        "boss",
        20,
        33.5,
        "Oral exam.",
    )

    figures = ask("ta1", "overview", FIRST)
    assert (figures["scored"], figures["median"], figures["unmarked"], figures["missing"]) == (7, 75, 0, [])
    assert figures["bugs"][0]["students"] == 1 and figures["checks"][0]["pass_rate"] == round(6 / 7, 4)
    assert [row["score"] for row in ask("002", "scores", FIRST)] == [first["002"]]
    assert "1 grace day spent" in run("002", "assignment", "list").stdout

    run("boss", "course", "delete", "term", "--confirm", "term")
    assert "revoked" in run("001", "assignment", "list", status=1).stderr


def test_bulk_downloads_are_taken_as_they_come(terminal, tmp_path):
    run, ask = terminal.run, terminal.json
    run("admin", "course", "create", "bulk")
    (roster := tmp_path / "roster.csv").write_text(
        "id,name,canvas id\ns1,Alpha Student,501\ns2,Béta de Student,\ns3,Twin Student,\ns4,Twin Student,\n"
    )
    run("admin", "roster", "import", "bulk", roster)
    run("admin", "spec", "upload", "bulk", folder_of(tmp_path / "spec", spec_files()), "--due", "2026-01-10")
    canvas = {
        "renamed_501_9001_work.zip": work(),
        "destudentbeta_LATE_502_9002_solution-1.py": RIGHT.encode(),
        "studenttwin_503_9003_work.zip": work(),
    }
    (download := tmp_path / "submissions.zip").write_bytes(write_zip(canvas.items()))
    rows = ask("admin", "submit", "bulk/planning", download, status=1)
    assert [(row["id"], row["late"]) for row in rows] == [("s2", True), ("s1", False), (None, False)]
    assert ask("admin", "submit", "bulk/planning", download, status=1) == rows
    assert [ask("admin", "report", row["submission_id"], "--wait")["score"] for row in rows[:2]] == [75, 80]

    download.write_bytes(write_zip([("Alpha Student_77_assignsubmission_file_/work.zip", work(UNDISCOUNTED))]))
    (row,) = ask("admin", "submit", "bulk/planning", download)
    run("admin", "report", row["submission_id"], "--wait")
    scores = [(row["score"], row["attempts"], row["days_late"]) for row in ask("admin", "scores", "bulk/planning")]
    assert scores == [(10, 2, 0), (75, 1, 1), (None, 0, 0), (None, 0, 0)]
