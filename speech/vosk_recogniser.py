"""Vosk, the small recogniser for weak machines."""

import json
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from common.errors import ModelError
from common.model_files import prepared_folder
from common.progress import Progress
from speech.installing import installing
from speech.once import once
from speech.recogniser import Guess, damaged, not_fetched
from speech.sound import HEARING_RATE, Samples, Sound

MODELS_URL = "https://alphacephei.com/vosk/models/"
# A quarter of a second of 16-bit samples.
_BLOCK_BYTES = HEARING_RATE // 2


class VoskRecogniser:
    """Takes a model's folder, or its name in Vosk's list, such as vosk-model-small-cn-0.22."""

    def __init__(self, model: str) -> None:
        self._name = model
        given = Path(model).expanduser()
        self._folder = given if given.is_dir() else prepared_folder(model)
        self._model = once(self._read_model)

    def ready(self) -> bool:
        return self._folder.is_dir()

    def fetch(self, progress: Progress) -> None:
        """Vosk's own download has no timeout, prints to stdout, and ends the process on an unknown name."""
        if self.ready():
            return
        with installing(self._folder) as draft:
            archive = draft.with_name("model.zip")
            try:
                _download(f"{MODELS_URL}{quote(self._name)}.zip", archive, progress)
                with zipfile.ZipFile(archive) as files:
                    files.extractall(draft.parent)
                for part in (draft.parent / self._name).iterdir():
                    part.rename(draft / part.name)
            except (OSError, zipfile.BadZipFile) as error:
                raise ModelError(
                    f"无法从 {MODELS_URL} 下载模型“{self._name}”（{type(error).__name__}）。"
                    "请检查名称和网络，或把 RAILQA_VOSK_MODEL 设为解压好的模型文件夹。"
                ) from error

    def load(self) -> object:
        return self._model()

    def recognise(self, speech: Samples) -> list[Guess]:
        """No grammar is set, since it would shut out every word but its own."""
        from vosk import KaldiRecognizer

        # A model may be shared between threads, but a recogniser may not.
        recogniser = KaldiRecognizer(self._model(), HEARING_RATE)
        pcm = Sound(speech, HEARING_RATE).pcm()
        results = [
            recogniser.Result()
            for start in range(0, len(pcm), _BLOCK_BYTES)
            if recogniser.AcceptWaveform(pcm[start : start + _BLOCK_BYTES])
        ]
        results.append(recogniser.FinalResult())
        text = " ".join(json.loads(result)["text"] for result in results).replace("[unk]", "").strip()
        return [Guess(text, 0.0)] if text else []

    def _read_model(self) -> Any:
        if not self.ready():
            raise not_fetched(self._name)
        import vosk

        vosk.SetLogLevel(-1)
        try:
            return vosk.Model(str(self._folder))
        except Exception as error:  # Vosk raises nothing narrower.
            raise damaged(self._folder) from error


def _download(url: str, out: Path, progress: Progress) -> None:
    import requests

    with requests.get(url, stream=True, timeout=30) as response, out.open("wb") as file:
        response.raise_for_status()
        for block in response.iter_content(1 << 20):
            file.write(block)
            progress(
                "下载语音识别模型", file.tell(), int(response.headers.get("Content-Length", file.tell()))
            )
