"""The form in which questions and knowledge are compared. Users always see the original."""

import re
import unicodedata
from functools import cache

import opencc

from qa.numerals import to_digits

_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
# NFKC has already turned Ⅲ into letters.
_ROMAN_NUMERAL = re.compile(
    r"(?:(?<=crts)|(?<=cp)|(?<![a-z\d]))(i{1,3}|iv|vi?)(?![a-z])(?:(?<=i)|(?<=iv)|(?=[型级类等]))"
)
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d00|,\d{3}(?=,000))+(?<=000)(?![\d,])")
_CODE_HYPHEN = re.compile(r"(?<=[a-z])(?<!\dm)(?<!mm)(?<!/h) ?[-—–_杠] ?(?=[\d一二三四五六七八九十])")
# A code as a recogniser spells it: w j 8.
_SPELT_CODE = re.compile(
    r"(?<![a-z\d/(])(?:(?<![a-z\d/(] )[a-z](?: [a-z]){1,4}(?![a-z]) ?|(?![kmc])[a-z]{2,4} (?=\d))"
)
_CHINESE_GAP = re.compile(r"(?<=[一-鿿])[ \t]+|[ \t]+(?=[一-鿿])")
_UNITS = {
    "平方毫米": "mm2", "平方米": "m2", "立方米": "m3", "毫米": "mm", "厘米": "cm", "公分": "cm",
    "公里每小时": "km/h", "千米每小时": "km/h", "公里/小时": "km/h", "千米/小时": "km/h", "kmh": "km/h",
    "码": "km/h", "迈": "km/h", "米每秒": "m/s", "公里": "km", "千米": "km", "米": "m",
    "牛米": "n·m", "牛·米": "n·m", "nm": "n·m", "n.m": "n·m", "n•m": "n·m", "n*m": "n·m", "千牛": "kn",
    "公斤": "kg", "千克": "kg", "吨": "t", "千帕": "kpa", "兆帕": "mpa", "千伏": "kv", "伏": "v",
    "摄氏度": "度", "°c": "度", "°": "度", "块钱": "元",
    "个小时": "h", "个钟头": "h", "小时": "h", "钟头": "h", "分钟": "min", "秒钟": "s", "秒": "s", "天": "日",
}  # fmt: skip
_UNIT = re.compile(rf"(?<=\d) ?({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})")


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def simplified(text: str) -> str:
    return str(_simplifier().convert(text))


def normalise(text: str) -> str:
    """Simplified characters, lower case, digits for numerals, and one spelling of each unit and code."""
    text = simplified(unicodedata.normalize("NFKC", text.replace("\0", " ")).lower())
    text = _CHINESE_GAP.sub("", text)
    if " " in text:
        text = _SPELT_CODE.sub(lambda found: found[0].replace(" ", ""), text)
    text = _ROMAN_NUMERAL.sub(lambda found: _ROMAN[found[1]], text)
    text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
    text = to_digits(_CODE_HYPHEN.sub("", text))
    return _UNIT.sub(lambda found: _UNITS[found[1]], text)
