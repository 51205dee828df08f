"""Work on many photographs, one to a core, so that decoding overlaps the network."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from common.progress import Progress, silent
from common.threads import one_thread, thread_count

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def on_every_core(
    work: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress = silent, description: str = ""
) -> Iterator[Outcome]:
    """The outcomes in order. Work that has not begun is dropped when the caller stops."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        with one_thread():
            for done, outcome in enumerate(pool.map(work, items), 1):
                progress(description, done, len(items))
                yield outcome
    finally:
        pool.shutdown(cancel_futures=True)
