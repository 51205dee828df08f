"""Speaks one JSON request from stdin to a file. A script, which imports nothing of the project."""

import json
import re
import sys
import threading

import pyttsx3

# espeak-ng's plain `cmn` voice reads pinyin as English.
_PINYIN_VOICE = "sit/cmn-Latn-pinyin"
_MANDARIN = re.compile(r"zh[-_]cn|chinese \(simplified", re.IGNORECASE)
_WORDS_A_MINUTE = 170


def main() -> None:
    request = json.load(sys.stdin)
    engine = pyttsx3.init()
    voices = engine.getProperty("voices")
    if any(voice.id.lower() == _PINYIN_VOICE.lower() for voice in voices):
        name, text = _PINYIN_VOICE, request["pinyin"]
    else:
        name = next(v.id for v in voices if _MANDARIN.search(f"{v.id} {v.name} {v.languages}"))
        text = request["words"]
    engine.setProperty("voice", name)
    engine.setProperty("rate", _WORDS_A_MINUTE)
    finished = threading.Event()
    engine.connect("finished-utterance", lambda name, completed: finished.set())
    engine.save_to_file(text, request["out"])
    engine.runAndWait()
    if name == _PINYIN_VOICE:
        # espeak-ng may still be writing, on a thread of its own.
        finished.wait()


if __name__ == "__main__":
    main()
