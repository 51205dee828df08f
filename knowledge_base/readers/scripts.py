"""Raised and lowered text. Dropping the formatting would turn 10³ into 103."""

_PLAIN = "0123456789+-−()"
_TABLES = {
    "superscript": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"),
    "subscript": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎"),
}


def shifted(text: str, alignment: str | None) -> str:
    """The text in Unicode's own characters, if `alignment` is superscript or subscript."""
    return text.translate(_TABLES[alignment]) if alignment in _TABLES else text
