"""Probabilities and intervals, fitted to the errors on specimens that were held out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from corrosion.backbone import Floats
from corrosion.grades import BAND, GRADES, grade_of
from corrosion.head import softmax

COVERAGE = 0.9
# In half-widths: five standard deviations.
_MOST_SPREAD = 3


def fit_temperature(scores: Floats, classes: NDArray[np.int_]) -> float:
    """What to divide scores by. As though one more photograph had been wrong, so that none is certain."""
    doubt = 1 / (len(classes) + 1)
    targets = np.eye(scores.shape[1])[classes] * (1 - doubt) + doubt / scores.shape[1]
    return float(
        min(np.geomspace(0.25, 32, 43), key=lambda t: -(targets * np.log(softmax(scores / t) + 1e-30)).sum())
    )


@dataclass(frozen=True)
class Intervals:
    """Conformal. The half-width is `base + slope * loss`, times the factor for the number of faces seen."""

    base: float
    slope: float
    factors: Sequence[float]

    @classmethod
    def fit(cls, estimates: Floats, losses: NDArray[np.float64]) -> "Intervals":
        """`estimates[n]` is from n + 1 faces: by specimen, and then by the face that they start from."""
        errors = [np.abs(each - losses[:, None]) for each in estimates]
        mean_error, mean_loss = max(float(errors[0].mean()), 0.01), float(estimates[0].mean())
        fitted = np.cov(estimates[0].ravel(), errors[0].ravel())[0, 1] / (estimates[0].var() + 1e-6)
        # Errors grow with the loss, but do not vanish at none.
        slope = float(np.clip(fitted, 0, 0.6 * mean_error / (mean_loss + 1e-6)))
        base = mean_error - slope * mean_loss
        level = min(math.ceil((len(losses) + 1) * COVERAGE) / len(losses), 1)
        factors = [
            max(float(np.quantile(error / (base + slope * each), level, method="inverted_cdf")), 0.1)
            for error, each in zip(errors, estimates, strict=True)
        ]
        # Fewer faces never give a narrower interval.
        return cls(base, slope, np.maximum.accumulate(factors[::-1])[::-1].tolist())

    def discord(self, loss: float, spread: float) -> float:
        """By how many times faces are further apart than one face's error, or 0 if one bar's could be."""
        times = spread / self._half_width(loss, 1)
        return times if times > _MOST_SPREAD else 0

    def widened(self, times: float) -> "Intervals":
        return replace(self, factors=[times * factor for factor in self.factors])

    def around(self, loss: float, faces: int) -> tuple[float, float]:
        half = self._half_width(loss, faces)
        return max(loss - half, 0), min(loss + half, 100)

    def chance_of_grade(self, loss: float, faces: int) -> float:
        """That the true loss is in the estimate's own band."""
        truth = NormalDist(loss, self._half_width(loss, faces) / NormalDist().inv_cdf((1 + COVERAGE) / 2))
        grade = grade_of(loss)
        below = truth.cdf(grade * BAND) if grade else 0
        return (truth.cdf((grade + 1) * BAND) if grade < len(GRADES) - 1 else 1) - below

    def _half_width(self, loss: float, faces: int) -> float:
        return self.factors[faces - 1] * (self.base + self.slope * loss)
