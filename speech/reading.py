"""Specifications as a railway worker would say them: 130~170N·m is 一百三十到一百七十牛米.

The result holds only Chinese characters, capital letters to be spelt out, and pauses.
"""

import re
import unicodedata
from collections.abc import Callable

import cn2an

_N = r"\d+(?:\.\d+)?"
_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")
_ROMAN = dict(zip(["I", "II", "III", "IV", "V", "VI"], "一二三四五六", strict=True))
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")

_UNITS = {
    "mm": "毫米", "cm": "厘米", "dm": "分米", "km": "公里", "μm": "微米", "um": "微米",
    "mm2": "平方毫米", "cm2": "平方厘米", "m2": "平方米", "km2": "平方公里",
    "mm3": "立方毫米", "cm3": "立方厘米", "m3": "立方米", "mL": "毫升",
    "kg": "公斤", "mg": "毫克", "kN": "千牛", "N·m": "牛米", "Nm": "牛米", "kN·m": "千牛米",
    "Pa": "帕", "kPa": "千帕", "MPa": "兆帕", "GPa": "吉帕", "min": "分钟", "ms": "毫秒", "s2": "二次方秒",
    "kV": "千伏", "mV": "毫伏", "kA": "千安", "mA": "毫安", "kW": "千瓦", "MW": "兆瓦", "kVA": "千伏安",
    "kWh": "千瓦时", "kW·h": "千瓦时", "Ah": "安时", "Hz": "赫兹", "kHz": "千赫", "MHz": "兆赫", "GHz": "吉赫",
    "Ω": "欧", "mΩ": "毫欧", "kΩ": "千欧", "MΩ": "兆欧", "Ω·km": "欧公里", "μF": "微法", "mH": "毫亨",
    "dB": "分贝", "lx": "勒克斯", "rad": "弧度", "r/min": "转每分钟", "rpm": "转每分钟", "Mt": "百万吨",
    "°C": "摄氏度", "°": "度",
}  # fmt: skip
# These are units only beside a number. Elsewhere they name a class or a variable.
_LETTER_UNITS = {
    "m": "米", "t": "吨", "g": "克", "h": "小时", "s": "秒", "d": "天",
    "N": "牛", "V": "伏", "A": "安", "W": "瓦", "J": "焦", "L": "升",
}  # fmt: skip
_MISTYPED_UNITS = {
    "MM": "mm", "KM": "km", "Km": "km", "KG": "kg", "Kg": "kg", "KN": "kN", "KV": "kV", "Kv": "kV",
    "kv": "kV", "KW": "kW", "kw": "kW", "KPa": "kPa", "Kpa": "kPa", "kpa": "kPa", "Mpa": "MPa", "HZ": "Hz",
}  # fmt: skip
_UNITS |= {typed: _UNITS[meant] for typed, meant in _MISTYPED_UNITS.items()}
_ALL_UNITS = _UNITS | _LETTER_UNITS
_SYMBOLS = {
    "≥": "大于等于", "⩾": "大于等于", "≧": "大于等于", ">=": "大于等于", ">": "大于", "≯": "不大于",
    "≤": "小于等于", "⩽": "小于等于", "≦": "小于等于", "<=": "小于等于", "<": "小于", "≮": "不小于",
    "=": "等于", "≈": "约等于", "≠": "不等于", "±": "正负", "×": "乘", "÷": "除以", "√": "根号", "∞": "无穷大",
    "~": "到", "%": "百分比", "‰": "千分率", "#": "号", "&": "和", "→": "到", "∑": "求和", "Σ": "求和",
    "α": "阿尔法", "β": "贝塔", "γ": "伽马", "δ": "德尔塔", "Δ": "德尔塔", "△": "德尔塔", "ε": "艾普西龙",
    "η": "伊塔", "θ": "西塔", "λ": "兰姆达", "μ": "缪", "π": "派", "ρ": "柔", "σ": "西格玛", "τ": "陶",
    "φ": "斐", "Φ": "斐", "ω": "欧米伽", "vmax": "最高速度", "Vmax": "最高速度", "〇": "零",
}  # fmt: skip
# Before these, 2 is 两.
_COUNTED = "[毫厘微米公千万亿吨克牛帕兆伏安瓦欧赫升焦度倍元天周年个根股次处人名辆台孔块片层遍种秒分]|[平立]方|小时|摄氏"


def _any_of(spellings: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


def _number(digits: str) -> str:
    whole, _, decimals = digits.partition(".")
    if (whole.startswith("0") and len(whole) > 1) or len(whole) > 10:
        spoken = whole.translate(_DIGITS)
    else:
        spoken = re.sub(r"^二(?=[千万亿])|(?<=[万亿])二(?=千)", "两", cn2an.an2cn(whole))
    return f"{spoken}点{decimals.translate(_DIGITS)}" if decimals else spoken


def _count(digits: str) -> str:
    """A number written to a fixed width, such as the 030 of K12+030."""
    return _number(re.sub(r"^0+(?=\d)", "", digits))


def _mileage(found: re.Match[str]) -> str:
    prefix, kilometres, metres = found.groups()
    rest = f"{_count(metres)}米" if float(metres) else "整"
    return f"{prefix + 'K' if prefix else ''}{_count(kilometres)}公里{rest}"


def _clock(found: re.Match[str]) -> str:
    hours, minutes = found.groups()
    rest = "" if minutes == "00" else f"{_number(minutes)}分"
    return f"{_count(hours).replace('二', '两') if int(hours) == 2 else _count(hours)}点{rest}"


def _code(found: re.Match[str]) -> str:
    """A model or a standard, such as W300-1 or GB/T 2585-2021. Long numbers in it go digit by digit."""
    code = re.sub(r"[/ ]", "", found[0]).replace("-", "杠").upper()
    code = re.sub(r"\d{4,}(?:\.\d+)?", lambda long: long[0].translate(_DIGITS).replace(".", "点"), code)
    return re.sub(_N, lambda short: _number(short[0]), code)


def _dash_between(found: re.Match[str]) -> str:
    """A dash between unsigned numbers joins a range if they rise. Otherwise it is just named."""
    return f"{found[1]}{found[2]}{'~' if float(found[1]) < float(found[3]) else '杠'}"


def _slash_between(found: re.Match[str]) -> str:
    top, bottom = found.groups()
    is_fraction = float(top) < 10 or bottom in ("100", "1000", "10000")
    # 200/250km/h lists two values.
    return f"{_number(bottom)}分之{_number(top)}" if is_fraction else f"{top},{bottom}"


def _share(found: re.Match[str]) -> str:
    return f"{'百' if found[2] == '%' else '千'}分之{_number(found[1])}"


def _unit(found: re.Match[str]) -> str:
    return _ALL_UNITS[found[0].strip()]


def _arithmetic(found: re.Match[str]) -> str:
    return re.sub(r"(?<=[\w)]) ?([-+]) ?", lambda sign: "减" if sign[1] == "-" else "加", found[0])


_UNIT = rf"(?:{_any_of(_ALL_UNITS)})(?![A-Za-z])"
_AFTER = rf"(?: ?{_UNIT}(?:/{_UNIT})?|[%‰年月日号条级人天米元万次时]|万元)?(?:\(不?含\))?"
Rule = tuple[str, str | Callable[[re.Match[str]], str]]

# What Unicode normalisation would blur: 10³ is not 103, nor is 100，200 one number.
_SPELLING_RULES: list[Rule] = [
    (r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)", lambda found: found[0].replace(",", "")),
    (r"(?<![ms])[⁰¹²³⁴-⁹⁻]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS)),
    (r"[Ⅰ-Ⅻ]", lambda found: _number(str(int(unicodedata.numeric(found[0]))))),
    (r"[①-⑳⑴-⒛]", lambda found: f",第{int(unicodedata.numeric(found[0]))},"),
    (r"(?<=\d)(?=[¼-¾⅐-⅞])", "又"),
    (r"——+|…+", ","),
    (r"[‐-―−]", "-"),
    (r"[〜∼]", "~"),
    (r"：", ": "),
    (r"∶", "比"),
]
# In order: each rule leaves what it does not understand to those below.
_RULES: list[Rule] = [
    (r"[^\S\n]+", " "),
    (r"⁄", "/"),
    (r"(?<=[ms])\^(?=[23])", ""),
    (r"(?<=N) ?[.•⋅∙*・ -] ?(?=m(?![a-z]))", "·"),
    (r"\+/-", "±"),
    (r"(?<=\d) ?[x*] ?(?=\d)", "×"),
    (r"(?<=m)x(?=\d)|(?<=\w)\*(?=\w)", "×"),
    (r"(?<=\d)[eE](?=-\d)", "×10^"),
    (r"\^(-?)(\d+)", lambda found: f"的{'负' * len(found[1])}{_number(found[2])}次方"),
    (r"[φΦϕØø⌀¢] ?(?=\d)", "直径"),
    (rf"¥ ?({_N})", r"\1元"),
    # Numbered items.
    (r"(?m)(?:^|(?<=[。;:])) ?\(?(\d{1,2})(?:\)|、(?!\d)|\.(?!\d))", r"第\1,"),
    # Places, dates, times and clauses.
    (
        r"([A-Z]{0,3})K ?(\d+) ?\+ ?(\d{1,3}(?:\.\d+)?)(?!\d)(?:m(?![a-z]))?(?: ?- ?(?=[A-Z]*K\d))",
        lambda found: _mileage(found) + "到",
    ),
    (r"([A-Z]{0,3})K ?(\d+) ?\+ ?(\d{1,3}(?:\.\d+)?)(?!\d)(?:m(?![a-z]))?", _mileage),
    (r"(?<![\d.])((?:19|20)\d\d)([-./])0?(\d\d?)\2(?:0)?(\d\d?)(?!\d)", r"\1年\3月\4日"),
    (r"(?<![\d.])((?:19|20)\d\d)[-~](?=(?:19|20)\d\d年)", r"\1年到"),
    (r"(?<![\d.])(?:19|20)\d\d(?=年|版|[〕\]])", lambda found: found[0].translate(_DIGITS)),
    (r"(?<=\d:\d\d) ?- ?(?=\d\d?:)", "~"),
    (r"(?<![\d.:])(?!1:[1-5]\d)([01]?\d|2[0-4]): ?([0-5]\d)(?![\d.:A-Za-z%])", _clock),
    (r"(?<=\d):(?=\d)|(?<=(?<![\w.])1): (?=\d)", "比"),
    (
        r"(?<![\d.])\d+(?:\.\d+){2,}|(?<=第)\d+\.\d+",
        lambda found: "点".join(map(_number, found[0].split("."))),
    ),
    (
        r"(?:(?<=拨打)|(?<=电话)|(?<=热线))[: ]*\d{3,}|(?<!\d)(?:12306|95306)(?![\d.A-Za-z])",
        lambda found: found[0].translate(_DIGITS).replace("一", "幺"),
    ),
    # Models and standards.
    (r"(?:(?<=CRTS)|(?<=CP)) ?(I{1,3}|IV)(?![A-Z])", lambda found: _ROMAN[found[1]]),
    (r"(?<![A-Za-z\d])(III?|IV|VI|[IV](?=[型级类等]))(?![A-Za-z])", lambda found: _ROMAN[found[1]]),
    (
        rf"(?:[GT]B(?:/T)? |[GT]B/T|Q/CR ?|(?<![A-Za-z\d/·.])(?<!\d )(?!{_UNIT}[-\d]|m[23])[A-Z][A-Za-z]{{0,5}}-?)(?>{_N})(?! ?[mk][a-z]|m)(?:[A-Za-z]+\d*)*(?:-[A-Z]*\d+[A-Za-z]*)*",
        _code,
    ),
    # Ranges, sums and signs.
    (r" ?~ ?", "~"),
    (r"(?<![^ ,;:。\n=一-鿿])[^,;:。\n=一-鿿]{1,80}(?==)", _arithmetic),
    (r"(?<![\d.])\d+(?:-\d+){2,}", lambda found: found[0].replace("-", "杠")),
    (rf"(?<![-+±\d.])({_N})({_AFTER})(?:-| - )(?=({_N}))", _dash_between),
    (rf"(?<![-+±\d.])({_N}{_AFTER}) ?\+ (?=\d)|(?<![-+±\d.])({_N}{_AFTER})\+(?=\d)", r"\1\2加"),
    (r"(?<=[\dmC%‰])[ /]?(?=[-+]\d)", ","),
    (r"-(?=\d)", "负"),
    (r"\+(?=\d)", "正"),
    (r"\+", "加"),
    # Shares, fractions and units.
    (rf"(?<![\d.])({_N})(?=[~到至][正负]?{_N} ?([%‰]))", r"\1\2"),
    (rf"(?<![\d.])({_N}) ?([%‰])", _share),
    (rf"(?<![\d.])({_N})/({_N})", _slash_between),
    (r"(?<=\d)(′′|[′″])", lambda found: "分" if found[1] == "′" else "秒"),
    (r"(?<=[mM]/)H", "h"),
    (
        rf"(?<![A-Za-z])(?<!(?<![\d ])[一-鿿](?=MM))(?:{_any_of({unit: '' for unit in _UNITS if unit[-1] in '23'})})(?![\d.A-Za-z])",
        _unit,
    ),
    (
        rf"(?<![A-Za-z]) ?(?:{_any_of({unit: '' for unit in _UNITS if unit[-1] not in '23'})})(?![A-Za-z])",
        _unit,
    ),
    (
        rf"(?:(?<=[\d万亿]) ?|(?<=[一-鿿]/))(?:{_any_of(_LETTER_UNITS)})(?![A-Za-z型级类号])|(?<=[(“分之])[mth](?![A-Za-z])",
        _unit,
    ),
    (rf"/(?={_N}[一-鿿]|{_COUNTED}|[月日时])", "每"),
    (r"(?<=[A-Za-z\d)])/(?=[A-Za-z\d(])", "除以"),
    (_any_of(_SYMBOLS), lambda found: _SYMBOLS[found[0]]),
    # The numbers themselves. A pause parts two in a row, or 30 5 would be heard as 35.
    (r"(?<=[\d零一二三四五六七八九十百千]) (?=[\d一二三四五六七八九十百千])", ","),
    (rf"(?<![\d.第负正到])2(?= ?(?:到{_N})?(?:{_COUNTED}))|(?<=\d到)2(?={_COUNTED})", "两"),
    (_N, lambda found: _number(found[0])),
    # Pauses.
    (r"[《》“”\"'‘’「」]|(?<=[A-Za-z])[-· ](?=[A-Za-z一-鿿])| (?=[A-Za-z])", ""),
    (r"[^A-Za-z㐀-鿿]+", lambda found: _pause(found[0])),
]


def _pause(marks: str) -> str:
    for written, spoken in (("?", "？"), ("。!\n", "。"), (";", "；"), (":", "："), ("、", "、")):
        if any(mark in marks for mark in written):
            return spoken
    return "，"


def read_aloud(text: str) -> str:
    """The words to say for a text. Empty if it holds nothing that can be said."""
    for pattern, replacement in _SPELLING_RULES:
        text = re.sub(pattern, replacement, text)
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text.upper().lstrip("，。？；：、").rstrip("，：、")
