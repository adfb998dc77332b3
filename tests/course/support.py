"""A cheap spec, submissions with known scores, and a course behind the real application in this process."""

from datetime import UTC, datetime, timedelta

from grader.course import leases
from grader.course.access import issue_token
from grader.course.results import store_report
from grader.intake.zips import write_zip
from grader.report.model import CheckResult, Report
from worker.tasks import Tasks

RIGHT = """import numpy as np

def value_iteration(P, R, gamma):
    q = np.zeros_like(R)
    for _ in range(200):
        old, q = q, R + gamma * P @ q.max(axis=1)
        if np.abs(q - old).max() < 1e-9 * (1 + np.abs(old).max()):
            break
    return q
"""
UNDISCOUNTED = RIGHT.replace("gamma * ", "")
SAMPLE_ONLY = "only-the-sample-has-this"
STUDENTS = ("001", "002", "003", "004")
ROSTER = "id,email,name,role\n" + "".join(
    [f"{n},student-{n}@example.edu,Student {n},student\n" for n in STUDENTS]
    + [f"{role},{role}@example.edu,{role},{role.rstrip('2')}\n" for role in ("ta", "ta2", "instructor")]
)


def spec_files(name="planning", *, files=10, values=70, plot=20):
    """Right code with a readme gets 80, and a TA has 20 more to give."""
    definition = f"""
name: {name}
title: Planning
worlds:
  grid: {{kind: random_grids, count: 1, rows: 3, columns: 3, step_reward: [-6, -4], success: [0.7, 1]}}
runs:
  plan: {{kind: planner, function: value_iteration, gamma: 0.7}}
checks:
  - {{id: files, kind: files, points: {files}, require: [{{what: a readme, named: "readme*"}}]}}
  - {{id: values, kind: values, points: {values}, tolerance: 0.01}}
  - {{id: method, kind: rubric, points: 0, withdraws: [values]}}
  - {{id: plot, kind: rubric, points: {plot}}}
"""
    texts = {
        "spec.yaml": definition,
        "handout.md": "# Planning\n",
        "starter/solution.py": "def value_iteration(P, R, gamma):\n    raise NotImplementedError\n",
        "samples/right/plain/solution.py": f"# {SAMPLE_ONLY}\n{RIGHT}",
        "samples/right/plain/readme.txt": "A sample.",
    }
    return {path: text.encode() for path, text in texts.items()}


def work(code=RIGHT, *, readme=True, more=()):
    return write_zip([("solution.py", code.encode()), *[("readme.txt", b"Mine.")] * readme, *more])


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def from_now(**delta):
    return (datetime.now(UTC) + timedelta(**delta)).isoformat()


def check(name, score, out_of, status=None, **fields):
    status = status or ("passed" if score == out_of else "failed")
    fields = {"kind": "values", "message": "Checked."} | fields
    return CheckResult(id=name, status=status, score=score, max_score=out_of, **fields)


class School:
    """The course `rl` with the assignment `planning`, and the course `other` with the same people in it."""

    def __init__(self, http, database, lab):
        self.http, self.database, self.tasks = http, database, Tasks(database, lab)
        with database.write() as session:
            self.tokens = {"admin": issue_token(session, None)}
        for course, prefix in (("rl", ""), ("other", "other-")):
            self.ok("admin", "POST", "/api/courses", json={"name": course, "timezone": "Europe/Berlin"})
            people = self.ok("admin", "POST", f"/api/courses/{course}/roster", content=ROSTER)
            self.tokens |= {prefix + person["id"]: person["token"] for person in people}
        self.version = self.upload()

    def ask(self, who, method, path, headers=None, **options):
        """A path that does not begin with a slash is one of the assignment's."""
        if not path.startswith("/"):
            path = f"/api/courses/rl/assignments/{options.pop('assignment', 'planning')}/{path}".rstrip("/")
        token = {} if who is None else {"Authorization": f"Bearer {self.tokens.get(who, who)}"}
        return self.http.request(method, path, headers=token | (headers or {}), **options)

    def ok(self, *arguments, **options):
        answer = self.ask(*arguments, **options)
        assert answer.is_success, answer.text
        return answer.json()

    def refused(self, status, *arguments, **options):
        """The reason."""
        answer = self.ask(*arguments, **options)
        assert answer.status_code == status, answer.text
        return answer.json()["detail"]

    def upload(self, name="planning", **points):
        state = self.ok(
            "instructor", "POST", "/api/courses/rl/specs", content=write_zip(spec_files(name, **points).items())
        )
        self.work_off()
        state = self.ok("instructor", "GET", f"/api/spec-versions/{state['id']}")
        assert state["status"] == "passed", state["message"]
        return state

    def rules(self, assignment="planning", **rules):
        return self.ok("instructor", "PATCH", "", json=rules, assignment=assignment)

    def decide(self, path, **change):
        return self.ok("instructor", "POST", path, json=change)

    def send(self, who, archive=None, assignment="planning", **query):
        return self.ask(who, "POST", "submissions", content=archive or work(), params=query, assignment=assignment)

    def submit(self, who, archive=None, *, at=None, checks=None, **query):
        """Its id, once graded: really, or as `checks`. With `at`, the instructor hands it in as of that time."""
        if at:
            who, query = "instructor", {"student": who, "reason": "By email.", "at": at} | query
        answer = self.send(who, archive, **query)
        assert answer.status_code == 201, answer.text
        self.work_off(checks)
        return answer.json()["receipt"]["id"]

    def claim(self):
        with self.database.write() as session:
            return leases.claim(session, "worker", {"python"})

    def work_off(self, checks=None):
        """Does what a worker does, until the queue is empty."""
        while claim := self.claim():
            conclude = None if checks else self.tasks.perform(claim, lambda *progress: None)
            with self.database.write() as session:
                job = leases.held(session, claim)
                if conclude:
                    conclude(session, job)
                else:
                    report = Report(submission="a.zip", spec="planning", status="graded", max_score=100, checks=checks)
                    store_report(session, job, report)

    def break_next_job(self):
        claim = self.claim()
        with self.database.write() as session:
            leases.held(session, claim).tries = leases.MAX_TRIES - 1
            leases.fail(session, claim, "The sandbox broke.")

    def mark(self, who, submission, *marks, **options):
        return self.ask(who, "POST", f"/api/submissions/{submission}/marks", json={"marks": marks, **options})

    def report(self, who, submission):
        return self.ok(who, "GET", f"/api/submissions/{submission}")["report"]

    def row(self, student, who="instructor", assignment="planning"):
        return next(row for row in self.ok(who, "GET", "scores", assignment=assignment) if row["id"] == student)

    def team(self, *students):
        self.rules(team_size=max(2, len(students)))
        self.decide("teams/join", people=students)
