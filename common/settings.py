"""Settings. Each is read from the environment variable RAILQA_<NAME>."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Settings:
    """Every model is a hub name or a folder."""

    teacher: str = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
    # "whisper" or "vosk".
    recogniser: str = "whisper"
    whisper_model: str = "openai/whisper-small"
    vosk_model: str = "vosk-model-small-cn-0.22"
    # "kokoro", "system", or "auto" for Kokoro when its files are present.
    voice: str = "auto"
    kokoro_model: str = "onnx-community/Kokoro-82M-v1.0-ONNX"
    # One of Kokoro's speakers, or the path of its .bin file.
    speaker: str = "zf_xiaoxiao"

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {field.name: os.environ.get(f"RAILQA_{field.name.upper()}") for field in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value})


def find_home(home: str | Path | None = None) -> Path:
    """The given folder, else RAILQA_HOME, else the platform's data folder."""
    return Path(
        home or os.environ.get("RAILQA_HOME") or user_data_path("railqa", appauthor=False)
    ).expanduser()
