"""The interface that the voices share, and the choice between them."""

from typing import Protocol

from common.errors import InputError
from common.progress import Progress
from common.settings import Settings
from speech import kokoro
from speech.sound import Sound
from speech.system_voice import SystemVoice


class Synthesiser(Protocol):
    """Safe to share between threads."""

    def synthesise(self, words: str) -> Sound:
        """Takes one piece of what `read_aloud` wrote."""


def open_voice(settings: Settings) -> Synthesiser:
    if settings.voice not in ("auto", "kokoro", "system"):
        raise InputError(f"RAILQA_VOICE 不能是“{settings.voice}”。请设为 auto、kokoro 或 system。")
    if settings.voice != "system" and (files := kokoro.find_files(settings.kokoro_model, settings.speaker)):
        return kokoro.KokoroVoice(*files)
    if settings.voice == "kokoro":
        raise kokoro.missing(settings.kokoro_model, settings.speaker)
    return SystemVoice()


def fetch_voice(settings: Settings, progress: Progress) -> None:
    if settings.voice != "system" and not kokoro.find_files(settings.kokoro_model, settings.speaker):
        kokoro.fetch(settings.kokoro_model, settings.speaker, progress)
