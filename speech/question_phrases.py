"""The phrases that questions are put in, such as 多少 and 怎么办, which specifications never use.

To count them again: python -m speech.question_phrases fitting/questions/*.csv
"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

_TABLE = Path(__file__).with_name("question_phrases.txt")
_LONGEST = 4
_FEWEST_USES = 2


def load_question_phrases() -> dict[str, float]:
    """Each phrase, and its uses for each character of the questions counted."""
    counts = {
        phrase: int(count)
        for count, *phrases in map(str.split, _TABLE.read_text(encoding="utf-8").splitlines())
        for phrase in phrases
    }
    characters = sum(count for phrase, count in counts.items() if len(phrase) == 1)
    return {phrase: count / characters for phrase, count in counts.items()}


def _write_table(question_files: list[Path]) -> None:
    """One line for each count, followed by the phrases that have it."""
    counts = Counter(
        run[start : start + length]
        for path in question_files
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        if row.get("kind") != "typo"
        for run in re.findall(r"[一-鿿]+", row["question"])
        for length in range(1, _LONGEST + 1)
        for start in range(len(run) - length + 1)
    )
    phrases_of: dict[int, list[str]] = {}
    for phrase, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if count >= _FEWEST_USES:
            phrases_of.setdefault(count, []).append(phrase)
    lines = (f"{count} {' '.join(phrases)}\n" for count, phrases in phrases_of.items())
    _TABLE.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    _write_table([Path(name) for name in sys.argv[1:]])
