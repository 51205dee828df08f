"""The store of one home: everything that is not derived."""

from pathlib import Path
from typing import Self

import sqlalchemy as sa

from common.errors import StorageError
from knowledge_base import schema
from knowledge_base.database import Database, today
from knowledge_base.models import Models
from knowledge_base.pairs import Pairs
from knowledge_base.point import Point
from knowledge_base.records import load_points

DATABASE_FILE = "railqa.db"
_STATE = sa.select(schema.state.c.token, schema.state.c.days)


class Store:
    """Safe to share between threads; several processes may open the same home."""

    def __init__(self, home: Path, database: Database) -> None:
        self.home = home
        self.database = database
        self.engine = database.engine
        self.links = Pairs(database, "link", "标注问题")
        self.glossary = Pairs(database, "glossary", "口语对照")
        self.models = Models(database)

    @classmethod
    def open(cls, home: Path) -> Self:
        """Open a home, creating it if it is new."""
        try:
            home.mkdir(parents=True, exist_ok=True)
            return cls(home, Database(home.absolute() / DATABASE_FILE))
        except OSError as error:
            raise StorageError(
                f"无法把 {home} 用作数据文件夹（{error.strerror}）。请用 --home 指定一个可写的文件夹。"
            ) from error

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def revision(self) -> str:
        """A name for the present content, fit for a file name. Read it before the content that it stamps."""
        with self.database.reading() as connection:
            token, days = connection.execute(_STATE).one()
        # An edition comes into force with no write, so the days that have come are counted in.
        return f"{token}-{sum(day <= today() for day in days.split())}"

    def points(self) -> list[Point]:
        """The points in force, in document order."""
        with self.database.reading() as connection:
            return load_points(connection)
