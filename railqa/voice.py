"""Hearing questions and speaking answers. Models load on first use, and only `fetch` downloads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from common.errors import InputError, RailQAError
from common.progress import Progress, silent
from common.settings import Settings
from knowledge_base.point import Point
from qa.reply import Reply
from speech.once import once
from speech.recogniser import Guess
from speech.recognisers import open_recogniser
from speech.script import script
from speech.sound import HEARING_RATE, Samples, Sound
from speech.voices import fetch_voice, open_voice

if TYPE_CHECKING:
    from speech.phrases import Phrases

# About 40 minutes of speech.
LONGEST_TEXT = 10_000


class Voice:
    """Safe to share between threads. `points` returns the same list until it or the `terms` change."""

    def __init__(
        self,
        settings: Settings,
        points: Callable[[], Sequence[Point]],
        terms: Callable[[], Sequence[str]] = list,
    ) -> None:
        self._settings = settings
        self._points = points
        self._terms = terms
        self._recogniser = once(lambda: open_recogniser(settings))
        self._synthesiser = once(lambda: open_voice(settings))
        self._phrases: tuple[Sequence[Point], Phrases] | None = None
        self._phrases_lock = Lock()

    def ready(self) -> bool:
        """Whether the recogniser's model is on this machine. Speaking needs none."""
        return self._recogniser().ready()

    def fetch(self, progress: Progress = silent) -> None:
        """Downloads and prepares the recogniser, and the natural voice if it can be had."""
        self._recogniser().fetch(progress)
        fetch_voice(self._settings, progress)
        self._synthesiser = once(lambda: open_voice(self._settings))

    def warm_up(self) -> None:
        """Loads what is on this machine, so that the first question is as quick as the rest.

        Faults are left for `hear` and `speak` to report.
        """
        from speech.restoring import restore

        with suppress(RailQAError):
            self.hear(Sound(np.zeros(HEARING_RATE, np.float32), HEARING_RATE).wav())
            restore([Guess("到岔", 0)], self._current_phrases())
        with suppress(RailQAError):
            next(self.speak("好"))

    def hear(self, audio: Path | bytes) -> str:
        """What was said, with the knowledge's terms restored by sound. Empty for silence or noise."""
        from speech.detection import stretches_of_speech
        from speech.recordings import read_recording

        samples = read_recording(audio)
        self._recogniser().load()
        return "，".join(filter(None, map(self._transcribe, stretches_of_speech(samples))))

    def listen(self) -> str:
        """Like `hear`, for the next thing said into this machine's microphone."""
        from speech.microphone import record_question

        self._recogniser().load()
        sound = record_question()
        return self.hear(sound.wav()) if sound else ""

    def speak(self, text: str) -> Iterator[Sound]:
        """The text piece by piece, the first one short. Each is synthesised when it is asked for."""
        from speech.pieces import split_into_pieces
        from speech.reading import read_aloud

        if len(text) > LONGEST_TEXT:
            raise InputError(f"要朗读的文字有 {len(text)} 字，最多 {LONGEST_TEXT} 字。请分段朗读。")
        words = read_aloud(text)
        if not words:
            raise InputError("没有可以朗读的文字。请输入汉字、数字或字母。")
        yield from map(self._synthesiser().synthesise, split_into_pieces(words))

    def say(self, text: str, out: Path) -> None:
        """Speaks to a WAV file."""
        wav = Sound.join(list(self.speak(text))).wav()
        try:
            out.write_bytes(wav)
        except OSError as error:
            raise InputError(
                f"无法写入“{out}”（{error.strerror}）。请检查文件夹是否存在、能否写入。"
            ) from error

    def play(self, text: str) -> None:
        """Speaks through this machine's loudspeaker."""
        from speech.microphone import play

        play(self.speak(text))

    @staticmethod
    def script(reply: Reply, whole: bool = False) -> str:
        """The words for `speak`: the short answer, or the whole point, and then the source."""
        return script(reply, whole)

    def _transcribe(self, speech: Samples) -> str:
        from speech.restoring import restore

        guesses = self._recogniser().recognise(speech)
        if not guesses or not any(map(str.isalnum, guesses[0].text)):
            return ""
        return restore(guesses, self._current_phrases())

    def _current_phrases(self) -> "Phrases":
        from speech.phrases import Phrases

        points = self._points()
        with self._phrases_lock:
            if self._phrases is None or self._phrases[0] is not points:
                texts = (
                    "\n".join((point.document, point.section, point.title, point.text, *point.questions))
                    for point in points
                )
                self._phrases = (points, Phrases(texts, self._terms()))
            return self._phrases[1]
