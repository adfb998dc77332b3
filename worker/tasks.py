"""What each kind of job does."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.course.assignments import accept_version, refuse_version, stored_spec
from grader.course.database import Database
from grader.course.leases import Claim
from grader.course.queue import spelled
from grader.course.results import store_report
from grader.course.storage import load_archive
from grader.course.tables import Job, Submission
from grader.errors import RejectedError, SpecError
from grader.grading import Grader, requirements
from grader.intake.archive import read_archive
from grader.intake.zips import write_zip
from grader.runs.lab import Lab
from grader.spec.starter import starter_files
from grader.verify import quick_verify
from worker.evidence import AssignmentStore, Findings
from worker.patience import patiently

OnProgress = Callable[[int, int, str], None]
Conclusion = Callable[[Session, Job], object]  # stores the result and ends the job

GRADERS_KEPT = 8

_SUBMISSION = select(Submission.name, Submission.archive_sha256, Submission.practice).filter_by(id=bindparam("id"))


class UnmetNeedsError(Exception):
    """The job is for a worker that has more languages than this one."""

    def __init__(self, needs: str) -> None:
        super().__init__(needs)
        self.needs = needs


class Tasks:
    def __init__(self, database: Database, lab: Lab) -> None:
        self._database = database
        self._lab = lab
        self._findings = Findings(database)
        self._grader = lru_cache(GRADERS_KEPT)(self._new_grader)

    def perform(self, claim: Claim, on_progress: OnProgress) -> Conclusion:
        self._findings.begin()
        try:
            if claim.submission_id is None:
                store_result = self._verify(claim, on_progress)
            else:
                store_result = self._grade(claim, claim.submission_id, on_progress)
        except Exception:
            self._findings.save()  # so that the next try starts where this one ended
            raise
        store_evidence = self._findings.hand_over()

        def conclude(session: Session, job: Job) -> None:
            store_evidence(session)
            store_result(session, job)

        return conclude

    def _grade(self, claim: Claim, submission_id: str, on_progress: OnProgress) -> Conclusion:
        name, archive, practice = patiently(partial(self._submission, submission_id))
        grader = self._grader(claim.assignment_id, claim.spec_sha256, claim.secret)
        if not claim.needs:
            with suppress(RejectedError):  # grading will say why
                needs = requirements(grader.spec, read_archive(name, archive))
                if not needs <= self._languages:
                    raise UnmetNeedsError(spelled(needs))
        return partial(store_report, report=grader.grade(name, archive, practice=practice, on_progress=on_progress))

    def _verify(self, claim: Claim, on_progress: OnProgress) -> Conclusion:
        try:
            grader = self._grader(claim.assignment_id, claim.spec_sha256, claim.secret)
            quick_verify(grader, on_progress)
            starter = write_zip(sorted(starter_files(grader.spec, grader.truth).items()))
            return partial(accept_version, exhibits=grader.exhibits(), starter=starter)
        except SpecError as error:
            return partial(refuse_version, reason=str(error))

    @cached_property
    def _languages(self) -> frozenset[str]:
        return self._lab.languages()

    def _submission(self, submission_id: str) -> tuple[str, bytes, bool]:
        with self._database.read() as session:
            name, sha256, practice = session.connection().execute(_SUBMISSION, {"id": submission_id}).one()
            return name, load_archive(session, sha256), practice

    def _new_grader(self, assignment_id: int, spec_sha256: str, secret: bytes) -> Grader:
        spec = patiently(lambda: stored_spec(self._database, spec_sha256))
        return Grader(spec, secret, self._lab, AssignmentStore(self._findings, assignment_id))
