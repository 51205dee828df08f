"""Connections to PostgreSQL, and its failures as messages that never show the password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown

from common.errors import InputError, StorageError
from knowledge_base.database import BUSY, DISK_FULL, WAIT_SECONDS, Unreachable

# A password with a bare "@" or "/" would be read in part as the host or the database, which messages show.
_URL = re.compile(r"postgres(?:ql)?(?:\+psycopg)?://((?:[^@/]*@)?[^@]*)")
_BAD_URL = (
    "RAILQA_DATABASE_URL 应写成 postgresql://用户:密码@主机:端口/数据库，"
    "密码里的 @、/、% 和空格要分别写成 %40、%2F、%25 和 %20。"
)
# Each end gives up within about ten seconds on a peer that has vanished, which also frees the peer's locks.
_CLIENT_DEFAULTS = {
    "application_name": "railqa",
    "client_encoding": "UTF8",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_SESSION = (
    f"SET lock_timeout = '{WAIT_SECONDS}s'; SET default_transaction_isolation = 'read committed';"
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3"
)
_REMEDIES = {
    errors.DiskFull: DISK_FULL,
    errors.LockNotAvailable: BUSY,
    errors.DeadlockDetected: BUSY,
    errors.InsufficientPrivilege: "没有权限。请让 RAILQA_DATABASE_URL 里的用户成为这个数据库的所有者。",
    errors.ReadOnlySqlTransaction: "这是只读的备库，改动没有写入。请让 RAILQA_DATABASE_URL 指向主库。",
    errors.DuplicateTable: "里面已有别的程序的表。请给 RailQA 单独建一个数据库。",
}


class _Text(StrDumperUnknown):
    """PostgreSQL refuses NUL in text. A look-up that holds one should just find nothing, as in SQLite."""

    def dump(self, text: str) -> Buffer | None:
        return super().dump(text.replace("\0", "\ufffd"))


def _choose_format(cursor: psycopg.Cursor[Any], statement: str, parameters: object, context: Any) -> None:
    """The option `binary` is for models and indexes, which would otherwise travel in hexadecimal."""
    if context and context.execution_options.get("binary"):
        cursor.format = psycopg.pq.Format.BINARY


class Address:
    def __init__(self, url: str) -> None:
        found = _URL.fullmatch(url.strip())
        try:
            given = conninfo_to_dict(f"postgresql://{found[1]}") if found else None
        except (psycopg.Error, UnicodeError):
            # Not chained, because the parser quotes what it could not read.
            given = None
        if given is None or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
            raise InputError(_BAD_URL)
        self._parameters: dict[str, Any] = _CLIENT_DEFAULTS | given
        place = ":".join(str(given[key]) for key in ("host", "port") if key in given)
        self.name = f"PostgreSQL {place}/{given.get('dbname', '')}"

    def engine(self, **pool: Any) -> sa.Engine:
        """Its connections begin no transaction by themselves, which spares each read two round trips."""
        engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            use_native_hstore=False,
            **pool,
        )
        sa.event.listen(engine, "do_execute", _choose_format)
        return engine

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn failures of the server or the network into messages. Faults in our own SQL pass through."""
        try:
            yield
        except sa.exc.TimeoutError as error:
            raise self.unreachable("连接都在忙") from error
        except sa.exc.DBAPIError as error:
            cause = error.orig
            if remedy := next((text for kind, text in _REMEDIES.items() if isinstance(cause, kind)), None):
                raise StorageError(f"数据库 {self.name}：{remedy}") from error
            if isinstance(cause, errors.NumericValueOutOfRange):
                raise InputError("给出的编号或数字太大。请核对后重试。") from error
            if isinstance(cause, psycopg.OperationalError) or error.connection_invalidated:
                reason = str(cause).partition("\n")[0].rpartition("failed: ")[2]
                raise self.unreachable(" ".join(reason.split())) from error
            raise

    def unreachable(self, reason: str) -> Unreachable:
        return Unreachable(
            f"连不上数据库 {self.name}（{reason}）。请稍后重试；刚才若在保存，请先核对是否已经存上。"
            "一直如此时，请检查 PostgreSQL 和 RAILQA_DATABASE_URL。"
        )

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(autocommit=True, **self._parameters)
        if connection.info.parameter_status("server_encoding") != "UTF8":
            connection.close()
            raise StorageError(
                f"数据库 {self.name} 的编码不是 UTF8。请用 createdb -E UTF8 -T template0 另建一个。"
            )
        connection.execute(_SESSION)
        connection.adapters.register_dumper(str, _Text)
        return connection
