"""Writes that nobody waits for, made by one thread and gathered into transactions."""

import logging
from collections import deque
from collections.abc import Callable
from threading import Event, Lock, Thread

import sqlalchemy as sa

from common.errors import StorageError
from knowledge_base.database import Database

MOST_WAITING = 10_000
_GATHER_SECONDS = 0.2
Write = Callable[[sa.Connection], object]
_log = logging.getLogger(__name__)


class WriteBehind:
    """While the database is busy, the newest `MOST_WAITING` writes are kept and older ones are dropped."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: deque[Write] = deque(maxlen=MOST_WAITING)
        self._flushing = Lock()
        self._wanted, self._closed = Event(), Event()
        Thread(target=self._keep_writing, daemon=True).start()

    def add(self, write: Write) -> None:
        self._waiting.append(write)
        self._wanted.set()

    def flush(self) -> None:
        """Returns once all that was added has been tried."""
        with self._flushing:
            if not self._waiting:
                return
            try:
                with self._database.writing("log") as connection:
                    for _ in range(len(self._waiting)):
                        self._waiting.popleft()(connection)
            except (StorageError, sa.exc.SQLAlchemyError) as error:
                _log.warning("提问记录没有写入。%s", error)

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self.flush()

    def _keep_writing(self) -> None:
        """A lone write is made at once. Under load, the pause lets many share a commit."""
        while self._wanted.wait() and not self._closed.is_set():
            self._wanted.clear()
            try:
                self.flush()
            except Exception:  # One faulty write must not end all later ones.
                _log.exception("提问记录没有写入")
            self._closed.wait(_GATHER_SECONDS)
