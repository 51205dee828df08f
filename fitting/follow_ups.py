"""Fits the weights that tell a follow-up from a new subject."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from fitting.material import HERE, Material
from qa.answerer import Answerer
from qa.follow_ups import WEIGHTS_FILE, follow_up_features

Conversation = list[dict[str, Any]]
_STANDALONE = 900


def read_conversations(*paths: Path) -> list[Conversation]:
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [json.loads(line)["turns"] for line in lines if line]


def _own_conversations() -> list[Conversation]:
    return read_conversations(*sorted(HERE.glob("conversations/*.jsonl")))


def _second_turns(material: Material) -> Iterator[tuple[str, str, bool]]:
    """The last answer's id, the next question, and whether it follows up."""
    for turns in _own_conversations():
        for last, turn in pairwise(turns):
            if last["ids"]:
                yield last["ids"][0], turn["question"], not turn.get("new")
    random, ids = Random(0), [point.id for point in material.points]
    for asked in random.sample(material.questions, _STANDALONE):
        # People tend to stay near one subject, so half of these follow a neighbouring point.
        near = asked.ids and random.random() < 0.5
        place = ids.index(asked.ids[0]) - random.randint(1, 6) if near else random.randrange(len(ids))
        yield ids[place], asked.question, False


def fit_follow_ups(material: Material, answerer: Answerer) -> None:
    from sklearn.linear_model import LogisticRegression

    searcher, features, follows = answerer.searcher, [], []
    for point_id, question, is_follow_up in _second_turns(material):
        row = answerer.index.rows_by_id[point_id]
        features.append(follow_up_features(searcher.rank(searcher.parse(question), [row]), row))
        follows.append(is_follow_up)
    model = LogisticRegression(C=3, fit_intercept=False, class_weight={True: 2, False: 1}, max_iter=1000)
    weights = model.fit(features, follows).coef_[0].round(3).tolist()
    WEIGHTS_FILE.write_text(json.dumps(weights) + "\n", encoding="utf-8")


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
