"""Follows the state of a shared database, so that a question never waits for the network."""

import logging
import time
from threading import Event, Lock, Thread

import sqlalchemy as sa

from common.errors import StorageError
from knowledge_base.database import STATE, Unreachable
from knowledge_base.postgres.connecting import Address

POLL_SECONDS = 0.2
# A server that takes this long over one row counts as unreachable.
SILENT_SECONDS = 10
_log = logging.getLogger(__name__)


class Watcher:
    # Replaced whenever this process writes, through any store, so that it reads its own writes.
    _last_write = object()

    def __init__(self, address: Address) -> None:
        self._address = address
        # A connection of its own, which no amount of other work can hold up.
        self._engine = address.engine(pool_size=1)
        self._seen: tuple[object, tuple[str, str]] = (None, ("", ""))
        self._failure = ""
        self._asked_at: float | None = None
        self._lock, self._stopped = Lock(), Event()

    @classmethod
    def note_write(cls) -> None:
        cls._last_write = object()

    def start(self) -> None:
        Thread(target=self._poll, name="database watcher", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._engine.dispose()

    def check(self) -> None:
        """Fails at once during an outage, so that requests do not pile up behind time-outs."""
        if failure := self._failure:
            raise Unreachable(failure)
        if (asked_at := self._asked_at) and time.monotonic() - asked_at > SILENT_SECONDS:
            raise self._address.unreachable("没有回应")

    def state(self) -> tuple[str, str]:
        self.check()
        write, state = self._seen
        return state if write is self._last_write else self._read()

    def _read(self) -> tuple[str, str]:
        # In turn, so that an older state never overwrites a newer.
        if not self._lock.acquire(timeout=SILENT_SECONDS):
            raise self._address.unreachable("没有回应")
        try:
            write, self._asked_at = self._last_write, time.monotonic()
            with self._address.explained(), self._engine.connect() as connection:
                token, days = connection.exec_driver_sql(STATE).one()
            self._seen = (write, (token, days))
            return token, days
        finally:
            self._asked_at = None
            self._lock.release()

    def _poll(self) -> None:
        while not self._stopped.wait(POLL_SECONDS):
            try:
                self._read()
                failure = ""
            except StorageError as error:
                failure = str(error)
            except sa.exc.SQLAlchemyError as error:
                failure = str(self._address.unreachable(type(error).__name__))
            if bool(failure) != bool(self._failure):
                _log.warning("%s", failure or f"数据库 {self._address.name} 已恢复。")
            self._failure = failure
        self._engine.dispose()
