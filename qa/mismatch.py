"""Signs that a point which looks right is about something else. Each turns an answer into a question."""

import re

import numpy as np

from qa.atoms import BREAK, from_codes
from qa.conditions import SPEED
from qa.search import Evidence
from qa.signals import SIGNALS
from qa.splitting import CONTEXT_PIECES
from qa.twins import stated_conditions

_MEASURES = re.compile(
    "[长宽高厚深温速坡]度|重量|年龄|直径|半径|电[压流阻]|扭矩|周期|面积|价格|寿命|[欠过]超高"
)
_LEAST, _MOST = re.compile("最[少小低短]|至少|起码"), re.compile("最[多大高长]|至多|顶多")
_FLOOR = re.compile("不[得应宜能]?[小少低短]于|最[少小低短]|至少|以上|不足")
_CEILING = re.compile("不[得应宜能]?(?:[大多高长]于|超过)|最[多大高长]|至多|以[下内]")
_STAND_INS = [SIGNALS.index("sound"), SIGNALS.index("glossary")]


def is_mismatch(evidence: Evidence, place: int) -> bool:
    layout = evidence.signals.layout
    text = from_codes(layout.codes[layout.point_atoms[place] : layout.point_atoms[place + 1]])
    question = evidence.query.normalised
    return (
        _contradicts(evidence, place)
        or _lacks_measure(question, text)
        or _other_bound(question, text)
        or _lacks_key_word(evidence, place, text)
    )


def _contradicts(evidence: Evidence, place: int) -> bool:
    """Whether the point is about WJ-8, say, and the question about WJ-7, or about a speed in no band."""
    layout, stated = evidence.signals.layout, stated_conditions(evidence, place)
    opening = layout.pieces["conditions"][layout.point_pieces[place] :][: CONTEXT_PIECES + 1].sum()
    for asked in evidence.query.conditions:
        same = stated["group"] == asked.group
        low, high = stated["low"], stated["high"]
        if asked.group == SPEED:
            bands = same & (low < high) & np.isfinite(low) & np.isfinite(high)
            # A single band that opens the point governs all of it, and its other speeds are limits.
            same = bands if bands.sum() == bands[:opening].sum() == 1 else same & bands.any()
        elif asked.scale:
            continue
        if same.any() and not np.any(same & (low <= asked.high) & (asked.low <= high)):
            return True
    return False


def _lacks_measure(question: str, text: str) -> bool:
    """A thickness is asked for, say, and the point never speaks of one."""
    return any(measure.removesuffix("度") not in text for measure in _MEASURES.findall(question)[-1:])


def _lacks_key_word(evidence: Evidence, place: int, text: str) -> bool:
    """The question is about 焊接, say, and the point has neither the word nor one that stands for it."""
    query, bounds = evidence.query, evidence.signals.layout.point_pieces
    start = 0
    for word in query.words:
        if word in query.key_words and word not in text:
            matches = evidence.signals.matches[bounds[place] : bounds[place + 1], start : start + len(word)]
            if not matches[..., _STAND_INS].any(axis=0).all(axis=0).any():
                return True
        start += len(word) * (word != BREAK)
    return False


def _other_bound(question: str, text: str) -> bool:
    """The least is asked for and the point gives only the most, or the reverse."""
    floor, ceiling = bool(_FLOOR.search(text)), bool(_CEILING.search(text))
    return floor != ceiling and bool((_MOST if floor else _LEAST).search(question))
