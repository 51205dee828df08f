"""The trainings of a corpus, and how each ended."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from uuid import uuid4

import sqlalchemy as sa

from entities.annotation.corpora import Corpora
from entities.scoring import Scores, scores_of
from knowledge_base import schema
from knowledge_base.database import AlreadyTraining, now

Outcome = Literal["running", "kept", "rejected", "failed", "cancelled"]
MOST_LISTED = 50
_c = schema.corpus_trainings.c


@dataclass(frozen=True)
class Training:
    """`size` is the number of confirmed sentences. `scores` and `previous_f1` are on the same test part."""

    id: int
    key: str
    started: str
    size: int
    method: str
    outcome: Outcome
    message: str = ""
    seconds: float = 0
    tested: int = 0
    scores: Scores | None = None
    previous_f1: float | None = None


class History:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora, self._database = corpora, corpora.database

    def of(self, corpus_id: int, limit: int = MOST_LISTED) -> list[Training]:
        """Newest first."""
        return self._select(_c.corpus == corpus_id, limit)

    def get(self, key: str) -> Training | None:
        return next(iter(self._select(_c.key == key, 1)), None)

    def begin(self, corpus_id: int, size: int, method: str) -> str:
        """Returns the training's key. The caller holds the lock."""
        row = {"key": uuid4().hex, "started": now(), "method": method, "outcome": "running", "info": {}}
        self._mark_interrupted()
        with self._corpora.writing(corpus_id) as (connection, _):
            connection.execute(schema.corpus_trainings.insert().values(corpus=corpus_id, size=size, **row))
        return str(row["key"])

    def settle(self) -> None:
        """A training whose lock is free lost its server."""
        if self._select(_c.outcome == "running", 1):
            with suppress(AlreadyTraining), self._database.training("tagger"):
                self._mark_interrupted()

    def _mark_interrupted(self) -> None:
        with self._database.writing("corpora") as connection:
            for key in connection.scalars(sa.select(_c.key).where(_c.outcome == "running")).all():
                end_training(connection, key, "failed", message="服务器在训练期间停止了。")

    def _select(self, condition: sa.ColumnElement[bool], limit: int) -> list[Training]:
        query = sa.select(schema.corpus_trainings).where(condition).order_by(_c.id.desc()).limit(limit)
        with self._database.reading() as connection:
            return [
                Training(
                    row.id, row.key, row.started, row.size, row.method, row.outcome, **_details(row.info)
                )
                for row in connection.execute(query)
            ]


def end_training(
    connection: sa.Connection, key: str, outcome: Outcome, scores: Scores | None = None, **info: object
) -> None:
    if scores:
        info["confusion"] = [[*pair, count] for pair, count in scores.confusion.items()]
    connection.execute(
        schema.corpus_trainings.update().where(_c.key == key).values(outcome=outcome, info=info)
    )


def _details(info: dict[str, Any]) -> dict[str, Any]:
    details = {name: value for name, value in info.items() if name not in ("codes", "confusion")}
    if "confusion" in info:
        details["scores"] = scores_of(Counter({(gold, found): n for gold, found, n in info["confusion"]}))
    return details
