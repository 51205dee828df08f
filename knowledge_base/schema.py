"""The tables, in types that SQLite and PostgreSQL share. A change here needs a migration."""

import sqlalchemy as sa

# The newest migration. Comparing it with the database spares most runs the import of Alembic.
VERSION = "0002"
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

# `password` is an Argon2 hash.
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password", sa.Text, nullable=False),
)

# Only a token's SHA-256 is kept. A browser's sign-in is a token that expires.
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("account", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("expires", sa.Text, index=True),
)

# The question log. It names no person. `wording` is the question without its spacing and punctuation.
asked = sa.Table(
    "asked",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("id", sa.Text, nullable=False, index=True),
    sa.Column("time", sa.Text, nullable=False, index=True),
    sa.Column("conversation", sa.Text, nullable=False, index=True),
    sa.Column("question", sa.Text, nullable=False),
    # No index: the longest question is more than PostgreSQL's can hold.
    sa.Column("wording", sa.Text, nullable=False),
    sa.Column("previous", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("point", sa.Text, nullable=False),
    sa.Column("correct", sa.Boolean),
    sa.Column("settled", sa.Boolean, nullable=False),
)

test_sets = sa.Table(
    "test_sets",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("questions", sa.JSON, nullable=False),
)

test_runs = sa.Table(
    "test_runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("test_set", sa.Integer, nullable=False),
    sa.Column("created", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("scores", sa.JSON, nullable=False),
    sa.Column("results", sa.JSON, nullable=False),
)

# The last turn of each recent conversation, under the SHA-256 of its key. `time` is in seconds since 1970.
conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("turn", sa.JSON),
)

# Index files, each cut into parts.
index_parts = sa.Table(
    "index_parts",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# `types` only grows, and spans name a type by its place there. `model` is the key of a training, or empty.
corpora = sa.Table(
    "corpora",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("method", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("types", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# `suggested` is the pre-labels as JSON, and `stale` asks for new ones. They stand until a person has
# `edited`. Only people raise `version`. `moved`, when the state last changed, and `held_until` are seconds.
corpus_sentences = sa.Table(
    "corpus_sentences",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("corpus", sa.Integer, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("part", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("suggested", sa.Text, nullable=False),
    sa.Column("holder", sa.Text, nullable=False),
    sa.Column("edited", sa.Boolean, nullable=False),
    sa.Column("stale", sa.Boolean, nullable=False),
    sa.Column("certainty", sa.Double, nullable=False),
    sa.Column("moved", sa.Double, nullable=False),
    sa.Column("held_until", sa.Double, nullable=False),
    sa.Index("ix_corpus_sentences_digest", "corpus", "digest", unique=True),
    sa.Index("ix_corpus_sentences_queue", "corpus", "state", "certainty"),
    sa.Index("ix_corpus_sentences_stale", "corpus", "stale"),
    sqlite_autoincrement=True,
)

# The labels of edited sentences. `term` repeats the labelled text, so that SQL can count it.
corpus_spans = sa.Table(
    "corpus_spans",
    metadata,
    sa.Column("sentence", sa.Integer, primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    sa.Column("stop", sa.Integer, nullable=False),
    sa.Column("type", sa.Integer, nullable=False),
    sa.Column("term", sa.Text, nullable=False),
)

# Uploaded lexicons.
corpus_terms = sa.Table(
    "corpus_terms",
    metadata,
    sa.Column("corpus", sa.Integer, primary_key=True),
    sa.Column("term", sa.Text, primary_key=True),
    sa.Column("type", sa.Integer, nullable=False),
)

# `size` is the number of confirmed sentences at the start. `key` is unique across restores too.
corpus_trainings = sa.Table(
    "corpus_trainings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("corpus", sa.Integer, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("started", sa.Text, nullable=False),
    sa.Column("method", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("info", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# Model files, cut into parts: each corpus's, named by its training's key, and the one corrosion grader.
tagger_parts, grader_parts = (
    sa.Table(
        name,
        metadata,
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    for name in ("tagger_parts", "grader_parts")
)

# These only pass things between the servers of a shared database. A backup leaves them out.
TRANSIENT = (conversations, index_parts)
