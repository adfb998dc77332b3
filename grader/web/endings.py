"""Long polls: a request waits here for its job to end, holding no thread and no database connection."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import redis.asyncio
from starlette.concurrency import run_in_threadpool

from grader.client.messages import SubmissionState, VersionState
from grader.course.broker import ENDED_CHANNEL, TIMEOUTS, redis_url

State = TypeVar("State", SubmissionState, VersionState)

# In case the announcement was lost. A class that waits must not take the processor from the slots.
LOOK_AGAIN_SECONDS = 60
LOOK_AGAIN_WITHOUT_REDIS_SECONDS = 5
RECONNECT_SECONDS = 0.25


class Endings:
    def __init__(self) -> None:
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._look_again = LOOK_AGAIN_WITHOUT_REDIS_SECONDS
        self._closing = False

    def close(self) -> None:
        """Answers everyone now. They ask again, and so ride out a restart."""
        self._closing = True
        self._wake_all()

    async def listen(self, broker_url: str) -> None:
        """Runs until it is cancelled, through any outage of Redis."""
        while True:
            with suppress(redis.RedisError, OSError):
                client = redis.asyncio.Redis.from_url(redis_url(broker_url), health_check_interval=10, **TIMEOUTS)
                async with client, client.pubsub(ignore_subscribe_messages=True) as channel:
                    await channel.subscribe(ENDED_CHANNEL)
                    self._pace(LOOK_AGAIN_SECONDS)
                    while True:
                        if message := await channel.get_message(timeout=10):
                            for event in self._waiting.get(message["data"].decode(errors="replace"), ()):
                                event.set()
            self._pace(LOOK_AGAIN_WITHOUT_REDIS_SECONDS)
            await asyncio.sleep(RECONNECT_SECONDS)

    def _pace(self, seconds: int) -> None:
        """When Redis comes or goes, announcements may have been missed, so everyone looks once."""
        if seconds != self._look_again:
            self._look_again = seconds
            self._wake_all()

    def _wake_all(self) -> None:
        for events in self._waiting.values():
            for event in events:
                event.set()

    async def wait(
        self, topic: str, seconds: float, is_pending: Callable[[], bool], read: Callable[[], State]
    ) -> State:
        """The state as soon as the job has ended, or else after `seconds`. `is_pending` is the cheaper look."""
        clock = asyncio.get_running_loop().time
        deadline, ended = clock() + seconds, asyncio.Event()
        self._waiting[topic].add(ended)  # before the first look, so that no ending falls between the two
        try:
            if not (seconds and await run_in_threadpool(is_pending)) or self._closing:
                return await run_in_threadpool(read)
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), min(deadline - clock(), self._look_again))
                ended.clear()
                state = await run_in_threadpool(read)
                if state.progress is None or self._closing or clock() >= deadline:
                    return state
        finally:
            self._waiting[topic].discard(ended)
            if not self._waiting[topic]:
                del self._waiting[topic]
