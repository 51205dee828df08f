"""Decides whether to answer, to ask back or to refuse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.conditions import SPEED, Condition, labels
from qa.index import Index
from qa.normalise import normalise
from qa.repeal import repeal_note
from qa.reply import Status
from qa.search import Ranking

# Chosen on held-out documents; see docs/accuracy.md.
ANSWER_FROM = 0.8
REFUSE_FROM = 0.62
_MOST_CHOICES = 3
# A point is a rival of the best one, or worth offering, with this fraction of the best one's share.
_RIVAL, _WORTH_OFFERING = 0.25, 0.003


@dataclass(frozen=True)
class Decision:
    """`order` holds places among the candidates, best first. The first `offered` are shown."""

    status: Status
    order: list[int]
    offered: int = 0
    repealed: int | None = None


def decide(index: Index, ranking: Ranking) -> Decision:
    order, shares = ranking.order, ranking.shares
    points = [index.point(row) for row in ranking.evidence.rows]
    repealed = [place for place in order[: _MOST_CHOICES + 2] if repeal_note(points[place])]
    current = [place for place in order if place not in repealed]
    # Between the chance that no point answers, and the chance that none of those to be offered does.
    doubt = (ranking.absent + 1 - shares[order[:_MOST_CHOICES]].sum()) / 2
    if not current or doubt >= REFUSE_FROM:
        return Decision("not_covered", order)
    best, sure = current[0], ranking.confidences[current[0]] >= ANSWER_FROM
    if best != order[0] and not sure:
        return Decision("not_covered", order, repealed=order[0])
    offered = [place for place in current[:_MOST_CHOICES] if shares[place] >= _WORTH_OFFERING * shares[best]]
    rivals = [place for place in offered[1:] if shares[place] >= _RIVAL * shares[best]]
    if (
        sure
        and not _contradicts(ranking, best)
        and not any(telling_conditions(index, ranking, [best, *rivals]))
    ):
        return Decision("answered", current + repealed, 1)
    return Decision("clarify", current + repealed, len(offered))


def _labels(index: Index, ranking: Ranking, place: int) -> dict[Condition, str]:
    point = index.point(ranking.evidence.rows[place])
    return {condition: spelling for spelling, condition in labels(normalise(f"{point.title}\n{point.text}"))}


def _stated(ranking: Ranking, place: int) -> NDArray[np.void]:
    layout = ranking.evidence.signals.layout
    return layout.conditions[layout.point_conditions[place] : layout.point_conditions[place + 1]]


def _contradicts(ranking: Ranking, place: int) -> bool:
    """Whether the point is about WJ-8, say, and the question about WJ-7, or about a speed outside its bands."""
    stated = _stated(ranking, place)
    for asked in ranking.evidence.query.conditions:
        same = stated[stated["group"] == asked.group]
        low, high = same["low"], same["high"]
        excludes = np.isfinite(high - low)[low < high].any() if asked.group == SPEED else not asked.scale
        if excludes and len(same) and not np.any((low <= asked.high) & (asked.low <= high)):
            return True
    return False


def telling_conditions(index: Index, ranking: Ranking, places: list[int]) -> list[list[str]]:
    """For each point, the conditions that the question leaves open and that set it apart from another."""
    if len(places) < 2:
        return [[] for _ in places]
    settled = {condition.group for condition in ranking.evidence.query.conditions}
    found = [_stated(ranking, place) for place in places]
    groups = [set(own["group"][own["scale"] == 0].tolist()) - settled for own in found]
    # Most points share no group of conditions, and then their texts need not be read.
    if len(set().union(*groups)) == sum(map(len, groups)):
        return [[] for _ in places]
    stated = [_labels(index, ranking, place) for place in places]

    def values(own: dict[Condition, str], group: int) -> set[float]:
        return {condition.low for condition in own if condition.group == group}

    def tells(own: dict[Condition, str], group: int) -> bool:
        mine = values(own, group)
        return len(mine) == 1 and any(
            values(other, group) and not values(other, group) & mine for other in stated
        )

    return [
        [
            spelling
            for condition, spelling in own.items()
            if condition.group not in settled and tells(own, condition.group)
        ]
        for own in stated
    ]
