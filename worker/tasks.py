"""What each kind of job does."""

from collections.abc import Callable
from functools import lru_cache, partial

from sqlalchemy.orm import Session

from grader.course.assignments import accept_version, refuse_version, stored_spec
from grader.course.database import Database
from grader.course.leases import Claim
from grader.course.results import store_report
from grader.course.storage import DatabaseStore, load_archive
from grader.course.tables import Job, Submission
from grader.errors import SpecError
from grader.grading import Grader
from grader.intake.zips import write_zip
from grader.runs.lab import Lab
from grader.spec.starter import starter_files
from grader.verify import quick_verify
from worker.patience import PatientStore, patiently

OnProgress = Callable[[int, int, str], None]
Conclusion = Callable[[Session, Job], object]  # stores the result and ends the job

GRADERS_KEPT = 8


class Tasks:
    def __init__(self, database: Database, lab: Lab) -> None:
        self._database = database
        self._lab = lab
        self._grader = lru_cache(GRADERS_KEPT)(self._new_grader)

    def perform(self, claim: Claim, on_progress: OnProgress) -> Conclusion:
        if claim.submission_id is None:
            return self._verify(claim, on_progress)
        name, archive, practice = patiently(partial(self._submission, claim.submission_id))
        grader = self._grader(claim.assignment_id, claim.spec_sha256, claim.secret)
        return partial(store_report, report=grader.grade(name, archive, practice=practice, on_progress=on_progress))

    def _verify(self, claim: Claim, on_progress: OnProgress) -> Conclusion:
        try:
            grader = self._grader(claim.assignment_id, claim.spec_sha256, claim.secret)
            quick_verify(grader, on_progress)
            starter = write_zip(sorted(starter_files(grader.spec, grader.truth).items()))
            return partial(accept_version, exhibits=grader.exhibits(), starter=starter)
        except SpecError as error:
            return partial(refuse_version, reason=str(error))

    def _submission(self, submission_id: str) -> tuple[str, bytes, bool]:
        with self._database.read() as session:
            submission = session.get_one(Submission, submission_id)
            return submission.name, load_archive(session, submission.archive_sha256), submission.practice

    def _new_grader(self, assignment_id: int, spec_sha256: str, secret: bytes) -> Grader:
        spec = patiently(lambda: stored_spec(self._database, spec_sha256))
        return Grader(spec, secret, self._lab, PatientStore(DatabaseStore(self._database, assignment_id)))
