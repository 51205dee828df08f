"""Export of a Paddle network to ONNX."""

import tempfile
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.quantization import quantize_dynamic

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


def _fold_constants(exported: bytes, target: Path) -> None:
    """The exporter writes weights as constant nodes, which the quantisers skip until they are folded."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])


def quantised(exported: bytes, quantise: Callable[..., None] = quantize_dynamic) -> bytes:
    """The model in 8 bits, by one of ONNX Runtime's quantisers. The default needs no calibration."""
    with tempfile.TemporaryDirectory() as folder:
        folded, result = Path(folder) / "float.onnx", Path(folder) / "integer.onnx"
        _fold_constants(exported, folded)
        # Seven-bit weights cannot overflow on processors without VNNI.
        quantise(folded, result, per_channel=True, reduce_range=True)
        return result.read_bytes()
