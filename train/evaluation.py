"""Scores a question set: the whole search, each channel alone, and the decision to answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from common.progress import Progress, silent
from knowledge_base.tables import write_table
from qa.answerer import MATCHES, Answerer
from qa.candidates import Scores, point_cosines, score_channels
from qa.reply import Reply
from qa.search import Searcher
from train.question_sets import LabelledQuestion

WHOLE = "whole"
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Outcome:
    """`ranks` gives, for the whole and for each channel, the place of the first right point, from 1."""

    asked: LabelledQuestion
    reply: Reply
    ranks: dict[str, float]
    # How many points are wrong for this question.
    wrong_points: int
    # The best score of each channel, on which a threshold could refuse.
    best_scores: dict[str, float]

    @property
    def right(self) -> bool:
        """The right point came first, or a question that is not covered was refused."""
        return self.ranks[WHOLE] == 1 if self.asked.ids else self.reply.status == "not_covered"


@dataclass(frozen=True)
class Evaluation:
    outcomes: list[Outcome]
    # Questions that the home was trained on or holds as phrasings, whose scores prove nothing.
    seen: int

    def to_json(self) -> dict[str, Any]:
        kinds = sorted({outcome.asked.kind for outcome in self.outcomes} - {""})
        by_kind = {kind: _summary([o for o in self.outcomes if o.asked.kind == kind]) for kind in kinds}
        return _summary(self.outcomes) | {"seen_in_training": self.seen, "by_kind": by_kind}

    def write_misses(self, path: Path) -> None:
        header = ("question", "ids", "answer", "kind", "status", "rank", "found", "found_source", "reply")
        write_table(path, header, (_miss(outcome) for outcome in self.outcomes if not outcome.right))


def _miss(outcome: Outcome) -> Sequence[object]:
    asked, reply, rank = outcome.asked, outcome.reply, outcome.ranks.get(WHOLE, np.inf)
    found = (reply.matches[0].point.id, reply.matches[0].point.source) if reply.matches else ("", "")
    expected = (asked.question, "|".join(asked.ids), asked.answer, asked.kind)
    return (*expected, reply.status, int(rank) if rank <= MATCHES else "", *found, reply.answer)


def evaluate(
    answerer: Answerer,
    questions: Sequence[LabelledQuestion],
    ask: Callable[[LabelledQuestion], Reply],
    progress: Progress = silent,
) -> Evaluation:
    """`ask` gives the reply that a user would get, which for a recording includes hearing it."""
    index, outcomes = answerer.index, []
    for asked in questions:
        reply = ask(asked)
        right = [index.rows_by_id[point_id] for point_id in asked.ids]
        scores = channel_scores(answerer.searcher, asked.question if reply.heard is None else reply.heard)
        ranks = {name: rank_of(channel, right) for name, channel in scores.items()} if right else {}
        if right:
            found = (place for place, match in enumerate(reply.matches, 1) if match.point.id in asked.ids)
            # Past the matches, points stand in the order of the first stage.
            ranks[WHOLE] = next(
                found, max(ranks["fused"], MATCHES + 1) if reply.matches else len(index.entries)
            )
        best = {name: float(channel.max()) for name, channel in scores.items()}
        outcomes.append(Outcome(asked, reply, ranks, len(index.entries) - len(right), best))
        progress("评测", len(outcomes), len(questions))
    statements = {statement for entry in index.entries for statement in entry.statements}
    return Evaluation(outcomes, sum(asked.question in statements for asked in questions))


def channel_scores(searcher: Searcher, question: str) -> dict[str, Scores]:
    index = searcher.index
    channels = score_channels(index, searcher.parse(question))
    scores = {"fused": channels.fused(), "bm25": channels.characters, "pinyin": channels.sounds}
    if index.vectors is not None:
        scores["cnn"] = point_cosines(index, channels.vector, every=True)
    return scores


def rank_of(scores: Scores, right: Sequence[int]) -> float:
    """A tie counts against the right point."""
    return 1 + int((np.delete(scores, right) >= scores[list(right)].max()).sum())


def _share(flags: Sequence[float]) -> float | None:
    return round(fmean(flags), 4) if flags else None


def _summary(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    covered = [outcome for outcome in outcomes if outcome.asked.ids]
    absent = [outcome for outcome in outcomes if not outcome.asked.ids]
    channels = {
        name: ranking_figures(covered, name) | _threshold_refusals(covered, absent, name)
        for name in outcomes[0].best_scores
        if name != "fused"
    }
    lengths = [len(o.reply.answer) for o in covered if o.right and o.reply.status == "answered"]
    decisions = {name: _share(flags) for name, flags in decision_flags(outcomes).items()}
    decisions["answer_length"] = median(lengths) if lengths else None
    counts = {"questions": len(outcomes), "answerable": len(covered), "unanswerable": len(absent)}
    return counts | ranking_figures(covered, WHOLE) | decisions | {"channels": channels}


def ranking_figures(covered: Sequence[Outcome], name: str) -> Figures:
    ranks = [outcome.ranks[name] for outcome in covered]
    # The paper's accuracy against one random negative, as its mean over every negative.
    wins = [max(0, 1 - (o.ranks[name] - 1) / max(o.wrong_points, 1)) for o in covered]
    hits = {f"hit@{k}": _share([rank <= k for rank in ranks]) for k in (1, 3, 5)}
    return hits | {
        "mrr": _share([1 / rank if rank <= MATCHES else 0 for rank in ranks]),
        "pairwise": _share(wins),
    }


def _threshold_refusals(covered: Sequence[Outcome], absent: Sequence[Outcome], name: str) -> Figures:
    """A channel makes no decision, so it is given the threshold that refuses a tenth of the answerable."""
    threshold = float(np.quantile([o.best_scores[name] for o in covered], 0.1)) if covered else None
    return {
        key: None if threshold is None else _share([o.best_scores[name] < threshold for o in outcomes])
        for key, outcomes in (("unanswerable_refused", absent), ("answerable_refused", covered))
    }


def decision_flags(outcomes: Sequence[Outcome]) -> dict[str, list[bool]]:
    """For each figure of the decision, whether each question that it is about counts towards it."""
    covered = [outcome for outcome in outcomes if outcome.asked.ids]
    answered = [outcome for outcome in outcomes if outcome.reply.status == "answered"]
    clarified = [outcome for outcome in covered if outcome.reply.status == "clarify"]
    return {
        "answered_precision": [outcome.right for outcome in answered],
        "answered_right": [o.right and o.reply.status == "answered" for o in covered],
        "answer_contains": [o.asked.answer in o.reply.answer for o in answered if o.right and o.asked.answer],
        "clarified": [outcome.reply.status == "clarify" for outcome in covered],
        "clarify_includes": [any(c.point.id in o.asked.ids for c in o.reply.choices) for o in clarified],
        "unanswerable_refused": [outcome.right for outcome in outcomes if not outcome.asked.ids],
        "answerable_refused": [outcome.reply.status == "not_covered" for outcome in covered],
    }
