"""Counts how often the words of a question stand in the point that answers it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence

from fitting.material import Material
from qa.atoms import to_atoms
from qa.glossary import Glossary
from qa.habits import HABITS_FILE, Habits
from qa.lexicon import build_lexicon
from qa.normalise import normalise

# A word that few documents were asked about says something of those documents, not of questions.
_FEWEST_DOCUMENTS = 3


class HabitCounts:
    """Kept by document, so that a document's questions can be scored by habits that never saw them."""

    def __init__(self, materials: Sequence[Material]) -> None:
        self._asked: dict[str, Counter[str]] = defaultdict(Counter)
        self._found: dict[str, Counter[str]] = defaultdict(Counter)
        lexicon = build_lexicon(Glossary())
        for material in materials:
            points = {point.id: point for point in material.points}
            for question in material.questions:
                if not question.ids:
                    continue
                point = points[question.ids[0]]
                text, atoms = (
                    to_atoms(normalise(text)) for text in (point.title + point.text, question.question)
                )
                words = {word for word in (*lexicon.split(atoms), *atoms) if "一" <= word <= "鿿"}
                self._asked[point.document].update(words)
                self._found[point.document].update(word for word in words if word in text)

    def habits(self, without: frozenset[str] = frozenset()) -> Habits:
        asked, found, documents = Counter[str](), Counter[str](), Counter[str]()
        for document in self._asked.keys() - without:
            asked.update(self._asked[document])
            found.update(self._found[document])
            documents.update(self._asked[document].keys())
        return Habits(
            {word: (asked[word], found[word]) for word in asked if documents[word] >= _FEWEST_DOCUMENTS}
        )

    def unseen_by_part(self, material: Material) -> dict[str, Habits]:
        """For each part of the material, the habits counted without its documents."""
        documents = defaultdict(set)
        for point in material.points:
            documents[material.part_of_point(point.id)].add(point.document)
        return {part: self.habits(frozenset(names)) for part, names in documents.items()}

    def save(self) -> None:
        with HABITS_FILE.open("w", encoding="utf-8", newline="") as file:
            rows = [(word, *counts) for word, counts in sorted(self.habits().counts.items())]
            csv.writer(file, lineterminator="\n").writerows([("word", "asked", "found"), *rows])
