"""Exercises that blank one value in a clause."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from common.errors import InputError
from knowledge_base.point import Point
from qa.normalise import normalise
from qa.reply import Span
from railqa.library import Library
from railqa.values import values_in

_GAP = "（　？　）"
_NUMBER = re.compile(r"([+\-±]?)(\d+(?:\.\d+)?)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Exercise:
    point: Point
    blank: Span

    @property
    def value(self) -> str:
        return self.point.text[slice(*self.blank)]

    @property
    def blanked(self) -> Point:
        """The point with a gap for the value. It is as wide for any value."""
        start, end = self.blank
        return replace(self.point, text=self.point.text[:start] + _GAP + self.point.text[end:])

    @property
    def gap(self) -> Span:
        return self.blank[0], self.blank[0] + len(_GAP)

    def accepts(self, answer: str) -> bool:
        """The number in digits or in Chinese, alone or with the clause's own unit."""
        after = re.split(r"[|\n]", self.point.text[self.blank[1] :])[0]
        given = _quantity(answer)
        return given is not None and any(
            right is not None and right[:2] == given[:2] and _is_unit_of(given[2], right[2])
            for right in (_quantity(self.value + after), _quantity(self.value))
        )


class Practice:
    def __init__(self, library: Library) -> None:
        self._library = library

    def draw(self, document: str, avoid: str = "", random: Random | None = None) -> Exercise:
        """An exercise from a document, from a point other than `avoid` if there is one."""
        random = random or Random()
        points = self._library.documents().get(document, [])
        for point in sorted(random.sample(points, len(points)), key=lambda point: point.id == avoid):
            if spans := values_in(point.text):
                return Exercise(point, random.choice(spans))
        raise InputError(f"《{document}》里没有带数值的条文，出不了题。请换一份文件。")

    def recall(self, point_id: str, start: int) -> Exercise:
        point = self._library.around(point_id).point
        for span in values_in(point.text):
            if span[0] == start:
                return Exercise(point, span)
        raise InputError("这一条刚被修改过。请做下一题。")


def _quantity(words: str) -> tuple[str, Decimal, str] | None:
    """The sign, the number and what follows it."""
    import cn2an

    plain = "".join(unicodedata.normalize("NFKC", words).split()).replace("−", "-")
    for spoken, sign in (("正负", "±"), ("+-", "±"), ("负", "-"), ("正", "+")):
        plain = plain.replace(spoken, sign)
    sign = plain[0] if plain[:1] in ("+", "-", "±") else ""
    found = _NUMBER.fullmatch(normalise(plain.removeprefix(sign)))
    if not found:
        try:
            return sign.strip("+"), Decimal(str(cn2an.cn2an(plain.removeprefix(sign), "smart"))), ""
        except (ValueError, KeyError):
            return None
    return sign.strip("+"), Decimal(found[2]), found[3]


def _is_unit_of(given: str, following: str) -> bool:
    """So that m is not taken for mm."""
    return not given or bool(re.match(rf"{re.escape(given)}(?![a-z/])", following))
