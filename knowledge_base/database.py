"""Connections and transactions. All that is particular to SQLite is here and in `backup`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa

from common.errors import StorageError
from knowledge_base import schema

WAIT_SECONDS = 120
_REMEDIES = {
    sqlite3.SQLITE_FULL: "磁盘已满，本次改动没有写入。请腾出空间后重试。",
    sqlite3.SQLITE_IOERR: "读写失败，本次改动没有写入。请检查磁盘是否已满或损坏。",
    sqlite3.SQLITE_BUSY: "另一个程序正在写入。请等它结束后重试。",
    sqlite3.SQLITE_READONLY: "没有写入权限。请修改权限，或用 --home 换一个文件夹。",
    sqlite3.SQLITE_CANTOPEN: "打不开。请检查权限和磁盘空间，或用 --home 换一个文件夹。",
}


class DamagedDatabase(StorageError):
    """A database file that only a restore can mend."""


def today() -> str:
    return date.today().isoformat()


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@contextmanager
def explained(path: Path) -> Iterator[None]:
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


class Database:
    """One database file, safe to share between threads and processes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        url = sa.URL.create("sqlite", database=str(path))
        self.engine = sa.create_engine(url, connect_args={"timeout": WAIT_SECONDS}, max_overflow=-1)
        try:
            if self._version() != schema.VERSION:
                self._migrate()
        except BaseException:
            self.engine.dispose()
            raise

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with explained(self.path), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. It takes the write lock first, so what it reads cannot change under it."""
        with explained(self.path), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _version(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))

    def _migrate(self) -> None:
        from filelock import FileLock

        from knowledge_base.migrations import upgrade

        # SQLite does not wait for its lock when two processes turn WAL on together.
        with FileLock(f"{self.path}.lock"):
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as connection:
                upgrade(connection)


def renew_revision(connection: sa.Connection) -> None:
    connection.execute(schema.state.update().values(token=uuid4().hex))
