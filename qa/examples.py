"""Example questions, drawn from the knowledge."""

import re
from collections.abc import Iterator
from random import Random

from knowledge_base.point import Point
from qa.answerer import Answerer

_TRIES = 200
_VALUE = re.compile(r"(?:^|[。；\n）])([一-鿿]{5,18}?(?:不[得应宜]?(?:[大小]于|超过)|应?为))\d")
_DEFINITION = re.compile(r"^([一-鿿]{2,10})是指|称为([一-鿿]{2,10})。")


def _questions(point: Point) -> Iterator[str]:
    yield from point.questions
    if point.title:
        yield point.title
    yield from (f"{found[1]}多少？" for found in _VALUE.finditer(point.text))
    yield from (f"什么是{found[1] or found[2]}？" for found in _DEFINITION.finditer(point.text))
    if point.document and point.clause:
        yield f"{point.document}{point.clause}是什么？"


def example_questions(answerer: Answerer, count: int) -> list[str]:
    """Each is answered by the point that it was made from. The same knowledge gives the same ones."""
    entries = answerer.index.entries
    points = [entry.point for entry in Random(0).sample(entries, min(len(entries), _TRIES))]
    drafts = [
        (question, point)
        for point in points
        for question in list(_questions(point))[:1]
        if len(question) <= 40
    ]
    # Asking by clause number makes the dullest example, and a bare title the next.
    drafts.sort(key=lambda d: (bool(d[1].clause) and d[1].clause in d[0], d[0] == d[1].title))
    examples: list[str] = []
    for question, point in drafts:
        if len(examples) < count and answerer.answer(question)[0].point == point:
            examples.append(question)
    return examples
