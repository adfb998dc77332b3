"""Waiting out a database that is away or full. An outage uses none of a job's tries."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from grader.course.database import cause_of, is_outage

Result = TypeVar("Result")

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 1.0


def patiently(transaction: Callable[[], Result]) -> Result:
    """Repeats it until the database answers. It must be safe to repeat: a commit's answer can be lost."""
    pause = 0.0
    while True:
        try:
            return transaction()
        except Exception as error:
            if not is_outage(error):
                raise
            if not pause:
                log.warning("waiting for the database", extra={"error": cause_of(error)})
        pause = min(2 * pause or 0.05, LONGEST_PAUSE_SECONDS)
        time.sleep(pause)
