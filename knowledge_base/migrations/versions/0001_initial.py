"""The first schema."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _texts(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names.split()]


def _number(name: str = "number") -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True)


def _flag(name: str = "live") -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False)


def upgrade() -> None:
    state = op.create_table("state", *_texts("token days"), sa.Column("model", sa.Integer))
    op.bulk_insert(state, [{"token": uuid4().hex, "days": ""}])
    op.create_table(
        "points",
        _number(),
        _flag(),
        *_texts("id document"),
        sa.Column("position", sa.Double, nullable=False),
        *_texts("valid_from valid_until section clause title questions edition"),
        sa.Column("page", sa.Integer),
        *_texts("text"),
    )
    op.create_index("ix_points_id", "points", ["id"])
    op.create_index("ix_points_document", "points", ["document"])
    op.create_table("pairs", _number(), _flag(), *_texts("kind first second"))
    op.create_table(
        "changes", _number(), *_texts("time author summary"), sa.Column("undoes", sa.Integer), _flag("undone")
    )
    op.create_table(
        "flips",
        sa.Column("change", sa.Integer, sa.ForeignKey("changes.number"), primary_key=True),
        sa.Column("target", sa.Text, primary_key=True),
        _number(),
        _flag(),
    )
    op.create_table(
        "models",
        _number("id"),
        *_texts("created"),
        sa.Column("info", sa.JSON, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
