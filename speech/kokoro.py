"""Kokoro, the natural voice, on ONNX Runtime."""

import json
from pathlib import Path

import numpy as np

from common.errors import ModelError
from common.model_files import local_model
from common.progress import Progress
from common.settings import Settings
from speech.downloading import download
from speech.sound import Samples, Sound

_RATE = 24_000
# A speaker has one style for each number of phonemes that the model can take.
_STYLES = 510
_MODEL_FILES = ("onnx/model.onnx", "tokenizer.json")
_PAUSES = str.maketrans("，。？！；：、", ",.?!;:,")
_SPEAKER_REMEDY = (
    "普通话音色也在 npm 包 kokoro-js 里：运行 npm pack kokoro-js 并解压，"
    "把 RAILQA_SPEAKER 设为其中的 voices 文件夹，再运行 railqa models fetch。"
)


def find_files(model: str, speaker: str) -> tuple[Path, Path] | None:
    """The model's folder and the speaker's file, if both are on this machine."""
    folder = local_model(model)
    if folder is None:
        return None
    voice = _speaker_file(folder, speaker)
    present = voice.is_file() and all((folder / name).is_file() for name in _MODEL_FILES)
    return (folder, voice) if present else None


def fetch(model: str, speaker: str, progress: Progress) -> None:
    """The speaker comes first: the 325 MB model is of no use without one."""
    wanted = ["tokenizer.json", f"voices/{Path(speaker).name}.bin"]
    if not _speaker_file(download(model, wanted, "下载朗读音色", progress), speaker).is_file():
        raise ModelError(f"找不到朗读模型“{model}”的音色“{speaker}”。{_SPEAKER_REMEDY}")
    download(model, _MODEL_FILES, "下载朗读模型", progress)
    if find_files(model, speaker) is None:
        raise ModelError(f"朗读模型“{model}”缺少 {' 或 '.join(_MODEL_FILES)}。请检查 RAILQA_KOKORO_MODEL。")


def missing(model: str, speaker: str) -> ModelError:
    return ModelError(
        f"找不到朗读模型“{model}”或它的音色“{speaker}”。"
        "请检查 RAILQA_SPEAKER 后运行 railqa models fetch，或把 RAILQA_VOICE 设为 system 只用系统语音。"
    )


def _speaker_file(folder: Path, speaker: str) -> Path:
    """A speaker is a name, a file, or a folder that holds the default speaker's file."""
    given = Path(speaker).expanduser()
    if given.is_dir():
        return given / f"{Settings.speaker}.bin"
    return given if given.suffix == ".bin" else folder / "voices" / f"{speaker}.bin"


class KokoroVoice:
    """Safe to share between threads."""

    def __init__(self, folder: Path, speaker: Path, threads: int = 0) -> None:
        from common.onnx_session import open_session

        try:
            self._session = open_session(folder / _MODEL_FILES[0], threads)
            self._ids = json.loads((folder / _MODEL_FILES[1]).read_bytes())["model"]["vocab"]
            self._styles = np.fromfile(speaker, dtype=np.float32).reshape(_STYLES, 1, 256)
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise ModelError(f"朗读模型“{folder}”或音色“{speaker}”已损坏。请删除后重新下载。") from error

    def synthesise(self, words: str) -> Sound:
        ids = [self._ids[phoneme] for phoneme in _phonemes(words) if phoneme in self._ids]
        parts = [ids[start : start + _STYLES - 1] for start in range(0, len(ids), _STYLES - 1)]
        return Sound(np.concatenate([np.zeros(0, np.float32), *map(self._run, parts)]), _RATE)

    def _run(self, ids: list[int]) -> Samples:
        inputs = {
            "input_ids": np.array([[0, *ids, 0]], dtype=np.int64),
            "style": self._styles[len(ids)],
            "speed": np.ones(1, dtype=np.float32),
        }
        return _trimmed(self._session.run(None, inputs)[0].ravel())


def _phonemes(words: str) -> str:
    from misaki.zh import ZHG2P

    from speech.pronunciation import pronounce

    return "".join(
        word.translate(_PAUSES) if isinstance(word, str) else " " + "".join(map(ZHG2P.py2ipa, word))
        for word in pronounce(words)
    ).strip()


def _trimmed(samples: Samples) -> Samples:
    """Kokoro leaves up to a second of silence at each end, which would part the pieces of a sentence."""
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[max(loud[0] - _RATE // 20, 0) : loud[-1] + _RATE // 5] if len(loud) else samples
