"""What a network is given for one window, in training and in use."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entities.keywords import KeywordGraph


class Vocabulary(NamedTuple):
    """One token for each character, so that tags and characters stay in step."""

    characters: Mapping[str, int]
    unknown: int
    opening: int
    closing: int

    def tokens(self, text: str) -> NDArray[np.int64]:
        inner = (self.characters.get(character, self.unknown) for character in text)
        return np.array([self.opening, *inner, self.closing], np.int64)


def neighbours_of(text: str, graph: KeywordGraph) -> NDArray[np.int32]:
    """In step with the tokens. The opening and the closing one have no neighbours."""
    return np.pad(graph.neighbours(text), ((1, 1), (0, 0), (0, 0)))
