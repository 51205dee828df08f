"""The maintainers' glossary as a table: what staff say, and what the documents call it."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from common.errors import InputError
from knowledge_base.pairs import Pair
from knowledge_base.tables import read_table, split_values, write_table

COLUMNS = {"spoken": ("口语", "俗称", "口头说法"), "formal": ("规范用语", "术语", "规范说法")}
MOST_VALUES = 100


def read_glossary(path: Path) -> list[Pair]:
    pairs: list[Pair] = []
    for row in read_table(path, COLUMNS, COLUMNS):
        spoken, formal = split_values(row.values["spoken"]), split_values(row.values["formal"])
        if not (0 < len(spoken) <= MOST_VALUES and 0 < len(formal) <= MOST_VALUES):
            raise InputError(
                f"{row.place}：“口语”和“规范用语”都要填写，各自最多 {MOST_VALUES} 个，用“|”隔开。"
            )
        pairs += product(spoken, formal)
    return pairs


def write_glossary(path: Path, pairs: Iterable[Pair]) -> None:
    write_table(path, [aliases[0] for aliases in COLUMNS.values()], pairs)
