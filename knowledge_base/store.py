"""The store of one home: everything that is not derived."""

from pathlib import Path
from typing import Self

from common.errors import StorageError
from knowledge_base.database import Database, today
from knowledge_base.index_copies import IndexCopies
from knowledge_base.models import Models
from knowledge_base.pairs import Pairs
from knowledge_base.point import Point
from knowledge_base.records import load_points
from knowledge_base.sqlite import SQLite

DATABASE_FILE = "railqa.db"


class Store:
    """Safe to share between threads; several processes may open the same home."""

    def __init__(self, home: Path, database: Database) -> None:
        self.home = home
        self.database = database
        self.engine = database.engine
        self.links = Pairs(database, "link", "标注问题")
        self.glossary = Pairs(database, "glossary", "口语对照")
        self.terms = Pairs(database, "term", "术语")
        self.models = Models(database)
        self.indexes = IndexCopies(database)

    @classmethod
    def open(cls, home: Path, url: str = "") -> Self:
        """Open a home, creating it if it is new. Given the `url` of a PostgreSQL database, use that."""
        try:
            home.mkdir(parents=True, exist_ok=True)
            return cls(home, _postgres(url) if url else SQLite(home.absolute() / DATABASE_FILE))
        except OSError as error:
            raise StorageError(
                f"无法把 {home} 用作数据文件夹（{error.strerror}）。请用 --home 指定一个可写的文件夹。"
            ) from error

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def revision(self) -> str:
        """A name for the present content, fit for a file name. Read it before the content that it stamps."""
        token, days = self.database.state()
        # An edition comes into force with no write, so the days that have come are counted in.
        return f"{token}-{sum(day <= today() for day in days.split())}"

    def points(self) -> list[Point]:
        """The points in force, in document order."""
        with self.database.reading() as connection:
            return load_points(connection)


def _postgres(url: str) -> Database:
    try:
        from knowledge_base.postgres.database import Postgres
    except ImportError as error:
        raise StorageError(
            "设置了 RAILQA_DATABASE_URL，但没有安装 psycopg。请运行 pip install -r requirements.txt 后重试。"
        ) from error
    return Postgres(url)
