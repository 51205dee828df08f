"""The one Excel writer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.files import clean, replacing

_MOST_ROWS = 2**20 - 1
_WIDTHS = (8, 50)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def write_workbook(path: Path, sheets: Mapping[str, Table]) -> None:
    """Numbers stay numbers, and no text becomes a formula."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for name, (header, rows) in sheets.items():
        if len(rows) > _MOST_ROWS:
            raise InputError(f"“{name}”有 {len(rows)} 行，Excel 放不下。请改用 .csv，或分几次处理。")
        sheet = book.create_sheet(name)
        for row in (header, *rows):
            sheet.append(
                [clean(x)[: limits.POINT_CHARACTERS] or None if isinstance(x, str) else x for x in row]
            )
        for column in sheet.columns:
            column[0].font = Font(bold=True)
            widest = max(len(str(cell.value or "").encode("gbk", "replace")) for cell in column[:200])
            sheet.column_dimensions[column[0].column_letter].width = sorted((*_WIDTHS, widest + 4))[1]
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = sheet.dimensions
    with replacing(path) as partial:
        book.save(partial)
