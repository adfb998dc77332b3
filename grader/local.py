"""Grading on this machine, with no service: its secret, its cache, and as many slots as are asked for."""

import os
import secrets
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import platformdirs

from grader.errors import BellmarkError, GraderError, RejectedError
from grader.grading import Grader, without_score
from grader.intake.archive import pack
from grader.report.model import Report
from grader.runs.lab import Lab
from grader.sandbox.cores import core_count
from grader.spec.loading import Spec

_TRIES = 2


@dataclass(frozen=True)
class Work:
    name: str
    source: Path | bytes | RejectedError  # a zip or folder, an archive, or why there is none
    secret: bytes


class ReferenceCache:
    """The reference's results, which can always be worked out again, so a failure to keep one is no fault."""

    def __init__(self) -> None:
        self._folder = platformdirs.user_cache_path("bellmark") / "reference"

    def get(self, key: str) -> bytes | None:
        with suppress(OSError):
            return (self._folder / key).read_bytes() or None
        return None

    def put(self, key: str, value: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write_whole(self._folder / key, value)


def secret_for(seed: int | None) -> bytes:
    """With no seed, one that this account keeps: students can install Bellmark too, and try the usual seeds."""
    if seed is not None:
        return b"seed %d" % seed
    path = platformdirs.user_data_path("bellmark") / "grading-secret"
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write_whole(path, secrets.token_hex(32).encode())
        return path.read_bytes()
    except OSError as error:
        raise BellmarkError(f"Cannot keep a secret in {path}: {error.strerror}. Pass --seed.") from None


@contextmanager
def local_grader(spec: Spec, secret: bytes) -> Iterator[Grader]:
    with Lab() as lab:
        yield Grader(spec, secret, lab, ReferenceCache(), keep_evidence=False)


def grade_all(spec: Spec, work: Sequence[Work], jobs: int | None = None) -> Iterator[Report]:
    """Reports in the order of the work. With no number of jobs, there is one for each core."""
    slots = min(jobs or core_count(), len(work))
    if slots <= 1:
        with Lab() as lab:
            yield from map(_Slot(spec, lab).grade, work)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(slots, multiprocessing.get_context("fork"), _open_slot, (spec,))
    try:
        yield from pool.map(_grade_in_slot, work)
    except BrokenProcessPool:
        raise GraderError("A grading process was killed, perhaps for want of memory. Try fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Slot:
    def __init__(self, spec: Spec, lab: Lab) -> None:
        self._spec = spec
        self._grader = lru_cache(2)(lambda secret: Grader(spec, secret, lab, ReferenceCache(), keep_evidence=False))

    def grade(self, work: Work, tries: int = _TRIES) -> Report:
        try:
            if isinstance(work.source, RejectedError):
                raise work.source
            archive = pack(work.source) if isinstance(work.source, Path) else work.source
            return self._grader(work.secret).grade(work.name, archive)
        except RejectedError as error:
            return without_score(self._spec, work.name, error)
        except GraderError as error:
            return self.grade(work, tries - 1) if tries > 1 else without_score(self._spec, work.name, error)


_slots: list[_Slot] = []  # of a process in the pool: its own


def _open_slot(spec: Spec) -> None:
    from multiprocessing.util import Finalize

    signal.signal(signal.SIGINT, lambda *_: sys.exit(1))
    lab = Lab()
    Finalize(None, lab.__exit__, exitpriority=0)  # a pool's processes do not run atexit
    _slots.append(_Slot(spec, lab))


def _grade_in_slot(work: Work) -> Report:
    return _slots[0].grade(work)


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)
