"""How many threads numerical work takes."""

import os
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For small matrices, the threads of BLAS and FAISS double the time and then spin on every core."""
    return _pools().limit(limits=1)


@cache
def thread_count() -> int:
    """For long work. The first answer holds, whatever a library does to the environment later."""
    return int(os.environ.get("OMP_NUM_THREADS") or min(os.cpu_count() or 1, 8))
