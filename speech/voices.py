"""The interface that the voices share, and the choice between them."""

import logging
from typing import Protocol

from common.errors import InputError, ModelError
from common.progress import Progress
from common.settings import Settings
from speech import kokoro
from speech.sound import Sound
from speech.system_voice import SystemVoice

_log = logging.getLogger(__name__)


class Synthesiser(Protocol):
    """Safe to share between threads."""

    def synthesise(self, words: str) -> Sound:
        """Takes one piece of what `read_aloud` wrote."""


def open_voice(settings: Settings) -> Synthesiser:
    if _wants_kokoro(settings) and (files := kokoro.find_files(settings.kokoro_model, settings.speaker)):
        return kokoro.KokoroVoice(*files)
    if settings.voice == "kokoro":
        raise kokoro.missing(settings.kokoro_model, settings.speaker)
    return SystemVoice()


def fetch_voice(settings: Settings, progress: Progress) -> None:
    """Gets Kokoro if it can be had. Otherwise says which voice will speak, or what it lacks."""
    if _wants_kokoro(settings):
        try:
            if not kokoro.find_files(settings.kokoro_model, settings.speaker):
                kokoro.fetch(settings.kokoro_model, settings.speaker, progress)
            return
        except ModelError as error:
            if settings.voice == "kokoro":
                raise
            _log.warning("没有取得自然语音，朗读将使用系统语音。%s", error)
    try:
        SystemVoice().synthesise("好")
    except ModelError as error:
        _log.warning("%s", error)


def _wants_kokoro(settings: Settings) -> bool:
    if settings.voice not in ("auto", "kokoro", "system"):
        raise InputError(f"RAILQA_VOICE 不能是“{settings.voice}”。请设为 auto、kokoro 或 system。")
    return settings.voice != "system"
