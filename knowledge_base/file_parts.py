"""Large files in a table with the columns `number`, `name` and `data`, each cut into parts."""

from functools import partial
from pathlib import Path

import sqlalchemy as sa

from knowledge_base.database import Database
from knowledge_base.files import replacing

# PostgreSQL holds at most 1 GB in a value, and needs several times a value's size to pass it.
PART_BYTES = 4 * 2**20


def store_parts(connection: sa.Connection, table: sa.Table, path: Path, **columns: str) -> None:
    with path.open("rb") as file:
        for data in iter(partial(file.read, PART_BYTES), b""):
            connection.execute(table.insert().values(data=data, **columns))


def fetch_parts(database: Database, table: sa.Table, name: str, path: Path) -> bool:
    """Writes the file of that name to `path`, if there is one."""
    c = table.c
    with database.snapshot() as connection:
        numbers = connection.scalars(sa.select(c.number).where(c.name == name).order_by(c.number)).all()
        if not numbers:
            return False
        with replacing(path) as unfinished:
            path.parent.mkdir(exist_ok=True)
            with unfinished.open("wb") as file:
                for number in numbers:
                    part = sa.select(c.data).where(c.number == number).execution_options(binary=True)
                    file.write(connection.execute(part).scalar_one())
    return True
