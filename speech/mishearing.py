"""How unlikely it is that one character was said when another was written down.

Costs are negative natural logarithms of probability, so they add up along a phrase.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from pypinyin.contrib.tone_convert import to_finals, to_initials, to_tone3
from pypinyin.pinyin_dict import pinyin_dict

from qa.atoms import FIRST_CHINESE, LAST_CHINESE
from qa.sounds import blur

_HOMOPHONE = 1.5
_FUNCTION_WORD = 4.0
# Small, because regional accents change tones above all.
_OTHER_TONE = 0.5
_ACCENT = 2.0
_NEAR_SOUND = 4.0
_RARE_READING = 4.0
_READINGS = 3
# Recognisers seldom write these wrongly, and losing a 不 turns a question round.
_FUNCTION_WORDS = "的了着是不没在和由有"
# The second reading of these is as common as the first. Other characters' are rare.
_TWO_READINGS = "长调重行弹得地还都传率薄轧着卡塞差藏朝降校系便模"
# Beyond the accents that `blur` merges, these are easily confused in noise.
_NEAR_INITIALS = "b p|d t|b d g|g k h|f h|j q x|z c s zh ch sh|j zh|q ch|x sh|m n|l r"
_NEAR_FINALS = (
    "i v|in vn ian|ian van ie|an ai a|ao ou|uo o e ou|u uo ong|uen ong uan|en an|ei uei|iao iou|e a"
)


@cache
def _readings() -> tuple[list[str], NDArray[np.intp]]:
    """Every syllable, and each character's readings as positions in that list, or -1."""
    listed = [
        pinyin_dict.get(code, "").split(",")[:_READINGS] for code in range(FIRST_CHINESE, LAST_CHINESE + 1)
    ]
    syllables = sorted({reading for readings in listed for reading in readings if reading})
    numbers = {syllable: number for number, syllable in enumerate(syllables)}
    rows = [[numbers.get(reading, -1) for reading in (*readings, "", "")[:_READINGS]] for readings in listed]
    return [to_tone3(syllable, neutral_tone_with_five=True) for syllable in syllables], np.array(
        rows
    ).T.copy()


@cache
def _rarities() -> NDArray[np.float32]:
    """The cost of each reading of each character."""
    costs = np.full(_readings()[1].shape, _RARE_READING, np.float32)
    costs[0] = costs[1, [ord(character) - FIRST_CHINESE for character in _TWO_READINGS]] = 0
    return costs


@cache
def _parts() -> tuple[NDArray[np.str_], ...]:
    """Of every syllable: its spelling, that with accents merged, its initial, its final and its tone."""
    rows = [(s[:-1], blur(s[:-1]), to_initials(s), to_finals(s), s[-1]) for s in _readings()[0]]
    return tuple(np.array(rows).T)


def _near(part: str, groups: str) -> list[str]:
    return [other for group in groups.split("|") if part in group.split() for other in group.split()]


@cache
def _syllable_costs(heard: int) -> NDArray[np.float32]:
    """The cost of each syllable being heard as this one, and a last entry for no syllable."""
    plain, blurred, initial, final, tone = _parts()
    near = (final == final[heard]) & np.isin(initial, _near(initial[heard], _NEAR_INITIALS))
    near |= (initial == initial[heard]) & np.isin(final, _near(final[heard], _NEAR_FINALS))
    costs = np.select(
        [plain == plain[heard], blurred == blurred[heard], near], [0, _ACCENT, _NEAR_SOUND], np.inf
    )
    return np.append(costs + _HOMOPHONE + _OTHER_TONE * (tone != tone[heard]), np.inf).astype(np.float32)


@lru_cache(maxsize=256)
def mishearing_costs(heard: str) -> NDArray[np.float32]:
    """A cost for each Chinese character, in code order. It is infinite for those that sound different."""
    readings = _readings()[1]
    position = ord(heard) - FIRST_CHINESE
    costs = np.full(readings.shape[1], np.inf, np.float32)
    for syllable, rarity in zip(readings[:, position], _rarities()[:, position], strict=True):
        if syllable >= 0:
            costs = np.minimum(
                costs, (_syllable_costs(int(syllable))[readings] + _rarities()).min(axis=0) + rarity
            )
    costs += _FUNCTION_WORD * (heard in _FUNCTION_WORDS)
    costs[position] = 0
    return costs
