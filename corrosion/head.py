"""The last layer, which turns features into a class or a mass loss."""

from dataclasses import dataclass

import numpy as np

from corrosion.backbone import Floats


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def labels_from(scores: Floats, levels: Floats) -> Floats:
    """Class numbers if there are no `levels`, and else losses. One level is the unit of the only score.

    More are the typical loss of each grade, and the estimate is their expectation.
    """
    if not len(levels):
        return scores.argmax(axis=-1).astype(np.float32)
    return np.clip((scores if len(levels) == 1 else softmax(scores)) @ levels, 0, 100)


def standardiser(features: Floats) -> tuple[Floats, Floats]:
    """Each feature's mean and scale. One that hardly varied must not outweigh the rest when it does."""
    deviation = features.std(axis=0)
    return features.mean(axis=0), deviation + 0.1 * deviation.mean() + 1e-6


@dataclass(frozen=True)
class Head:
    weights: Floats
    bias: Floats
    levels: Floats

    def scores(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias

    def direction(self, label: float) -> Floats:
        """How much each feature speaks for the class, or for a greater loss."""
        if not len(self.levels):
            return self.weights[:, int(label)] - self.weights.mean(axis=1)
        return self.weights @ (self.levels - self.levels.mean() if len(self.levels) > 1 else self.levels)
