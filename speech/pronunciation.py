"""The syllables of Mandarin text, for the voices that cannot choose between a character's readings."""

import re

from pypinyin import Style, lazy_pinyin

from speech.dictionary import general_words, split_words

# Letters as Mandarin speakers name them.
_LETTERS = {
    "A": "ei1", "B": "bi4", "C": "xi1", "D": "di4", "E": "yi4", "F": "ai2 fu5", "G": "ji4", "H": "ai2 chi5",
    "I": "ai4", "J": "zhei4", "K": "kei4", "L": "ai2 le5", "M": "ai2 mu5", "N": "en1", "O": "ou1",
    "P": "pi4", "Q": "kou4", "R": "a4 er5", "S": "ai2 si5", "T": "ti4", "U": "you1", "V": "wei1",
    "W": "da2 bu5 liu5", "X": "ai2 ke4 si5", "Y": "wai4", "Z": "zei4",
}  # fmt: skip
# The dictionary errs on these characters in specifications. Each has its usual reading there,
# and its other readings with the words that take them.
_READINGS: dict[str, tuple[str, dict[str, str]]] = {
    "长": ("chang2", {"zhang3": "班长|站长|列车长|工长|队长|局长|组长|部长|市长|县长|司机长|增长|生长|成长"}),
    "调": ("tiao2", {"diao4": "调[查度车配换拨动头用离研任机取阅]|[强抽借]调"}),
    "为": ("wei2", {"wei4": "为了|因为|为什么|为[啥何此]"}),
    "弹": ("tan2", {"dan4": "弹药|[子炸]弹"}),
    "差": ("cha1", {"cha4": "差不多|差多少|[较变太相]差", "chai1": "出差|差旅"}),
    "行": ("xing2", {"hang2": "行业|银行|行列式"}),
    "铺": ("pu1", {"pu4": "[卧店商床]铺|铺位"}),
    "曲": ("qu1", {"qu3": "[歌乐]曲"}),
    "切": ("qie1", {"qie4": "[一密确迫]切|切[实记勿忌]"}),
    "轧": ("zha2", {"ya4": "[碾挤]轧|轧[伤死]"}),
    "塞": ("sai1", {"se4": "[闭堵阻]塞"}),
    "校": ("jiao4", {"xiao4": "[学院高]校|校[园车长]"}),
    "砟": ("zha3", {}),
    "乘": ("cheng2", {}),
    "磨": ("mo2", {}),
    "落": ("luo4", {}),
}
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
    syllables = [syllable for word in split_words(text) for syllable in _dictionary_syllables(word)]
    for at, character in enumerate(text):
        if character in _READINGS:
            syllables[at] = _trade_reading(text, at)
        elif character == "一":
            syllables[at] = _tone_of_one(text[at - 1 : at], text[at + 1 : at + 2], syllables[at])
    return syllables


def _trade_reading(text: str, at: int) -> str:
    usual, others = _READINGS[text[at]]
    for reading, words in others.items():
        if any(found.start() <= at < found.end() for found in re.finditer(words, text)):
            return reading
    return usual


def _dictionary_syllables(word: str) -> list[str]:
    if re.fullmatch("[一-鿿]+", word):
        syllables = lazy_pinyin(word, style=Style.TONE3, neutral_tone_with_five=True, errors="ignore")
        if len(syllables) == len(word):
            return syllables
    if len(word) > 1:
        return [syllable for character in word for syllable in _dictionary_syllables(character)]
    return [_LETTERS.get(word, "")]


def _tone_of_one(before: str, after: str, usual: str) -> str:
    """一 falls before 百 and 千, and keeps its level tone as a digit or an ordinal."""
    if after in ("百", "千"):
        return "yi4"
    return "yi1" if before in _DIGITS or after in _DIGITS or before == "第" else usual
