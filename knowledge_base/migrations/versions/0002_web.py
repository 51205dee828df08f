"""Accounts, tokens, the question log, test sets and their runs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _required(kind: type[sa.Text | sa.JSON | sa.Boolean | sa.Integer], names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "accounts", sa.Column("name", sa.Text, primary_key=True), *_required(sa.Text, "role password")
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        *_required(sa.Text, "account label created"),
        sa.Column("expires", sa.Text),
    )
    op.create_table(
        "asked",
        sa.Column("number", sa.Integer, primary_key=True),
        *_required(sa.Text, "id time conversation question wording previous status point"),
        sa.Column("correct", sa.Boolean),
        *_required(sa.Boolean, "settled"),
    )
    for column in ("id", "time", "conversation", "wording"):
        op.create_index(f"ix_asked_{column}", "asked", [column])
    op.create_table(
        "test_sets",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Text, "name created"),
        *_required(sa.JSON, "questions"),
    )
    op.create_table(
        "test_runs",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.Integer, "test_set"),
        *_required(sa.Text, "created model"),
        *_required(sa.JSON, "scores results"),
    )
