"""How characters sound, without tones and with the usual accent confusions merged."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qa.atoms import FIRST_CHINESE, LAST_CHINESE

# Readings that are the usual ones on the railway, where the dictionary gives another first.
_READINGS = {"长": "chang", "调": "tiao", "弹": "tan", "重": "zhong", "砟": "zha", "轧": "ya", "地": "di"}


def blur(syllable: str) -> str:
    """One spelling for syllables that accents confuse: z/zh, c/ch, s/sh, n/l and the endings n/ng."""
    return re.sub(r"ng$", "n", re.sub(r"^n", "l", re.sub(r"^([zcs])h", r"\1", syllable)))


@cache
def sound_table() -> NDArray[np.uint16]:
    """A number for the sound of each Chinese character, and a last entry of 0 for every other atom."""
    from pypinyin.contrib.tone_convert import to_normal
    from pypinyin.pinyin_dict import pinyin_dict

    readings = [
        _READINGS.get(chr(code)) or pinyin_dict.get(code, "").split(",")[0]
        for code in range(FIRST_CHINESE, LAST_CHINESE + 1)
    ]
    blurred = {reading: blur(to_normal(reading)) for reading in set(readings) if reading}
    numbers = {sound: number for number, sound in enumerate(sorted(set(blurred.values())), 1)}
    return np.array([*(numbers[blurred[reading]] if reading else 0 for reading in readings), 0], np.uint16)


def sounds_of(codes: NDArray[np.uint32], table: NDArray[np.uint16]) -> NDArray[np.uint16]:
    # Codes below the first character wrap round to large numbers, so they too get the last entry.
    return table[np.minimum(codes - np.uint32(FIRST_CHINESE), len(table) - 1)]
