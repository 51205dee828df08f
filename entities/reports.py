"""A report as sentences, each with the place where it stands."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from common.errors import InputError
from common.progress import Progress, silent
from entities.report_rows import rows_of
from entities.wrapping import paragraphs_of
from knowledge_base.readers.delimited import read_delimited
from knowledge_base.readers.grid import Cell, table_lines
from knowledge_base.readers.lines import Body, Line
from knowledge_base.readers.plain import with_tables

# A heading style has one STYLED for each level.
ROW, CAPTION, PICTURE, STYLED = "|", "表", "图", "#"
_SENTENCE = re.compile(r"[^。；;！!？?\r\n]+[。；;！!？?]*(?:(?<=[。！？])[”’」）]+)?")
_CHINESE = "[一二三四五六七八九十]{1,3}"
_NUMBER = re.compile(
    rf"(?:第(?:{_CHINESE}|\d{{1,2}})(?:章|节(?!段|点|间)|部分)|{_CHINESE}、|[(（](?:{_CHINESE}|\d{{1,3}})[)）]|[①-⑳]"
    r"|\d{1,3}(?:[)）、]|[.．](?!\d))|\d{1,2}(?:\.\d{1,2}){0,4}(?=\s+[^\s#＃号处条个根块片孔跨米a-z]|(?<=\.\d)[一-鿿](?<![米毫厘公平号倍]))"
    r")\s*"
)
_CAPTION = re.compile(
    r"[续附]?(?:(表)|图片?|照片)\s*[A-Z]?\d+(?:[.-]\d+)*(?:[\s：:]+|(?=[一-鿿]))(?![中所为显可给列])"
)
_log = logging.getLogger(__name__)


class Passage(NamedTuple):
    """The sentences of one paragraph, or of one row of a table, share their `place`."""

    text: str
    place: str
    report: str = ""
    # What the text opens with, such as 2.1 or 表3.
    number: str = ""
    # The style of its number, such as (1) or 一、, or one of the marks above.
    marker: str = ""
    # The parts of a row's text whose cells are merged with those of the row above.
    merged: tuple[str, ...] = ()


def read_report(
    path: Path, progress: Progress = silent, warn: Callable[[str], None] = _log.warning
) -> list[Passage]:
    """Text, Markdown, CSV, Word or PDF. `warn` is told of what could not be read, such as a scanned page."""
    from knowledge_base.sources import read_document, within_rows

    found = read_document(path, progress, lambda text: within_rows(path, text))
    if isinstance(found, Body):
        for note in found.notes:
            warn(f"{path.name} {note}")
        paragraphs = _paragraphs(found.lines, "页")
    elif path.suffix.lower() == ".csv":
        rows = read_delimited(path, found, len).rows
        paragraphs = _paragraphs(table_lines([list(map(Cell, cells)) for _, cells in rows]), "页")
    else:
        paragraphs = _of_text(found)
    passages = _sentences(
        each._replace(place=f"{path.name} {each.place}", report=path.name) for each in paragraphs
    )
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
            each._replace(place=name + each.place.removeprefix(path.name), report=name)
            for each in read_report(path, progress)
        ]
    return passages


def read_pasted(text: str) -> list[str]:
    """The sentences that the same text would give as a file."""
    return [passage.text for passage in _sentences(_of_text(text))]


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text) if sentence.strip()]


def _paragraphs(lines: Sequence[Line], unit: str) -> Iterator[Passage]:
    """Each paragraph or row with its place. `unit` is what a line's `page` counts."""
    tables, paragraphs = count(1), count(1)
    for line in lines:
        start = f"第 {line.page} {unit}" if line.page else ""
        if line.is_table:
            table = f"{start}{'起的' * bool(start)}第 {next(tables)} 个表"
            for index, row in enumerate(rows_of(line), 1):
                yield Passage(row.text, f"{table}第 {index} 条", marker=ROW, merged=row.merged)
        else:
            place = start if unit == "行" else f"{start}{'，全文' * bool(start)}第 {next(paragraphs)} 段"
            marker, number = _numbering(line.text.strip())
            yield Passage(line.text, place, marker=STYLED * line.level or marker, number=number)


def _numbering(text: str) -> tuple[str, str]:
    """The style of a paragraph's number, and the number as it is written."""
    if found := _CAPTION.match(text):
        return (CAPTION if found[1] else PICTURE), found[0]
    if not (found := _NUMBER.match(text)):
        return "", ""
    style = normalize("NFKC", re.sub("[①-⑳]", "○)", found[0])).strip()
    # 1、2#墩 may be a list of two piers.
    is_list = re.match(r"\d+、\d", text)
    return re.sub(_CHINESE, "一", re.sub(r"\d+", "1", style)), "" if is_list else found[0]


def _sentences(paragraphs: Iterable[Passage]) -> list[Passage]:
    return [
        each._replace(text=sentence, number="" if index else each.number)
        for each in paragraphs
        for index, sentence in enumerate(split_sentences(each.text))
    ]


def _of_text(text: str) -> Iterator[Passage]:
    return _paragraphs(with_tables(paragraphs_of(text)), "行")
