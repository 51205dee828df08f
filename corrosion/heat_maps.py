"""Class activation maps. The last layer is linear in the means of the maps, so they show what it added up."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from corrosion.backbone import Floats
from corrosion.pictures import Pixels

_HOT = np.array([235, 30, 20])
_BACKGROUND = 185


def activation(maps: Sequence[Floats], direction: Floats, size: tuple[int, int]) -> Floats:
    """What each place of a picture adds to the score, as coarsely as the last stage but one sees it."""
    weights = np.split(direction, np.cumsum([len(stage) for stage in maps[:-1]]))
    coarse = maps[-2].shape[2], maps[-2].shape[1]
    added = [
        np.asarray(Image.fromarray(np.tensordot(weight, stage, 1)).resize(coarse, Image.Resampling.BILINEAR))
        for weight, stage in zip(weights, maps, strict=True)
    ]
    return np.asarray(Image.fromarray(np.sum(added, axis=0)).resize(size, Image.Resampling.BICUBIC))


def on_the_bar(face: Pixels, heat: Floats) -> Floats:
    """Leaves out the background, and what the outline adds all along the bar."""
    return (heat - np.median(heat, axis=1, keepdims=True)) * (face.mean(axis=2) < _BACKGROUND)


def painted(face: Pixels, heat: Floats) -> Image.Image:
    """Red where the face adds more than its median."""
    low, high = np.quantile(heat, [0.5, 0.995])
    share = 0.6 * np.clip((heat - low) / (high - low + 1e-9), 0, 1)[..., None]
    return Image.fromarray((face * (1 - share) + _HOT * share).astype(np.uint8))
