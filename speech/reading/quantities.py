"""Numbers that measure, with their signs, ranges, fractions and units."""

import re

from speech.reading.numbers import NUMBER, Rule, number
from speech.reading.units import LETTER_UNIT, LONG_UNIT, SYMBOLS, UNIT, UNITS, any_of

# Before these, 2 is 两 and a slash is 每.
_COUNTED = (
    "(?:[毫厘微米公千万亿吨克牛帕兆伏安瓦欧赫升焦度倍元天周年秒分]"
    "|[个根股次处人名辆台孔块片层遍种组件套列]|[平立]方|小时|摄氏)"
)
_MEASURE = rf"(?: ?{UNIT}(?:/{UNIT})?|[%‰])"
_UNSIGNED = rf"(?<![-+±])({NUMBER})"
_DASH = "(?:-| - )"
_SHARES = {"%": "百", "‰": "千", "‱": "万"}


def _arithmetic(found: re.Match[str]) -> str:
    return re.sub(r"(?<=[\w)]) ?([-+]) ?", lambda sign: "减" if sign[1] == "-" else "加", found[0])


def _range_or_dash(found: re.Match[str]) -> str:
    """A dash between unsigned numbers makes a range if they rise. Otherwise it is just named."""
    low, after, high = found.groups()
    return f"{low}{after}{'~' if float(low) < float(high) else '杠'}"


def _fraction_or_list(found: re.Match[str]) -> str:
    """1/18 is a fraction, 200/250km/h lists two speeds, and +5/0 two limits."""
    top, bottom, measure = found.groups()
    if measure == "号" or not float(bottom) or (measure and float(top) >= 10):
        return f"{top},{bottom}"
    return f"{number(bottom)}分之{number(top)}"


def _share(found: re.Match[str]) -> str:
    return f"{_SHARES[found[2]]}分之{number(found[1])}"


def _power(found: re.Match[str]) -> str:
    return f"的{'负' if found[1] else ''}{number(found[2])}次方"


def _area_or_volume(found: re.Match[str]) -> str:
    return ("平方" if found[2] == "2" else "立方") + UNITS[found[1]]


def _unit(found: re.Match[str]) -> str:
    return UNITS[found[0].strip()]


_NOTATION: list[Rule] = [
    (r"(?<=[ms])\^(?=[23])", ""),
    (r"(?<=N) ?[.·•⋅∙*・ -] ?(?=m(?![a-z]))", "·"),
    (rf"\(([-+±~\d. ]+)\) ?(?={UNIT})", r",\1"),
    (r"(?<=\d°)(\d+)'(?:(\d+)\")?", lambda found: f"{found[1]}′" + (f"{found[2]}′′" if found[2] else "")),
    # A tenth of a g is an acceleration, not a weight.
    (r"(?<![\d.])(0\.\d+) ?g(?![A-Za-z/])", r"\1G"),
    (rf"(\d(k?V|k?Hz|km/h|kg/m))/(?={NUMBER}\2)", r"\1,"),
    (r"(?<=[mM]/)H", "h"),
    (r"\+/-", "±"),
    (r"(?<![\w).])\.(?=\d)", "0."),
    (r"(?<=[A-Za-z])\.(?=\d)", "点"),
    (r"(?<=[\dm]) ?[xX] ?(?=\d)|(?<=[\w)]) ?\* ?(?=[\w(])", "×"),
    (r"(?<=\d)[eE](?=-\d)", "×10^"),
    (r"(?<=\d)V(?=\^)", "乘V"),
    (r"(\^\d+)/(?=[A-Za-z])", r"\1÷"),
    (r"\^(-?)(\d+)", _power),
    (r"(?<=\d)-(?=[φΦØø⌀¢] ?\d)", "个"),
    (r"[φΦØø⌀¢] ?(?=\d)", "直径"),
    (rf"¥ ?({NUMBER})", r"\1元"),
    (rf"({NUMBER}):(?={NUMBER}(?!{_MEASURE}))", r"\1比"),
]
_RANGES_AND_SIGNS: list[Rule] = [
    (r"(?<![^,;:。\n=一-鿿])[^,;:。\n=一-鿿]{1,80}(?==)", _arithmetic),
    (r"(?<=含\))-(?=\d)", "~"),
    (r"(?<![\d.])\d+(?:-\d+){2,}", lambda found: found[0].replace("-", "杠")),
    (rf"{_UNSIGNED}({_MEASURE}|[一-鿿]{{1,3}}|){_DASH}(?=({NUMBER})\2)", _range_or_dash),
    (rf"{_UNSIGNED}({_MEASURE}|{_COUNTED}{{1,2}}){_DASH}(?={NUMBER}(?:{_MEASURE}|{_COUNTED}))", r"\1\2~"),
    # 1435+6-2mm is a size and its limits, and 32m+48m+32m a sum.
    (rf"(?<=\d)(?=\+{NUMBER}{_MEASURE}?/?-\d)", ","),
    (rf"{_UNSIGNED}(?:{_MEASURE}?(?:\+| \+ ){NUMBER})+", lambda found: re.sub(r" ?\+ ?", "加", found[0])),
    (r"(?<=[\dmC%‰])[ /]?(?=[-+]\d)", ","),
    (r"-(?=\d)|- (?=\d+(?:\.\d+)?[~m°])", "负"),
    (r"\+(?=\d)", "正"),
    (r"\+", "加"),
]
_FRACTIONS_AND_UNITS: list[Rule] = [
    (rf"({NUMBER})(?=[~到至][正负]?{NUMBER} ?([%‰]))", r"\1\2"),
    (rf"({NUMBER}) ?([%‰‱])", _share),
    (rf"(?<![A-Za-z]) ?(mm|cm|km|m)([23])(?![\d.]|{UNIT})", _area_or_volume),
    (rf"({NUMBER})/({NUMBER})(?=({_MEASURE}|号|{_COUNTED}|))", _fraction_or_list),
    (r"/s2(?!\d)", "每二次方秒"),
    (r"(?<=\d)(′′|′)", lambda found: "分" if found[1] == "′" else "秒"),
    (rf"(?<![A-Za-z]) ?{LONG_UNIT}", _unit),
    (rf"(?<=[\d万亿]) ?{LETTER_UNIT}|(?<=[一-鿿]/){LETTER_UNIT}|(?<=[(“])[mth](?=[)”/])", _unit),
    (rf"(?<=[一二三四五六七八九十百千])[mth](?![A-Za-z])|(?<=[米升时]/){LETTER_UNIT}", _unit),
    (r"(?<=[欧吨牛瓦])·(?:(m)(?![a-z])|(?=[公厘毫]))", lambda found: "米" if found[1] else ""),
    (rf"/(?=(?:{NUMBER})?(?:{_COUNTED}|[月日时]))", "每"),
    (r"(?<=[A-Za-z\d)])/(?=[A-Za-z\d(])", "除以"),
    (any_of(SYMBOLS), lambda found: SYMBOLS[found[0]]),
]
_NUMBERS: list[Rule] = [
    (r"(?<=\d) (?=[一-鿿])(?![一二三四五六七八九十])|(?<=[第于为到正负]) (?=\d)", ""),
    (rf"(?<![\d.第负正到])2(?!分之)(?=(?:到{NUMBER})?{_COUNTED})|(?<=\d到)2(?={_COUNTED})", "两"),
    (NUMBER, lambda found: number(found[0])),
]
RULES = [*_NOTATION, *_RANGES_AND_SIGNS, *_FRACTIONS_AND_UNITS, *_NUMBERS]
