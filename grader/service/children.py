"""The processes that `serve` and `worker` keep running."""

import shutil
import signal
import sys
from types import FrameType

from grader.errors import BellmarkError
from grader.sandbox.audit import require_isolation
from grader.sandbox.cores import core_count
from grader.service.logs import configure_logging
from grader.service.settings import REDIS_SOCKET, Settings
from grader.service.supervisor import Child, supervised


def private_redis(settings: Settings) -> list[Child]:
    """It stores nothing, so a kill is a clean stop, and one that cannot unlink a successor's socket."""
    if settings.own_broker:
        return []
    program = shutil.which("redis-server")
    if program is None:
        raise BellmarkError("redis-server is missing. Run `sudo apt install redis-server`, or set BELLMARK_BROKER_URL.")
    options = ["--port", "0", "--unixsocket", REDIS_SOCKET, "--unixsocketperm", "600"]
    options += ["--save", "", "--appendonly", "no", "--logfile", "redis.log", "--loglevel", "warning"]
    return [Child("redis", [program, *options], settings.data, signal.SIGKILL)]


def grading_slots(settings: Settings, count: int | None) -> list[Child]:
    """By default one for each processor. A host that cannot isolate gets none, and an error."""
    if count is None:
        count = core_count()
    if count:
        require_isolation()
    # -P keeps the current folder off the path: `worker` and `grader` are common names.
    command = [sys.executable, "-P", "-m", "worker", str(settings.data)]
    return [Child(f"slot-{number}", command) for number in range(1, count + 1)]


def exit_on_signals() -> None:
    """Makes a request to stop unwind the stack, and end with status 0."""

    def leave(_number: int, _frame: FrameType | None) -> None:
        sys.exit(0)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, leave)


def run_worker(settings: Settings, slots: int | None) -> None:
    configure_logging()
    exit_on_signals()
    # Wrong settings are refused here, once, and not by each slot at each restart.
    settings.open_database().close()
    _ = settings.broker_url
    with supervised(grading_slots(settings, slots)):
        while True:
            signal.pause()
