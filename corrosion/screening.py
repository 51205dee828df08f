"""Doubts or declines a face that is rustier, softer or stranger than those that the grader was trained on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from corrosion.backbone import Floats
from corrosion.head import standardiser
from corrosion.pictures import Pixels

# Margins beyond the most extreme 1% of the training faces.
_FARTHER, _SOFTER, _RUSTIER = 1.25, (0.45, 0.2), 0.04


def sharpness(face: Pixels) -> tuple[float, float]:
    """The strength of the finest detail, and of fine against coarse, which noise and contrast leave alone."""
    grey = Image.fromarray(face).convert("F")
    finest, fine, coarse = (_detail(np.asarray(grey.reduce(step))) for step in (1, 2, 4))
    return finest, fine / (coarse + 1e-6)


def _detail(grey: Floats) -> float:
    """The root mean square of the Laplacian."""
    around = grey[2:, 1:-1] + grey[:-2, 1:-1] + grey[1:-1, 2:] + grey[1:-1, :-2]
    return float(np.sqrt(np.mean((4 * grey[1:-1, 1:-1] - around) ** 2)))


def rust_share(face: Pixels) -> float:
    """The share of the pixels that are red-brown to ochre."""
    red, green, blue = face[::3, ::3].astype(np.int16).transpose(2, 0, 1)
    return float(np.mean((red - blue > np.maximum(0.35 * red, 20)) & (red > 1.1 * green) & (green >= blue)))


@dataclass(frozen=True)
class Neighbours:
    """The training faces' features, less the last stage's, which confuse the rare with the strange."""

    features: NDArray[np.float16]

    def distances(self, features: Floats) -> Floats:
        """To the nearest training face."""
        mean, scale, known, squares = self._standardised
        asked = (features[:, : len(mean)] - mean) / scale
        nearest = (squares - 2 * asked @ known.T).min(axis=1)
        return np.sqrt(np.maximum(nearest + (asked**2).sum(axis=1), 0))

    @cached_property
    def _standardised(self) -> tuple[Floats, Floats, Floats, Floats]:
        features = self.features.astype(np.float32)
        mean, scale = standardiser(features)
        known = (features - mean) / scale
        return mean, scale, known, (known**2).sum(axis=1)


class Verdict(NamedTuple):
    """Why a face is declined, if it is. `doubt` is 0 for an ordinary face, and 1 at the limit."""

    objection: str
    doubt: float


@dataclass(frozen=True)
class Screen:
    """`softest` is by class, since some kinds of surface are smooth. Bars have one for all grades."""

    usual_distance: float
    farthest: float
    softest: list[list[float]]
    rustiest: float

    @classmethod
    def fit(cls, faces: Pixels, distances: Floats, classes: NDArray[np.int_]) -> "Screen":
        """Each distance is to the faces of the other folds."""
        sharp = np.array([sharpness(face) for face in faces])
        return cls(
            float(np.quantile(distances, 0.9)),
            _FARTHER * float(np.quantile(distances, 0.99)),
            [np.quantile(sharp[classes == n], 0.01, axis=0).tolist() for n in np.unique(classes)],
            _FARTHER * float(np.quantile([rust_share(face) for face in faces], 0.99)) + _RUSTIER,
        )

    def strangeness(self, distance: float) -> float:
        return max(float(distance) - self.usual_distance, 0) / (self.farthest - self.usual_distance + 1e-6)

    def judge(self, face: Pixels, distance: float, taken_for: int) -> Verdict:
        if rust_share(face) > self.rustiest:
            return Verdict("照片里有锈色，像是还没有除净锈，或者拍的是别的东西。请除锈后重新拍摄。", 1)
        softest = np.array(self.softest[taken_for])
        softness = max(float(((softest - sharpness(face)) / (softest * _SOFTER + 1e-6)).max()), 0)
        strangeness = self.strangeness(distance)
        # They partly add up, because a blurred surface passes for a smoother kind, and is a little of each.
        if (doubt := float(np.linalg.norm([softness, strangeness], 1.5))) < 1:
            return Verdict("", doubt)
        if softness > min(strangeness, 1):
            return Verdict("照片模糊，或者看不到表面的细节。请对焦后重新拍摄。", 1)
        return Verdict(
            "照片与训练用的照片差别太大，无法评级。请确认拍的是同类试件，并按训练时的条件重新拍摄。", 1
        )
