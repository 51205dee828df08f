"""Excel workbooks: every sheet, each cell as Excel shows it, and merged cells filled in."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

import openpyxl
import xlrd
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from knowledge_base import limits
from knowledge_base.files import clean, encrypted, parsing, too_large
from knowledge_base.readers.scripts import shifted
from knowledge_base.readers.sheet import Sheet

_MERGED = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_FIXED_FORMAT = re.compile(r'[#,]*(0+)(?:\.(0+))?(%?)(?:"([^"]*)")?(?:_.|\\? )*')


def read_xlsx(path: Path, data: bytes) -> list[Sheet]:
    with (
        parsing(path),
        warnings.catch_warnings(action="ignore"),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        parts = {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")}
        if sum(part.count(b"</row>") for part in parts.values()) > limits.ROWS + 1:
            raise too_large(path, f" {limits.ROWS} 行")
        # The read-only mode streams cells, where the other would build every cell of a merged range.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
        return [_xlsx_sheet(sheet, parts[sheet._worksheet_path]) for sheet in book.worksheets]


def _xlsx_sheet(sheet: Any, xml: bytes) -> Sheet:
    # Some programs write a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    rows = [
        [
            shown(cell.value, cell.number_format) if cell.value is not None else ""
            for cell in row[: limits.COLUMNS]
        ]
        for row in sheet.iter_rows()
    ]
    corners: list[Any] = [range_boundaries(reference.decode()) for reference in _MERGED.findall(xml)]
    merged = [(top - 1, bottom, left - 1, right) for left, top, right, bottom in corners]
    return _sheet(sheet.title, rows, merged, hidden=sheet.sheet_state != "visible")


def read_xls(path: Path, data: bytes) -> list[Sheet]:
    with parsing(path):
        try:
            book = xlrd.open_workbook(
                file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        except xlrd.XLRDError as error:
            if "encrypted" in str(error):
                raise encrypted(path) from error
            raise
        if sum(sheet.nrows for sheet in book.sheets()) > limits.ROWS + 1:
            raise too_large(path, f" {limits.ROWS} 行")
        return [
            _sheet(
                sheet.name,
                [[_xls_cell(book, cell) for cell in row] for row in sheet.get_rows()],
                sheet.merged_cells,
                hidden=bool(sheet.visibility),
            )
            for sheet in book.sheets()
        ]


def _xls_cell(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        return shown(xlrd.xldate_as_datetime(cell.value, book.datemode), "")
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")


def shown(value: object, number_format: str) -> str:
    """A cell as its author saw it: 3.1 in the format 0.00 is 3.10, and 0.05 in the format 0% is 5%."""
    if isinstance(value, CellRichText):
        value = "".join(
            run if isinstance(run, str) else shifted(run.text, run.font.vertAlign) for run in value
        )
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return clean(unescape(str(value)))
    fixed = _FIXED_FORMAT.fullmatch(number_format.partition(";")[0])
    if not fixed or abs(value) > 1e15:
        return f"{value:.15g}"
    whole, decimals, percent, unit = fixed.groups("")
    number = (Decimal(str(value)) * (100 if percent else 1)).quantize(
        Decimal(10) ** -len(decimals), ROUND_HALF_UP
    )
    return f"{number:0{len(whole) + len(decimals) + bool(decimals)}f}{percent}{unit}"


def _sheet(
    name: str, rows: list[list[str]], merged: Iterable[tuple[int, int, int, int]], hidden: bool
) -> Sheet:
    """Repeat each merged cell down its rows. Across its columns it stands once, as a title does."""
    own = [any(row) for row in rows]
    for top, bottom, left, _ in merged:
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        for index in range(top + 1, min(bottom, len(rows))):
            # A row with nothing of its own is only the lower part of a tall row.
            if own[index]:
                rows[index] += [""] * (left + 1 - len(rows[index]))
                rows[index][left] = value
    return Sheet(name, [(number, row) for number, row in enumerate(rows, 1) if any(row)], hidden)
