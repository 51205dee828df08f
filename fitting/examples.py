"""Turns labelled questions into examples for the row scorers, in homes of every size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from fitting.habits import HabitCounts
from fitting.material import FOLD_OF_PART, Material
from qa.conditions import labels
from qa.encoder import Encoder
from qa.entries import make_entries
from qa.features import Features, piece_features, quotable_pieces
from qa.glossary import Glossary
from qa.index import Index
from qa.lexicon import build_lexicon
from qa.normalise import normalise
from qa.search import Evidence, Searcher
from train.question_sets import LabelledQuestion
from train.row_scorer import Example

# Smaller homes drawn from the railway material: points in each, how many homes, questions asked of each.
_SMALL_HOMES = ((1, 60, 5), (2, 30, 6), (5, 50, 10), (20, 16, 24), (80, 6, 80), (400, 4, 500))
_CMRC_QUESTIONS = 700
_SPEED = re.compile(r"时速\d+(?:km/h|km)?|\d+km/h")
_SHORTEST_VAGUE = 7


@dataclass(frozen=True)
class Case:
    """One question asked of one home. `fold` is None if it is never held out."""

    fold: int | None
    points: Example
    pieces: Example | None


def index_of(material: Material, encoder: Encoder | None) -> Index:
    index = Index.empty(encoder.lexicon if encoder else build_lexicon(Glossary()), encoder)
    return index.holding(make_entries(material.points))


def make_cases(material: Material, index: Index, counts: HabitCounts) -> Iterator[Case]:
    glossary, random, habits = Glossary(), Random(0), counts.unseen_by_part(material)

    def ask(index: Index, questions: Sequence[LabelledQuestion], quoted: bool = False) -> Iterator[Case]:
        for question in questions:
            part = material.part_of(question)
            searcher = Searcher(index, glossary, habits[part])
            evidence = searcher.gather(searcher.parse(question.question))
            right = np.array([index.point(row).id in question.ids for row in evidence.rows])
            pieces = _piece_example(index, evidence, question) if quoted else None
            yield Case(FOLD_OF_PART.get(part), Example(_halved(evidence.features), right), pieces)

    questions = material.questions
    if material.name == "cmrc":
        questions = random.sample(questions, _CMRC_QUESTIONS)
    if material.name == "statutes":
        # Half are asked as they are, and half of a home where the others are linked to their points.
        linked = random.sample(questions, len(questions) // 2)
        questions = [question for question in questions if question not in linked]
        links = [(question.question, point_id) for question in questions for point_id in question.ids]
        yield from ask(index.holding(make_entries(material.points, links)), linked)
    yield from ask(index, questions, quoted=True)
    if material.name == "railway":
        vague = [asked for asked in map(_without_conditions, questions) if asked]
        yield from ask(index, vague)
        material = replace(material, questions=questions + vague)
        for size, homes, asked in _SMALL_HOMES:
            for _ in range(homes):
                yield from ask(*_small_home(material, index, size, asked, random))


def _without_conditions(asked: LabelledQuestion) -> LabelledQuestion | None:
    """The question as people often put it, with no model or speed. It is still covered, but less surely."""
    whole = text = normalise(asked.question)
    for spelling, _ in labels(whole):
        text = text.replace(spelling, "")
    text = _SPEED.sub("", text).lstrip("的型,")
    is_vague = asked.ids and asked.kind == "twin" and _SHORTEST_VAGUE <= len(text) < len(whole)
    return replace(asked, question=text) if is_vague else None


def _small_home(
    material: Material, index: Index, size: int, asked: int, random: Random
) -> tuple[Index, list[LabelledQuestion]]:
    """Points from one stretch of the knowledge, with questions about them and about their neighbours."""
    start = random.randint(0, max(0, len(material.points) - 2 * size))
    stretch = material.points[start : start + 2 * size]
    points = [stretch[place] for place in sorted(random.sample(range(len(stretch)), size))]
    held, near = {point.id for point in points}, {point.id for point in stretch}
    covered = [question for question in material.questions if held.intersection(question.ids)]
    missing = [q for q in material.questions if near.intersection(q.ids) and not held.intersection(q.ids)]
    absent = [question for question in material.questions if not question.ids]
    shares = ((covered, 0.68), (missing, 0.18), (absent, 0.14))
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
