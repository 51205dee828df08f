"""Questions made out of the knowledge itself, so that training needs no labels."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from qa.glossary import Glossary
from qa.index import Index
from qa.splitting import Kind, Sentence, split_entry

_RUN = re.compile(r"([一-鿿]+)|[0-9A-Za-zⅠ-Ⅻ][0-9A-Za-zⅠ-Ⅻ.~/·%‰℃-]*")
_OPENINGS = ("", "", "", "", "", "请问", "那个", "如果", "要是", "什么是", "为什么", "怎么")
_ENDINGS = (
    "",
    "吗",
    "是什么",
    "有哪些",
    "怎么办",
    "有什么要求",
    "怎么规定的",
    "行不行",
    "是啥",
    "咋弄",
    "谁负责",
)
_VALUE_ENDINGS = ("多少", "是多少", "得多少", "最多多少", "要多大", "有啥要求")
_REWORDED = 0.4


class Pair(NamedTuple):
    question: str
    # The row of the point that answers, and which of its sentences does. Sentence 0 is the whole point.
    row: int
    sentence: int = 0


class PairMaker:
    """Takes a few words of a sentence and of its subject, rewords some, and asks for what is left out."""

    def __init__(self, index: Index, glossary: Glossary, seed: int | str) -> None:
        self._index = index
        self._random = Random(seed)
        spoken_of = glossary.spoken_of().items()
        self._spoken = {formal: [form for form in forms if _is_chinese(form)] for formal, forms in spoken_of}

    def make(self, count: int) -> list[Pair]:
        rows = len(self._index.entries)
        return [
            self._pair(row)
            for row in self._random.sample(range(rows), count, counts=[-(-count // rows)] * rows)
        ]

    def _pair(self, row: int) -> Pair:
        random = self._random
        sentences = split_entry(self._index.entries[row])
        own = [
            place
            for place, sentence in enumerate(sentences)
            if sentence.kind not in (Kind.CONTEXT, Kind.CITED)
        ]
        place = random.choices(
            own, [sum(len(piece.text) for piece in sentences[place].pieces) + 9 for place in own]
        )[0]
        if sentences[place].kind == Kind.STATEMENT:
            question = "".join(map(self._reword, self._words(sentences[place].pieces[0].text)))
            return Pair(question, row)
        return Pair(self._question(sentences, place), row, place if random.random() < 0.5 else 0)

    def _question(self, sentences: Sequence[Sentence], place: int) -> str:
        random, pieces = self._random, sentences[place].pieces
        last = random.randrange(len(pieces))
        first = max(0, last - random.choice((0, 1, 1, 2)))
        words = self._words("".join(piece.text for piece in pieces[first : last + 1]))
        has_value = bool(words) and words[-1][0].isdigit()
        words = self._some(words[:-1] if has_value else words, random.randint(4, 9))
        if (place > 1 or first > 0) and random.random() < 0.6:
            words = self._some(self._words(sentences[1].pieces[0].text), random.randint(1, 4)) + words
        if random.random() < 0.25:
            turn = random.randint(0, len(words))
            words = words[turn:] + words[:turn]
        opening = random.choice(_OPENINGS)
        return (
            opening
            + "".join(map(self._reword, words))
            + random.choice(_VALUE_ENDINGS if has_value else _ENDINGS)
        )

    def _words(self, text: str) -> list[str]:
        split = self._index.lexicon.split
        return [word for run in _RUN.finditer(text) for word in (split(run[0]) if run[1] else [run[0]])]

    def _some(self, words: list[str], count: int) -> list[str]:
        """Some of the words of one stretch, in their order."""
        start = self._random.randint(0, max(0, len(words) - 2 * count))
        stretch = range(start, min(len(words), start + 2 * count))
        return [words[place] for place in sorted(self._random.sample(stretch, min(count, len(stretch))))]

    def _reword(self, word: str) -> str:
        forms = self._spoken.get(word)
        return self._random.choice(forms) if forms and self._random.random() < _REWORDED else word


def _is_chinese(atoms: str) -> bool:
    return all("一" <= atom <= "鿿" for atom in atoms)
