"""Putting a prepared model into the cache whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from common.errors import StorageError


@contextmanager
def installing(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which becomes `folder` if no error occurs."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            yield draft
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    except OSError as error:
        raise StorageError(
            f"无法把模型写入“{folder}”（{error.strerror}）。"
            "请检查磁盘空间和权限，或用 RAILQA_CACHE 另选文件夹。"
        ) from error
