"""A report as sentences, each with the place where it stands."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from common.errors import InputError
from common.progress import Progress, silent
from knowledge_base.readers.lines import Body, Line
from knowledge_base.readers.plain import with_tables
from knowledge_base.text_tables import split_row

_SENTENCE = re.compile(r"[^。；;！!？?\r\n]+[。；;！!？?]*(?:(?<=[。！？])[”’」）]+)?")
_FIGURES = re.compile(r"[<>≤≥＜＞约]?\d[\d\s.,~～×xX*、/-]*")
_HEADING_UNIT = re.compile(r"(.*?)\s*(?:[(（](.+)[)）]|/\s*([A-Za-z㎡%°].*|.))")
_UNREAD_COLUMN = re.compile("序号|照片|图片|图号")
_EMPTY_CELL = re.compile(r"[-—–/／\s]*")
_log = logging.getLogger(__name__)


class Passage(NamedTuple):
    """The sentences of one paragraph, or of one row of a table, share their `place`."""

    text: str
    place: str
    report: str = ""


def read_report(
    path: Path, progress: Progress = silent, warn: Callable[[str], None] = _log.warning
) -> list[Passage]:
    """Text, Markdown, Word or PDF. `warn` is told of what could not be read, such as a scanned page."""
    from knowledge_base.sources import read_document, within_rows

    found = read_document(path, progress, lambda text: within_rows(path, text))
    if isinstance(found, Body):
        for note in found.notes:
            warn(f"{path.name} {note}")
        paragraphs = _paragraphs(found.lines, "页")
    else:
        # Lines are never joined: findings are often listed one a line, with no full stop.
        lines = [Line(line, number) for number, line in enumerate(found.split("\n"), 1)]
        paragraphs = _paragraphs(with_tables(lines), "行")
    passages = [
        Passage(sentence, f"{path.name} {place}", path.name)
        for text, place in paragraphs
        for sentence in split_sentences(text)
    ]
    if not passages:
        raise InputError(f"{path.name} 里没有文字。请检查是否选错了文件；扫描件要先做文字识别。")
    return passages


def read_reports(paths: Sequence[Path], progress: Progress = silent) -> list[Passage]:
    """A file that is named twice is read once. Reports of one name are told apart by their folders."""
    distinct = list({path.resolve(): path for path in paths}.values())
    names = [path.name for path in distinct]
    passages = []
    for path in distinct:
        name = path.name if names.count(path.name) == 1 else str(path)
        passages += [
            Passage(text, name + place.removeprefix(path.name), name)
            for text, place, _ in read_report(path, progress)
        ]
    return passages


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text) if sentence.strip()]


def _paragraphs(lines: Sequence[Line], unit: str) -> Iterator[tuple[str, str]]:
    """Each paragraph or row with its place. `unit` is what a line's `page` counts."""
    tables, paragraphs = count(1), count(1)
    for line in lines:
        start = f"第 {line.page} {unit}" if line.page else ""
        if line.is_table:
            heading, *rows = map(split_row, line.text.split("\n"))
            table = f"{start}{'起的' * bool(start)}第 {next(tables)} 个表"
            # A table may have no headings, and then its first row is a finding like the others.
            if any(map(_is_finding, heading)):
                heading, rows = [""] * len(heading), [heading, *rows]
            for number, row in enumerate(rows, 1):
                yield _row_text(heading, row), f"{table}第 {number} 条"
        else:
            yield (
                line.text,
                start if unit == "行" else f"{start}{'，全文' * bool(start)}第 {next(paragraphs)} 段",
            )


def _is_finding(cell: str) -> bool:
    return bool(re.search(r"\d\s*[#＃处条]|^\d+$", cell))


def _row_text(heading: Sequence[str], row: Sequence[str]) -> str:
    cells = [
        _cell_text(name, cell)
        for name, cell in zip(heading, row, strict=False)
        if not _UNREAD_COLUMN.search(name) and not _EMPTY_CELL.fullmatch(cell)
    ]
    # A cell that is merged across columns stands in each of them.
    return "，".join(cell.rstrip("。；;") for cell in dict.fromkeys(cells))


def _cell_text(heading: str, cell: str) -> str:
    """A bare number takes its name and unit from the heading: 1.2 under 长度(m) is 长度1.2m."""
    named = _HEADING_UNIT.fullmatch(heading)
    name, unit = (named[1], named[2] or named[3]) if named else (heading, "")
    if not _FIGURES.fullmatch(cell):
        is_measure = re.fullmatch(rf"{_FIGURES.pattern}[cm]?[m㎡][²2]?", cell) and name.endswith(("度", "积"))
        return name + cell if is_measure else cell
    if counted := re.search("数量|([处条个])数", name):
        return cell + (unit or counted[1] or "处")
    return name + cell + unit
