"""What can be told of an upload without running it."""

import logging
from dataclasses import dataclass

from grader.course.assignments import stored_spec
from grader.course.database import Database, is_outage
from grader.course.queue import UNKNOWN_NEEDS
from grader.errors import RejectedError
from grader.grading import requirements, warnings
from grader.intake.archive import read_archive

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inspection:
    needs: frozenset[str] = UNKNOWN_NEEDS  # of a worker
    rejection: str | None = None
    warnings: tuple[str, ...] = ()  # of missing and misnamed files


def inspect(database: Database, spec_sha256: str, name: str, archive: bytes, *, warn: bool) -> Inspection:
    try:
        submission, spec = read_archive(name, archive), stored_spec(database, spec_sha256)
        return Inspection(requirements(spec, submission), warnings=warnings(spec, submission) if warn else ())
    except RejectedError as error:
        return Inspection(rejection=str(error))
    except Exception as error:
        if is_outage(error):
            raise
        # A fault of ours must not cost the student their arrival time. A worker will meet it and report it.
        log.exception("could not inspect an upload")
        return Inspection()
