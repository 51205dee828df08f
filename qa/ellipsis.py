"""Rewrites a follow-up, such as 那无砟的呢, as a whole question."""

import re

from qa.conditions import BARE, conditions, labels
from qa.query import Query

_OPENING = re.compile(r"^(?:那么|那(?![个种儿里些])|还有|再说|另外)?,?(?:换成|改成|换作|要是|如果是?|假如)?")
_ENDING = re.compile(r"(?:的话|的)?呢?[?。!]*$")
_PRONOUN = re.compile(r"它们?的?|(?<!其)[他她]们?的?|[这那](?:个|种|样|些|儿|里|玩意儿?|东西)的?")
_ASKING = re.compile(
    r"(?:最[多少大小高低]|[应该得要能可以是有用]){0,3}(?:多少|多长时间|多[大长宽高厚深远粗快久重]|几|[怎咋]么?|如何|什么|啥|哪|谁).{0,3}$"
    r"|能不能|可不可以|行不行|[吗么呢]$"
)
_NUMBER = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?(?![\d.型号级类])(?:[a-z/·]+)?")
_MODEL = re.compile(r"[a-z]+\d")
_LONGEST_SUBJECT = 40


def markers(query: Query) -> list[bool]:
    """Whether the question ends, opens and refers back as a follow-up does."""
    text = query.normalised.strip(" ?。!")
    return [text.endswith("呢"), _OPENING.sub("", text) != text, bool(_PRONOUN.search(text))]


def carry_subject(last: str, query: Query) -> tuple[str, str]:
    """What still holds of the last question, and what the follow-up adds. All three are normalised."""
    added = _PRONOUN.sub("", _ENDING.sub("", _OPENING.sub("", query.normalised.strip())))
    replaced = {condition.group for condition in query.conditions}
    # One model takes the place of another, whatever their letters.
    names_model = any(_MODEL.match(spelling) for spelling, _ in labels(added))
    for spelling, condition in labels(last):
        if condition.group in replaced or (names_model and _MODEL.match(spelling)):
            last = last.replace(spelling, "")

    def unless_replaced(number: re.Match[str]) -> str:
        groups = {condition.group for condition in conditions(number[0])}
        measured = {condition.group for condition in query.conditions if condition.scale}
        return "" if measured and (groups & measured or BARE in groups | measured) else number[0]

    last = _NUMBER.sub(unless_replaced, last).strip(" ,?。!")
    if query.asks:
        last = ",".join(_ASKING.sub("", part) for part in last.split(","))
    return last[:_LONGEST_SUBJECT], added
