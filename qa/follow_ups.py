"""Tells a follow-up from a new subject, and ranks the points for a follow-up."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.answer_types import PENALTY
from qa.atoms import BREAK, to_atoms
from qa.dialogue import Turn
from qa.ellipsis import carry_subject, markers
from qa.index import Index
from qa.normalise import normalise
from qa.search import Ranking, Searcher, summing_to_one

WEIGHTS_FILE = Path(__file__).parent / "data" / "follow_up.json"
# A point that lacks this much of the new words, about one whole word, is never a sure answer.
_LACKING = 0.9
_KEPT, _SWAPPED, _UNRELATED = 0.7, 0.75, 0.25
_BROUGHT_ALONG = 3


@cache
def _weights() -> dict[str, list[float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def follow_up_features(index: Index, alone: Ranking, last_row: int) -> list[float]:
    """Of a question asked alone, with the last answer's point among its candidates."""
    query, rows, best = alone.evidence.query, alone.evidence.rows, alone.order[0]
    last, covered = rows.tolist().index(last_row), alone.evidence.signals.coverage()
    related = index.rows_citing(last_row) + index.neighbours[last_row].tolist()
    return [
        1,
        *markers(query),
        bool(query.asks),
        bool(query.asks & PENALTY),
        np.log(len(query.atoms)),
        np.log1p(query.necessity @ query.necessity),
        covered[last],
        covered.max(),
        np.log(alone.shares[last] / alone.shares[best] + 1e-4) / 4,
        np.log(alone.shares[np.isin(rows, related)].max(initial=0) / alone.shares[best] + 1e-4) / 4,
        alone.confidences[best],
        alone.absent,
        index.point(rows[best]).document == index.point(last_row).document,
    ]


def is_follow_up(index: Index, alone: Ranking, last_row: int) -> bool:
    return bool(np.dot(_weights()["is_follow_up"], follow_up_features(index, alone, last_row)) > 0)


class FollowUp:
    """Both questions ranked as one, with the points around the last answer among the candidates."""

    def __init__(self, searcher: Searcher, alone: Ranking, last: Turn) -> None:
        self._index, self._alone = searcher.index, alone
        self._last = self._index.rows_by_id[last.point_id]
        self._citing = self._index.rows_citing(self._last)[:_BROUGHT_ALONG]
        near = [row for row in self._index.neighbours[self._last].tolist() if row >= 0]
        wanted = [
            self._last,
            *near,
            *self._citing,
            *alone.evidence.rows[alone.order[:_BROUGHT_ALONG]].tolist(),
        ]
        subject, added = carry_subject(last.question, alone.evidence.query)
        self.merged = searcher.rank(searcher.parse(f"{subject},{added}"), wanted)
        self._new_atoms = slice(len(to_atoms(normalise(subject)).replace(BREAK, "")), None)
        signals = self.merged.evidence.signals
        self._covered, self._old = (
            signals.coverage(self._new_atoms),
            signals.coverage(slice(self._new_atoms.start)),
        )

    def features(self) -> NDArray[Any]:
        """By candidate and feature."""
        index, alone, rows = self._index, self._alone, self.merged.evidence.rows
        by_itself = dict(zip(alone.evidence.rows.tolist(), summing_to_one(alone.shares), strict=True))
        document, near = index.point(self._last).document, rows[:, None] == index.neighbours[self._last]
        columns = [
            np.log(summing_to_one(self.merged.shares) + 1e-6),
            np.log([by_itself.get(row, 0) + 1e-3 for row in rows.tolist()]),
            self._covered,
            self._old,
            self._old * (not alone.evidence.query.asks),
            rows == self._last,
            near[:, 1] | near[:, 2],
            near[:, 0] | near[:, 3],
            [index.point(row).document == document for row in rows],
            np.isin(rows, self._citing) & bool(alone.evidence.query.asks & PENALTY),
        ]
        return np.array(columns, np.float32).T

    def ranking(self) -> Ranking:
        """That of the question alone, if the old subject or the new words turn out to play no part."""
        merged, alone, covered, old = self.merged, self._alone, self._covered, self._old
        query, rows, asked = merged.evidence.query, merged.evidence.rows, alone.evidence.query
        scores = self.features() @ np.array(_weights()["ranking"], np.float32)
        best, content = scores.argmax(), query.necessity[query.content][self._new_atoms].sum()
        stands_alone = content > 2 * _LACKING and rows[best] == alone.evidence.rows[alone.order[0]]
        if stands_alone and old[best] < _UNRELATED:
            return alone
        if covered[best] < _UNRELATED and not any(markers(asked)) and (content > _LACKING or not asked.asks):
            # Too few words, as 罚多少, may still mean the old subject, so another one's answer is not sure.
            return replace(alone, confidences=alone.confidences * (content > 2 * _LACKING))
        shares = np.exp(scores - scores.max())
        shares *= (1 - merged.absent) / shares.sum()
        # A follow-up that asks nothing new, as 窄轨呢, stands or falls by the words that it swaps in.
        lacks_new = (
            (covered < 0.5) & ((1 - covered) * content > _LACKING) if asked.asks else covered < _SWAPPED
        )
        lacks_old = (old < _KEPT * old[rows == self._last]) & ~np.isin(rows, self._citing)
        # A point that the new words do not favour loses the confidence that the old ones gave it.
        confidences = np.maximum(shares, merged.confidences * (shares >= _KEPT * merged.shares))
        return replace(merged, shares=shares, confidences=np.where(lacks_new | lacks_old, 0, confidences))
