"""Turns labelled questions into examples for the row scorers, in homes of every size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from fitting.habits import HabitCounts
from fitting.material import Material
from qa.encoder import Encoder
from qa.entries import make_entries
from qa.features import Features, piece_features, quotable_pieces
from qa.glossary import Glossary
from qa.index import Index
from qa.lexicon import build_lexicon
from qa.search import Evidence, Searcher
from train.question_sets import LabelledQuestion
from train.row_scorer import Example

# Documents are held out together: the two largest laws alone, the other two as one, and each part of the corpus.
FOLDS = (("rsa",), ("rl", "rae", "rfc"), ("inf",), ("ops",))
# Smaller homes drawn from the railway material: points in each, how many homes, questions asked of each.
_SMALL_HOMES = ((5, 40, 8), (20, 16, 24), (80, 6, 80), (330, 2, 500))
_CMRC_QUESTIONS = 700


@dataclass(frozen=True)
class Case:
    """One question asked of one home. `fold` is None if it is never held out."""

    question: LabelledQuestion
    home: str
    fold: int | None
    points: Example
    pieces: Example | None


def fold_of(point_id: str) -> int | None:
    return next((fold for fold, prefixes in enumerate(FOLDS) if point_id.split("-")[0] in prefixes), None)


def make_cases(material: Material, encoder: Encoder | None, counts: HabitCounts) -> Iterator[Case]:
    glossary, random = Glossary(), Random(0)
    index = Index.empty(encoder.lexicon if encoder else build_lexicon(glossary), encoder)
    index = index.holding(make_entries(material.points))
    documents = [
        frozenset(p.document for p in material.points if fold_of(p.id) == n) for n in range(len(FOLDS))
    ]
    habits = (
        {fold: counts.habits(without) for fold, without in enumerate(documents)} if any(documents) else {}
    )
    elsewhere = counts.habits(frozenset(point.document for point in material.points))

    def ask(home: str, index: Index, questions: Sequence[LabelledQuestion]) -> Iterator[Case]:
        for question in questions:
            fold = fold_of(question.ids[0]) if question.ids else random.choice([*habits] or [None])
            searcher = Searcher(index, glossary, elsewhere if fold is None else habits[fold])
            evidence = searcher.gather(searcher.parse(question.question))
            right = np.array([index.point(row).id in question.ids for row in evidence.rows])
            pieces = _piece_example(index, evidence, question) if home == material.name else None
            yield Case(question, home, fold, Example(_halved(evidence.features), right), pieces)

    questions = material.questions
    if material.name == "cmrc":
        questions = random.sample(questions, _CMRC_QUESTIONS)
    if material.name == "statutes":
        # Half are asked as they are. Half are asked of a home where the others have been linked to their points.
        linked = random.sample(questions, len(questions) // 2)
        questions = [question for question in questions if question not in linked]
        links = [(question.question, point_id) for question in questions for point_id in question.ids]
        yield from ask("statutes, linked", index.holding(make_entries(material.points, links)), linked)
    yield from ask(material.name, index, questions)
    if material.name == "railway":
        for size, homes, asked in _SMALL_HOMES:
            for _ in range(homes):
                yield from ask(f"{size} points", *_small_home(material, index, size, asked, random))


def _small_home(
    material: Material, index: Index, size: int, asked: int, random: Random
) -> tuple[Index, list[LabelledQuestion]]:
    """Points from one stretch of the knowledge, with questions that they cover and some about their neighbours."""
    start = random.randint(0, max(0, len(material.points) - 2 * size))
    stretch = material.points[start : start + 2 * size]
    points = random.sample(stretch, size)
    held, near = {point.id for point in points}, {point.id for point in stretch}
    covered = [question for question in material.questions if held.intersection(question.ids)]
    missing = [q for q in material.questions if near.intersection(q.ids) and not held.intersection(q.ids)]
    absent = [question for question in material.questions if not question.ids]
    shares = ((covered, 0.6), (missing, 0.25), (absent, 0.15))
    questions = [
        q for pool, share in shares for q in random.sample(pool, min(len(pool), round(share * asked)))
    ]
    return index.holding(make_entries(points)), questions


def _piece_example(index: Index, evidence: Evidence, question: LabelledQuestion) -> Example | None:
    ids = [index.point(row).id for row in evidence.rows]
    if not question.answer or question.ids[0] not in ids:
        return None
    place, layout = ids.index(question.ids[0]), evidence.signals.layout
    pieces = layout.pieces[quotable_pieces(layout, place)]
    right = np.zeros(len(pieces), bool)
    for found in re.finditer(re.escape(question.answer), index.point(evidence.rows[place]).text):
        right |= (pieces["start"] < found.end()) & (pieces["end"] > found.start())
    if right.all() or not right.any():
        return None
    return Example(_halved(piece_features(evidence.query, evidence.signals, place)), right)


def _halved(features: Features) -> Features:
    return features._replace(matches=features.matches.astype(np.float16))
