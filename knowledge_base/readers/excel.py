"""Excel workbooks: every sheet, each cell as Excel shows it, and merged cells filled in."""

import io
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from knowledge_base import limits
from knowledge_base.files import clean, encrypted, parsing, too_large
from knowledge_base.readers.number_formats import formatted
from knowledge_base.readers.scripts import shifted
from knowledge_base.readers.sheet import Sheet


def read_xlsx(path: Path, data: bytes) -> list[Sheet]:
    with (
        parsing(path),
        warnings.catch_warnings(action="ignore"),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        parts = {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")}
        if sum(map(_filled_rows, parts.values())) > limits.ROWS + 1:
            raise too_large(path, f" {limits.ROWS} 行")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, rich_text=True)
        return [_xlsx_sheet(book, sheet, parts[sheet._worksheet_path]) for sheet in book.worksheets]


def _filled_rows(xml: bytes) -> int:
    """Rows that were only given borders, down to the end of the sheet, do not count."""
    return sum(b"</v>" in row or b"</is>" in row for row in xml.split(b"</row>"))


def _xlsx_sheet(book: Any, sheet: Any, xml: bytes) -> Sheet:
    # openpyxl's read-only sheets hide merged ranges, and its others build every cell of one, even of a
    # million rows. Its parser has neither fault, but is private: hence the upper bound in pyproject.toml.
    parser = WorkSheetParser(
        io.BytesIO(xml), sheet._shared_strings, True, book.epoch, book._date_formats, rich_text=True
    )
    rows = {}
    struck = 0
    for number, cells in parser.parse():
        filled = [ReadOnlyCell(sheet, **cell) for cell in cells if cell["value"] is not None]
        standing = [_unstruck(cell) for cell in filled]
        struck += sum(value is not cell.value for cell, value in zip(filled, standing, strict=True))
        rows[number - 1] = {
            cell.column - 1: shown(value, cell.number_format)
            for cell, value in zip(filled, standing, strict=True)
        }
    ranges = parser.merged_cells.mergeCell if parser.merged_cells else []
    merged = [(cells.min_row - 1, cells.max_row, cells.min_col - 1, cells.max_col) for cells in ranges]
    return _sheet(sheet.title, rows, merged, sheet.sheet_state != "visible", struck)


def _unstruck(cell: Any) -> object:
    """A cell's value without its struck text. A run that has no font of its own has the cell's."""
    if not isinstance(cell.value, CellRichText):
        return "" if cell.font.strike else cell.value
    runs = [run for run in cell.value if not (cell if isinstance(run, str) else run).font.strike]
    return cell.value if len(runs) == len(cell.value) else CellRichText(runs)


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
                {index: _xls_row(book, row) for index, row in enumerate(sheet.get_rows())},
                sheet.merged_cells,
                bool(sheet.visibility),
                sum(_is_struck(book, cell) for row in sheet.get_rows() for cell in row),
            )
            for sheet in book.sheets()
        ]


def _xls_row(book: Any, row: Sequence[Any]) -> dict[int, str]:
    return {column: _xls_cell(book, cell) for column, cell in enumerate(row)}


def _is_struck(book: Any, cell: Any) -> bool:
    return cell.value != "" and bool(book.font_list[book.xf_list[cell.xf_index].font_index].struck_out)


def _xls_cell(book: Any, cell: Any) -> str:
    if _is_struck(book, cell):
        return ""
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return shown(moment.time() if cell.value < 1 else moment, "")
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")


def shown(value: object, number_format: str) -> str:
    """A cell as its author saw it: 3.1 in the format 0.00 is 3.10, and 0.05 in the format 0% is 5%."""
    if isinstance(value, CellRichText):
        value = "".join(
            run if isinstance(run, str) else shifted(run.text, run.font.vertAlign) for run in value
        )
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return clean(unescape(str(value)))
    return formatted(value, number_format)


def _sheet(
    name: str, rows: dict[int, dict[int, str]], merged: Iterable[Sequence[int]], hidden: bool, struck: int
) -> Sheet:
    """Repeat each merged cell down its rows. Across its columns it stands once, as a title does."""
    # A row with nothing of its own is at most the lower part of a tall row.
    filled = sorted(index for index, row in rows.items() if any(row.values()))
    for top, bottom, left, _ in merged:
        for index in filled[bisect_right(filled, top) : bisect_left(filled, bottom)]:
            rows[index][left] = rows.get(top, {}).get(left, "")
    widths = {index: min(max(rows[index]) + 1, limits.COLUMNS) for index in filled}
    numbered = [(i + 1, [rows[i].get(column, "") for column in range(widths[i])]) for i in filled]
    return Sheet(name, numbered, hidden, struck=struck)
