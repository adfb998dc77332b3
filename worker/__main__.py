"""`python -m worker DATA_FOLDER` is one grading slot. `bellmark serve` and `bellmark worker` start these."""

import gc
import logging
import os
import signal
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import FrameType

from grader.course.broker import Broker
from grader.errors import BellmarkError
from grader.runs.lab import Lab
from grader.service.logs import configure_logging
from grader.service.settings import Settings
from worker.app import consume
from worker.slot import Slot
from worker.tasks import Tasks

STOP_SECONDS = 8


def main(settings: Settings) -> None:
    with closing(settings.open_database()) as database, Lab() as lab:
        slot = Slot(database, Broker(settings.broker_url), lab, Tasks(database, lab).perform)

        def stop(_number: int, _frame: FrameType | None) -> None:
            signal.alarm(STOP_SECONDS)  # ends the process if it hangs, when no supervisor may be left to
            # The handler may have interrupted the holder of a lock that stopping needs.
            threading.Thread(target=slot.stop, daemon=True).start()

        signal.signal(signal.SIGTERM, stop)
        signal.signal(signal.SIGINT, stop)
        threading.Thread(target=consume, args=(settings.broker_url, slot), name="celery", daemon=True).start()
        gc.freeze()  # or each full collection would walk every imported module
        slot.run()


if __name__ == "__main__":
    configure_logging()
    try:
        main(Settings.from_environment(Path(sys.argv[1])))
    except BellmarkError as error:
        logging.getLogger("worker").error("cannot start", extra={"error": str(error)})
        sys.exit(1)
    # Celery's thread is still running, and at a usual exit it would print about its last hint, outside the log.
    os._exit(0)
