"""Arrays of different sizes as one batch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from train.paddle_setup import paddle


def padded(arrays: Sequence[NDArray[np.generic]], dtype: DTypeLike = np.float32) -> paddle.Tensor:
    """Filled up with zeros along every axis."""
    batch = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), dtype)
    for place, array in enumerate(arrays):
        batch[(place, *map(slice, array.shape))] = array
    return paddle.to_tensor(batch)
