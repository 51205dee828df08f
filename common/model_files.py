"""Where pretrained models and the files prepared from them are kept."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from common.errors import DownloadError
from common.progress import Progress

WEIGHTS = "model.safetensors"


def local_model(name: str) -> Path | None:
    """The folder of a model that is on this machine already. Never uses the network."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, local_files_only=True))
    except (OSError, ValueError):
        return None


def download_model(name: str, patterns: Sequence[str]) -> Path:
    """The folder of a model, after downloading its files that match the patterns if it is a hub name."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"无法下载模型“{name}”（{type(error).__name__}）。请检查名称和网络，或改用已放好模型文件的文件夹。"
        ) from error


def local_checkpoint(name: str) -> Path | None:
    """Like `local_model`, if the weights are there too."""
    folder = local_model(name)
    return folder if folder and (folder / WEIGHTS).is_file() else None


def fetch_checkpoint(name: str, stage: str, progress: Progress, others: Sequence[str] = ()) -> Path:
    """The folder of a network's configuration, weights and `others`. They are downloaded if need be."""
    if not (folder := local_checkpoint(name)):
        progress(stage, 0, 1)
        folder = download_model(name, ["config.json", *others, WEIGHTS])
        progress(stage, 1, 1)
    return folder


def prepared_folder(name: str) -> Path:
    """The folder for files converted from a model, shared by every home. It may not exist yet."""
    cache = Path(os.environ.get("RAILQA_CACHE") or user_cache_path("railqa", appauthor=False))
    return cache / re.sub(r"[^\w.-]+", "--", name).strip("-")
