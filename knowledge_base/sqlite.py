"""The database of one machine: a SQLite file in the home."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from common.errors import StorageError
from knowledge_base.database import (
    BUSY,
    DISK_FULL,
    STATE,
    WAIT_SECONDS,
    AlreadyTraining,
    DamagedDatabase,
    Database,
    Part,
    TrainingLock,
)

_REMEDIES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: "读写失败，本次改动没有写入。请检查磁盘是否已满或损坏。",
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_READONLY: "没有写入权限。请修改权限，或用 --home 换一个文件夹。",
    sqlite3.SQLITE_CANTOPEN: "打不开。请检查权限和磁盘空间，或用 --home 换一个文件夹。",
}


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn failures of the disk or the file into messages. Faults in our own SQL pass through."""
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDatabase(f"知识库 {path} 已损坏。请用 railqa restore 从备份恢复。") from error
        if code not in _REMEDIES:
            raise
        raise StorageError(f"知识库 {path}：{_REMEDIES[code]}") from error


class SQLite(Database):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.parent)
        url = sa.URL.create("sqlite", database=str(path))
        self.engine = sa.create_engine(url, connect_args={"timeout": WAIT_SECONDS}, max_overflow=-1)
        self._state_readers: list[sqlite3.Connection] = []
        self._bring_up_to_date()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with _explained(self.path), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, part: Part = "knowledge") -> Iterator[sa.Connection]:
        with _explained(self.path), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def training(self, lock: TrainingLock = "training") -> Iterator[Callable[[], None]]:
        from filelock import FileLock

        try:
            held = FileLock(self.path.with_name(f"{lock}.lock")).acquire(blocking=False)
        except TimeoutError:
            raise AlreadyTraining from None
        except OSError as error:
            raise StorageError(f"知识库 {self.path}：{_REMEDIES[sqlite3.SQLITE_READONLY]}") from error
        with held:
            yield lambda: None

    def state(self) -> tuple[str, str]:
        # Bare connections: SQLAlchemy's share of this query would be many times SQLite's.
        with _explained(self.path):
            try:
                reader = self._state_readers.pop()
            except IndexError:
                reader = sqlite3.connect(self.path, timeout=WAIT_SECONDS, check_same_thread=False)
            try:
                return reader.execute(STATE).fetchall()[0]
            finally:
                self._state_readers.append(reader)

    def note_write(self) -> None:
        """Nothing to do: the state is read afresh each time."""

    def close(self) -> None:
        while self._state_readers:
            self._state_readers.pop().close()
        super().close()

    def _migrate(self) -> None:
        from filelock import FileLock

        # SQLite does not wait for its lock when two processes turn WAL on together.
        with FileLock(f"{self.path}.lock"):
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            super()._migrate()


def copy_file(source: Path, target: Path) -> None:
    """SQLite's own copy is one transaction at both ends, so programs that have either file open stay safe."""
    with (
        _explained(target),
        closing(sqlite3.connect(source, timeout=WAIT_SECONDS)) as reader,
        closing(sqlite3.connect(target, timeout=WAIT_SECONDS)) as writer,
    ):
        reader.backup(writer)
