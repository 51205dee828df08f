"""What is remembered of each conversation, and how a user picks one of the choices offered."""

import hashlib
import re
import time
from collections import OrderedDict
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

from qa.atoms import to_atoms
from qa.conditions import labels
from qa.normalise import normalise
from qa.reply import Choice

MOST_CONVERSATIONS = 10_000
FORGET_AFTER_SECONDS = 30 * 60
_ORDINAL = re.compile(
    r"(?:我?[选要看]|就是?|是)?(?:第([1-3])[个种项条]?|([1-3一二三])[个项号]?|(最后|后面|后)|(前面|前|头))(?:那|一){0,2}[个者]?[吧啊的呀]?"
)
_ANY_ORDINAL = re.compile(
    r"(?:我?[选要看]|就是?|是)?(?:第\d+[个种项]?|\d个?都要|[一二三四五六七八九])[吧啊的呀呢]?"
)
_NOT_THAT = re.compile(r"(?:我?[问说]的)?(?:不是|不要|不对,?不是)([^,]{1,12})")
_NONE = re.compile(r"(?:都|全)?不(?:是|对)[的啊呀]?|都没有")
_STEP = re.compile(
    r"(?:那么?|再|接着)?[看读念说]?([上前下后])[面边]?[那的]?[一1]?条(?:[是说讲]的?[什啥]么?|的?内容)?[呢吧啊]?"
)
_FILLER = re.compile(r"^(?:我?[问说]的是|我?[选要]|就?是)|(?:的|那个|那种|那条)*[吧啊呀]?$")


@dataclass(frozen=True)
class Turn:
    """The last question, whole and normalised, the best point for it, and any choices still open."""

    question: str
    point_id: str
    choices: tuple[Choice, ...] = ()


class Conversations:
    """The last turn of each recent conversation. Safe to share between threads."""

    def __init__(self) -> None:
        self._turns: OrderedDict[str, tuple[float, Turn | None]] = OrderedDict()
        self._lock = Lock()

    def last(self, key: str) -> Turn | None:
        with self._lock:
            when, turn = self._turns.get(key, (0.0, None))
        return turn if time.time() - when < FORGET_AFTER_SECONDS else None

    def time_of(self, key: str) -> float:
        with self._lock:
            return self._turns.get(key, (0.0, None))[0]

    def record(self, key: str, turn: Turn | None) -> None:
        with self._lock:
            self._turns[key] = (time.time(), turn)
            self._turns.move_to_end(key)
            if len(self._turns) > MOST_CONVERSATIONS:
                self._turns.popitem(last=False)


def key_digest(key: str) -> str:
    """A conversation's key as it is stored. It may name an account, which must not be tied to a question."""
    return hashlib.sha256(ascii(key).encode()).hexdigest()


# One question is checked against several kinds of reply in a row.
@lru_cache(maxsize=16)
def _bare(words: str) -> str:
    return normalise(words).strip(" ,.。!?、")


def rejects_all(words: str) -> bool:
    return bool(_NONE.fullmatch(_bare(words)))


def is_ordinal(words: str) -> bool:
    """Whether the words can only be a reply to choices, as 第二个 or 两个都要."""
    return bool(_ANY_ORDINAL.fullmatch(_bare(words)))


def turned_down(words: str) -> str:
    """What follows 不是 or 不要, or else nothing."""
    found = _NOT_THAT.fullmatch(_bare(words))
    return found[1] if found else ""


def step_asked(words: str) -> int:
    """1 for 下一条, -1 for 上一条, and otherwise 0."""
    found = _STEP.fullmatch(_bare(words))
    return 0 if found is None else 1 if found[1] in "下后" else -1


def picked(words: str, choices: tuple[Choice, ...]) -> Choice | None:
    """The one choice that the words name: by its label, its place, its condition or a phrase of it."""
    bare = _bare(words)
    if tapped := [choice for choice in choices if _bare(choice.label) == bare]:
        return tapped[0]
    if len(choices) == 1 and re.fullmatch(r"(?:是|对|嗯|好|没错|就是)(?:的|这个|它)?[啊呀]?", bare):
        return choices[0]
    if found := _ORDINAL.fullmatch(bare):
        number = (
            "123一二三".index(found[1] or found[2]) % 3
            if found[1] or found[2]
            else len(choices) - 1
            if found[3]
            else 0
        )
        return choices[number] if number < len(choices) else None
    if bare.endswith("呢"):
        return None
    phrase = _FILLER.sub("", bare)
    stated = labels(phrase)
    # Words beyond the conditions make a new question of it.
    only_conditions = stated and len(phrase) - sum(len(spelling) for spelling, _ in stated) <= 2
    for texts in ([choice.label for choice in choices], [choice.point.text for choice in choices]):
        named = [
            choice
            for choice, text in zip(choices, map(normalise, texts), strict=True)
            if (only_conditions and {c for _, c in stated} <= {c for _, c in labels(text)})
            or (len(phrase) > 1 and to_atoms(phrase) in to_atoms(text))
        ]
        if len(named) == 1:
            return named[0]
    return None
