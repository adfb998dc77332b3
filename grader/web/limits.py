"""Limits on what may be asked and sent. They follow the person, since a class may share an address."""

import math
import time
from dataclasses import dataclass

from fastapi import HTTPException
from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.intake.archive import MEGABYTE

MAX_BODY_BYTES = MEGABYTE  # unless the route takes a file
BODY_LIMIT = "bellmark.body_limit"


@dataclass(frozen=True)
class Rates:
    requests_per_minute: int = 6000
    uploads_per_minute: int = 1200
    upload_megabytes_per_hour: int = 5000
    bad_tokens_per_minute: int = 120  # from one address; good tokens from it still pass


class Limiter:
    def __init__(self, rates: Rates) -> None:
        self._rates = rates
        self._windows = FixedWindowRateLimiter(MemoryStorage())

    def count_request(self, member_id: int | None) -> None:
        self._count(RateLimitItemPerMinute(self._rates.requests_per_minute), "requests", member_id)

    def count_upload(self, member_id: int | None, size: int) -> None:
        self._count(RateLimitItemPerMinute(self._rates.uploads_per_minute), "uploads", member_id)
        hourly = RateLimitItemPerHour(self._rates.upload_megabytes_per_hour * MEGABYTE)
        self._count(hourly, "megabytes uploaded", member_id, size)

    def count_bad_token(self, address: str) -> None:
        self._count(RateLimitItemPerMinute(self._rates.bad_tokens_per_minute), "wrong tokens", address)

    def _count(self, limit: RateLimitItem, what: str, who: object, cost: int = 1) -> None:
        # Tested first, so that a large upload that is refused leaves room for a small one.
        if self._windows.test(limit, what, str(who), cost=cost):
            self._windows.hit(limit, what, str(who), cost=cost)
            return
        wait = max(1, math.ceil(self._windows.get_window_stats(limit, what, str(who)).reset_time - time.time()))
        raise HTTPException(429, f"Too many {what}. Wait {wait} s.", {"Retry-After": str(wait)})


class BodyLimit:
    """Stops reading a body at its limit, whatever Content-Length says. A route may raise the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            check_size(size, scope.get(BODY_LIMIT, MAX_BODY_BYTES))
            return message

        await self.app(scope, counted, send)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"That is more than the limit of {limit // MEGABYTE} MB.")
