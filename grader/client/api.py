"""The service's API as methods."""

import hashlib
import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from grader.client.connection import Connection, RefusedError
from grader.client.logins import Login
from grader.client.messages import (
    Count,
    CourseInfo,
    Enrolment,
    Identity,
    Message,
    People,
    Progress,
    Status,
    SubmissionState,
    VersionState,
)
from grader.errors import BellmarkError

Answer = TypeVar("Answer")
State = TypeVar("State", SubmissionState, VersionState)

_LONGEST_WAIT = 50  # seconds; a proxy commonly gives up after 60


def route(*segments: str | int) -> str:
    return "/api/" + "/".join(quote(str(segment), safe="", errors="replace") for segment in segments)


def assignment_route(assignment: tuple[str, str], *rest: str) -> str:
    return route("courses", assignment[0], "assignments", assignment[1], *rest)


def submission_route(submission_id: str, *rest: str) -> str:
    return route("submissions", submission_id.strip(), *rest)  # an id is copied, at times with a space


class Client:
    def __init__(self, logins: Sequence[Login], on_wait: Callable[[str], None] = lambda reason: None) -> None:
        self._logins = logins
        self._connection = Connection(logins[0].url, on_wait)

    def close(self) -> None:
        self._connection.close()

    def send(
        self,
        method: str,
        path: str,
        *,
        course: str | None = None,
        message: Message | None = None,
        **options: Any,
    ) -> bytes:
        """Asks with the login for `course`. An id does not tell its course, so then each login is tried."""
        if message is not None:
            options |= {
                "body": message.model_dump_json(exclude_unset=True).encode(),
                "headers": {"Content-Type": "application/json"},
            }
        fitting = [login for login in self._logins if course is None or login.course in (course.lower(), None)]
        refusals = []
        for login in (fitting[:1] if course else fitting) or self._logins[:1]:
            try:
                return self._connection.request(method, path, login.token, **options)
            except RefusedError as refusal:
                if refusal.status not in (401, 403, 404):
                    raise
                refusals.append(refusal)
        # Only the course that has the id says 403. The others just do not know it.
        raise next((refusal for refusal in refusals if refusal.status == 403), refusals[0])

    def call(self, answer: type[Answer], method: str, path: str, **options: Any) -> Answer:
        try:
            return TypeAdapter(answer).validate_json(self.send(method, path, **options))
        except ValidationError as error:
            raise BellmarkError(
                f"The answer from {self._connection.url} is not one that this version of Bellmark knows."
            ) from error

    def about(
        self, answer: type[Answer], method: str, assignment: tuple[str, str], *rest: str, **options: Any
    ) -> Answer:
        """Calls one of an assignment's routes."""
        return self.call(answer, method, assignment_route(assignment, *rest), course=assignment[0], **options)

    def identity(self, course: str | None = None) -> Identity:
        return self.call(Identity, "GET", route("me"), course=course)

    def create_course(self, course: CourseInfo) -> CourseInfo:
        return self.call(CourseInfo, "POST", route("courses"), message=course, repeatable=False)

    def import_roster(self, course: str, roster: bytes) -> list[Enrolment]:
        path = route("courses", course, "roster")
        return self.call(list[Enrolment], "POST", path, course=course, body=roster, repeatable=False)

    def revoke_tokens(self, course: str, people: People) -> list[Enrolment]:
        path = route("courses", course, "tokens", "revoke")
        return self.call(list[Enrolment], "POST", path, course=course, message=people)

    def reissue_tokens(self, course: str, people: People) -> list[Enrolment]:
        path = route("courses", course, "tokens", "reissue")
        return self.call(list[Enrolment], "POST", path, course=course, message=people, repeatable=False)

    def revoke_admin_tokens(self) -> Count:
        return self.call(Count, "DELETE", route("admin-tokens"), repeatable=False)

    def upload_spec(self, course: str, archive: bytes, due: str | None = None) -> VersionState:
        path, query = route("courses", course, "specs"), {} if due is None else {"due": due}
        return self.call(VersionState, "POST", path, course=course, query=query, body=archive)

    def await_version(self, state: VersionState, on_progress: Callable[[Progress], None]) -> VersionState:
        return self._await(state, route("spec-versions", state.id), state.course, on_progress)

    def submit(
        self,
        course: str,
        assignment: str,
        name: str,
        archive: bytes,
        *,
        practice: bool = False,
        key: str = "",
        **query: str,
    ) -> SubmissionState:
        """The same `key` again gives the same submission. `query` may have hold, student, reason and at."""
        digest = hashlib.sha256(archive).hexdigest()
        state = self.call(
            SubmissionState,
            "POST",
            assignment_route((course, assignment), "submissions"),
            course=course,
            query={"name": name, "practice": practice, "sha256": digest, **query},
            headers={"Idempotency-Key": key or secrets.token_hex(16)},
            body=archive,
        )
        if state.receipt.sha256 != digest:
            raise BellmarkError("The server's receipt is for other content than was sent. Submit again.")
        return state

    def submission(self, submission_id: str) -> SubmissionState:
        return self.call(SubmissionState, "GET", submission_route(submission_id))

    def await_report(self, state: SubmissionState, on_progress: Callable[[Progress], None]) -> SubmissionState:
        return self._await(state, submission_route(state.receipt.id), state.receipt.course, on_progress)

    def report_page(self, submission_id: str) -> bytes:
        return self.send("GET", submission_route(submission_id, "report.html"))

    def retry_submission(self, submission_id: str) -> Count:
        return self.call(Count, "POST", submission_route(submission_id, "retry"))

    def retry_assignment(self, course: str, assignment: str) -> Count:
        return self.about(Count, "POST", (course, assignment), "retry")

    def status(self) -> Status:
        return self.call(Status, "GET", route("status"))

    def _await(self, state: State, path: str, course: str, on_progress: Callable[[Progress], None]) -> State:
        while state.progress is not None:
            on_progress(state.progress)
            # The server answers the moment that the job ends. This only paces the news until then.
            position = state.progress.position or 0
            wait = min(1 + position // 3, _LONGEST_WAIT)
            state = self.call(type(state), "GET", path, course=course, query={"wait": wait})
            if state.progress and wait == _LONGEST_WAIT and (rest := rest_in_queue(position, state.progress.position)):
                on_progress(state.progress)
                self._connection.close()
                time.sleep(rest)
        return state


def rest_in_queue(before: int, after: int | None) -> float:
    """Seconds for which not to ask again. A class far back in the queue must not take the processor from the slots.

    It is a third of the time that is left, at the pace of the last wait. That may have been slow by chance, so
    it is also no more than a quarter of a second for each place.
    """
    if not after or after >= before:
        return 0
    return min(_LONGEST_WAIT * after / (before - after) / 3, after / 4)
