"""Text whose meaning is in its font. Dropping the formatting would turn 10³ into 103, and lose ± and ≤."""

_PLAIN = "0123456789+-−()"
_TABLES = {
    "superscript": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"),
    "subscript": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎"),
}
# The Symbol font draws these signs at other characters' codes.
_SYMBOL_FONT = dict(
    zip("\xb1\xa3\xb3\xb4\xb0\xb7\xb8\xb9\xbb<>~-+%abDdFfmqsW", "±≤≥×°·÷≠≈<>~-+%αβΔδΦφμθσΩ", strict=True)
)
SYMBOLS = {0xF000 + ord(code): sign for code, sign in _SYMBOL_FONT.items()}


def shifted(text: str, alignment: str | None) -> str:
    """The text in Unicode's own characters, if `alignment` is superscript or subscript."""
    return text.translate(_TABLES[alignment]) if alignment in _TABLES else text
