"""Runs a server's long computations in another process, because a busy thread would slow every question."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from common.errors import RailQAError, StorageError
from knowledge_base.store import Store

_T = TypeVar("_T")


def apart(work: Callable[..., _T], store: Store, *arguments: object, **options: object) -> _T:
    """`work(store, *arguments, **options)`, on a connection of its own. All of them must pickle."""
    context = multiprocessing.get_context("spawn")
    replies, sender = context.Pipe(duplex=False)
    call = (sender, work, store.home, store.database.url, arguments, options)
    process = context.Process(target=_serve, args=call, daemon=True)
    with replies:
        with sender:
            process.start()
        try:
            reply = replies.recv()
        except EOFError:
            reply = StorageError("后台进程意外结束，可能是内存不足。请在“历史”里核对后重试。")
    process.join()
    store.database.note_write()
    if isinstance(reply, RailQAError):
        raise reply
    return reply


def _serve(
    sender: Connection,
    work: Callable[..., object],
    home: Path,
    url: str,
    arguments: tuple[object, ...],
    options: dict[str, Any],
) -> None:
    # Ctrl+C reaches the server too, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name != "nt":
        os.nice(5)
    try:
        with Store.open(home, url) as store:
            sender.send(work(store, *arguments, **options))
    except RailQAError as error:
        sender.send(error)
