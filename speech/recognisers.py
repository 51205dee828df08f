"""The choice between the recognisers."""

from common.errors import InputError
from common.settings import Settings
from speech.recogniser import Recogniser


def open_recogniser(settings: Settings) -> Recogniser:
    from speech.vosk_recogniser import VoskRecogniser
    from speech.whisper_recogniser import WhisperRecogniser

    if settings.recogniser == "whisper":
        return WhisperRecogniser(settings.whisper_model)
    if settings.recogniser == "vosk":
        return VoskRecogniser(settings.vosk_model)
    raise InputError(f"RAILQA_RECOGNISER 不能是“{settings.recogniser}”。请设为 whisper 或 vosk。")
