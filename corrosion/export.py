"""Converts a Paddle ResNet into the ONNX model that is served."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from onnxruntime import quantization
from PIL import Image, ImageDraw

from corrosion.backbone import Floats, normalised
from corrosion.pictures import PLAIN_SIZE, Pixels
from train import export
from train.paddle_setup import paddle
from train.resnet import ResNet

# Each way from zero, in the seven bits that the quantiser gives a weight.
_WEIGHT_STEPS = 64


class _Feed(quantization.CalibrationDataReader):
    def __init__(self, pictures: Sequence[Pixels]) -> None:
        self._inputs = ({"pixels": normalised([picture])} for picture in pictures)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def exported(network: ResNet) -> bytes:
    return export.to_onnx(network, {"pixels": ([1, 3, None, None], "float32")})


def quantised(network: ResNet) -> bytes:
    """Every convolution in 8 bits. The network's weights are changed on the way."""
    cards = _calibration_cards()
    _even_out_channels(network, cards)
    _round_weights(network, cards)
    calibrated = partial(
        quantization.quantize_static,
        calibration_data_reader=_Feed(cards),
        activation_type=quantization.QuantType.QUInt8,
        extra_options={"CalibMovingAverage": True},
    )
    return export.quantised(exported(network), calibrated)


def _calibration_cards(count: int = 6) -> list[Pixels]:
    """Heaps of discs, which have the statistics of photographs and owe nothing to any fold."""
    random, cards = np.random.default_rng(0), []
    for _ in range(count):
        card = Image.new("RGB", PLAIN_SIZE, "grey")
        draw, contrast, tint = ImageDraw.Draw(card), random.uniform(15, 70), random.uniform(0, 25)
        for radius in 1.5 / np.sqrt(random.uniform(0.0004, 1, 4000)):
            colour = (random.normal(128, contrast) + random.normal(0, tint, 3)).clip(0, 255).astype(int)
            draw.circle(tuple(random.uniform(0, card.width, 2)), radius, tuple(colour))
        cards.append(np.asarray(card))
    return cards


def _even_out_channels(network: ResNet, cards: Sequence[Pixels]) -> None:
    """All channels share one 8-bit range, so each is scaled to fill it and scaled back by the next layer."""
    blocks = [layer for layer in network.sublayers() if hasattr(layer, "shortcut")]
    readers = {network.stem: [blocks[0].layer[0], blocks[0].shortcut]}
    for block in blocks:
        readers |= {block.layer[n]: [block.layer[n + 1]] for n in (0, 1)}
    peaks = {}

    def note_peaks(layer: paddle.nn.Layer, inputs: Any, maps: paddle.Tensor) -> Any:
        peaks[layer] = maps.numpy().max(axis=(0, 2, 3)).clip(1e-3)

    _run(network, cards, [layer.register_forward_post_hook(note_peaks) for layer in readers])
    for layer, following in readers.items():
        scale = np.maximum(peaks[layer] / np.median(peaks[layer]), 0.5) ** 0.7
        for parameter in (layer.normalization.weight, layer.normalization.bias):
            parameter.set_value(parameter.numpy() / scale)
        for weight in (reader.convolution.weight for reader in following):
            weight.set_value(weight.numpy() * scale[:, None, None])


def _round_weights(network: ResNet, cards: Sequence[Pixels]) -> None:
    """Rounds as the quantiser will, and takes out the shift that this gives each channel's mean."""

    def round_layer(layer: paddle.nn.Layer, inputs: Any) -> Any:
        weight, mean = layer.convolution.weight.numpy(), layer.normalization._mean
        step = np.abs(weight).max(axis=(1, 2, 3), keepdims=True).clip(1e-12) / _WEIGHT_STEPS
        rounded = (weight / step).round() * step
        layer.convolution.weight.set_value(rounded)
        shift = (rounded - weight).sum(axis=(2, 3)) @ inputs[0].numpy().mean(axis=(0, 2, 3))
        mean.set_value(mean.numpy() + shift)

    layers = [layer for layer in network.sublayers() if hasattr(layer, "convolution")]
    _run(network, cards, [layer.register_forward_pre_hook(round_layer) for layer in layers])


def _run(network: ResNet, cards: Sequence[Pixels], hooks: Sequence[Any]) -> None:
    with paddle.no_grad():
        network(paddle.to_tensor(normalised(cards)))
    for hook in hooks:
        hook.remove()
