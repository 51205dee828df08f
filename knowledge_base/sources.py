"""Choosing the reader for a file."""

from pathlib import Path

from common.errors import InputError
from common.progress import Progress, silent
from knowledge_base.entries import Reading
from knowledge_base.point_tables import read_rows


def read_points(path: Path, document: str = "", progress: Progress = silent) -> Reading:
    reading = read_rows(path, document)
    if not reading.entries:
        raise InputError(
            f"{path.name} 里没有可导入的内容。{''.join(reading.notes) or '请检查是否选错了文件。'}"
        )
    return reading
