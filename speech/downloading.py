"""Downloading a model with progress in bytes, which the hub's client shows only on a terminal."""

import fnmatch
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Thread

from common.model_files import download_model
from common.progress import Progress

_POLL_SECONDS = 0.5


def download(name: str, patterns: Sequence[str], description: str, progress: Progress) -> Path:
    """Like `download_model`. Progress is the growth of the model's folder in the hub's cache."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    total = _bytes_listed(name, patterns)
    folder: Future[Path] = Future()

    def run() -> None:
        try:
            folder.set_result(download_model(name, patterns))
        except Exception as error:
            folder.set_exception(error)

    progress(description, 0, total)
    Thread(target=run, daemon=True).start()
    while not wait([folder], _POLL_SECONDS).done:
        progress(description, min(_bytes_cached(name), total - 1), total)
    path = folder.result()
    progress(description, total, total)
    return path


def _bytes_listed(name: str, patterns: Sequence[str]) -> int:
    """At least 1. If the hub cannot be reached, the download itself says so."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info

    try:
        listed = [file.rfilename for file in model_info(name, timeout=30).siblings or []]
        wanted = {file for pattern in patterns for file in fnmatch.filter(listed, pattern)}
        # Mirrors leave the sizes out of the list.
        return sum(get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in wanted) or 1
    except (OSError, ValueError):
        return 1


def _bytes_cached(name: str) -> int:
    from huggingface_hub import constants

    size = 0
    for blob in Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "blobs").glob("*"):
        # A file is renamed when it is complete.
        with suppress(FileNotFoundError):
            size += blob.stat().st_size
    return size
