"""Speaks one JSON request from stdin to a file. A script, which imports nothing of the project."""

import json
import re
import sys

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
    engine.save_to_file(text, request["out"])
    if name == _PINYIN_VOICE:
        # This loop ends once the file is written. `runAndWait` would first stop espeak-ng, which
        # drops the rate if its thread has not yet set it.
        engine.startLoop()
    else:
        engine.runAndWait()


if __name__ == "__main__":
    main()
