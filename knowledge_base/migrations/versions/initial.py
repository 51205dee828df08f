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


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, primary_key=True)


def _json(name: str) -> sa.Column[object]:
    return sa.Column(name, sa.JSON, nullable=False)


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
        _json("info"),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table("accounts", _key("name"), *_texts("role password"))
    op.create_table("tokens", _key("digest"), *_texts("account label created"), sa.Column("expires", sa.Text))
    op.create_index("ix_tokens_expires", "tokens", ["expires"])
    op.create_table(
        "asked",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_texts("id time conversation question wording previous status point"),
        sa.Column("correct", sa.Boolean),
        _flag("settled"),
    )
    for column in ("id", "time", "conversation"):
        op.create_index(f"ix_asked_{column}", "asked", [column])
    op.create_table("test_sets", _number("id"), *_texts("name created"), _json("questions"))
    op.create_table(
        "test_runs",
        _number("id"),
        sa.Column("test_set", sa.Integer, nullable=False),
        *_texts("created model"),
        _json("scores"),
        _json("results"),
    )
    op.create_table(
        "conversations", _key("key"), sa.Column("time", sa.Double, nullable=False), sa.Column("turn", sa.JSON)
    )
    op.create_table(
        "index_parts", _number(), *_texts("name revision"), sa.Column("data", sa.LargeBinary, nullable=False)
    )
    if op.get_bind().dialect.name == "postgresql":
        # Vectors do not compress, and trying is slow.
        for table in ("models", "index_parts"):
            op.execute(f"ALTER TABLE {table} ALTER data SET STORAGE EXTERNAL")
