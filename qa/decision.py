"""Decides whether to answer, to ask back or to refuse."""

from dataclasses import dataclass

from qa.index import Index
from qa.mismatch import is_mismatch
from qa.repeal import repeal_note
from qa.reply import Status
from qa.search import Ranking
from qa.twins import is_negation_of, telling_conditions

# Chosen on held-out documents; see docs/accuracy.md. An answer needs this confidence, and this share.
ANSWER_FROM, _LEADING = 0.68, 0.65
REFUSE_FROM = 0.53
MOST_CHOICES = 3
# A point that holds this much of a question, such as a bare 标准轨距, is always worth offering.
_WHOLE = 0.95
# Fractions of the best point's share. One that holds as much of the question is a rival with less.
_RIVAL, _EQUAL_RIVAL, _WORTH_OFFERING = 0.25, 0.05, 0.003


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
    repealed = [place for place in order[: MOST_CHOICES + 2] if repeal_note(points[place])]
    current = [place for place in order if place not in repealed]
    # Between the chance that no point answers, and the chance that none of those to be offered does.
    doubt = (ranking.absent + 1 - shares[order[:MOST_CHOICES]].sum()) / 2
    if not current or (doubt >= REFUSE_FROM and ranking.evidence.signals.coverage()[order[0]] < _WHOLE):
        return Decision("not_covered", order)
    best, sure = current[0], ranking.confidences[current[0]] >= ANSWER_FROM
    if best != order[0] and not sure:
        return Decision("not_covered", order, repealed=order[0])
    offered = [place for place in current[:MOST_CHOICES] if shares[place] >= _WORTH_OFFERING * shares[best]]
    # Copies of one text, such as a clause that two documents share, do not compete.
    same = [place for place in offered if points[place].text == points[best].text]
    leads = shares[same].sum() >= _LEADING * (shares[current].sum() + ranking.absent)
    if sure and leads and not is_mismatch(ranking.evidence, best) and not _has_twin(ranking, offered):
        return Decision("answered", current + repealed, 1)
    return Decision("clarify", current + repealed, len(offered))


def _has_twin(ranking: Ranking, offered: list[int]) -> bool:
    """Whether a rival differs from the best point in a condition that the question lacks, or by a 不."""
    best, *others = offered
    shares = ranking.shares / ranking.shares[best]
    rivals = [place for place in others if shares[place] >= _EQUAL_RIVAL]
    if rivals:
        covered = ranking.evidence.signals.coverage()
        rivals = [
            place for place in rivals if shares[place] >= _RIVAL or covered[place] > covered[best] - 0.03
        ]
    return bool(rivals) and (
        any(telling_conditions(ranking.evidence, [best, *rivals]))
        or any(is_negation_of(ranking.evidence, best, rival) for rival in rivals)
    )
