"""Digits as Chinese numerals."""

import re
from collections.abc import Callable

import cn2an

# A pattern, and what replaces it.
Rule = tuple[str, str | Callable[[re.Match[str]], str]]
# Always a whole number: never the tail or the head of a longer one.
NUMBER = r"(?<!\d)(?<!\d\.)\d++(?:\.\d++)?+"
_DIGITS = str.maketrans("0123456789.", "零一二三四五六七八九点")
_LONGEST_AMOUNT = 10


def one_by_one(digits: str) -> str:
    return digits.translate(_DIGITS)


def number(digits: str) -> str:
    """An amount. What starts with a zero or is as long as a telephone number goes digit by digit."""
    whole, point, decimals = digits.partition(".")
    if whole.startswith("0") or len(whole) > _LONGEST_AMOUNT:
        return one_by_one(digits)
    return re.sub(r"^二(?=[千万亿])|(?<=[万亿])二(?=千)", "两", cn2an.an2cn(whole)) + one_by_one(
        point + decimals
    )


def padded_number(digits: str) -> str:
    """An amount written to a fixed width, such as the 030 of K12+030."""
    return number(re.sub(r"^0+(?=\d)", "", digits))
