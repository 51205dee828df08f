"""Fits the weights that tell a follow-up from a new subject, and that rank its candidates."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from fitting.material import HERE, Material
from qa.answerer import Answerer
from qa.dialogue import Turn
from qa.ellipsis import carry_subject
from qa.follow_ups import WEIGHTS_FILE, FollowUp, follow_up_features

Conversation = list[dict[str, Any]]
_STANDALONE = 1500


def read_conversations(*paths: Path) -> list[Conversation]:
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [json.loads(line)["turns"] for line in lines if line]


def _own_conversations() -> list[Conversation]:
    return read_conversations(*sorted(HERE.glob("conversations/*.jsonl")))


def _later_turns(answerer: Answerer) -> Iterator[tuple[Turn, dict[str, Any]]]:
    """Each turn after a first, with the turn before it as if that had been answered rightly."""
    for turns in _own_conversations():
        whole = ""
        for last, turn in pairwise(turns):
            query = answerer.searcher.parse(last["question"])
            whole = (
                ",".join(carry_subject(whole, query)) if whole and not last.get("new") else query.normalised
            )
            if last["ids"]:
                yield Turn(whole, last["ids"][0]), turn


def _new_subjects(material: Material) -> Iterator[tuple[Turn, dict[str, Any]]]:
    random, ids = Random(0), [point.id for point in material.points]
    for asked in random.sample(material.questions, _STANDALONE):
        # People tend to stay near one subject, so half of these follow a neighbouring point.
        near = asked.ids and random.random() < 0.5
        place = ids.index(asked.ids[0]) - random.randint(1, 6) if near else random.randrange(len(ids))
        yield Turn("", ids[place]), {"question": asked.question, "new": True}


def _softmax_weights(features: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    def loss(weights: NDArray[Any]) -> float:
        scores = features @ weights
        return float(
            (logsumexp(scores, axis=1) - logsumexp(scores, axis=1, b=right)).sum() + 0.1 * weights @ weights
        )

    return np.asarray(minimize(loss, np.zeros(features.shape[-1])).x)


def fit_follow_ups(material: Material, answerer: Answerer) -> None:
    searcher, index = answerer.searcher, answerer.index
    signs, follows, candidates, right = [], [], [], []
    for last, turn in (*_later_turns(answerer), *_new_subjects(material)):
        row = index.rows_by_id[last.point_id]
        alone = searcher.rank(searcher.parse(turn["question"]), [row])
        signs.append(follow_up_features(index, alone, row))
        follows.append(not turn.get("new"))
        if last.question:
            follow_up = FollowUp(searcher, alone, last)
            if any(found := [index.point(each).id in turn["ids"] for each in follow_up.merged.evidence.rows]):
                candidates.append(follow_up.features())
                right.append(found)
    telling = LogisticRegression(C=3, fit_intercept=False, class_weight={True: 2, False: 1}, max_iter=1000)
    fitted = {
        "is_follow_up": telling.fit(signs, follows).coef_[0].round(3).tolist(),
        "ranking": _softmax_weights(np.array(candidates, float), np.array(right)).round(3).tolist(),
    }
    WEIGHTS_FILE.write_text(json.dumps(fitted) + "\n", encoding="utf-8")


def print_follow_ups(material: Material, answerers: dict[str, Answerer]) -> None:
    later = []
    for turns in _own_conversations():
        answerer, last = answerers[material.part_of_point(turns[0]["ids"][0])], None
        for place, turn in enumerate(turns):
            reply, last = answerer.answer(turn["question"], last)
            if place and turn["ids"]:
                later.append((reply.matches[0].point.id in turn["ids"], reply.status == "answered"))
    print(
        f"{len(later)} later turns: hit@1 {fmean(right for right, _ in later):.3f},",
        f"answered {fmean(answered for _, answered in later):.3f},",
        f"of which right {fmean(right for right, answered in later if answered):.3f}",
    )
