"""Annotated corpora, the taggers trained on them, and the corrosion grader."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _columns(names: str, kind: Any, key: bool = False) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False, primary_key=key) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "corpora",
        *_columns("id", sa.Integer, key=True),
        *_columns("name method model", sa.Text),
        *_columns("types", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "corpus_sentences",
        *_columns("id", sa.Integer, key=True),
        *_columns("corpus version", sa.Integer),
        *_columns("digest text source part state suggested holder", sa.Text),
        *_columns("edited stale", sa.Boolean),
        *_columns("certainty moved held_until", sa.Double),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_corpus_sentences_digest", "corpus_sentences", ["corpus", "digest"], unique=True)
    op.create_index("ix_corpus_sentences_queue", "corpus_sentences", ["corpus", "state", "certainty"])
    op.create_index("ix_corpus_sentences_stale", "corpus_sentences", ["corpus", "stale"])
    op.create_table(
        "corpus_spans",
        *_columns("sentence start", sa.Integer, key=True),
        *_columns("stop type", sa.Integer),
        *_columns("term", sa.Text),
    )
    op.create_table(
        "corpus_terms",
        *_columns("corpus", sa.Integer, key=True),
        *_columns("term", sa.Text, key=True),
        *_columns("type", sa.Integer),
    )
    op.create_table(
        "corpus_trainings",
        *_columns("id", sa.Integer, key=True),
        *_columns("corpus size", sa.Integer),
        *_columns("key started method outcome", sa.Text),
        *_columns("info", sa.JSON),
        sqlite_autoincrement=True,
    )
    for table in ("tagger_parts", "grader_parts"):
        op.create_table(
            table,
            *_columns("number", sa.Integer, key=True),
            *_columns("name", sa.Text),
            *_columns("data", sa.LargeBinary),
        )
        if op.get_bind().dialect.name == "postgresql":
            op.execute(f"ALTER TABLE {table} ALTER data SET STORAGE EXTERNAL")
