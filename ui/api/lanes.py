"""Bounds on work in progress. Each kind has a lane of its own, so a crowd in one delays no other."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import TypeVar

from fastapi import HTTPException
from prometheus_client import Counter

_REFUSED = Counter("railqa_refused", "Requests refused because a lane was full.", ["lane"])
_T = TypeVar("_T")


class Lane:
    """Holds `places` requests, of which `threads` run at once. The next one gets 503 straight away."""

    def __init__(self, name: str, places: int, threads: int = 1) -> None:
        self._name = name
        self._places = BoundedSemaphore(places)
        self._threads = ThreadPoolExecutor(threads, name)

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            _REFUSED.labels(self._name).inc()
            raise HTTPException(503, "现在用的人太多。请过几秒再试。", {"Retry-After": "1"})
        try:
            yield
        finally:
            self._places.release()

    async def run(self, work: Callable[..., _T], *arguments: object) -> _T:
        with self.place():
            return await self.turn(work, *arguments)

    async def turn(self, work: Callable[..., _T], *arguments: object) -> _T:
        """Like `run`, for a request that has been let in already."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    async def continued(self, pieces: Iterator[_T]) -> AsyncIterator[_T]:
        """The rest of what `run` began. It is never refused halfway, and others take turns between pieces."""
        while (piece := await self.turn(next, pieces, None)) is not None:
            yield piece


# Every request passes here. The threads look up accounts in a shared database.
REQUESTS = Lane("requests", places=400, threads=4)
# More threads would only take turns at the interpreter's lock.
ASKING = Lane("asking", places=128)
PAGES = Lane("pages", places=64)
HEARING = Lane("hearing", places=8, threads=2)
SPEAKING = Lane("speaking", places=8, threads=2)
# Each Argon2 check takes 64 MB.
SIGNING_IN = Lane("signing_in", places=32, threads=2)
IMPORTING = Lane("importing", places=4)
