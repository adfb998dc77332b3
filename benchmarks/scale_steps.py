"""What `scale.py` times, in order: reading, then changes, and last what cannot be undone."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from grader.web.api.client import WHEEL_PATH
from grader.web.context import ASSIGNMENT

ASSIGNMENT_NAME = "cliff-walking"
COURSE, SUBMISSION = "/courses/{course}", "/submissions/{submission_id}"
WITHOUT_A_CLASS = {"grade", "doctor"}  # these read no course's data; `benchmarks.peers` times `grade` on a class
WITHOUT_A_CLASS |= {f"spec {name}" for name in ("list", "new", "starter", "solve", "verify", "schema")}


@dataclass(frozen=True)
class Ask:
    method: str
    path: str
    _: KW_ONLY
    who: str = "instructor"
    query: dict[str, Any] | None = None
    json: dict[str, Any] | None = None
    form: dict[str, Any] | None = None
    file: str | None = None
    once: bool = False
    refused: int | None = None  # the status that is expected, where there is nothing to do

    @property
    def is_page(self) -> bool:
        """An export is a file with a line for each student, so it grows with the class."""
        is_export = self.method == "POST" and self.path.endswith("/export")
        return not (self.path.startswith(("/api/", "/metrics", "/healthz", "/client")) or is_export)

    @property
    def label(self) -> str:
        path = self.path.replace(ASSIGNMENT, "/ASSIGNMENT").replace(SUBMISSION, "/SUBMISSION")
        query = " ".join(f"{name}={value}" for name, value in (self.query or {}).items())
        return f"{'page' if self.is_page else 'route'} {self.method} {path} {query}".strip()


@dataclass(frozen=True)
class Command:
    words: str
    who: str = "instructor"
    once: bool = False
    status: int = 0
    is_page = False

    @property
    def label(self) -> str:
        return f"command {self.words}"


Step = Ask | Command
SERVE = Command("serve", once=True)  # a process of its own: wall time until it listens, and no figure for memory
COMPARE_AGAIN = Ask("POST", f"{ASSIGNMENT}/similar", form={"sent": "yes"}, once=True)
_PERSON = {"person": "{other}", "reason": "Timed."}
_MARK = {"seen-points:curves": "", "points:curves": "5", "comment:curves": "Timed.", "revision": "0"}

# A string names a method of `scale.Class` that sets the scene, and is not timed.
STEPS: list[Step | str] = [
    *(Ask("GET", path) for path in ("/", "/static/{name}", "/courses", COURSE, f"{COURSE}/audit", ASSIGNMENT)),
    Ask("GET", f"{COURSE}/audit", query={"assignment": "{assignment}", "person": "{student}"}),
    *(Ask("GET", f"{ASSIGNMENT}/{rest}") for rest in ("students", "queue", "next", "reference", "export", "similar")),
    Ask("GET", f"{ASSIGNMENT}/students", query={"sort": "score", "descending": True, "page": 5}),
    Ask("GET", f"{ASSIGNMENT}/students", query={"text": "student", "sort": "name"}),
    Ask("GET", f"{ASSIGNMENT}/students", query={"failed": "sarsa-rule"}),
    Ask("GET", f"{ASSIGNMENT}/students", query={"text": "{student}"}),
    Ask("GET", f"{ASSIGNMENT}/reference/{{digest}}"),
    Ask("GET", f"{ASSIGNMENT}/similar/pair", query={"left": "{left}", "right": "{right}"}),
    *(Ask("GET", SUBMISSION + rest) for rest in ("", "/pictures/{digest}", "/files/{number}", "/archive")),
    Ask("POST", f"{SUBMISSION}/marks", form=_MARK, once=True),
    Ask("POST", f"{SUBMISSION}/override", form=_PERSON | {"score": "50"}),
    Ask("POST", f"{SUBMISSION}/requests/{{request_id}}", form={"answer:{request_id}": "No."}),
    Ask("POST", f"{ASSIGNMENT}/anonymous", form={"on": "yes"}, once=True),
    Ask("POST", f"{ASSIGNMENT}/anonymous", form={"on": "no"}, once=True),
    Ask("POST", f"{ASSIGNMENT}/retry", form={"sent": "yes"}),
    *(Ask("POST", f"{path}/export", form={"sent": "yes"}) for path in (ASSIGNMENT, COURSE)),
    *(Ask("GET", path, who="admin") for path in ("/healthz", "/metrics", "/client", WHEEL_PATH)),
    *(Ask("GET", f"/api/{rest}") for rest in ("client", "me", "status", "courses")),
    *(Ask("GET", f"/api{COURSE}/{rest}") for rest in ("roster", "audit", "export", "assignments")),
    Ask("GET", "/api/spec-versions/{version_id}"),
    Ask("GET", f"/api{ASSIGNMENT}/reference"),
    Ask("GET", f"/api{ASSIGNMENT}", who="student"),
    Ask("GET", f"/api{ASSIGNMENT}/students", query={"per_page": 50}),
    *(Ask("GET", f"/api{ASSIGNMENT}/{rest}") for rest in ("starter", "scores", "overview", "teams", "requests")),
    *(Ask("GET", f"/api{ASSIGNMENT}/{rest}") for rest in ("tasks", "tasks/next", "similar", "similar.html")),
    *(Ask("GET", f"/api{SUBMISSION}{rest}") for rest in ("", "/report.html", "/archive", "/marks")),
    *(Ask("POST", f"/api{ASSIGNMENT}/export", query={"form": form}) for form in ("csv", "canvas", "gradescope")),
    Ask("POST", f"/api{SUBMISSION}/marks", json={"marks": [{"check": "curves", "score": 6}]}),
    Ask("POST", "/api/requests/{request_id}/answer", json={"text": "No."}),
    Ask("POST", f"/api{SUBMISSION}/requests", who="student", json={"text": "Again?"}),
    Ask("POST", f"/api{SUBMISSION}/choose", json={"reason": "Timed."}),
    Ask("POST", f"/api{SUBMISSION}/retry", refused=409),
    Ask("POST", f"/api{ASSIGNMENT}/retry"),
    Ask("POST", f"/api{ASSIGNMENT}/extend", json=_PERSON | {"days": 1}),
    Ask("POST", f"/api{ASSIGNMENT}/override", json=_PERSON | {"score": 50}),
    Ask("POST", f"/api{ASSIGNMENT}/excuse", json=_PERSON),
    Ask("PATCH", f"/api{ASSIGNMENT}", json={"team_size": 2, "late_penalty": 5}, once=True),
    Ask("POST", f"/api{ASSIGNMENT}/teams/join", json={"people": ["{other}", "{mate}"]}, once=True),
    Ask("POST", f"/api{ASSIGNMENT}/teams/leave", json={"people": ["{other}"]}, once=True),
    Ask("POST", f"/api{ASSIGNMENT}/submissions", who="student", file="work.zip"),
    Ask("POST", f"/api{ASSIGNMENT}/release", json={"what": "marks"}),
    Ask("POST", f"/api{COURSE}/specs", file="spec.zip"),
    Ask("POST", f"/api{COURSE}/roster", file="roster.csv"),
    Ask("POST", f"/api{COURSE}/bulk-owners", json={"owners": [{"system": "canvas", "external_id": "1", "name": "x"}]}),
    Ask("POST", f"/api{COURSE}/drop", json={"person": "{mate}", "undo": True}),
    *(Ask("POST", f"/api{COURSE}/tokens/{rest}", json={"people": ["{mate}"]}) for rest in ("revoke", "reissue")),
    Ask("PATCH", f"/api{COURSE}", json={"grace_days": 1}, once=True),
    Ask("POST", "/api/courses", who="admin", json={"name": "another"}, once=True),
    *map(Command, ("login {url}", "status", "course list", "roster list rl", "audit rl", "assignment list rl")),
    *(Command(f"{name} {{where}}") for name in ("scores", "overview", "similar", "retry")),
    *(Command(f"assignment {name} {{where}}") for name in ("show", "reference")),
    *(Command(f"{name} {{where}}") for name in ("mark queue", "mark next", "team list", "request list")),
    *(Command(f"{name} {{submission_id}}") for name in ("report", "mark show")),
    Command("mark set {submission_id} curves=7"),
    Command("request answer {request_id} No."),
    Command("request new {submission_id} Again?", who="student"),
    Command("choose {submission_id} --reason Timed."),
    Command("extend {where} {other} --days 2"),
    Command("excuse {where} {other} --undo"),
    Command("override {where} {other} 60 --reason Timed."),
    Command("release {where} --marks"),
    Command("submit {where} {folder}/work.zip --no-wait", who="student"),
    Command("spec upload rl {assignment}"),
    Command("roster import rl {folder}/roster.csv"),
    Command("roster drop rl {mate} --undo"),
    Command("token revoke rl {mate}"),
    Command("token reissue rl {mate}"),
    Command("team join {where} {other} {mate}", once=True),
    Command("team leave {where} {other}", once=True),
    Command("assignment set {where} --late-penalty 8", once=True),
    Command("assignment get {where} {folder}/starter", once=True),
    Command("download {submission_id} {folder}/download.zip", once=True),
    Command("export {where} -o {folder}/grades.csv", once=True),
    Command("course set rl --grace-days 2", once=True),
    Command("course create empty", who="admin", once=True),
    Command("course delete empty --confirm empty", who="admin", once=True),
    Command("backup {folder}/backup", once=True),
    Command("restore {folder}/backup --data {folder}/restored", once=True),
    Command("worker --check", status=1),
    SERVE,
    "correct_the_spec",
    Ask("POST", f"/api{ASSIGNMENT}/regrade", once=True),
    "finish_the_regrade",
    Ask("GET", f"/api{ASSIGNMENT}/regrade"),
    Command("regrade {where}"),
    Ask("POST", f"/api{ASSIGNMENT}/regrade/apply", json={"version": 2}, once=True),
    COMPARE_AGAIN,
    Ask("POST", "/sign-out", form={"sent": "yes"}, once=True),
    Ask("POST", "/sign-in", form={"token": "{token}"}),
    Ask("DELETE", f"/api{COURSE}", query={"confirm": "rl"}, once=True),
    Ask("DELETE", "/api/admin-tokens", who="admin", once=True),
]
