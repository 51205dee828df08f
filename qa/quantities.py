"""Numbers with their units, and the ranges that specifications state them in."""

import math
import re
from typing import NamedTuple

# Each unit's dimension, and its size in that dimension's base unit.
UNITS: dict[str, tuple[str, float]] = {
    "mm2": ("area", 1), "m2": ("area", 1e6), "km/h": ("speed", 1), "m/s": ("wind", 1),
    "mm": ("length", 1), "cm": ("length", 10), "m": ("length", 1e3), "km": ("length", 1e6),
    "kg/m": ("rail", 1), "n·m": ("force", 1), "kn": ("force", 1e3), "kg": ("mass", 1), "t": ("mass", 1e3),
    "kpa": ("pressure", 1), "mpa": ("pressure", 1e3), "v": ("voltage", 1), "kv": ("voltage", 1e3),
    "度": ("temperature", 1), "元": ("money", 1), "%": ("ratio", 10), "‰": ("ratio", 1), "倍": ("ratio", 1e3),
    "s": ("time", 1 / 60), "min": ("time", 1), "h": ("time", 60), "日": ("time", 1440),
    "个工作日": ("time", 1440), "个月": ("time", 43800), "年": ("time", 525600),
    "人": ("people", 1), "名": ("people", 1), "辆": ("vehicles", 1),
    "根": ("count", 1), "个": ("count", 1), "次": ("count", 1), "台": ("count", 1), "处": ("count", 1),
    "种": ("count", 1), "遍": ("count", 1),
}  # fmt: skip
_UNIT = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
_AT_LEAST = (
    "不小于",
    "不得小于",
    "不应小于",
    "不少于",
    "不得少于",
    "不低于",
    "大于等于",
    "大于或等于",
    "达到",
    "≥",
)
_AT_MOST = ("不大于", "不得大于", "不应大于", "不超过", "不得超过", "不应超过", "未超过", "小于等于", "≤")
_ABOVE = ("大于", "超过", "高于", ">")
_BELOW = ("小于", "不足", "不满", "低于", "少于", "<")
_COMPARISON = "|".join(sorted(_AT_LEAST + _AT_MOST + _ABOVE + _BELOW, key=len, reverse=True))
_QUANTITY = re.compile(
    rf"(?<![\d.])(?P<number>\d{{1,12}}(?:\.\d{{1,6}})?)(?![\d]|\.\d|[型号级类条款项章节])"
    rf"(?P<open>\(不含\))?(?P<unit>(?:{_UNIT})(?![a-z]))?(?P<shut>\(不含\))?"
    r"(?P<after>(?:及其?|或)?以[上下内外]|[≥≤<>](?=[a-z]))?"
)
# A table's cell is matched after its heading, which holds its unit.
_HEADING = re.compile(rf"[^\d()]{{0,20}}\(({_UNIT})\),")
_BEFORE = re.compile(rf"(?:{_COMPARISON})$")
_SPEED_BEFORE = re.compile(r"(?:时速|速度|限速|跑)[是为在到]?$")
_RANGE_SIGNS = ("~", "-", "至", "到", "—", "–")
_JUST = 1e-9


class Quantity(NamedTuple):
    """The values from `low` to `high`, in `unit`, which may be empty."""

    low: float
    high: float
    unit: str


def quantities(normalised: str) -> list[Quantity]:
    """`250(不含)~350km/h`, `350km/h≥v>250km/h` and `3人以上10人以下` each give one range."""
    found: list[Quantity] = []
    previous_end = -1
    for match in _QUANTITY.finditer(normalised):
        before = normalised[max(0, match.start() - 5) : match.start()]
        if _is_label(before, normalised[match.end() : match.end() + 1]):
            continue
        quantity = _read(match, before)
        if not quantity.unit and (heading := _HEADING.match(normalised)):
            quantity = quantity._replace(unit=heading[1])
        merged = found and _merge(found[-1], quantity, normalised[previous_end : match.start()])
        if merged:
            found[-1] = merged
        else:
            found.append(quantity)
        previous_end = match.end()
    return found


def _is_label(before: str, after: str) -> bool:
    """Item numbers such as (2), and the digits of a code such as wj8, measure nothing."""
    return (after == ")" and before[-1:] in ("(", "")) or "a" <= before[-1:] <= "z" or before.endswith("第")


def _read(match: re.Match[str], before: str) -> Quantity:
    value, unit, after = float(match["number"]), match["unit"] or "", match["after"] or ""
    if unit in ("", "km") and _SPEED_BEFORE.search(before):
        unit = "km/h"
    comparison = found[0] if (found := _BEFORE.search(before)) else ""
    above, below = value * (1 + _JUST), value * (1 - _JUST)
    if comparison in _ABOVE or after == "<":
        return Quantity(above, math.inf, unit)
    if comparison in _BELOW or after == ">":
        return Quantity(-math.inf, below, unit)
    if comparison in _AT_LEAST or after.endswith(("以上", "以外", "≤")):
        return Quantity(value, math.inf, unit)
    if comparison in _AT_MOST or after:
        return Quantity(-math.inf, value, unit)
    return Quantity(above, above, unit) if match["open"] or match["shut"] else Quantity(value, value, unit)


def _merge(first: Quantity, second: Quantity, between: str) -> Quantity | None:
    """One range, if the two quantities are its ends."""
    if first.unit and second.unit and first.unit != second.unit:
        return None
    unit = first.unit or second.unit
    if between in _RANGE_SIGNS and first.low == first.high and second.low == second.high:
        low, high = sorted((first.low, second.low))
        # An excluded end was moved up, which is outwards at the top of a range.
        return Quantity(low, high if round(high, 6) == high else high * (1 - 2 * _JUST), unit)
    low, high = max(first.low, second.low), min(first.high, second.high)
    both_open = math.isinf(first.high - first.low) and math.isinf(second.high - second.low)
    if both_open and len(between) <= 7 and low < high and math.isfinite(high - low):
        return Quantity(low, high, unit)
    return None
