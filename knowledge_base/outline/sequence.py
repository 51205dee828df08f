"""Telling a clause's own number from one that a line merely opens with, by its place in the sequence."""

import re
from collections.abc import Mapping, Sequence

from knowledge_base.outline.markers import SINGLE, Numbered, is_title, numbered
from knowledge_base.readers.lines import Line

LOOK_AHEAD = 3
_MAY_CITE = re.compile("规定|要求|所|中|同样|也|亦|不适用|适用")


def clause_starts(lines: Sequence[Line]) -> dict[int, Numbered]:
    """The lines that start clauses, by index. Under articles, 1.1 and 1.2 are only items."""
    found = {
        index: start
        for index, line in enumerate(lines)
        if not line.is_table and (start := numbered(line.text))
    }
    articles = {index: start for index, start in found.items() if start.is_article}
    if articles and (min(articles) == min(found) or len(articles) * 3 > len(found)):
        return _in_sequence(articles)
    dotted = _in_sequence({index: start for index, start in found.items() if index not in articles})
    return dict(sorted((dotted | _chapters(lines, dotted)).items()))


def follows(previous: Numbered, start: Numbered) -> bool:
    """Whether nothing is missing between two numbers: 5.2.1 may precede 5.2.1.1, 5.2.2, 5.3, 5.3.1 or 6.0.1."""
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
    if previous is None:
        return continued or (not doubtful and (start.spaced or start.is_article or len(start.order) > 2))
    if follows(previous, start):
        return True
    if start.label == previous.label and not doubtful and start.spaced:
        return True
    # The sequence goes on without this line, unless the line starts a sequence of its own.
    if ahead and follows(previous, ahead[0]):
        return False
    if restarts(previous, start):
        return continued or not doubtful
    if (start.order, start.inserted) > (previous.order, previous.inserted):
        skipped = any(follows(previous, other) and other.order < start.order for other in ahead)
        return (continued and not skipped) or (
            not (doubtful or skipped) and (start.spaced or len(start.order) > 2)
        )
    return continued and not doubtful


def _chapters(lines: Sequence[Line], dotted: Mapping[int, Numbered]) -> dict[int, Numbered]:
    """Lines such as "5 线路". They look like items, so they count only where the dotted numbers call for them."""
    chapters: dict[int, Numbered] = {}
    if any(start.label[0].isupper() for start in dotted.values()):
        return chapters
    for low, high in zip([-1, *dotted], [*dotted, len(lines)], strict=True):
        singles = {index: start for index in range(low + 1, high) if (start := _single(lines[index]))}
        previous, following = dotted.get(low), dotted.get(high)
        fresh = not previous or not following or following.order <= previous.order
        if following:
            chapters |= _leading_up(
                singles, 0 if fresh or not previous else previous.order[0], following.order[0]
            )
        if fresh:
            rest = {index: start for index, start in singles.items() if index not in chapters}
            chapters |= (
                _leading_on(rest, previous.order[0] if previous else 0, lines)
                if not following or previous
                else {}
            )
    return chapters


def _single(line: Line) -> Numbered | None:
    found = None if line.is_table else SINGLE.match(line.text)
    rest = line.text[found.end() :].strip() if found else ""
    return Numbered(str(int(found[1])), (int(found[1]),), 0, rest, True) if found and rest else None


def _leading_up(singles: Mapping[int, Numbered], last: int, coming: int) -> dict[int, Numbered]:
    """The chapters after `last` up to `coming`, found backwards, because items come before the true heading."""
    found: dict[int, Numbered] = {}
    for index, start in reversed(list(singles.items())):
        wanted = coming - len(found)
        if wanted > last and start.order[0] == wanted and (not found or is_title(start.rest.rstrip("。"))):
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
        if number == last + len(found) + 1 and is_title(start.rest) and has_body and not is_next_item:
            found[index], item = start, None
        else:
            item = number
    return found
