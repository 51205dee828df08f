"""The operating system's Mandarin voice, through pyttsx3. It needs no model."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from common.errors import InputError, ModelError
from speech.sound import Sound

_RATE = 22_050
_TIMEOUT_SECONDS = 20
_WORKER = Path(__file__).with_name("system_voice_worker.py")


class SystemVoice:
    """Runs each piece in a process of its own: an engine hangs when it is shared or saves twice."""

    def synthesise(self, words: str) -> Sound:
        from speech.pronunciation import pronounce
        from speech.recordings import read_recording

        pinyin = " ".join(word if isinstance(word, str) else " ".join(word) for word in pronounce(words))
        if not pinyin:
            return Sound(np.zeros(0, np.float32), _RATE)
        with TemporaryDirectory() as folder:
            out = Path(folder, "speech.wav")
            request = json.dumps({"words": words, "pinyin": pinyin, "out": str(out)})
            try:
                subprocess.run(
                    [sys.executable, "-P", _WORKER],
                    input=request.encode(),
                    capture_output=True,
                    timeout=_TIMEOUT_SECONDS,
                    check=True,
                )
                # macOS writes AIFF, whatever the file is called.
                return Sound(read_recording(out, _RATE), _RATE)
            except (subprocess.SubprocessError, InputError) as error:
                raise ModelError(
                    "系统的普通话语音无法使用。Linux 请安装 espeak-ng（sudo apt install espeak-ng）；"
                    "Windows 和 macOS 请在系统设置里添加简体中文语音。"
                ) from error
