"""Writes synthetic specimens, with which to try the grading path. They say nothing of real bars."""

from pathlib import Path

import numpy as np

from common.errors import InputError, StorageError
from common.progress import Progress, silent
from corrosion.grades import BAND, GRADES, nominal_mass
from corrosion.parallel import on_every_core
from corrosion.photographs import FACES, SYNTHETIC
from corrosion.rendering import corroded_surface, photograph
from corrosion.specimen_table import HEADER
from knowledge_base.tables import write_table

TABLE = "合成试件.csv"
_DIAMETERS = (12, 14, 16)


def write_specimens(folder: Path, count: int, seed: int = 0, progress: Progress = silent) -> Path:
    """Four photographs of each of `count` bars, spread over the grades. Returns their table."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} 里已经有文件。合成样本不能和真实照片混放，请指定一个新的文件夹。")
        rows = list(on_every_core(lambda n: _write(folder, n, seed), range(count), progress, "生成合成钢筋"))
    except OSError as error:
        raise StorageError(f"无法写入 {folder}（{error.strerror}）。请换一个文件夹。") from error
    write_table(folder / TABLE, HEADER[:4], rows)
    return folder / TABLE


def _write(folder: Path, number: int, seed: int) -> tuple[str, int, int, float]:
    random = np.random.default_rng([seed, number])
    grade = (number + seed) % len(GRADES)
    loss = BAND * (grade + random.uniform(0.01, 3 if grade == len(GRADES) - 1 else 0.99))
    diameter, length = int(random.choice(_DIAMETERS)), int(random.integers(100, 151))
    surface, name = corroded_surface(diameter, length, loss, random), f"合成{seed}-{number + 1:03}"
    for face in range(FACES):
        photograph(surface, face, random).save(
            folder / f"{name}_S{face + 1}.jpg", quality=88, comment=SYNTHETIC
        )
    return name, diameter, length, round(nominal_mass(diameter, length) * (1 - loss / 100), 2)
