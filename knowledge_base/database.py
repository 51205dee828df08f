"""What the store asks of a database. `sqlite` and `postgres` each hold what is particular to one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date, datetime
from typing import Literal
from uuid import uuid4

import sqlalchemy as sa

from common.errors import InputError, StorageError
from knowledge_base import schema

WAIT_SECONDS = 120
BUSY = "另一个程序正在写入。请等它结束后重试。"
DISK_FULL = "磁盘已满，本次改动没有写入。请腾出空间后重试。"
STATE = "SELECT token, days FROM state"
# Where the database allows it, the writers of one part do not wait for those of another.
Part = Literal["knowledge", "accounts", "log", "indexes", "corpora", "grader"]
# One training of each kind runs at a time.
TrainingLock = Literal["training", "tagger"]


class DamagedDatabase(StorageError):
    """A database file that only a restore can mend."""


class Unreachable(StorageError):
    """A database server that does not answer at present."""


class AlreadyTraining(InputError):
    """Another process holds the training lock."""

    def __init__(self) -> None:
        super().__init__("另一个程序或另一台服务器正在训练。请等它结束，新模型会自动生效。")


def today() -> str:
    return date.today().isoformat()


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Database(ABC):
    """Safe to share between threads and processes. `name` is fit to show: it holds no password."""

    engine: sa.Engine
    name: str
    # The address of a database that several machines share, else empty. It may hold a password.
    url = ""
    _BEGIN_SNAPSHOT = "BEGIN"

    @property
    def is_shared(self) -> bool:
        return bool(self.url)

    @abstractmethod
    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A connection that takes no lock. Each statement sees what is committed by then."""

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Like `reading`, but every statement sees the same moment."""
        with self.reading() as connection:
            connection.exec_driver_sql(self._BEGIN_SNAPSHOT)
            yield connection

    @abstractmethod
    def writing(self, part: Part = "knowledge") -> AbstractContextManager[sa.Connection]:
        """One transaction. It takes the part's lock first, so what it reads there cannot change under it."""

    @abstractmethod
    def training(self, lock: TrainingLock = "training") -> AbstractContextManager[Callable[[], None]]:
        """The sole right to train, or `AlreadyTraining`. Call what it yields now and then, to keep it."""

    @abstractmethod
    def state(self) -> tuple[str, str]:
        """The state's token and days. It is read for every question, and never lags this process's writes."""

    @abstractmethod
    def note_write(self) -> None:
        """Counts what a child process may just have written among this process's writes."""

    def close(self) -> None:
        self.engine.dispose()

    def _bring_up_to_date(self) -> None:
        try:
            if self._version() != schema.VERSION:
                self._migrate()
        except BaseException:
            self.close()
            raise

    def _version(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))

    def _migrate(self) -> None:
        from knowledge_base.migrations import upgrade

        with self.writing() as connection:
            upgrade(connection)


def renew_revision(connection: sa.Connection) -> None:
    connection.execute(schema.state.update().values(token=uuid4().hex))
