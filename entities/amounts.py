"""Counts and measured values as numbers. What cannot be read for certain has no number."""

import re
import unicodedata
from dataclasses import dataclass
from math import prod

from qa.numerals import to_digits

LENGTH, AREA = "m", "m²"
_METRES = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1.0, "km": 1000.0}
_POWERS = {1: "", 2: "²", 3: "³"}
_CHINESE_UNITS = {"毫米": "mm", "厘米": "cm", "公分": "cm", "分米": "dm", "公里": "km", "千米": "km"}
_CHINESE_UNITS |= {"延米": "m", "米": "m"}
_METRIC = re.compile(r"(平方?|立方)?([mcdk]?m|[毫厘分千延]?米|公分|公里)\^?([23])?", re.IGNORECASE)
_NUMBER = r"\d{1,12}(?:\.\d{1,9})?"
_FACTOR = re.compile(rf"([+-]?{_NUMBER})((?:[^\d.~×+余多几来-]+(?:(?<=[mM^])[23])?)?)")
_COUNT = re.compile(r"[共计约]*(\d{1,9}|[零一二两三四五六七八九十百千]+)([^\d余多几来.~-]?)")
_RANGE_SIGN = re.compile(r"[~〜至到—–]+|(?<=[^~×(])-")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


@dataclass(frozen=True, slots=True)
class Count:
    """多条 and 10余处 have a `unit`, the measure word, but no `number`."""

    text: str
    number: int | None
    unit: str


@dataclass(frozen=True, slots=True)
class Value:
    """A range runs from `number` to `upper`. A product is worked out, and `repeated` if it has a ×3."""

    text: str
    number: float | None = None
    upper: float | None = None
    unit: str = ""
    repeated: bool = False

    @property
    def in_metres(self) -> tuple[float, str] | None:
        """The number and its unit as metres, or square or cubic metres."""
        base, power = _metric(self.unit)
        if self.number is None or not power:
            return None
        return _rounded(self.number * _METRES[base] ** power), "m" + _POWERS[power]


def read_count(text: str) -> Count:
    plain = _plain(text)
    if found := _COUNT.fullmatch(plain):
        # A lone numeral is only read as a number before a unit.
        digits = to_digits(f"{found[1]}m")[:-1]
        return Count(text, int(digits) if digits.isdecimal() else None, found[2])
    return Count(text, None, re.sub(r"以[上下]|左右|[\W\d余多几来量干]", "", plain)[-1:])


def read_value(text: str, is_length: bool = False) -> Value:
    """With `is_length`, 2×0.5m is two lengths and not an area."""
    plain = to_digits(_THOUSANDS.sub("", _plain(text))).rpartition("=")[2]
    plain = re.sub(r"[xX*✕](?=\d)", "×", re.sub(r"^约|[()]|左右$", "", plain))
    ends = _RANGE_SIGN.split(plain)
    parts = ends if len(ends) == 2 else plain.split("×")
    found = [match for part in parts if (match := _FACTOR.fullmatch(part))]
    if len(found) < len(parts) or len(parts) > 4:
        return Value(text)
    numbers, units = [float(match[1]) for match in found], [_unit(match[2]) for match in found]
    # Dimensions run up to the last unit, and what follows says how many there are.
    dimensions = max((index for index, unit in enumerate(units, 1) if unit in _METRES), default=0)
    unit = next((unit for unit in reversed(units) if _metric(unit)[1]), units[-1] or units[0])
    if unit in _METRES:
        sizes = [_METRES.get(own, _METRES[unit]) / _METRES[unit] for own in units]
        numbers = [number * size for number, size in zip(numbers, sizes, strict=True)]
    if len(ends) == 2:
        mixed = units[0] not in ("", unit) and not (units[0] in _METRES and unit in _METRES)
        return Value(text) if mixed else Value(text, _rounded(numbers[0]), _rounded(numbers[1]), unit)
    if unit in _METRES:
        dimensions = 1 if is_length and sum(own in _METRES for own in units) == 1 else dimensions
        if dimensions not in _POWERS:
            return Value(text)
        unit += _POWERS[dimensions]
    elif len(parts) > 1 and (not _metric(unit)[1] or set(units) & {*_METRES} - {_metric(unit)[0]}):
        return Value(text)
    else:
        dimensions = min(_metric(unit)[1], units.index(unit) + 1) or 1
    return Value(text, _rounded(prod(numbers)), None, unit, len(parts) > dimensions)


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _unit(written: str) -> str:
    base, power = _metric(written)
    return base + _POWERS[power] if power else written


def _metric(unit: str) -> tuple[str, int]:
    """A unit of length and its power, which is 0 for any other unit."""
    found = _METRIC.fullmatch(_plain(unit))
    if not found:
        return unit, 0
    power = int(found[3] or {"平": 2, "立": 3}.get((found[1] or " ")[0], 1))
    return _CHINESE_UNITS.get(found[2], found[2].lower()), power


def _rounded(number: float) -> float:
    return float(f"{number:.12g}")
