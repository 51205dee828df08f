"""Restoring by sound what a recogniser misspelt: 到岔 was 道岔, if the knowledge speaks of 道岔."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from qa.normalise import normalise, simplified
from speech.phrases import LONGEST_PHRASE, Phrases, Reading
from speech.recogniser import Guess

# How much the recogniser's own preference counts against that for likely phrases.
_RECOGNISER_WEIGHT = 2.0
# Clear speech is left much as it was written. An accent or noise shows as doubt, the recogniser's negative
# log-probability for each character, and then respelling costs less.
_DOUBTS = (0.1, 0.4)
_RELUCTANCES = (2.0, -0.5)
_CHINESE = re.compile(r"[一-鿿]+")
_NUMERALS = "零一幺二两三四五六七八九十百千万亿"
# Recognisers put a comma wherever the speaker draws breath, even inside a term. Beside a number it stays.
_PAUSE = re.compile(rf"(?<=[一-鿿])(?<![{_NUMERALS}])[，、](?=[一-鿿])(?![{_NUMERALS}])")
_QUANTITY = re.compile(
    r"(\d+(?:\.\d+)*)([a-z%‰]+|[倍成度元年月日号级类型条款项个根股次人辆台孔节处层片块遍岁]?)"
)
# Digit by digit, 1 is said 幺, which recognisers write as a commoner character.
_SPELT_NUMBER = re.compile(
    rf"(?<![需只主{_NUMERALS}])[要腰妖邀药]([零一幺二三四五六七八九]{{3,}})(?![{_NUMERALS}])"
)
_PUNCTUATION = str.maketrans("?!;", "？！；", "\ufffd")
Readings = Callable[[str], list[Reading]]


def restore(guesses: Sequence[Guess], phrases: Phrases) -> str:
    """The likeliest words that sound like the guesses. Numbers stay as the best guess has them."""
    first = tidy(guesses[0].text)
    reluctance = float(np.interp(-guesses[0].score / max(len(first), 1), _DOUBTS, _RELUCTANCES))
    readings = cache(lambda heard: list(phrases.readings(heard, reluctance)))
    scored = []
    for guess in guesses:
        heard = tidy(guess.text)
        # A guess with fewer characters would win just by having less to explain.
        if _length(heard) == _length(first) and _same_numbers(first, heard):
            text, cost = _restore_text(heard, readings)
            scored.append((cost - _RECOGNISER_WEIGHT * guess.score, text))
    return _SPELT_NUMBER.sub(lambda found: _with_leading_one(found, phrases), min(scored)[1])


def tidy(text: str) -> str:
    """Simplified characters and Chinese punctuation, with spaces only between words in letters or digits."""
    text = re.sub(r"(?<!\d),|,(?!\d)", "，", simplified(text).translate(_PUNCTUATION))
    text = re.sub(r"(?<![A-Za-z\d]) +| +(?![A-Za-z\d])", "", text).strip()
    return _PAUSE.sub("", text)


def _with_leading_one(found: re.Match[str], phrases: Phrases) -> str:
    """要四三五 was 幺四三五 if the knowledge has 1435 and no 435. Every digit stays as it sounded."""
    rest = normalise(found[1])
    return "幺" + found[1] if "1" + rest in phrases.numbers and rest not in phrases.numbers else found[0]


def _length(text: str) -> int:
    return sum(map(len, _CHINESE.findall(text)))


def _restore_text(text: str, readings: Readings) -> Reading:
    total = 0.0
    for run in _CHINESE.finditer(text):
        at = run.start()
        for phrase in _best_path(run[0], readings):
            changed = text[:at] + phrase.text + text[at + len(phrase.text) :]
            if changed != text and _keeps_numbers(text, changed):
                text = changed
            at += len(phrase.text)
            total += phrase.cost
    return Reading(text, total)


def _best_path(heard: str, readings: Readings) -> list[Reading]:
    """The cheapest row of phrases that covers the characters, by dynamic programming."""
    best: dict[int, tuple[float, list[Reading]]] = {0: (0.0, [])}
    for start in range(len(heard)):
        cost, path = best[start]
        for phrase in readings(heard[start : start + LONGEST_PHRASE]):
            end = start + len(phrase.text)
            if end not in best or cost + phrase.cost < best[end][0]:
                best[end] = (cost + phrase.cost, [*path, phrase])
    return best[len(heard)][1]


def _keeps_numbers(heard: str, changed: str) -> bool:
    """五渣 may become 无砟, as it is no number. 四号 never becomes 十号, nor 几米 七米."""
    swapped = any(a != b and {a, b} <= set(_NUMERALS) for a, b in zip(heard, changed, strict=True))
    return not swapped and _same_numbers(heard, changed)


def _same_numbers(heard: str, changed: str) -> bool:
    """The same values in the same units, though a misspelt unit may be restored."""
    before, after = (_QUANTITY.findall(normalise(text)) for text in (heard, changed))
    return len(before) == len(after) and all(
        old[0] == new[0] and old[1] in ("", new[1]) for old, new in zip(before, after, strict=True)
    )
