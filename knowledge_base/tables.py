"""The one reader of CSV and Excel tables, and the one CSV writer."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from common.errors import InputError
from knowledge_base import limits
from knowledge_base.files import decode, read_file, replacing
from knowledge_base.readers.delimited import HEADER_SEARCH_ROWS, read_delimited
from knowledge_base.readers.lines import struck_notes
from knowledge_base.readers.sheet import Sheet

Columns = Mapping[str, Sequence[str]]

# What a spreadsheet would run, or a text that only looks guarded and so needs a guard of its own.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
# Other programs write ="3.10" to stop Excel from reading it as 3.1.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_VALUE_BREAK = re.compile(r"[|｜\n]")
_EXCEL_ERROR = re.compile(r"#(?:NAME\?|REF!|VALUE!|DIV/0!|N/A|NUM!|NULL!)")


@dataclass(frozen=True, slots=True)
class Row:
    """`values` has every field asked for; `given` names those that the file has a column for."""

    place: str
    values: dict[str, str]
    given: frozenset[str] = frozenset()
    problem: str = ""
    # The heading of each given field as it was written, with any unit.
    headings: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Scan:
    """Every row of a file, sound or not, and notes on what was passed over."""

    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_table(path: Path, columns: Columns, required: Collection[str]) -> list[Row]:
    """The rows of a CSV or Excel file. `columns` maps each field to its other names, the preferred first."""
    rows = scan_table(path, columns, required).rows
    for row in rows:
        if row.problem:
            raise InputError(f"{row.place}：{row.problem}")
    return rows


def scan_table(path: Path, columns: Columns, required: Collection[str]) -> Scan:
    """Like `read_table`, but a faulty row is returned with its problem."""
    names = _Names(columns)
    sheets = [
        sheet for sheet in _sheets(path, names) if any("".join(cells).strip() for _, cells in sheet.rows)
    ]
    scan = Scan()
    failures = []
    for sheet in sheets:
        where = f"{path.name} 工作表“{sheet.name}”" if sheet.name else f"{path.name} "
        start = names.header_index(sheet, required)
        header = sheet.rows[start][1]
        missing = [name for name in required if name not in names.locate(header)]
        if sheet.hidden:
            failures.append(f"{where}是隐藏的，没有读取。")
        elif missing:
            failures.append(_missing(where, [*columns[missing[0]][:3], missing[0]], header))
        else:
            scan.notes += _unused(where, header, names)
            scan.notes += [where + note for note in struck_notes(sheet.struck)]
            scan.notes += _swallowed(where, sheet, len(header))
            scan.rows += _rows(where, sheet, start, names)
    if len(failures) == len(sheets):
        raise InputError(failures[0] if failures else f"{path.name} 里没有内容。请检查是否选错了文件。")
    scan.notes += failures
    return scan


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file that Excel opens as UTF-8 and in which no cell is a formula."""
    if path.suffix.lower() not in (".csv", ".txt", ""):
        raise InputError(f"写出的是 CSV 文件，不能叫 {path.name}。请把扩展名改成 .csv，Excel 可以直接打开。")
    # A file name from another system may hold bytes that are no text.
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_guarded, header))
        writer.writerows(map(_guarded, row) for row in rows)


def split_values(cell: str) -> list[str]:
    """The values that a cell joins with `|` or with line breaks."""
    return list(dict.fromkeys(filter(None, map(str.strip, _VALUE_BREAK.split(cell))))) if cell else []


def is_table(text: str, columns: Columns) -> bool:
    """Whether a text opens with a header of two known columns, as Excel's "Unicode text" does."""
    names = _Names(columns)
    return any(len(names.locate(re.split("[,\t;]", line))) > 1 for line in text[:5000].splitlines()[:5])


class _Names:
    """Recognises column names, whatever their case, spacing, stars or bracketed remarks."""

    def __init__(self, columns: Columns) -> None:
        self.columns = {
            name: [_plain(alias) for alias in (name, *aliases)] for name, aliases in columns.items()
        }

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        cells = [_plain(cell[:60]) for cell in header[: limits.COLUMNS]]
        found: dict[str, int] = {}
        for name, aliases in self.columns.items():
            indexes = [cells.index(alias) for alias in aliases if alias in cells]
            if free := [index for index in indexes if index not in found.values()]:
                found[name] = free[0]
        return found

    def header_index(self, sheet: Sheet, required: Collection[str]) -> int:
        def fit(index: int) -> tuple[bool, int, bool]:
            cells = sheet.rows[index][1]
            found = self.locate(cells)
            return all(name in found for name in required), len(found), any(cells)

        return max(range(min(len(sheet.rows), HEADER_SEARCH_ROWS)), key=fit)


def _plain(name: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", name)).casefold()


def _sheets(path: Path, names: _Names) -> list[Sheet]:
    kind, data = read_file(path)
    if kind == "text":
        return [read_delimited(path, decode(path, data), lambda cells: len(names.locate(cells)))]
    if kind not in ("xlsx", "xls"):
        raise InputError(f"{path.name} 不是表格。这里需要 .csv、.xlsx 或 .xls 文件。")
    from knowledge_base.readers import excel

    return excel.read_xlsx(path, data) if kind == "xlsx" else excel.read_xls(path, data)


def _missing(where: str, aliases: Sequence[str], header: Sequence[str]) -> str:
    present = "、".join(cell.strip()[:20] for cell in header[:12] if cell.strip())
    wanted = "”或“".join(dict.fromkeys(aliases))
    return f"{where}缺少“{wanted}”列，没有读取。现有的列是：{present}。请补上或修改表头。"


def _unused(where: str, header: Sequence[str], names: _Names) -> list[str]:
    used = names.locate(header).values()
    plain = [_plain(cell) for cell in header]
    for index in used:
        if plain.count(plain[index]) > 1:
            raise InputError(
                f"{where}有不止一列叫“{header[index].strip()}”，分不清该用哪一列。请改名或删去多余的列。"
            )
    unused = [cell.strip() for index, cell in enumerate(header) if cell.strip() and index not in used]
    return [f"{where}的这些列没有用到：{'、'.join(unused)}。"] if unused else []


def _swallowed(where: str, sheet: Sheet, width: int) -> list[str]:
    """An unclosed quote is valid CSV if a later one, such as that of 12", happens to close it."""
    if not sheet.separator or width < 2:
        return []
    texts = ((number, sheet.separator.join(cells)) for number, cells in sheet.rows)
    return [
        f'{where}第 {number} 行的一个单元格里像是包进了后面的行。请核对英文引号（"）是否成对。'
        for number, text in texts
        if "\n" in text and all(line.count(sheet.separator) == width - 1 for line in text.split("\n"))
    ]


def _rows(where: str, sheet: Sheet, start: int, names: _Names) -> Iterator[Row]:
    header = [cell.strip() for cell in sheet.rows[start][1]]
    found = names.locate(header)
    given, blank = frozenset(found), dict.fromkeys(names.columns, "")
    headings = {name: header[index] for name, index in found.items()}
    width = max(index for index, cell in enumerate(header) if cell) + 1
    for number, raw in sheet.rows[start + 1 :]:
        cells = [cell.strip() for cell in raw] + [""] * (width - len(raw))
        # Tables that were pasted together repeat their header.
        if not any(cells) or cells[:width] == header[:width]:
            continue
        values = blank | {name: _unguarded(cells[index]) for name, index in found.items()}
        problem = ""
        if sheet.separator and any(cells[width:]):
            problem = f'这一行的列数比表头的 {width} 列多。含有分隔符的内容请用英文引号（"）括起来。'
        elif error := next(filter(_EXCEL_ERROR.fullmatch, values.values()), None):
            problem = f"单元格里是 Excel 的错误值 {error}。请把它设为文本格式，重新填写。"
        yield Row(f"{where}第 {number} 行", values, given, problem, headings)


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(cell: str) -> str:
    if cell.startswith('="') and (kept := _KEPT_AS_TEXT.fullmatch(cell)):
        return kept[1]
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
