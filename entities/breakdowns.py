"""Telling the parts of a count from further counts: 裂缝5条，其中2条渗水 is five and not seven."""

import re
from dataclasses import dataclass

from entities.phrases import Phrase
from entities.presets import Role
from entities.records import UNNAMED, Finding, Tally

_ANNOUNCED = re.compile("包括|[含：:（(]")
_ENDED = re.compile("另|此外|还|[）)]")


@dataclass(slots=True)
class Breakdown:
    whole: Finding
    tally: Tally
    # What the parts so far have named.
    has_counts: bool = False
    has_members: bool = False


def breakdown_at(
    phrase: Phrase, breakdown: Breakdown | None, last: Finding | None, is_new_member: bool
) -> Breakdown | None:
    """The breakdown that the phrase belongs to: the one in progress, a new one of `last`, or none."""
    if not (breakdown and _continues(phrase, breakdown, is_new_member)):
        if not (last and last.tally and not last.is_part and _begins(phrase, last, is_new_member)):
            return None
        breakdown = Breakdown(last, last.tally)
    breakdown.has_members |= is_new_member
    breakdown.has_counts |= phrase.count is not None
    return breakdown


def _begins(phrase: Phrase, last: Finding, is_new_member: bool) -> bool:
    if "其中" in phrase.lead:
        return True
    record = last.records[0]
    if record.defect == UNNAMED and "主要" in phrase.lead:
        return True
    if not phrase.count or not last.tally or _ENDED.search(phrase.lead) or _exceeds(phrase, last.tally):
        return False
    is_same = phrase.defect in ("", *last.defects)
    if (phrase.follows == Role.COUNT and _ANNOUNCED.search(phrase.lead)) or (is_same and last.is_sum):
        return True
    # 裂缝5条，横向2条 and 裂缝2条，1条长1m say more closely what has been counted already.
    adds_detail = not record.locations if phrase.first(Role.LOCATION) else phrase.first(Role.VALUE)
    is_narrower = (phrase.first(Role.FEATURE) and not record.features) or (adds_detail and not phrase.defect)
    return not is_new_member and (record.defect == UNNAMED or bool(is_same and is_narrower))


def _continues(phrase: Phrase, breakdown: Breakdown, is_new_member: bool) -> bool:
    if "其中" in phrase.lead:
        return True
    if _ENDED.search(phrase.lead) or _exceeds(phrase, breakdown.tally):
        return False
    # After 其中最大宽度0.3mm, the next count is a new one.
    if (is_new_member and not breakdown.has_members) or (
        phrase.follows == Role.VALUE and not breakdown.has_counts
    ):
        return False
    names = breakdown.whole.defects
    is_alike = not phrase.defect or UNNAMED in names or any(set(phrase.defect) & set(name) for name in names)
    return is_alike or bool(
        phrase.count and phrase.count.unit == breakdown.tally.count.unit and not is_new_member
    )


def _exceeds(phrase: Phrase, tally: Tally) -> bool:
    part, whole = phrase.count and phrase.count.number, tally.count.number
    return bool(part and whole and part > whole)
