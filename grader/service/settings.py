"""Where the database and the broker are. With no settings, both are in one data folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import platformdirs
from sqlalchemy import URL

from grader.course.database import Database
from grader.errors import BellmarkError

REDIS_SOCKET = "redis.sock"
SQLITE_FILE = "bellmark.db"
BROKER_SCHEMES = ("redis://", "rediss://", "redis+socket://")


@dataclass(frozen=True)
class Settings:
    data: Path
    own_database: str | None = field(default=None, repr=False)
    own_broker: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, data: Path | None = None) -> Self:
        broker = os.environ.get("BELLMARK_BROKER_URL") or None
        if broker:
            _check_broker(broker)
        folder = data or os.environ.get("BELLMARK_DATA") or platformdirs.user_data_path("bellmark")
        return cls(Path(folder).absolute(), os.environ.get("BELLMARK_DATABASE_URL") or None, broker)

    @cached_property
    def broker_url(self) -> str:
        """The private socket's address holds only in this process."""
        if self.own_broker:
            return self.own_broker
        if not self.data.is_dir():
            raise BellmarkError(f"Set BELLMARK_BROKER_URL, or give the --data of a service: {self.data} is none.")
        # A socket's path is limited to 107 bytes, and the folder's may be longer.
        return f"redis+socket:///proc/self/fd/{os.open(self.data, os.O_PATH)}/{REDIS_SOCKET}"

    def open_database(self, *, create: bool = False) -> Database:
        if self.own_database:
            return Database(self.own_database)
        file = self.data / SQLITE_FILE
        if not file.exists():
            if not create:
                raise BellmarkError(
                    f"There is no database in {self.data}. Give its --data, or set BELLMARK_DATABASE_URL."
                )
            file.touch(mode=0o600)
        return Database(URL.create("sqlite", database=str(file)))

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Makes the data folder, and keeps any other `serve` or `restore` out of it."""
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (self.data / "lock").open("a")
        except OSError as error:
            raise BellmarkError(f"Cannot use {self.data} as the data folder: {error.strerror}.") from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BellmarkError(f"Bellmark is already running on {self.data}. Stop it first.") from None
            yield


def _check_broker(url: str) -> None:
    if not url.startswith(BROKER_SCHEMES):
        raise BellmarkError(f"BELLMARK_BROKER_URL must start with one of {', '.join(BROKER_SCHEMES)}.")
    try:
        _ = urlsplit(url).port
    except ValueError:
        raise BellmarkError(  # the cause may show a part of the password
            "BELLMARK_BROKER_URL must look like redis://:PASSWORD@HOST:PORT, with any / ? # or [ in the password "
            "percent-encoded."
        ) from None
