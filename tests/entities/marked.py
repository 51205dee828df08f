"""Sentences written with their labels in place: [支座]M[锈蚀]D."""

import re

from entities.presets import PRESETS
from entities.reports import Passage
from entities.spans import Sentence, Span

# Member, location, defect, feature, number, spread, category and value.
TYPES = dict(zip("MLDFNSCV", PRESETS["桥梁检测"], strict=True))


def marked(markup):
    text, *pieces = re.split(r"\[(.*?)\](.)", markup)
    spans = []
    for entity, letter, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        spans.append(Span(len(text), len(text) + len(entity), TYPES.get(letter, letter)))
        text += entity + rest
    return Sentence(text, tuple(spans))


def report(*paragraphs):
    """Passages and tagged sentences, as `write_report` takes them."""
    placed = [
        (marked(markup), f"第 {number} 段")
        for number, paragraph in enumerate(paragraphs, 1)
        for markup in re.findall("[^。；]+[。；]?", paragraph)
    ]
    return [Passage(sentence.text, place) for sentence, place in placed], [each for each, _ in placed]
