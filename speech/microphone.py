"""The machine's own microphone and loudspeaker, for the hands-free mode."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from common.errors import InputError
from speech.detection import speech_spans
from speech.recordings import LONGEST_SECONDS, TooLongError
from speech.sound import HEARING_RATE, Samples, Sound

_BLOCK = HEARING_RATE // 4
# A question ends when this much has passed without speech.
_PAUSE = HEARING_RATE
_LEAD_IN = 2 * HEARING_RATE


def record_question() -> Sound | None:
    """Waits for somebody to speak and to stop. The microphone is closed again before any answer plays."""
    with closing(_microphone_blocks()) as blocks:
        return first_utterance(blocks)


def first_utterance(blocks: Iterable[Samples]) -> Sound | None:
    """The blocks from just before the first speech to the pause after it, or None if they end first."""
    held = np.zeros(0, np.float32)
    speaking = False
    for block in blocks:
        held = np.concatenate([held, block])
        # Only the end is examined, so that a long question costs no more per block than a short one.
        recent = held[-_LEAD_IN:]
        spans = speech_spans(recent, margin_ms=0)
        speaking = speaking or bool(spans)
        paused = not spans or len(recent) - spans[-1].stop >= _PAUSE
        if not speaking:
            held = recent
        elif len(held) > LONGEST_SECONDS * HEARING_RATE:
            raise TooLongError
        elif paused:
            return Sound(held, HEARING_RATE)
    return None


def play(pieces: Iterable[Sound]) -> None:
    """Each piece plays while the next is being synthesised."""
    with _device("扬声器") as device:
        for piece in pieces:
            device.wait()
            device.play(piece.samples, piece.rate)
        device.wait()


def _microphone_blocks() -> Generator[Samples, None, None]:
    with (
        _device("麦克风") as device,
        device.InputStream(samplerate=HEARING_RATE, channels=1, dtype="float32") as stream,
    ):
        while True:
            yield stream.read(_BLOCK)[0][:, 0]


@contextmanager
def _device(name: str) -> Iterator[Any]:
    try:
        import sounddevice
    except OSError as error:
        raise InputError(
            f"无法使用{name}：缺少 PortAudio。Linux 请运行 sudo apt install libportaudio2。"
        ) from error
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise InputError(
            f"无法使用{name}（{error}）。请检查它是否接好，以及系统是否允许终端使用它。"
        ) from error
