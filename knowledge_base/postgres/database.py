"""Transactions and locks on PostgreSQL. Its locks end with their connection, so a crash leaves none."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import sqlalchemy as sa

from knowledge_base.database import AlreadyTraining, Database, Part, TrainingLock, Unreachable
from knowledge_base.postgres.connecting import Address
from knowledge_base.postgres.watching import Watcher

# With the watcher's and two trainings', a process holds at most 13 connections.
POOL_SIZE = 10
_POOL_WAIT_SECONDS = 10


class Postgres(Database):
    _BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ"

    def __init__(self, url: str) -> None:
        self.url = url
        self._address = Address(url)
        self.name = self._address.name
        self.engine = self._address.engine(
            pool_size=POOL_SIZE, max_overflow=0, pool_timeout=_POOL_WAIT_SECONDS, pool_use_lifo=True
        )
        self._watcher = Watcher(self._address)
        self._bring_up_to_date()
        self._watcher.start()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        self._watcher.check()
        with self._address.explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, part: Part = "knowledge") -> Iterator[sa.Connection]:
        try:
            with self.reading() as connection, connection.begin():
                connection.exec_driver_sql("BEGIN")
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_key(part)).is_(None)))
                yield connection
        finally:
            if part == "knowledge":
                self.note_write()

    @contextmanager
    def training(self, lock: TrainingLock = "training") -> Iterator[Callable[[], None]]:
        try:
            with closing(_HeldLock(self._address, lock)) as held:
                held.take()
                yield held.keep
        finally:
            self.note_write()

    def state(self) -> tuple[str, str]:
        return self._watcher.state()

    def note_write(self) -> None:
        Watcher.note_write()

    def close(self) -> None:
        self._watcher.stop()
        super().close()


class _HeldLock:
    """Held by an idle connection. A restart of the server drops it, and `keep` then takes it again."""

    def __init__(self, address: Address, name: TrainingLock) -> None:
        self._address = address
        self._name = name
        self._engine = address.engine(pool_size=1)
        self._taken_at = 0.0

    def take(self) -> None:
        self._taken_at = time.monotonic()
        with self._address.explained(), self._engine.connect() as connection:
            if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_key(self._name)))):
                raise AlreadyTraining

    def keep(self) -> None:
        if time.monotonic() - self._taken_at > 1:
            with suppress(Unreachable):
                self.take()

    def close(self) -> None:
        # Closing would free it too, but only a moment after this returns.
        with suppress(sa.exc.DBAPIError), self._engine.connect() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_unlock_all().is_(None)))
        self._engine.dispose()


def _key(name: str) -> sa.ColumnElement[int]:
    return sa.literal(zlib.crc32(f"railqa {name}".encode()), sa.BigInteger)
