"""The tables, in types that SQLite and PostgreSQL share. A change here needs a migration."""

import sqlalchemy as sa

# The newest migration. Comparing it with the database spares most runs the import of Alembic.
VERSION = "0001"
# Days are ISO strings, which sort as dates do.
ALWAYS = ""
FOREVER = "9999-12-31"

metadata = sa.MetaData()

# One row. The token is drawn anew by every change; `days` lists the days on which editions take effect.
state = sa.Table(
    "state",
    metadata,
    sa.Column("token", sa.Text, nullable=False),
    sa.Column("days", sa.Text, nullable=False),
    sa.Column("model", sa.Integer),
)

# Rows are never rewritten: a change adds one and turns `live` off for the old. Undo flips them back.
points = sa.Table(
    "points",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("live", sa.Boolean, nullable=False),
    sa.Column("id", sa.Text, nullable=False, index=True),
    sa.Column("document", sa.Text, nullable=False, index=True),
    sa.Column("position", sa.Double, nullable=False),
    sa.Column("valid_from", sa.Text, nullable=False),
    sa.Column("valid_until", sa.Text, nullable=False),
    sa.Column("section", sa.Text, nullable=False),
    sa.Column("clause", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("questions", sa.Text, nullable=False),
    sa.Column("edition", sa.Text, nullable=False),
    sa.Column("page", sa.Integer),
    sa.Column("text", sa.Text, nullable=False),
)

# Labelled questions and the glossary, kept in the same way as points.
pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("live", sa.Boolean, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("first", sa.Text, nullable=False),
    sa.Column("second", sa.Text, nullable=False),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("undoes", sa.Integer),
    sa.Column("undone", sa.Boolean, nullable=False),
)

# The rows of `points` or `pairs` that a change turned on or off.
flips = sa.Table(
    "flips",
    metadata,
    sa.Column("change", sa.Integer, sa.ForeignKey("changes.number"), primary_key=True),
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("live", sa.Boolean, nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("info", sa.JSON, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
