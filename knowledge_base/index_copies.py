"""Index files in a shared database, so that what one server has encoded serves them all."""

from pathlib import Path

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import Database
from knowledge_base.file_parts import fetch_parts, store_parts
from knowledge_base.models import KEPT_MODELS

_c = schema.index_parts.c


class IndexCopies:
    """A copy goes by its file's name. There is room for one for each kept model, and for the next."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def describe(self, path: Path) -> tuple[str | None, int | None]:
        """The revision and the size in bytes of the copy of that name, if there is one."""
        query = sa.select(sa.func.max(_c.revision), sa.func.sum(sa.func.length(_c.data)))
        with self._database.reading() as connection:
            revision, size = connection.execute(query.where(_c.name == path.name)).one()
        return revision, size

    def upload(self, path: Path, revision: str) -> None:
        """Every server indexes a change. The first to finish stores its file, and the others skip this."""
        named = _c.name == path.name
        with self._database.writing("indexes") as connection:
            if connection.scalar(sa.select(sa.exists().where(named, _c.revision == revision))):
                return
            connection.execute(schema.index_parts.delete().where(named))
            store_parts(connection, schema.index_parts, path, name=path.name, revision=revision)
            newest = sa.select(_c.name).group_by(_c.name).order_by(sa.func.max(_c.number).desc())
            connection.execute(
                schema.index_parts.delete().where(_c.name.not_in(newest.limit(KEPT_MODELS + 1)))
            )

    def download(self, path: Path) -> bool:
        """Writes the copy of that name to `path`, if there is one."""
        return fetch_parts(self._database, schema.index_parts, path.name, path)
