"""The eleven grades of mass loss, which is in per cent everywhere in this package."""

import math

BAND = 3
# The last has no upper edge.
GRADES = tuple("ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪ")
_GRAMS_PER_CUBIC_MM = 7.85e-3


def grade_of(loss: float) -> int:
    """The place in `GRADES`. Rounding keeps a loss of exactly 3%, once worked out, from falling short."""
    return min(max(int(round(loss, 6) // BAND), 0), len(GRADES) - 1)


def band_of(grade: int) -> str:
    low = grade * BAND
    return f"{low}% 及以上" if grade == len(GRADES) - 1 else f"{low}%–{low + BAND}%"


def nominal_mass(diameter: float, length: float) -> float:
    """Grams, from millimetres."""
    return _GRAMS_PER_CUBIC_MM * math.pi * diameter**2 / 4 * length
