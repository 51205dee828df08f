"""Numbers as Excel shows them. A unit or a sign may be in the cell's format alone, as in 0.0"mm"."""

import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Colours and padding, then quoted or escaped text, the digits, and anything else.
_TOKEN = re.compile(
    r'(\[[^\]]*\]|[_*].)|"([^"]*)"|\\(.)|(General|G/通用格式|[#0?][#0?,.]*(?: ?\?*/[?\d]+)?)|(.)'
)


def formatted(value: float, number_format: str) -> str:
    sections = number_format.split(";")
    own_sign = value < 0 and len(sections) > 1
    section = sections[1] if own_sign else sections[2] if value == 0 and len(sections) > 2 else sections[0]
    tokens = [token.groups("") for token in _TOKEN.finditer(section)]
    plain = "".join(token[4] for token in tokens)
    if (
        abs(value) > 1e15
        or sum(bool(token[3]) for token in tokens) != 1
        or re.search(r"\[[<>=]", number_format)
    ):
        return f"{value:.15g}"
    size = abs(Decimal(f"{value:.15g}")) * (100 if "%" in plain else 1)
    text = "".join(_digits(size, token[3]) if token[3] else "".join(token[1:]) for token in tokens).strip()
    # Accountants show a negative number in brackets, or only in red.
    if value < 0 and not (own_sign and re.search("[-−－]", text)):
        return f"-{text.strip('()')}"
    return text


def _digits(size: Decimal, pattern: str) -> str:
    if "/" in pattern:
        below = pattern.rpartition("/")[2]
        ratio = Fraction(size).limit_denominator(int(below) if below.isdecimal() else 10 ** len(below) - 1)
        whole, rest = divmod(ratio, 1) if " " in pattern else (0, ratio)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    if pattern[0] == "G":
        return f"{float(size):.15g}"
    whole_places, _, places = pattern.replace(",", "").partition(".")
    whole_digits, _, decimals = f"{size.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP):f}".partition(
        "."
    )
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    return f"{whole_digits.zfill(whole_places.count('0'))}.{decimals}".rstrip(".")
