"""What units and symbols are called."""

import re
from collections.abc import Iterable

_LONG_UNITS = {
    "mm": "毫米", "cm": "厘米", "dm": "分米", "km": "公里", "μm": "微米", "um": "微米", "mL": "毫升",
    "kg": "公斤", "mg": "毫克", "kN": "千牛", "N·m": "牛米", "Nm": "牛米", "kN·m": "千牛米",
    "Pa": "帕", "kPa": "千帕", "MPa": "兆帕", "GPa": "吉帕", "min": "分钟", "ms": "毫秒",
    "kV": "千伏", "mV": "毫伏", "kA": "千安", "mA": "毫安", "kW": "千瓦", "MW": "兆瓦", "kVA": "千伏安",
    "kWh": "千瓦时", "kW·h": "千瓦时", "Ah": "安时", "Hz": "赫兹", "kHz": "千赫", "MHz": "兆赫",
    "GHz": "吉赫", "Ω": "欧", "mΩ": "毫欧", "kΩ": "千欧", "MΩ": "兆欧", "Ω·km": "欧公里", "μF": "微法",
    "mH": "毫亨", "dB": "分贝", "lx": "勒克斯", "rad": "弧度", "r/min": "转每分钟", "rpm": "转每分钟",
    "Mt": "兆吨", "μA": "微安", "μΩ": "微欧", "μL": "微升", "μs": "微秒", "μg": "微克", "kJ": "千焦",
    "Wh": "瓦时", "mAh": "毫安时", "MVA": "兆伏安", "mT": "毫特", "mmol": "毫摩尔", "kgf": "公斤力",
    "bar": "巴", "sec": "秒", "ml": "毫升", "°C": "摄氏度", "°": "度",
}  # fmt: skip
_MISTYPED = {
    "MM": "mm", "KM": "km", "Km": "km", "KG": "kg", "Kg": "kg", "KN": "kN", "KV": "kV", "Kv": "kV",
    "kv": "kV", "KW": "kW", "kw": "kW", "KPa": "kPa", "Kpa": "kPa", "kpa": "kPa", "Mpa": "MPa", "HZ": "Hz",
}  # fmt: skip
_LONG_UNITS |= {typed: _LONG_UNITS[meant] for typed, meant in _MISTYPED.items()}
# These are units only beside a number. Elsewhere they name a class or a variable.
_LETTER_UNITS = {
    "m": "米", "t": "吨", "g": "克", "h": "小时", "s": "秒", "d": "天",
    "N": "牛", "V": "伏", "A": "安", "W": "瓦", "J": "焦", "L": "升",
}  # fmt: skip
UNITS = _LONG_UNITS | _LETTER_UNITS
SYMBOLS = {
    "≥": "大于等于", "⩾": "大于等于", "≧": "大于等于", ">=": "大于等于", ">": "大于", "≯": "不大于",
    "≤": "小于等于", "⩽": "小于等于", "≦": "小于等于", "<=": "小于等于", "<": "小于", "≮": "不小于",
    "=": "等于", "≈": "约等于", "≠": "不等于", "±": "正负", "×": "乘", "÷": "除以", "√": "根号",
    "∞": "无穷大", "~": "到", "→": "到", "%": "百分比", "‰": "千分率", "#": "号", "&": "和",
    "∑": "求和", "Σ": "求和", "α": "阿尔法", "β": "贝塔", "γ": "伽马", "δ": "德尔塔", "Δ": "德尔塔",
    "△": "德尔塔", "ε": "艾普西龙", "η": "伊塔", "θ": "西塔", "λ": "兰姆达", "μ": "缪", "π": "派",
    "ρ": "柔", "σ": "西格玛", "τ": "陶", "φ": "斐", "Φ": "斐", "ω": "欧米伽", "〇": "零",
    "vmax": "最高速度", "Vmax": "最高速度",
}  # fmt: skip


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of the spellings that fits."""
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


LONG_UNIT = any_of(_LONG_UNITS) + "(?![A-Za-z])"
LETTER_UNIT = any_of(_LETTER_UNITS) + "(?![A-Za-z型级类号])"
UNIT = f"(?:{LONG_UNIT}|{LETTER_UNIT})"
