"""Clause numbers, and the references that one clause makes to others."""

import re
import unicodedata
from dataclasses import dataclass

CHINESE_NUMBER = "[〇零一二两三四五六七八九十百千]{1,9}"
NUMBER = rf"(?:{CHINESE_NUMBER}|\d{{1,5}})"
DOTTED = r"(?:[A-Z]|\d{1,3})(?:[.．]\d{1,3}){1,5}"
# A longer range is a misprint, and only its ends are kept.
LONGEST_RANGE = 200

_ANY = rf"(?:{DOTTED}|{NUMBER})"
_SUFFIX = rf"之{CHINESE_NUMBER}"
_ARTICLE = re.compile(rf"第\s*({_ANY})\s*条(?:之({CHINESE_NUMBER}))?")
_BARE = re.compile(rf"(?<![A-Za-z\d.．])({DOTTED}|\d{{1,5}})(?!\d)(?:\s*条)?(?:(?:之|-)({NUMBER}))?")
_SPOKEN = re.compile(rf"({CHINESE_NUMBER})(?:条(?:之({CHINESE_NUMBER}))?|、?$)")
_DIVISION = re.compile(rf"第\s*{_ANY}\s*[编篇章节款项]|[(（]{NUMBER}[)）]|附[录件表]\s*{NUMBER}(?![.．\d])")

_THROUGH = "至|到|[~～—－-]"
_JOIN = rf"\s*(?:以及|或者|[、和及与或]|{_THROUGH})\s*"
_PART = rf"第\s*[(（]?{NUMBER}[)）]?\s*[款项目]"
_ITEM = (
    rf"第\s*{_ANY}(?:\s*条?{_JOIN}{_ANY}|{_JOIN}第{_ANY}){{0,30}}\s*条(?:{_SUFFIX})?(?:(?:{_JOIN})?{_PART})*"
)
# Without 第…条, a clause needs three parts and words that cite it: 见5.2.3, 5.2.3的规定.
_DEEP = r"(?:[A-Z]|\d{1,2})(?:[.．]\d{1,3}){2,5}(?![.．]?\d)"
_DEEPS = rf"{_DEEP}(?:{_JOIN}{_DEEP}){{0,30}}"
_REFERENCE = re.compile(
    rf"{_ITEM}(?:{_JOIN}{_ITEM})*"
    rf"|(?<=[见按照合据行足范程则准》])\s?{_DEEPS}条?"
    rf"|(?<![A-Za-z\d.．表图式(（])(?<![表图式]\s){_DEEPS}(?=\s*(?:条|的?规定|的?要求))条?"
)
_TOKEN = re.compile(rf"{_PART}|({_THROUGH})|({_ANY})(?:\s*条之({CHINESE_NUMBER}))?")
_KINDS = "法|法典|条例|规则|规程|规范|细则|办法|规定|标准|技规"
_OWN = re.compile(rf"本(?:实施|暂行)?(?:{_KINDS}|章|节|文件|部分)(?:的|中)?$")
_NAMED = re.compile(
    r"《([^《》]+)》(?:[(（][^()（）]*[)）])?(?:的|中)?$"
    r"|((?:GB|TB|JT|TG|Q/)[A-Z/]*\s?[\d.]+(?:[—-]\d{2,4})?)\s?(?:的|中)?$"
    rf"|([一-鿿]{{0,20}}(?:{_KINDS}))(?:的|中)?$"
)
_LEAD_IN = re.compile(
    "^.*(?:依照|按照|根据|依据|违反|适用|参照|比照|符合|执行|属于|构成|见)|^(?:以及|或者|[和及与或])"
)
_DIGITS = {
    character: value
    for value, characters in enumerate(["〇零", "一", "二两", "三", "四", "五", "六", "七", "八", "九"])
    for character in characters
}
_UNITS = {"十": 10, "百": 100, "千": 1000}


@dataclass(frozen=True, slots=True)
class Reference:
    """`document` is the name as written, or empty for the text's own document."""

    start: int
    end: int
    document: str
    clauses: tuple[str, ...]


def number_value(number: str) -> int:
    """The value of 27, 二十七 or 一〇八. Unlike cn2an, it loads at once and survives misprints."""
    if number.isdecimal():
        return int(number)
    total = digits = 0
    for character in number:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return total + digits


def clause_key(text: str) -> str:
    """The first clause number, as "27", "3.5.2" or "10-1" (第十条之一). Empty if there is none."""
    rest = _DIVISION.sub(" ", text).strip()
    found = _ARTICLE.search(text) or _BARE.search(rest) or _SPOKEN.match(rest)
    return _key(found[1], found[2]) if found else ""


def references(text: str) -> list[Reference]:
    """The places where a text cites clauses, with lists and ranges spelled out."""
    cited: list[Reference] = []
    for found in _REFERENCE.finditer(text):
        before = text[max(cited[-1].end if cited else 0, found.start() - 80) : found.start()]
        cited.append(Reference(*found.span(), _document(before), _keys(found[0])))
    return cited


def _key(number: str, suffix: str | None) -> str:
    parts = unicodedata.normalize("NFKC", number).split(".")
    key = ".".join(part if part.isupper() else str(number_value(part)) for part in parts)
    return f"{key}-{number_value(suffix)}" if suffix else key


def _keys(reference: str) -> tuple[str, ...]:
    keys: list[str] = []
    through = False
    for token in _TOKEN.finditer(reference):
        if token[2]:
            key = _key(token[2], token[3])
            keys += [*_between(keys[-1], key), key] if through else [key]
        through = bool(token[1])
    return tuple(dict.fromkeys(keys))


def _between(first: str, last: str) -> list[str]:
    (stem, dot, low), (other, _, high) = (
        first.partition("-")[0].rpartition("."),
        last.partition("-")[0].rpartition("."),
    )
    if stem != other or int(high) - int(low) > LONGEST_RANGE:
        return []
    return [f"{stem}{dot}{number}" for number in range(int(low) + 1, int(high) + ("-" in last))]


def _document(before: str) -> str:
    before = before.rstrip()
    named = None if _OWN.search(before) else _NAMED.search(before)
    if not named:
        return ""
    name = named[1] or named[2] or _LEAD_IN.sub("", named[3])
    return "" if re.fullmatch(_KINDS, name) and not named[1] and name != "技规" else name
