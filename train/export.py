"""Export of a Paddle network to ONNX."""

import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from train.paddle_setup import paddle

# The shape and type of each argument of `forward`, by name. None is a dimension of any size.
Inputs = Mapping[str, tuple[list[int | None], str]]


def to_onnx(network: paddle.nn.Layer, inputs: Inputs) -> bytes:
    import paddle2onnx

    network.eval()
    specs = [paddle.static.InputSpec(shape, np.dtype(dtype), name) for name, (shape, dtype) in inputs.items()]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        stem = Path(folder) / "network"
        paddle.jit.save(network, str(stem), input_spec=specs)
        # The default optimiser installs a package from the network by itself.
        paddle2onnx.export(
            f"{stem}.json", f"{stem}.pdiparams", f"{stem}.onnx", opset_version=17, optimize_tool=None
        )
        return stem.with_suffix(".onnx").read_bytes()
