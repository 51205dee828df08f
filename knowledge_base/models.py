"""Trained encoders. They live in the database, so that a model and its activation are one transaction."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from common.errors import ModelError
from knowledge_base import schema
from knowledge_base.database import Database, now, renew_revision

KEPT_MODELS = 5
_c = schema.models.c


@dataclass(frozen=True, slots=True)
class StoredModel:
    id: int
    created: datetime
    info: dict[str, Any]


class Models:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, data: bytes, info: dict[str, Any]) -> int:
        """Store a model, make it the active one and drop all but the last few."""
        with self._database.writing() as connection:
            insert = schema.models.insert().values(created=now(), info=info, data=data)
            model_id: int = connection.execute(insert.returning(_c.id)).scalar_one()
            newest = sa.select(_c.id).order_by(_c.id.desc()).limit(KEPT_MODELS)
            connection.execute(schema.models.delete().where(_c.id.not_in(newest)))
            _activate(connection, model_id)
        return model_id

    def activate(self, model_id: int) -> None:
        with self._database.writing() as connection:
            _column(connection, _c.id, model_id)
            _activate(connection, model_id)

    def active(self) -> StoredModel | None:
        return next(iter(self._select(_c.id == sa.select(schema.state.c.model).scalar_subquery())), None)

    def all(self) -> list[StoredModel]:
        """Oldest first."""
        return self._select()

    def data(self, model_id: int) -> bytes:
        with self._database.reading() as connection:
            return _column(connection.execution_options(binary=True), _c.data, model_id)

    def _select(self, *conditions: sa.ColumnElement[bool]) -> list[StoredModel]:
        with self._database.reading() as connection:
            rows = connection.execute(
                sa.select(_c.id, _c.created, _c.info).where(*conditions).order_by(_c.id)
            )
            return [StoredModel(id, datetime.fromisoformat(created), info) for id, created, info in rows]


def _column(connection: sa.Connection, column: sa.ColumnElement[Any], model_id: int) -> Any:
    value = connection.scalar(sa.select(column).where(_c.id == model_id))
    if value is None:
        known = "、".join(map(str, connection.scalars(sa.select(_c.id)))) or "无"
        raise ModelError(f"没有编号为 {model_id} 的模型。现有的编号：{known}。")
    return value


def _activate(connection: sa.Connection, model_id: int) -> None:
    connection.execute(schema.state.update().values(model=model_id))
    renew_revision(connection)
