"""What a hands-free user may say instead of a question. Recognisers often misspell words so short."""

import re
from typing import Literal

import numpy as np

from qa.atoms import FIRST_CHINESE, to_codes
from qa.sounds import sound_table, sounds_of
from speech.mishearing import mishearing_costs

Command = Literal["whole", "repeat", "leave"]
_WORDINGS: dict[Command, list[str]] = {
    "whole": [
        verb + text for verb in ("", "读", "念", "说", "听", "读一下", "念一下") for text in ("全文", "原文")
    ],
    "repeat": ["再说一遍", "再说一次", "再读一遍", "再念一遍", "重复", "重复一遍", "重复一下"],
    "leave": ["退出", "再见"],
}


def spoken_command(heard: str) -> Command | None:
    said = re.sub(r"\W", "", heard).removeprefix("请")
    if re.fullmatch("[一-鿿]+", said):
        for command, wordings in _WORDINGS.items():
            if any(len(said) == len(wording) and _sounds_like(said, wording) for wording in wordings):
                return command
    return None


def _sounds_like(said: str, wording: str) -> bool:
    """Two syllables must sound the same, or 在线 would be 再见. More need only come near."""
    if len(wording) <= 2:
        sounds = sounds_of(to_codes(said + wording), sound_table())
        return np.array_equal(sounds[: len(said)], sounds[len(said) :])
    pairs = zip(said, wording, strict=True)
    return all(np.isfinite(mishearing_costs(heard)[ord(meant) - FIRST_CHINESE]) for heard, meant in pairs)
