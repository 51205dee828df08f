"""Conversations in a shared database, so that a follow-up may reach any server."""

import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from common.errors import StorageError
from knowledge_base import schema
from knowledge_base.database import Database
from knowledge_base.point import Point
from qa.dialogue import FORGET_AFTER_SECONDS, Conversations, Turn, key_digest
from qa.reply import Choice

_SWEEP_SECONDS = 60
_c = schema.conversations.c
_READ = sa.select(_c.time, _c.turn).where(_c.key == sa.bindparam("key"))
_INSERT = insert(schema.conversations)
_WRITE = _INSERT.on_conflict_do_update(
    index_elements=[_c.key],
    set_={"time": _INSERT.excluded.time, "turn": _INSERT.excluded.turn},
    # The reply does not wait for the database's disk.
).returning(sa.func.set_config("synchronous_commit", "off", True))


class SharedConversations(Conversations):
    """While the database is away, each server goes on from the turns that it has seen itself."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._unsaved = Conversations()
        self._swept = 0.0

    def last(self, key: str) -> Turn | None:
        try:
            with self._database.reading() as connection:
                when, turn = connection.execute(_READ, {"key": key_digest(key)}).first() or (0.0, None)
        except StorageError:
            return super().last(key)
        if self._unsaved.time_of(key) > when:
            return self._unsaved.last(key)
        return _turn(**turn) if turn and time.time() - when < FORGET_AFTER_SECONDS else None

    def record(self, key: str, turn: Turn | None) -> None:
        super().record(key, turn)
        row = {"key": key_digest(key), "time": time.time(), "turn": asdict(turn) if turn else None}
        try:
            # One statement, which needs no lock.
            with self._database.reading() as connection:
                connection.execute(_WRITE, row)
        except StorageError:
            self._unsaved.record(key, turn)
        if time.time() - self._swept > _SWEEP_SECONDS:
            self._sweep()

    def _sweep(self) -> None:
        self._swept = time.time()
        with suppress(StorageError), self._database.reading() as connection:
            connection.execute(
                schema.conversations.delete().where(_c.time < self._swept - FORGET_AFTER_SECONDS)
            )


def _turn(choices: list[dict[str, Any]], **fields: Any) -> Turn:
    return Turn(**fields, choices=tuple(Choice(each["label"], _point(**each["point"])) for each in choices))


def _point(questions: list[str], **fields: Any) -> Point:
    return Point(**fields, questions=tuple(questions))
