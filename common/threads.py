"""Keeps a short piece of numerical work on the calling thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For small matrices, the threads of BLAS and FAISS double the time and then spin on every core."""
    return _pools().limit(limits=1)
