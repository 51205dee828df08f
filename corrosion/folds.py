"""Five folds of whole specimens, with the copies of a photograph kept in one."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from common.errors import InputError
from corrosion.photographs import face_of
from corrosion.pictures import FLIPS, Pixels
from corrosion.recipe import FOLDS
from corrosion.specimen_table import Specimen

_THUMBNAIL = 32
_ALIKE = 0.985


def linked_specimens(specimens: Sequence[Specimen], faces: Pixels, notes: list[str]) -> list[list[int]]:
    """Groups that share a photograph, even resized or flipped, or are named as faces of one bar."""
    groups, per_specimen = DisjointSet(range(len(specimens))), faces.shape[1]
    copies = []
    for pair in _copies(faces.reshape(-1, *faces.shape[2:])):
        first, second = (specimens[place // per_specimen] for place in pair)
        groups.merge(*(place // per_specimen for place in pair))
        copies.append((first.label == second.label and (first is not second), first.name, second.name))
    for harmless, said in ((True, "已放在同一折"), (False, "而且标注不同或是同一根的两个面，请核对")):
        if pairs := [f"{first} 和 {second}" for kind, first, second in copies if kind == harmless]:
            notes.append(f"有 {len(pairs)} 对重复的照片，{said}。如：{'；'.join(pairs[:3])}。")
    seen: dict[object, int] = {}
    for place, specimen in enumerate(specimens):
        if per_specimen == 1 and (named := face_of(specimen.photographs[0])):
            groups.merge(place, seen.setdefault((specimen.label, named[0]), place))
    return [sorted(group) for group in groups.subsets()]


def split(labels: Sequence[float], groups: Sequence[list[int]], seed: int) -> NDArray[np.int_]:
    """Each specimen's fold. Groups are dealt out in order of label, so every fold has every grade."""
    if len(groups) < FOLDS:
        raise InputError(f"去掉重复的照片后只剩 {len(groups)} 组，不够分成 {FOLDS} 折。请补充不同的照片。")
    random, folds = np.random.default_rng(seed), np.zeros(len(labels), int)
    ordered = sorted(groups, key=lambda group: (labels[group[0]], random.random()))
    for start in range(0, len(ordered), FOLDS):
        for group, fold in zip(ordered[start : start + FOLDS], random.permutation(FOLDS), strict=False):
            folds[group] = fold
    return folds


def _copies(faces: Pixels) -> Iterator[tuple[int, int]]:
    """Pairs whose small detail agrees. Shading and a bar's outline agree between any two photographs."""
    size = (_THUMBNAIL + 1, _THUMBNAIL + 1)
    small = np.array(
        [Image.fromarray(face).convert("F").resize(size, Image.Resampling.BOX) for face in faces]
    )
    detail = np.diff(np.diff(small, axis=1), axis=2)
    detail /= np.linalg.norm(detail, axis=(1, 2), keepdims=True).clip(1e-6)
    turned = [
        np.flip(each, [axis + 1 for axis in flip])
        for each in (detail, detail.swapaxes(1, 2))
        for flip in FLIPS
    ]
    rows = [each.reshape(len(faces), -1) for each in turned]
    for start in range(0, len(faces), 500):
        alike = np.max([np.abs(rows[0][start : start + 500] @ each.T) for each in rows], axis=0) > _ALIKE
        yield from ((first, start + second) for second, first in np.argwhere(alike) if first < start + second)
