"""How two states of a point differ, in a form short enough to read down a list."""

import re
from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from knowledge_base.clauses import CHINESE_NUMBER
from knowledge_base.point import Point

CONTEXT = 8
LONGEST_QUOTE = 60
# A number is one token, so that 175 to 170 shows whole. 一 alone is more often part of a word than a number.
NUMERAL = re.compile(
    rf"[+\-−±]?\d+(?:\.\d+)?|{CHINESE_NUMBER}[万亿]?(?=[日天年月个小分秒米公元人倍次吨岁级])|[百千]分之{CHINESE_NUMBER}"
)
_TOKEN = re.compile(rf"{NUMERAL.pattern}|\S")
_LABELS = {
    "document": "文件",
    "section": "章节",
    "title": "标题",
    "questions": "其他问法",
    "edition": "版本",
    "page": "页码",
}


def changed_numbers(before: str, after: str) -> list[tuple[str, str]]:
    """The numbers that were replaced, as (old, new). A side is empty where a number came or went."""
    old, new = NUMERAL.findall(before), NUMERAL.findall(after)
    spans = _edits(old, new, gap=0)
    return [pair for a, b, c, d in spans for pair in zip_longest(old[a:b], new[c:d], fillvalue="")]


def marked(before: str, after: str) -> str:
    """The changed places with a few words around each, such as …不得大于【175→150】mm…."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    pieces = []
    done = 0
    for a, b, c, d in _edits(old, new, gap=2):
        kept = old[done:a]
        if len(kept) > CONTEXT * (2 if done else 1):
            kept = [*kept[: CONTEXT if done else 0], "…", *kept[-CONTEXT:]]
        gone, come = shortened("".join(old[a:b])), shortened("".join(new[c:d]))
        pieces += [
            *kept,
            f"【{gone}→{come}】" if gone and come else f"【删去：{gone}】" if gone else f"【增加：{come}】",
        ]
        done = b
    return (
        "".join([*pieces, *old[done : done + CONTEXT], "…" * (len(old) > done + CONTEXT)]) if pieces else ""
    )


def describe(before: Point, after: Point) -> str:
    parts = [f"原{before.clause}"] if before.clause and before.clause != after.clause else []
    if numbers := changed_numbers(before.text, after.text):
        parts.append("数值变化 " + "，".join(f"{old or '无'}→{new or '无'}" for old, new in numbers))
    parts.append(marked(before.text, after.text))
    others = [label for name, label in _LABELS.items() if getattr(before, name) != getattr(after, name)]
    return "；".join(filter(None, parts)) or f"改了{'、'.join(others) or '格式'}"


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST_QUOTE else f"{line[:LONGEST_QUOTE]}…"


def _edits(old: list[str], new: list[str], gap: int) -> list[tuple[int, int, int, int]]:
    """The spans that differ, joined where at most `gap` tokens lie between them."""
    edits: list[tuple[int, int, int, int]] = []
    for edit in Levenshtein.opcodes(old, new):
        if edit.tag == "equal":
            continue
        a, b, c, d = edit.src_start, edit.src_end, edit.dest_start, edit.dest_end
        if edits and a - edits[-1][1] <= gap:
            a, _, c, _ = edits.pop()
        edits.append((a, b, c, d))
    return edits
