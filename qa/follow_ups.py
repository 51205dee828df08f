"""Tells a follow-up from a new subject, and rewrites a follow-up as a whole question."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from qa.atoms import BREAK, to_atoms
from qa.conditions import BARE, conditions, labels
from qa.normalise import normalise
from qa.query import Query
from qa.search import Ranking, Searcher

WEIGHTS_FILE = Path(__file__).parent / "data" / "follow_up.json"
_OPENING = re.compile(r"^(?:那么|那(?![个种儿里些])|还有|再说|另外)?,?(?:换成|改成|换作|要是|如果是?|假如)?")
_ENDING = re.compile(r"(?:的话|的)?呢?[?。!]*$")
_PRONOUN = re.compile(r"它们?的?|(?<!其)[他她]们?的?|[这那](?:个|种|样|些|儿|里|玩意儿?|东西)的?")
_ASKING = re.compile(
    r"(?:最[多少大小高低]|[应该得要能可以是有用]){0,3}(?:多少|多长时间|多[大长宽高厚深远粗快久重]|几|[怎咋]么?|如何|什么|啥|哪|谁).{0,3}$"
    r"|能不能|可不可以|行不行|[吗么呢]$"
)
_NUMBER = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?(?![\d.型号级类])(?:[a-z/·]+)?")
_LONGEST_SUBJECT = 40
# What holding all of the new words, and being the last answer, add to a point's log share.
_NEW_WORDS, _SAME_POINT = 5.0, 1.5
# A point that lacks this much of the new words, about one whole word, is never a sure answer.
_LACKING = 0.9


def follow_up_features(alone: Ranking, last_row: int) -> list[float]:
    """Of a question asked alone, with the last answer's point among its candidates."""
    query = alone.evidence.query
    text, last = query.normalised.strip(" ?。!"), alone.evidence.rows.tolist().index(last_row)
    covered = alone.evidence.signals.coverage()
    return [
        1,
        text.endswith("呢"),
        bool(_OPENING.sub("", text) != text),
        bool(_PRONOUN.search(text)),
        bool(query.asks),
        np.log(len(query.atoms)),
        np.log1p(query.necessity @ query.necessity),
        covered[last],
        covered.max(),
        np.log(alone.shares[last] / alone.shares.max() + 1e-4) / 4,
        alone.confidences.max(),
        alone.absent,
    ]


@cache
def _weights() -> list[float]:
    return list(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def is_follow_up(alone: Ranking, last_row: int) -> bool:
    return bool(np.dot(_weights(), follow_up_features(alone, last_row)) > 0)


def rank_follow_up(searcher: Searcher, last: str, query: Query, last_row: int) -> Ranking:
    """Ranks for both questions as one, in which the new words count for more than the old."""
    subject, added = carry_subject(last, query)
    ranking = searcher.rank(searcher.parse(f"{subject},{added}"), [last_row])
    whole = ranking.evidence.query
    new_atoms = slice(len(to_atoms(normalise(subject)).replace(BREAK, "")), None)
    covered = ranking.evidence.signals.coverage(new_atoms)
    shares = ranking.shares * np.exp(_NEW_WORDS * covered + _SAME_POINT * (ranking.evidence.rows == last_row))
    shares *= ranking.shares.sum() / max(float(shares.sum()), 1e-30)
    content = whole.necessity[whole.content][new_atoms].sum()
    lacks = (covered < 0.5) & ((1 - covered) * content > _LACKING)
    confidences = np.where(lacks, 0, np.maximum(shares, ranking.confidences * (shares >= ranking.shares)))
    return replace(ranking, shares=shares, confidences=confidences)


def carry_subject(last: str, query: Query) -> tuple[str, str]:
    """What still holds of the last question, and what the follow-up adds. All three are normalised."""
    added = _PRONOUN.sub("", _ENDING.sub("", _OPENING.sub("", query.normalised.strip())))
    replaced = {condition.group for condition in query.conditions}
    for spelling, condition in labels(last):
        if condition.group in replaced:
            last = last.replace(spelling, "")

    def unless_replaced(number: re.Match[str]) -> str:
        groups = {condition.group for condition in conditions(number[0])}
        measured = {condition.group for condition in query.conditions if condition.scale}
        return "" if measured and (groups & measured or BARE in groups | measured) else number[0]

    last = _NUMBER.sub(unless_replaced, last).strip(" ,?。!")
    if query.asks:
        last = ",".join(_ASKING.sub("", part) for part in last.split(","))
    return last[:_LONGEST_SUBJECT], added
