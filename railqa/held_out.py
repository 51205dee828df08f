"""Keeps the questions of the kept test sets out of the links, and so out of training."""

import re

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.store import Store
from qa.normalise import normalise

# A point or a sign before a digit is part of the number.
_IGNORED = re.compile(r"(?![.\-+/]\d)[^\w<>≤≥%‰]")


def wording(question: str) -> str:
    """The same for questions that differ only in spacing, punctuation or the way a number is written."""
    return _IGNORED.sub("", normalise(question)) or question


def held_out(store: Store) -> dict[str, str]:
    """The wording of every test question, with the name of a set that holds it."""
    with store.database.reading() as connection:
        sets = connection.execute(sa.select(schema.test_sets.c.name, schema.test_sets.c.questions))
        return {wording(asked["question"]): name for name, questions in sets for asked in questions}
