"""Telling a clause's own number from one that a line merely opens with, by its place in the sequence."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from knowledge_base.clauses import number_value
from knowledge_base.outline.markers import ORDINAL, SINGLE, Numbered, is_title, numbered
from knowledge_base.readers.lines import Line

LOOK_AHEAD = 3
_MAY_CITE = re.compile("规定|要求的|所[列述指规称]|中[的所规]|同样|[也亦不]?适用(?!范围|条件)")


def clause_starts(lines: Sequence[Line]) -> dict[int, Numbered]:
    """The lines that start clauses, by index. Under articles, 1.1 and 1.2 are only items."""
    found = _candidates(lines)
    articles = {index: start for index, start in found.items() if start.is_article}
    if articles and (min(articles) == min(found) or len(articles) * 3 > len(found)):
        return _in_sequence(articles)
    dotted = _in_sequence({index: start for index, start in found.items() if index not in articles})
    # One 3.5 among many paragraphs is a measure, and would swallow all that follow it.
    if (
        len(dotted) == 1
        and len(lines) > 5
        and all(len(s.order) == 2 and max(s.order) > 1 for s in dotted.values())
    ):
        dotted = {}
    chapters = _chapters(lines, dotted)
    if not dotted and (len(chapters) < 2 or any(ORDINAL.match(line.text) for line in lines[: min(chapters)])):
        return {}
    return dict(sorted((dotted | chapters).items()))


def _candidates(lines: Sequence[Line]) -> dict[int, Numbered]:
    """An unlikely start, such as 5.3 万吨列车, counts only where the numbering has a place for it."""
    found = [
        (index, start)
        for index, line in enumerate(lines)
        if not line.amends and (start := numbered(line.text, unlikely=True))
    ]

    def has_a_place(at: int) -> bool:
        start = found[at][1]
        before, after = (
            [other for _, other in side] for side in (found[max(at - 1, 0) : at], found[at + 1 : at + 2])
        )
        if after and after[0].order == (*start.order, 1):
            return True
        return bool(before and after) and follows(before[0], start) and follows(start, after[0])

    return {
        index: start
        for at, (index, start) in enumerate(found)
        if numbered(lines[index].text) or has_a_place(at)
    }


def follows(previous: Numbered, start: Numbered) -> bool:
    """Whether nothing lies between: 5.2.1 may precede 5.2.1.1, 5.2.2, 5.3, 5.3.1 or 6.0.1."""
    before, after = previous.order, start.order
    if before == after or start.inserted:
        return before == after and start.inserted == previous.inserted + 1
    shared = next((i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    if shared is None:
        return len(after) > len(before) and max(after[len(before) :]) <= 1
    return after[shared] == before[shared] + 1 and max(after[shared + 1 :], default=0) <= 1


def restarts(previous: Numbered, start: Numbered) -> bool:
    """Whether a numbering begins again, as it does in a collection of plans."""
    return start.order <= previous.order and not start.inserted and max(start.order[1:] or start.order) <= 1


def _in_sequence(candidates: Mapping[int, Numbered]) -> dict[int, Numbered]:
    starts = list(candidates.values())
    accepted: dict[int, Numbered] = {}
    previous = None
    for at, (index, start) in enumerate(candidates.items()):
        if _is_own_number(previous, start, starts[at + 1 : at + 1 + LOOK_AHEAD]):
            accepted[index] = previous = start
    return accepted


def _is_own_number(previous: Numbered | None, start: Numbered, ahead: Sequence[Numbered]) -> bool:
    doubtful = bool(_MAY_CITE.match(start.rest))
    twin = next((other for other in ahead[:1] if other.label == start.label), None)
    if twin and (doubtful or twin.spaced > start.spaced) and not _MAY_CITE.match(twin.rest):
        return False
    continued = any(follows(start, other) for other in ahead)
    # Nobody leaves a space after an article that is only cited.
    plausible = (start.spaced and start.is_article) or (not doubtful and (start.spaced or start.is_deep))
    if previous is None:
        return continued or plausible
    if follows(previous, start) or (start.label == previous.label and plausible and start.spaced):
        return True
    if (start.order, start.inserted) > (previous.order, previous.inserted):
        # A number that jumps ahead is cited if the numbers that it skipped are still to come.
        early = any(follows(previous, other) and other.order <= start.order for other in ahead)
        return not early and (continued or plausible)
    # A number that goes back is cited if the sequence goes on without it.
    if (
        ahead
        and follows(previous, ahead[0])
        and not (follows(start, ahead[0]) and plausible and start.spaced)
    ):
        return False
    return ((continued or (start.spaced and start.is_deep)) and not doubtful) or (
        restarts(previous, start) and plausible
    )


def outer_heading(lines: Sequence[Line], low: int, high: int) -> int | None:
    """A title such as （三）… between two clauses. With no item before it, it opens a new part."""
    for index in range(low + 1, high):
        found = ORDINAL.match(lines[index].text)
        if found and number_value(found[1] or found[2]) > 1 and is_title(lines[index].text):
            return None if any(ORDINAL.search(line.text) for line in lines[max(low, 0) : index]) else index
    return None


def _chapters(lines: Sequence[Line], dotted: Mapping[int, Numbered]) -> dict[int, Numbered]:
    """Lines such as "5 线路". They look like items, so the dotted numbers must call for them."""
    chapters: dict[int, Numbered] = {}
    if any(start.label[0].isupper() for start in dotted.values()):
        return chapters
    found = {index: start for index, line in enumerate(lines) if (start := _single(line))}
    # Where chapters have a heading style, a line without one is an item.
    found = {index: start for index, start in found.items() if lines[index].level} or found
    for low, high in pairwise([-1, *dotted, len(lines)]):
        singles = {index: found[index] for index in range(low + 1, high) if index in found}
        last = dotted[low].order if low in dotted else (0,)
        outer = outer_heading(lines, low, high) if low in dotted else None
        ends = high not in dotted or outer is not None or dotted[high].order <= last
        if high in dotted:
            after = {index: start for index, start in singles.items() if index > (outer or low)}
            chapters |= _leading_up(after, 0 if ends else last[0], dotted[high].order[0])
        if ends:
            before = {i: start for i, start in singles.items() if i < (outer or high) and i not in chapters}
            chapters |= _leading_on(before, last[0], lines)
    return chapters


def _single(line: Line) -> Numbered | None:
    """Here `spaced` tells "2 线路" from "2. 线路": the chapters of a document all have one form."""
    found = None if line.is_table or line.amends else SINGLE.match(line.text)
    if not found or not (rest := line.text[found.end() :].strip()):
        return None
    return Numbered(str(int(found[1])), (int(found[1]),), 0, rest, found[0].strip().isdecimal())


def _leading_up(singles: Mapping[int, Numbered], last: int, coming: int) -> dict[int, Numbered]:
    """The chapters after `last` up to `coming`, found backwards, as items precede the true heading."""
    found: dict[int, Numbered] = {}
    for index, start in reversed(list(singles.items())):
        alike = all(
            start.spaced == other.spaced and is_title(start.rest.rstrip("。")) for other in found.values()
        )
        if last < start.order[0] == coming - len(found) and alike:
            found[index] = start
    return found


def _leading_on(singles: Mapping[int, Numbered], last: int, lines: Sequence[Line]) -> dict[int, Numbered]:
    """The chapters after `last`, when no dotted number follows to confirm them."""
    found: dict[int, Numbered] = {}
    item = None
    for index, start in singles.items():
        number = start.order[0]
        has_body = index + 1 < len(lines) and (index + 1 not in singles or singles[index + 1].order == (1,))
        is_next_item = item == number - 1 and not lines[index].level
        titled = is_title(start.rest) or (
            last > 0 and len(start.rest) <= 12 and is_title(start.rest.rstrip("。"))
        )
        if number == last + len(found) + 1 and titled and has_body and not is_next_item:
            found[index], item = start, None
        else:
            item = number
    return found
