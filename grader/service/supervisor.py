"""Keeps child processes running for as long as this process runs, and no longer."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

TETHER = Path(__file__).with_name("tether.py")
STOP_SECONDS = 10
LONGEST_PAUSE_SECONDS = 8
STEADY_SECONDS = 5  # a child that lasted this long is restarted at once


@dataclass(frozen=True)
class Child:
    name: str
    command: Sequence[str]
    folder: Path | None = None
    stop_signal: signal.Signals = signal.SIGTERM


@contextmanager
def supervised(children: Sequence[Child]) -> Iterator[None]:
    """Starts the children, restarts any that ends, and stops them all together."""
    keepers = [_Keeper(child) for child in children]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        for keeper in keepers:
            keeper.ask_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        for keeper in keepers:
            keeper.join(max(0, deadline - time.monotonic()))
            keeper.send(signal.SIGKILL)
            keeper.join()


class _Keeper(threading.Thread):
    """The kernel signals a child when the thread that started it ends, so the thread outlives the child."""

    def __init__(self, child: Child) -> None:
        super().__init__(name=child.name, daemon=True)
        self._child = child
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            ending = self._run_once()
            if not self._stopping.is_set():
                log.warning("child ended; restarting it", extra={"child": self.name, "ending": ending})
            steady = time.monotonic() - started > STEADY_SECONDS
            pause = 0 if steady else min(2 * pause or 0.25, LONGEST_PAUSE_SECONDS)

    def ask_to_stop(self) -> None:
        self._stopping.set()
        self.send(self._child.stop_signal)

    def send(self, number: signal.Signals) -> None:
        with self._starting:
            if self._process is not None:
                self._process.send_signal(number)

    def _run_once(self) -> str:
        tether = [
            sys.executable,
            "-I",
            "-S",
            str(TETHER),
            str(os.getpid()),
            str(self._child.stop_signal.value),
        ]
        with self._starting:
            if self._stopping.is_set():
                return "not started"
            try:
                # In a session of its own, so that Ctrl-C reaches it through us alone.
                self._process = subprocess.Popen(
                    [*tether, *self._child.command],
                    cwd=self._child.folder,
                    stdin=subprocess.DEVNULL,
                    start_new_session=True,
                )
            except OSError as error:
                return str(error)
        return f"exit status {self._process.wait()}"
