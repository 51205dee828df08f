"""The ResNet as it is served, on ONNX Runtime, and the features taken from it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from common.onnx_session import open_session
from corrosion.pictures import Pixels

Floats = NDArray[np.float32]
# ImageNet's.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None] * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None] * 255


def normalised(pictures: Sequence[Pixels]) -> Floats:
    """A batch as the network takes it."""
    return (np.stack(pictures).transpose(0, 3, 1, 2).astype(np.float32, order="C") - _MEAN) / _DEVIATION


class Backbone:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._session = open_session(model)
        self.last_width: int = self._session.get_outputs()[-1].shape[1]

    def maps(self, picture: Pixels) -> list[Floats]:
        """For each stage: channels, height and width."""
        return [maps[0] for maps in self._session.run(None, {"pixels": normalised([picture])})]


def by_face(pictures: Floats) -> Floats:
    """Each face's mean over the places where it stood, from `pooled` of all the specimen's pictures."""
    return np.mean([np.roll(pictures[:, place], place, axis=0) for place in range(pictures.shape[1])], axis=0)


def pooled(maps: Sequence[Floats], faces: int) -> Floats:
    """For each face of a picture, the mean of every channel. The early stages hold the fine texture."""
    by_row = [stage.mean(axis=2) for stage in maps]
    return np.hstack([[part.mean(axis=1) for part in np.array_split(rows, faces, axis=1)] for rows in by_row])
