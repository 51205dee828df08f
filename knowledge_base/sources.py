"""Choosing the reader for a file. Each is imported when needed, as their libraries are slow to load."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from common.errors import InputError
from common.progress import Progress, silent
from knowledge_base import limits
from knowledge_base.entries import Entry, Reading, problem_with, tidied
from knowledge_base.files import clean, decode, read_file, too_large
from knowledge_base.outline.splitter import split_document
from knowledge_base.point import Point
from knowledge_base.point_tables import COLUMNS, read_rows
from knowledge_base.readers.lines import Body
from knowledge_base.readers.plain import read_plain
from knowledge_base.tables import is_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_Plain = TypeVar("_Plain")


def read_points(path: Path, document: str = "", progress: Progress = silent) -> Reading:
    """`document` names a document in place of its title, and the rows of a table that name none."""
    body = None if path.suffix.lower() in _TABLE_SUFFIXES else _body(path, progress)
    if body is None:
        reading = read_rows(path, document)
    else:
        points, notes = split_document(body, document, path.stem)
        entries = [_entry(path, tidied(point)) for point in points]
        reading = Reading(
            entries, [f"{clean(path.name)} {note}" for note in body.notes + notes], is_document=True
        )
    if not reading.entries:
        raise InputError(
            f"{path.name} 里没有可导入的内容。{''.join(reading.notes) or '请检查是否选错了文件。'}"
        )
    return reading


def read_document(path: Path, progress: Progress, plain: Callable[[str], _Plain]) -> Body | _Plain:
    """The lines of a PDF, Word or Markdown file. Any other text is handed to `plain`."""
    kind, data = read_file(path)
    if kind == "pdf":
        from knowledge_base.readers.pdf import read_pdf

        return read_pdf(path, data, progress)
    if kind == "docx":
        from knowledge_base.readers.word import read_word

        return read_word(path, data)
    if kind != "text":
        raise InputError(f"{path.name} 是 Excel 工作簿，这里需要文本、Word 或 PDF。请另存为 Unicode 文本。")
    text = decode(path, data)
    if path.suffix.lower() not in (".md", ".markdown"):
        return plain(text)
    from knowledge_base.readers.markdown import read_markdown

    return read_markdown(path, within_rows(path, text))


def within_rows(path: Path, text: str) -> str:
    if text.count("\n") > limits.ROWS:
        raise too_large(path, f" {limits.ROWS} 行")
    return text


def _body(path: Path, progress: Progress) -> Body | None:
    """None for a table that was saved as text."""
    return read_document(
        path, progress, lambda text: None if is_table(text, COLUMNS) else read_plain(within_rows(path, text))
    )


def _entry(path: Path, point: Point) -> Entry:
    given = {name for name in ("section", "clause", "title", "page") if getattr(point, name)} | {
        "document",
        "text",
    }
    place = f"{path.name} {point.clause or point.section or point.text[:12]}"
    return Entry(point, place, frozenset(given), problem_with(point))
