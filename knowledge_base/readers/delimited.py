"""CSV files, with whichever separator the header uses."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.files import too_large
from knowledge_base.readers.sheet import Sheet

HEADER_SEARCH_ROWS = 50
_SEPARATORS = ",\t;|，；"

# An unclosed quote must show as such, not as a cell that is too long.
csv.field_size_limit(limits.FILE_BYTES)


def read_delimited(path: Path, text: str, known_columns: Callable[[Sequence[str]], int]) -> Sheet:
    """`known_columns` counts the cells of a row that are column names."""
    top = text[:50_000]

    def fit(separator: str) -> int:
        return max(
            map(known_columns, islice(_reader(top, separator, strict=False), HEADER_SEARCH_ROWS)), default=0
        )

    separator = max(_SEPARATORS, key=fit)
    rows: list[tuple[int, list[str]]] = []
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), 1):
            # Excel also writes the rows that only have a format, down to the end of the sheet.
            if any(cells):
                rows.append((number, cells))
            if len(rows) > limits.ROWS + 1:
                raise too_large(path, f" {limits.ROWS} 行")
    except csv.Error as error:
        raise InputError(
            f'{path.name} 第 {number + 1} 行的英文引号（"）没有正确闭合。'
            '请补上结尾的引号；单元格里的引号要写成两个（""），或改用中文引号。'
        ) from error
    return Sheet("", rows, separator=separator)


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
