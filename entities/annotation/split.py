"""The 3:1:1 split. It depends on the text alone, so no sentence ever changes sides."""

import hashlib
import unicodedata

PARTS = {"train": "训练集", "validation": "验证集", "test": "测试集"}
_FIFTHS = ("train", "train", "train", "validation", "test")


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def part_of(text: str) -> str:
    """Texts that differ only in spacing, punctuation, case or width stay together."""
    wording = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
    return _FIFTHS[int(digest_of(wording), 16) % len(_FIFTHS)]
