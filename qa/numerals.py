"""Chinese numerals, written or spoken, as digits."""

import re
from decimal import Decimal
from functools import lru_cache

from knowledge_base.clauses import number_value

_DIGITS = "零〇一幺二两三四五六七八九"
_TO_DIGITS = str.maketrans(_DIGITS, "0011223456789")
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_NUMERAL = rf"[{_DIGITS}十][{_DIGITS}十百千万亿]*(?:点[{_DIGITS}]+[万亿]?)?"
_GROUP = "((?:_千)?(?:零?_百)?(?:零?_?十)?(?:[零〇]?_)?)".replace("_", "[一二两三四五六七八九]")
_WELL_FORMED = re.compile(f"(?:{_GROUP}亿)?(?:{_GROUP}万)?{_GROUP}")
# After these a single numeral is a number; elsewhere it is part of a word, such as 一般 or 三角坑.
_COUNTED = (
    "毫米|厘米|公分|公里|千米|公斤|千克|千牛|千帕|千伏|米|吨|牛|伏|度|元|块钱|倍|年|个月|个?工作日|个?小时|个?钟头|"
    "分钟|秒|天|日|级|型|号|类|等座|岁|周岁|[a-z]"
)
_COUNTED_FROM_TWO = "人|名|个|根|辆|台|次|种|条|处|股|节|孔|道|层|片|块|遍"
_NUMBER = re.compile(
    rf"(?<![\d.万])(?:(?=[{_DIGITS}十](?:[{_DIGITS}十百千万亿]|点[{_DIGITS}]|{_COUNTED}|[到至][{_DIGITS}十\d]))"
    rf"|(?=[二两三四五六七八九十](?:{_COUNTED_FROM_TWO}))|(?<=[第a-z杠负])|(?<=分之)|(?<=条之)|(?<=[到至])(?=十))"
    rf"(?!(?<=[统唯同任])一)({_NUMERAL})"
)
# 两三天 is two or three days, not twenty-three.
_ROUGH = ("一两", "两三", "三四", "三五", "四五", "五六", "六七", "七八", "八九")
_METRES_AND_TENTHS = re.compile(
    rf"(?<![\d.])(\d+)米(半|[{_DIGITS}]|\d{{1,3}}(?![\d.]))(?![个根处次块台遍样般定共直])"
)
_SCALED = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})?)([万亿]|千(?![米克牛帕伏瓦]))(\d(?![\d.]))?")
_FRACTION = re.compile(r"(百|千|万|\d+)分之(\d+(?:\.\d+)?)")
_SPOKEN_CLAUSE = re.compile(rf"[{_DIGITS}十\d]+(?:点[{_DIGITS}十\d]+){{2,3}}")


def to_digits(text: str) -> str:
    """三百五 becomes 350, 两米五 2.5米, 幺四三五 1435, 5万 50000 and 千分之二十 20‰."""
    if "点" in text:
        text = _SPOKEN_CLAUSE.sub(lambda found: ".".join(map(_spell, found[0].split("点"))), text)
        text = re.sub(r"(?<=\d)点(?=\d+(?![\d分]))", ".", text)
    text = _NUMBER.sub(_replace_number, text)
    text = _SCALED.sub(_replace_scaled, text)
    text = _METRES_AND_TENTHS.sub(lambda found: f"{found[1]}.{_spell(found[2].replace('半', '五'))}米", text)
    if "分之" in text:
        text = _FRACTION.sub(_replace_fraction, text)
    return text.replace("半小时", "30分钟").replace("半个小时", "30分钟") if "半" in text else text


def _replace_number(found: re.Match[str]) -> str:
    numeral = found[1]
    # In 五千米 and 三千克 the 千 belongs to the unit.
    if numeral.endswith("千") and found.string.startswith(tuple("克帕伏瓦牛"), found.end()):
        return _spell(numeral[:-1]) + "千"
    if numeral in _ROUGH and not found.string.startswith(("号", "型", "条"), found.end()):
        return "~".join(numeral.translate(_TO_DIGITS))
    return _spell(numeral)


def _replace_scaled(found: re.Match[str]) -> str:
    return _plain((Decimal(found[1]) + Decimal(found[3] or 0) / 10) * _SCALES[found[2]])


def _replace_fraction(found: re.Match[str]) -> str:
    sign = {"百": "%", "千": "‰"}.get(found[1])
    return found[2] + sign if sign else f"{found[2]}/{_SCALES.get(found[1], found[1])}"


def _plain(number: Decimal) -> str:
    return format(number.normalize(), "f")


@lru_cache(maxsize=4096)
def _spell(numeral: str) -> str:
    whole, _, decimals = numeral.partition("点")
    if decimals:
        return f"{_spell(whole)}.{decimals.translate(_TO_DIGITS)}"
    if not any(character in _SCALES for character in whole):
        return whole.translate(_TO_DIGITS)
    whole = whole.replace("幺", "一")
    groups = _WELL_FORMED.fullmatch(whole)
    if groups is None:
        return numeral
    # 三百五 leaves out its last scale, which is the next one down.
    elided = whole[-1] in _DIGITS and whole[-2] in _SCALES
    rest = number_value(whole[-1]) * (_SCALES[whole[-2]] // 10 - 1) if elided else 0
    values = (
        number_value(group or "") * scale
        for group, scale in zip(groups.groups(), (10**8, 10**4, 1), strict=True)
    )
    return str(sum(values) + rest)
