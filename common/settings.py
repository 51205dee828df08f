"""Settings. Each is read from the environment variable RAILQA_<NAME>."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Settings:
    """Every model is a hub name or a folder."""

    # Several may be joined by commas, and the first that can be had is used. "none" trains without one.
    teacher: str = (
        "sentence-transformers/paraphrase-multilingual-mpnet-base-v2,"
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    # "whisper" or "vosk".
    recogniser: str = "whisper"
    whisper_model: str = "openai/whisper-small"
    vosk_model: str = "vosk-model-small-cn-0.22"
    # "kokoro", "system", or "auto" for Kokoro when its files are present.
    voice: str = "auto"
    kokoro_model: str = "onnx-community/Kokoro-82M-v1.0-ONNX"
    # One of Kokoro's speakers, the path of its .bin file, or a folder that holds the default one.
    speaker: str = "zf_xiaoxiao"
    # The pretrained BERT of entity extraction, and the ResNet of corrosion grading.
    entity_backbone: str = "google-bert/bert-base-chinese"
    corrosion_backbone: str = "microsoft/resnet-50"
    # By how many per cent an annotated corpus must grow before its model is trained again.
    retrain_growth: str = "20"
    # The PostgreSQL database that several servers share. Without one, the data is a SQLite file in the home.
    database_url: str = field(default="", repr=False)
    # The addresses of reverse proxies, joined by commas. Only these may say where a request came from.
    proxies: str = ""

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {each.name: os.environ.get(f"RAILQA_{each.name.upper()}") for each in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value})


def find_home(home: str | Path | None = None) -> Path:
    """The given folder, else RAILQA_HOME, else the platform's data folder."""
    return Path(
        home or os.environ.get("RAILQA_HOME") or user_data_path("railqa", appauthor=False)
    ).expanduser()
