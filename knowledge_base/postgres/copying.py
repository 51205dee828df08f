"""Copies a whole home between a SQLite file and PostgreSQL."""

from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import Database
from knowledge_base.sqlite import SQLite

_TABLES = [table for table in schema.metadata.sorted_tables if table not in schema.TRANSIENT]
_ROWS_AT_ONCE = 5000


def to_file(database: Database, path: Path) -> None:
    """The copy is of one moment, and holds up no writer."""
    with closing(SQLite(path)) as file, file.writing() as target, database.snapshot() as source:
        _replace_rows(source, target)


def from_file(path: Path, database: Database) -> None:
    """One transaction. The servers read the old content until it ends, and their writes wait."""
    with closing(SQLite(path)) as file, file.reading() as source, database.writing() as target:
        target.exec_driver_sql(f"LOCK TABLE {', '.join(table.name for table in _TABLES)} IN EXCLUSIVE MODE")
        _replace_rows(source, target)
        for table in _TABLES:
            if (column := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
                following = sa.func.coalesce(sa.func.max(column), 0) + 1
                target.execute(sa.select(sa.func.setval(sequence, following, False)))
            target.exec_driver_sql(f"ANALYZE {table.name}")


def _replace_rows(source: sa.Connection, target: sa.Connection) -> None:
    for table in reversed(_TABLES):
        target.execute(table.delete())
    for table in _TABLES:
        large = any(isinstance(column.type, sa.LargeBinary | sa.JSON) for column in table.c)
        count = 1 if large else _ROWS_AT_ONCE
        # Page by page, because a log may hold millions of rows.
        key = list(table.primary_key)
        first = query = sa.select(table).order_by(*key).limit(count)
        while rows := [row._asdict() for row in source.execute(query)]:
            target.execute(table.insert(), rows)
            if len(rows) < count:
                break
            query = first.where(sa.tuple_(*key) > tuple(rows[-1][column.name] for column in key))
