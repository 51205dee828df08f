"""Loading a model once, however many threads ask for it at the same moment."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import TypeVar

T = TypeVar("T")


def once(load: Callable[[], T]) -> Callable[[], T]:
    """A failure is not remembered, so a model that is fetched later is found."""
    lock, cached = Lock(), cache(load)

    def loaded() -> T:
        with lock:
            return cached()

    return loaded
