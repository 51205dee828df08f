"""Numbers that name rather than measure: places, dates, times, clauses, models and standards."""

import re

from speech.reading.numbers import NUMBER, Rule, number, one_by_one, padded_number
from speech.reading.units import LONG_UNIT, UNIT

_ROMAN = {"I": "一", "II": "二", "III": "三", "IV": "四", "V": "五", "VI": "六"}
_YEAR = r"(?<![\d.])(?:19|20)\d\d"
_POST = r"([A-Z]{0,3}K|(?<![A-Za-z])k) ?(\d+) ?\+ ?(\d{1,3}(?:\.\d+)?)(?!\d)(?:m(?![a-z]))?"
_STANDARD = r"(?:[GT]B|JG?J)(?:/[TZ])? ?|(?:Q/CR|TG/[A-Z]{2}) ?"
_SUFFIXES = rf"(?:-[A-Z]*{NUMBER}[A-Za-z]*|-[A-Z]{{1,2}}(?![A-Za-z]))*"
# Letters that follow a number or another unit are a unit. So are those after the digits, as in R2000m.
_MODEL = rf"(?<![A-Za-z\d/·])(?!(?<=\d ){UNIT}|{LONG_UNIT})[A-Z][A-Za-z]{{0,5}}-?"
_CODE = rf"(?:{_STANDARD}|{_MODEL}){NUMBER}(?! ?(?:{LONG_UNIT}|m|%))[A-Za-z\d]*{_SUFFIXES}"
# Bearings, oils and tamping machines are named by numbers: 353130B, 75W-90, 08-32.
_NUMBER_CODE = (
    rf"(?<![A-Za-z\d.:-])(?:\d{{5,}}[A-Z][A-Z\d]*{_SUFFIXES}(?=型)|\d\d?W-\d\d+(?![\dW])|0\d-\d+(?![\d:]))"
)


def _post(found: re.Match[str]) -> str:
    """K12+300 is a kilometre post and the metres past it."""
    line, kilometres, metres = found.groups()
    rest = f"{padded_number(metres)}米" if float(metres) else "整"
    return f"{line if len(line) > 1 else ''}{padded_number(kilometres)}公里{rest}"


def _clock(found: re.Match[str]) -> str:
    hours, minutes = found.groups()
    hour = "两" if int(hours) == 2 else padded_number(hours)
    return f"{hour}点{number(minutes)}分" if int(minutes) else f"{hour}点"


def _code(found: re.Match[str]) -> str:
    code = re.sub(r"[/ ]", "", found[0]).replace("-", "杠").upper()
    return re.sub(NUMBER, _part_of_code, code)


def _part_of_code(found: re.Match[str]) -> str:
    """Long numbers go digit by digit, except round ones such as ZPW-2000's."""
    is_long = re.match(r"\d{4}", found[0]) and not re.fullmatch(r"\d000", found[0])
    return one_by_one(found[0]) if is_long else number(found[0])


def _clause(found: re.Match[str]) -> str:
    return re.sub(r"\d+", lambda part: number(part[0]), found[0]).replace(".", "点").replace("-", "杠")


def _telephone(found: re.Match[str]) -> str:
    return one_by_one(found[0]).replace("一", "幺")


RULES: list[Rule] = [
    # Numbered items.
    (r"(?m)(?:^|(?<=[。;:])) ?(?:\(?(\d\d?)\)|(?<!:)(\d\d?)[、.](?!\d))", r"第\1\2,"),
    # Places.
    (rf"({_POST})[-~]\+(?=\d{{3}})", r"\1~\2\3+"),
    (rf"({_POST}) ?- ?(?=[A-Z]*K\d)", r"\1~"),
    (_POST, _post),
    # Dates and times. 1:40 is a rail's cant, not the time.
    (rf"({_YEAR})([-./])0?(\d\d?)\2[0]?(\d\d?)(?!\d)", r"\1年\3月\4日"),
    (rf"({_YEAR})[-~至到](?={_YEAR}年)", r"\1年到"),
    (rf"{_YEAR}(?=[年版〕\]])", lambda found: one_by_one(found[0])),
    (r"(?<=\d:\d\d) ?- ?(?=\d\d?:)", "~"),
    (r"(?<![\d.:])(?!1:[1-5]\d(?!~(?!1:)\d\d?:[0-5]0))([01]?\d|2[0-4]):([0-5]\d)(?![\d.:A-Za-z%])", _clock),
    # Clauses and telephone numbers.
    (r"(?<=第)\((\d+)\)", r"\1"),
    (r"(\d\.\d+\.\d+)-(?=\d+\.\d+\.\d)", r"\1~"),
    (r"(?<![\d.])\d+(?:\.\d+){2,}(?:-\d+(?![\d.]))?|(?<=[第表图])\d+(?:[.-]\d+)+(?![\d条项款])", _clause),
    (r"(?<=第)\d+\.\d+|(?<![\d.])\d+\.\d+(?=[章节条])", _clause),
    (r"(?<=拨打|电话|热线)[: ]*\d{3,}(?:-\d+)?|(?<![\d.])(?:12306|95306)(?![\d.A-Za-z])", _telephone),
    # Types written in letters, models and standards.
    (r"(?:(?<=CRTS)|(?<=CP)) ?(I{1,3}|IV)(?![A-Z])", lambda found: _ROMAN[found[1]]),
    (
        r"(?<![A-Za-z\d])(III?|IV|VI|I(?=型|[、~/]I[IV])|[IV](?=[级类等]))(?=[a-z]{1,2}型|(?![A-Za-z]))",
        lambda found: _ROMAN[found[1]],
    ),
    (r"(?<![A-Za-z])([AD])C ?(?=\d[\d.~/]* ?k?V)", lambda found: "交流" if found[1] == "A" else "直流"),
    (r"(?<![A-Za-z])N[Oo]\. ?(\d+)号?", r"\1号"),
    (r"(?<![\d.])(50|60|75)N(?=钢?轨|廓形)", lambda found: number(found[1]) + "N"),
    (r"(?<![A-Za-z])[A-Z]\d{3}(?=次)", lambda found: one_by_one(found[0])),
    (_CODE, _code),
    (_NUMBER_CODE, _code),
]
