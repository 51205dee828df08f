"""What a grader is trained on: a table of specimens, or a folder for each class."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from common.progress import Progress, silent
from corrosion.folds import linked_specimens, split
from corrosion.grades import GRADES, band_of, grade_of
from corrosion.parallel import on_every_core
from corrosion.photographs import face_of, files_in, is_photograph
from corrosion.pictures import BAR_SIZE, PLAIN_SIZE, Framing, Pixels, augmented, stitched
from corrosion.recipe import FOLDS
from corrosion.specimen_table import Specimen, read_rows, read_specimens

MOST_PHOTOGRAPHS = 10_000
# A 90% interval needs nine errors to rest on.
FEWEST_BARS = 10
_TABLES = (".csv", ".xlsx", ".xls")
_SPLITS = {"train", "val", "valid", "validation", "test", "训练集", "验证集", "测试集"}


@dataclass
class Dataset:
    """`faces` is by specimen and then face. `notes` tell the user what was left out or is thin."""

    framing: Framing
    classes: list[str]
    specimens: list[Specimen]
    faces: Pixels
    folds: NDArray[np.int_]
    synthetic: bool
    notes: list[str]

    @property
    def labels(self) -> NDArray[np.float64]:
        return np.array([specimen.label for specimen in self.specimens])

    def picture(self, specimen: int, face: int, copy: int = 0) -> Pixels:
        """A face and its neighbour. Copies from 1 are flipped, in an order that differs between pictures."""
        faces = self.faces[specimen]
        picture = stitched(faces, self.framing.pairings(len(faces))[face])
        return augmented(picture, copy and 1 + (specimen + face + copy) % 3, (specimen, face, copy))


def read_dataset(data: Path, seed: int = 0, progress: Progress = silent) -> Dataset:
    notes: list[str] = []
    source = _source(data) if data.is_dir() else data
    if source.is_dir():
        framing, (classes, specimens) = Framing(False, *PLAIN_SIZE), _read_classes(source, notes)
    else:
        framing, classes, specimens = Framing(True, *BAR_SIZE), list(GRADES), read_specimens(source)
    if sum(len(specimen.photographs) for specimen in specimens) > MOST_PHOTOGRAPHS:
        raise InputError(f"{data.name} 里的照片超过了 {MOST_PHOTOGRAPHS} 张的上限。请选出一部分来训练。")
    _check_counts(framing, classes, specimens, notes)
    specimens, faces, synthetic = _read_faces(framing, specimens, notes, progress)
    _check_counts(framing, classes, specimens, notes)
    groups = linked_specimens(specimens, faces, notes)
    if framing.bars:
        notes += _thin_grade_notes(specimens)
    folds = split([specimen.label for specimen in specimens], groups, seed)
    return Dataset(framing, classes, specimens, faces, folds, synthetic, notes)


def thin_grades(specimens: Sequence[Specimen]) -> dict[int, int]:
    """The grades that have too few specimens for one in each fold, with how many they have."""
    counts = Counter(grade_of(specimen.label) for specimen in specimens)
    return {grade: counts[grade] for grade in range(len(GRADES)) if counts[grade] < FOLDS}


def _thin_grade_notes(specimens: Sequence[Specimen]) -> list[str]:
    thin = [
        f"{GRADES[grade]} 级（{band_of(grade)}）{count} 根" for grade, count in thin_grades(specimens).items()
    ]
    return [f"这些等级的试件不足 {FOLDS} 根，评级不可靠，请补充：{'，'.join(thin)}。"] if thin else []


def _source(folder: Path) -> Path:
    """The table in a folder of specimens, or else the folder that holds the classes."""
    files = files_in(folder)
    tops = {path.relative_to(folder).parts[0] for path in files}
    # A zip file usually wraps everything in one folder.
    if len(tops) == 1 and (only := folder / tops.pop()).is_dir():
        return _source(only)
    tables = [path for path in files if path.parent == folder and path.suffix.lower() in _TABLES]
    photographs = list(filter(is_photograph, files))
    in_folders = {path.parent for path in photographs} - {folder}
    mostly_faces = 2 * len(list(filter(face_of, photographs))) > len(photographs)
    if len(tables) > 1 or (len(in_folders) > 1 and not mostly_faces):
        tables = list(filter(_lists_specimens, tables))
    if tables[1:]:
        raise InputError(f"有不止一个试件表：{'、'.join(path.name for path in tables)}。请只留下或指定一个。")
    return tables[0] if tables else folder


def _lists_specimens(table: Path) -> bool:
    try:
        return bool(read_rows(table))
    except InputError:
        return False


def _read_classes(folder: Path, notes: list[str]) -> tuple[list[str], list[Specimen]]:
    files = [path.relative_to(folder) for path in files_in(folder)]
    photographs = [path for path in files if path.parts[1:] and is_photograph(path)]
    if others := sorted(set(files) - set(photographs)):
        notes.append(f"{len(others)} 个文件不是照片或不在类别文件夹里，没有使用，如 {others[0]}。")
    classes = list(dict.fromkeys(path.parts[0] for path in photographs))
    if len(classes) < 2 or {name.lower() for name in classes} <= _SPLITS:
        raise InputError(
            "训练需要一个试件表（CSV 或 Excel）和照片，或者每类一个文件夹、至少两类。"
            f"现在有照片的文件夹是：{'、'.join(classes) or '无'}。"
        )
    return classes, [
        Specimen(path.as_posix(), classes.index(path.parts[0]), (folder / path,)) for path in photographs
    ]


def _check_counts(
    framing: Framing, classes: Sequence[str], specimens: Sequence[Specimen], notes: Sequence[str]
) -> None:
    counts = Counter(framing.class_of(specimen.label) for specimen in specimens)
    few = [f"“{name}”只有 {counts[n]} 张" for n, name in enumerate(classes) if counts[n] < FOLDS]
    if framing.bars and (len(specimens) < FEWEST_BARS or len(counts) < 2):
        problem = (
            f"可用的试件有 {len(specimens)} 根，分属 {len(counts)} 级。至少需要 {FEWEST_BARS} 根、两级。"
        )
    elif few and not framing.bars:
        problem = f"五折交叉验证要求每类至少 {FOLDS} 张可用的照片，而{'，'.join(few)}。请补充，或移走这些类。"
    else:
        return
    raise InputError("\n".join([*notes[:10], problem]))


def _read_faces(
    framing: Framing, specimens: Sequence[Specimen], notes: list[str], progress: Progress
) -> tuple[list[Specimen], Pixels, bool]:
    """The specimens whose photographs are all sound, their faces, and whether any is synthetic."""

    def read(specimen: Specimen) -> list[tuple[Pixels, bool]] | str:
        try:
            return [framing.read_face(path) for path in specimen.photographs]
        except InputError as error:
            return f"没有使用 {specimen.name}：{error}"

    shape = (len(specimens), len(specimens[0].photographs), *framing.face_size[::-1], 3)
    kept: list[Specimen] = []
    synthetic = False
    # On disk: the paper's 1,478 bars come to 4 GB.
    with tempfile.TemporaryFile() as file:
        faces = np.memmap(file, np.uint8, "w+", shape=shape)
    for outcome, specimen in zip(
        on_every_core(read, specimens, progress, "读取照片"), specimens, strict=True
    ):
        if isinstance(outcome, str):
            notes.append(outcome)
            continue
        faces[len(kept)] = [face for face, _ in outcome]
        synthetic |= any(rendered for _, rendered in outcome)
        kept.append(specimen)
    return kept, faces[: len(kept)], synthetic
