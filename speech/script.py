"""What is said in reply to a question."""

import re
from itertools import groupby

from qa.reply import Reply


def script(reply: Reply, whole: bool = False) -> str:
    """The short answer, or the whole point, and then its source."""
    if reply.point is not None:
        quoted = _tables_as_sentences(reply.point.text) if whole else reply.answer.replace("…", "，")
        return f"{_sentence(quoted)}出自{reply.point.source}。"
    choices = (f"第{number}，{choice.label}" for number, choice in enumerate(reply.choices, 1))
    return "".join(map(_sentence, (reply.answer, *choices)))


def _sentence(text: str) -> str:
    text = text.strip().strip("，；：、")
    return text if text.endswith(("。", "？", "！")) else text + "。"


def _tables_as_sentences(text: str) -> str:
    """A listener cannot look up at the headings, so each cell is said with its own."""
    lines: list[str] = []
    for is_table, run in groupby(text.splitlines(), key=lambda line: line.lstrip().startswith("|")):
        block = list(run)
        lines += _rows(block) if is_table else block
    return "\n".join(lines)


def _rows(table: list[str]) -> list[str]:
    headings, *rows = (
        [cell.strip() for cell in line.strip()[1:].removesuffix("|").split("|")] for line in table
    )
    rows = [row for row in rows if not re.fullmatch(r"[-:]*", "".join(row))]
    if not rows or any(len(row) != len(headings) for row in rows):
        return table
    return [
        "，".join(f"{heading}：{cell}" for heading, cell in zip(headings, row, strict=True) if cell) + "。"
        for row in rows
    ]
