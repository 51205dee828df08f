"""Specifications as a railway worker would say them: 130~170N·m is 一百三十到一百七十牛米."""

import re
import unicodedata

from speech.reading import labels, quantities
from speech.reading.numbers import Rule, number
from speech.reading.units import UNIT

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SCANNED_DIGITS = str.maketrans("Ol", "01")


def _value(character: str) -> str:
    return number(str(int(unicodedata.numeric(character))))


def _pause(marks: re.Match[str]) -> str:
    for written, spoken in (("?", "？"), ("。!\n", "。"), (";", "；"), (":", "："), ("、", "、")):
        if any(mark in marks[0] for mark in written):
            return spoken
    return "，"


# What Unicode normalisation would blur: 10³ is not 103, nor is 100，200 one number.
_BEFORE_NORMALISING: list[Rule] = [
    (r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)", lambda found: found[0].replace(",", "")),
    (r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))", ""),
    # Limits written above and below the line: 1435⁺⁶₋₂.
    (r"(?<=[⁰¹²³⁴-⁹])(?=₀)", ","),
    (
        r"[⁺₊₋][⁰¹²³⁴-⁹₀-₉.]+|⁻[⁰¹²³⁴-⁹.]+(?=[₋₀])",
        lambda found: "," + unicodedata.normalize("NFKC", found[0]),
    ),
    (r"[º˚](?=C)|(?<=\d)[º˚]", "°"),
    (r"(?<![ms])[⁰¹²³⁴-⁹⁻]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS)),
    (r"(?<=[\dⅠ-Ⅻ])(?=[Ⅰ-Ⅻ])|(?<=[Ⅰ-Ⅻ])(?=\d)", ","),
    (r"[Ⅰ-Ⅻ]", lambda found: _value(found[0])),
    (r"[①-⒛]", lambda found: f",第{_value(found[0])},"),
    (r"(?<=\d)(?=[¼-¾⅐-⅞])", "又"),
    (r"(?<=\d)——(?=\d)|[‐‑‒–−]|(?<!—)—(?!—)", "-"),
    (r"…+", ","),
    (r"[〜∼]", "~"),
    (r"∶", "比"),
]
_SPELLINGS: list[Rule] = [
    (r"\d", lambda digit: str(int(digit[0]))),
    (r"[^\S\n]+", " "),
    (r" ?~ ?", "~"),
    (r"⁄", "/"),
    # Scanned pages have letters for digits: 1OOmm, l.5m.
    (
        rf"(?<![A-Za-z\d.])(?=[lO.]*\d)[\dl][\dlO.]*(?= ?{UNIT})",
        lambda found: found[0].translate(_SCANNED_DIGITS),
    ),
    # Standards set thousands apart, as in 1 435 mm. In a row of numbers, the spaces part them.
    (
        rf"(?<![\d.A-Za-z])(?<![\d.] )[1-9]\d?(?: \d{{3}})+(?= ?{UNIT})|(?<![\d.])[1-9]\d*(?: 0\d\d)+(?!\d)",
        lambda found: found[0].replace(" ", ""),
    ),
    (r"(?<=[\d%‰]) (?=[≤≥<>φΦ¢]?\d)", ","),
]
_PAUSES: list[Rule] = [
    (r"[《》“”\"'‘’「」]|(?<=[A-Za-z])[-· ](?=[A-Za-z一-鿿])| (?=[A-Za-z])", ""),
    (r"[^A-Za-z㐀-䶿一-鿿]+", _pause),
]


def read_aloud(text: str) -> str:
    """Chinese characters, capital letters to be spelt out, and pauses. Empty if nothing can be said."""
    text = unicodedata.normalize("NFKC", _apply(_BEFORE_NORMALISING, text))
    text = _apply([*_SPELLINGS, *labels.RULES, *quantities.RULES, *_PAUSES], text)
    return text.upper().lstrip("，。？；：、").rstrip("，：、")


def _apply(rules: list[Rule], text: str) -> str:
    """In order: each rule leaves what it does not understand to those after it."""
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
