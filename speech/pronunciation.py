"""The syllables of Mandarin text, for the voices that cannot choose between a character's readings."""

import re

from pypinyin import Style, lazy_pinyin

from speech.dictionary import general_words, split_words

# Letters as Mandarin speakers name them.
_LETTERS = dict(
    zip(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "ei1,bi4,xi1,di4,yi4,ai2 fu5,ji4,ai2 chi5,ai4,zhei4,kei4,ai2 le5,ai2 mu5,en1,ou1,pi4,kou4,a4 er5,"
        "ai2 si5,ti4,you1,wei1,da2 bu5 liu5,ai2 ke4 si5,wai4,zei4".split(","),
        strict=True,
    )
)
# The dictionary's first reading of these characters is rare in specifications.
_ALONE = {"长": "chang2", "为": "wei2", "应": "ying1", "处": "chu4", "差": "cha1", "曲": "qu1", "更": "geng1"}
_PHRASES = {
    "砟": "zha3",
    "长轨": "chang2 gui3",
    "轨长": "gui3 chang2",
    "长钢": "chang2 gang1",
    "弦长": "xian2 chang2",
    "长弦": "chang2 xian2",
    "长大": "chang2 da4",
    "车长": "che1 zhang3",
    "工长": "gong1 zhang3",
    "段长": "duan4 zhang3",
    "调车": "diao4 che1",
    "调高": "tiao2 gao1",
    "调距": "tiao2 ju4",
    "轧制": "zha2 zhi4",
    "热轧": "re4 zha2",
    "轧痕": "zha2 hen2",
    "不得": "bu4 de2",
    "应为": "ying1 wei2",
    "不应": "bu4 ying1",
    "处以": "chu3 yi3",
    "并处": "bing4 chu3",
    "高差": "gao1 cha1",
    "之差": "zhi1 cha1",
    "铺轨": "pu1 gui3",
    "换铺": "huan4 pu1",
    "塞尺": "sai1 chi3",
    "量测": "liang2 ce4",
    "转辙": "zhuan3 zhe2",
}
_PHRASE = re.compile("|".join(_PHRASES))
_DIGITS = set("零一二三四五六七八九十点")


def pronounce(text: str) -> list[list[str] | str]:
    """Each word as a list of syllables with tone numbers, and each pause as its punctuation mark."""
    syllables = _syllables(text)
    spoken: list[list[str] | str] = []
    for word, start, end in general_words().tokenize(text):
        if sounds := " ".join(syllables[start:end]).split():
            spoken.append(sounds)
        elif word in "，。？！；：、":
            spoken.append(word)
    return spoken


def _syllables(text: str) -> list[str]:
    """What each character sounds like, which is nothing for punctuation."""
    syllables: list[str] = []
    for word in split_words(text):
        syllables += [_ALONE[word]] if word in _ALONE else _dictionary_syllables(word)
    for found in _PHRASE.finditer(text):
        syllables[found.start() : found.end()] = _PHRASES[found[0]].split()
    for at, character in enumerate(text):
        if character == "一":
            syllables[at] = _tone_of_one(text[at - 1 : at], text[at + 1 : at + 2], syllables[at])
    return syllables


def _dictionary_syllables(word: str) -> list[str]:
    return lazy_pinyin(
        word,
        style=Style.TONE3,
        neutral_tone_with_five=True,
        errors=lambda other: [_LETTERS.get(character.upper(), "") for character in other],
    )


def _tone_of_one(before: str, after: str, usual: str) -> str:
    """一 falls before 百 and 千, and keeps its level tone as a digit or an ordinal."""
    if after in ("百", "千"):
        return "yi4"
    return "yi1" if before in _DIGITS or after in _DIGITS or before == "第" else usual
