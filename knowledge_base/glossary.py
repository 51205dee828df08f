"""The maintainers' glossary as a table: what staff say, and what the documents call it."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from common.errors import InputError
from knowledge_base.pairs import Pair
from knowledge_base.tables import read_table, split_values, write_table

COLUMNS = {"spoken": ("口语", "俗称", "口头说法"), "formal": ("规范用语", "术语", "规范说法")}
MOST_VALUES = 100


def glossary_pairs(spoken: str, formal: str, place: str = "") -> list[Pair]:
    sides = split_values(spoken), split_values(formal)
    if not all(0 < len(side) <= MOST_VALUES for side in sides):
        raise InputError(f"{place}“口语”和“规范用语”都要填写，各自最多 {MOST_VALUES} 个，用“|”隔开。")
    return list(product(sides[0], sides[1]))


def read_glossary(path: Path) -> list[Pair]:
    rows = read_table(path, COLUMNS, COLUMNS)
    if not rows:
        raise InputError(f"{path.name} 里只有表头。请在下面每行写一对“口语”和“规范用语”。")
    return [
        pair
        for row in rows
        for pair in glossary_pairs(row.values["spoken"], row.values["formal"], f"{row.place}：")
    ]


def write_glossary(path: Path, pairs: Iterable[Pair]) -> None:
    write_table(path, [aliases[0] for aliases in COLUMNS.values()], pairs)
