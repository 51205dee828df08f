"""Settings. Each is read from the environment variable RAILQA_<NAME>."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Settings:
    """Every model is a hub name or a folder."""

    teacher: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {field.name: os.environ.get(f"RAILQA_{field.name.upper()}") for field in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value})


def find_home(home: str | Path | None = None) -> Path:
    """The given folder, else RAILQA_HOME, else the platform's data folder."""
    return Path(home or os.environ.get("RAILQA_HOME") or user_data_path("railqa", appauthor=False)).expanduser()
