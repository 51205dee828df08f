"""Near twins: points that say the same of different kinds, models or speeds."""

import math

from qa.conditions import BARE, SPEED, Condition, labels
from qa.index import Index
from qa.layout import Records
from qa.normalise import normalise
from qa.search import Evidence
from qa.signals import SIGNALS


def stated_conditions(evidence: Evidence, place: int) -> Records:
    layout = evidence.signals.layout
    return layout.conditions[layout.point_conditions[place] : layout.point_conditions[place + 1]]


def _open_conditions(evidence: Evidence, place: int) -> dict[int, set[Condition]]:
    """By group, the point's labels and bands of speed that the question says nothing about."""
    settled = {SPEED if asked.group == BARE else asked.group for asked in evidence.query.conditions}
    groups: dict[int, set[Condition]] = {}
    for stated in map(Condition._make, stated_conditions(evidence, place).tolist()):
        is_band = stated.group == SPEED and stated.low < stated.high
        if stated.group not in settled and (is_band or not stated.scale):
            groups.setdefault(stated.group, set()).add(stated)
    return groups


def telling_conditions(evidence: Evidence, places: list[int]) -> list[list[Condition]]:
    """For each point, the conditions that the question leaves open and that set it apart from another."""
    stated = [_open_conditions(evidence, place) for place in places]

    def excludes(mine: Condition, others: set[Condition] | None) -> bool:
        return bool(others) and all(_apart(mine, other) for other in others or ())

    return [
        [
            mine
            for group, (mine, *more) in own.items()
            if not more and any(excludes(mine, other.get(group)) for other in stated)
        ]
        for own in stated
    ]


def _apart(first: Condition, second: Condition) -> bool:
    # Bands such as 200~250 and 250~350 share an end and nothing else.
    return first != second and (first.high <= second.low or second.high <= first.low)


def spelling(index: Index, row: int, condition: Condition) -> str:
    """The condition in words, for the label of a choice."""
    if condition.scale:
        low, high = (f"{end:g}" for end in (condition.low, condition.high))
        band = (
            f"{low}以上"
            if math.isinf(condition.high)
            else f"{high}以下"
            if low == "-inf"
            else f"{low}~{high}"
        )
        return f"时速{band}"
    point = index.point(row)
    text = normalise("\n".join([point.title, point.text, point.section, point.document]))
    return next((spelt.upper() for spelt, stated in labels(text) if stated == condition), "")


def is_negation_of(evidence: Evidence, place: int, other: int) -> bool:
    """Whether the point puts a 不 before words that the question and the other point have without one."""
    signals = evidence.signals
    bounds, columns = signals.layout.point_pieces, [SIGNALS.index("negated"), SIGNALS.index("triple")]
    mine, theirs = (
        signals.matches[bounds[each] : bounds[each + 1]][..., columns] > 0 for each in (place, other)
    )
    only_negated = mine[..., 0].any(axis=0) & ~(mine[..., 1] & ~mine[..., 0]).any(axis=0)
    return bool((only_negated & (theirs[..., 1] & ~theirs[..., 0]).any(axis=0)).any())
