"""The interface that the recognisers share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from common.errors import ModelError
from common.progress import Progress

if TYPE_CHECKING:
    from speech.sound import Samples


@dataclass(frozen=True)
class Guess:
    """One possible transcript. The score is a log-probability, up to a constant."""

    text: str
    score: float


class Recogniser(Protocol):
    """Cheap to construct and safe to share between threads."""

    def ready(self) -> bool:
        """Whether the model is on this machine."""

    def fetch(self, progress: Progress) -> None:
        """Downloads and prepares the model, unless that is done."""

    def load(self) -> object:
        """Reads the model into memory, once."""

    def recognise(self, speech: "Samples") -> list[Guess]:
        """Guesses at up to 30 s of speech, best first."""


def not_fetched(model: str) -> ModelError:
    return ModelError(f"语音识别模型“{model}”还没有准备好。请先运行 railqa models fetch，或改用文字提问。")


def damaged(folder: object) -> ModelError:
    return ModelError(f"“{folder}”里的语音识别模型不完整或已损坏。请删除后重新运行 railqa models fetch。")
