"""doccano's JSONL: an object a line, with a text and its spans."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from common.errors import InputError
from entities.spans import Sentence, Span

Fields = dict[str, Any]

# doccano has changed these names between its versions.
_TEXT_KEYS = ("text", "data")
_LABEL_KEYS = ("label", "labels", "entities", "annotations")
_OTHER_LISTS = ("relations", "Comments", "comments")
_EXAMPLE = '{"text": "支座锈蚀", "label": [[0, 2, "桥梁构件"]]}'
# What some readers take for a line end, and halves of a character, which UTF-8 cannot hold.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_fields(line: str, place: str) -> Fields:
    """A line's object, with its text under `text`."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}：不是完整的 JSON。每行应形如 {_EXAMPLE}。") from error
    for key in _TEXT_KEYS:
        if isinstance(fields, dict) and isinstance(fields.get(key), str):
            if _HALF_CHARACTER.search(fields[key]):
                raise InputError(f"{place}：文本里有半个字符（\\ud800 到 \\udfff）。请删去或补全。")
            return {"text" if name == key else name: value for name, value in fields.items()}
    raise InputError(f'{place}：缺少文本 "text"。每行应形如 {_EXAMPLE}。')


def read_sentence(line: str, place: str) -> Sentence:
    fields = read_fields(line, place)
    if not fields.keys() & _LABEL_KEYS:
        for key, value in fields.items():
            if value and isinstance(value, list) and key not in _OTHER_LISTS:
                raise InputError(f'{place}：没有 "label"，却有 "{key}"。标注应形如 {_EXAMPLE}。')
    lists = [fields[key] for key in _LABEL_KEYS if fields.get(key)]
    labels = [label for each in lists for label in (each if isinstance(each, list) else [each])]
    spans = [_span(label, place) for label in labels]
    return Sentence(fields["text"], checked_spans(fields["text"], spans, place))


def json_line(sentence: Sentence, fields: Mapping[str, Any] | None = None) -> str:
    """`fields` are kept, but for the labels that they had."""
    kept = {key: value for key, value in (fields or {}).items() if key not in _LABEL_KEYS}
    line = json.dumps(kept | {"text": sentence.text, "label": sentence.spans}, ensure_ascii=False)
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def checked_spans(text: str, spans: Iterable[tuple[int, int, str]], place: str) -> tuple[Span, ...]:
    """The spans in order, each once, if all lie inside the text and none overlaps another."""
    ordered = tuple(sorted({Span(*span) for span in spans}))
    for start, end, type_ in ordered:
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"{place}：标注 [{start}, {end}, {type_}] 超出范围或是空的，这句有 {len(text)} 字。"
                "位置从 0 数起，终点不含在内，且要大于起点。"
            )
        if not type_.strip() or not type_.isprintable() or type_ != type_.strip():
            raise InputError(f"{place}：类型 {type_!r} 是空的，或带有多余的空白。请改正类型名称。")
    for pair in pairwise(ordered):
        if pair[1].start < pair[0].end:
            first, second = (f"[{start}, {end}, {type_}]“{text[start:end]}”" for start, end, type_ in pair)
            raise InputError(f"{place}：标注 {first}与 {second}重叠。请删去或缩短其中一个。")
    return ordered


def _span(label: object, place: str) -> Span:
    match label:
        case [start, end, str(name)] | {"start_offset": start, "end_offset": end, "label": str(name)} if (
            type(start) is type(end) is int
        ):
            return Span(start, end, name)
    shown = json.dumps(label, ensure_ascii=False)[:80]
    raise InputError(f'{place}：读不懂标注 {shown}。每个标注应是 [起点, 终点, "类型"]，位置是整数。')
