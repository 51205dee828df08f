"""Corpus files. Their text is kept exactly as written, because offsets point into it."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from common.errors import InputError
from entities.conll import looks_tagged, read_tagged, tagged_lines
from entities.doccano import Fields, checked_spans, json_line, read_fields, read_sentence
from entities.problems import Problems
from entities.spans import Sentence
from knowledge_base.files import read_text, replacing

__all__ = ["Format", "checked_spans", "format_of", "read_corpus", "read_lines", "write_corpus"]

Format = Literal["jsonl", "bio", "bioes"]
_FORMATS: dict[str, Format] = {".jsonl": "jsonl", ".json": "jsonl", ".bio": "bio", ".bioes": "bioes"}
_LINE_END = re.compile("\r\n?|\n")
_OBJECT = re.compile(r'\s*\{\s*"')
_log = logging.getLogger(__name__)
_Read = TypeVar("_Read")


def read_corpus(
    path: Path, warn: Callable[[str], None] = _log.warning, *, plain: bool = False
) -> list[Sentence]:
    """doccano JSONL, BIO or BIOES. With `plain`, also a text without labels, as a sentence a line."""
    lines = _lines(path)
    if _is_jsonl(path, lines):
        sentences = _each_line(path, lines, read_sentence, Sentence(""))
    elif path.suffix.lower() in _FORMATS or looks_tagged(lines):
        sentences = read_tagged(path.name, lines, warn)
    elif plain:
        sentences = [Sentence(line) for line in lines if line.strip()]
    else:
        raise InputError(
            f"{path.name} 不是标注语料。需要 doccano JSONL、BIO 或 BIOES 格式；"
            "没有标注的文本请先用词表或模型标注。"
        )
    if not any(sentence.text.strip() for sentence in sentences):
        raise InputError(f"{path.name} 里没有句子。请检查是否选错了文件。")
    return [sentence for sentence in sentences if sentence.text]


def read_lines(path: Path) -> list[Fields]:
    """What there is to tag: an object with a `text` for every line, even blank, or every BIO sentence."""
    lines = _lines(path)
    if _is_jsonl(path, lines):
        return _each_line(path, lines, read_fields, {"text": ""})
    if path.suffix.lower() in _FORMATS:
        lines = [sentence.text for sentence in read_tagged(path.name, lines, _log.warning)]
    return [{"text": line} for line in lines]


def write_corpus(path: Path, sentences: Sequence[Sentence], format: Format) -> None:
    lines = map(json_line, sentences) if format == "jsonl" else tagged_lines(sentences, format)
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def format_of(path: Path) -> Format:
    if format := _FORMATS.get(path.suffix.lower()):
        return format
    raise InputError(f"从 {path.name} 的名字看不出格式。请把扩展名改成 .jsonl、.bio 或 .bioes。")


def _lines(path: Path) -> list[str]:
    lines = _LINE_END.split(read_text(path))
    return lines if lines[-1] else lines[:-1]


def _is_jsonl(path: Path, lines: Sequence[str]) -> bool:
    first = next(filter(str.strip, lines), "")
    return _FORMATS.get(path.suffix.lower()) == "jsonl" or bool(_OBJECT.match(first))


def _each_line(
    path: Path, lines: Sequence[str], read: Callable[[str, str], _Read], blank: _Read
) -> list[_Read]:
    problems = Problems()
    results = []
    for number, line in enumerate(lines, 1):
        # Files that were joined together have a BOM at each join.
        line = line.removeprefix("\ufeff")
        with problems.noted():
            results.append(read(line, f"{path.name} 第 {number} 行") if line.strip() else blank)
    problems.refuse()
    return results
