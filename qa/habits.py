"""How often a word of a question turns up in the point that answers it: 轨距 nearly always, 多少 never."""

import csv
from functools import cache
from pathlib import Path

HABITS_FILE = Path(__file__).parent / "data" / "word_habits.csv"
_PRIOR, _PRIOR_COUNT = 0.6, 3


class Habits:
    def __init__(self, counts: dict[str, tuple[int, int]]) -> None:
        """`counts` gives the questions that used each word, and how many of their answers held it too."""
        self.counts = counts

    def necessity(self, word: str) -> float:
        asked, found = self.counts.get(word, (0, 0))
        return (found + _PRIOR * _PRIOR_COUNT) / (asked + _PRIOR_COUNT)

    def asked(self, word: str) -> int:
        return self.counts.get(word, (0, 0))[0]


@cache
def bundled_habits() -> Habits:
    rows = list(csv.reader(HABITS_FILE.read_text(encoding="utf-8").splitlines()))[1:]
    return Habits({word: (int(asked), int(found)) for word, asked, found in rows})
