"""Synthetic bars: a ribbed surface, pits of known volume, and a picture of each face under its own light."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

# Along the bar, then round it. Radii are in millimetres.
Surface = NDArray[np.float32]

_CELLS_PER_MM = 8
_CANVAS = (1280, 640)
_RUST = np.array([1.25, 0.66, 0.32], np.float32)


def corroded_surface(diameter: float, length: float, loss: float, random: Generator) -> Surface:
    """Has lost `loss` per cent of its nominal volume: some to pits, and the rest to even thinning."""
    shape = round(length * _CELLS_PER_MM), 4 * round(math.pi * diameter * _CELLS_PER_MM / 4)
    wear = np.exp(-loss / random.uniform(22, 34) * (1 + 0.3 * _noise(shape, 60, random)))
    radius = diameter / 2 + _ribs(shape, diameter, random) * wear
    radius += (0.006 + 0.0012 * loss) * random.uniform(0.8, 1.25) * _noise(shape, 4, random)
    radius -= _pits(shape, diameter, loss, random)
    radius = np.maximum(radius, diameter / 10)
    return (radius * diameter / 2 * math.sqrt((1 - loss / 100) / np.mean(radius**2))).astype(np.float32)


def photograph(surface: Surface, face: int, random: Generator, rust: float = 0) -> Image.Image:
    """One face, on paper. `rust` is about the share of it that has not been cleaned."""
    bar = _shaded(np.roll(surface, -face * surface.shape[1] // 4, axis=1), random, rust)
    width, height = _CANVAS
    scale = random.uniform(0.68, 0.92) * width / bar.width
    bar = bar.resize((round(bar.width * scale), round(bar.height * scale)), Image.Resampling.BICUBIC)
    bar = bar.rotate(random.uniform(-12, 12), Image.Resampling.BICUBIC, expand=True)
    left, top = (int(random.uniform(0.1, 0.9) * room) for room in (width - bar.width, height - bar.height))

    canvas = Image.new("RGB", _CANVAS, (240, 240, 240))
    shadow = bar.getchannel("A").filter(ImageFilter.BoxBlur(5))
    canvas.paste((200, 200, 200), (left + 3, top + int(random.integers(-12, 13))), shadow)
    canvas.paste(bar, (left, top), bar)
    canvas = canvas.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.9)))
    slopes = (np.linspace(-1, 1, side, dtype=np.float32) * random.uniform(-0.07, 0.07) for side in _CANVAS)
    light = random.uniform(0.75, 1) * (1 + next(slopes) + next(slopes)[:, None])
    warmth = 1 + np.array([1, 0, -1], np.float32) * random.uniform(-0.07, 0.07)
    grain = random.standard_normal((height, width, 1), np.float32) * random.uniform(1, 3)
    return Image.fromarray(
        (np.asarray(canvas) * light[..., None] * warmth + grain).clip(0, 255).astype(np.uint8)
    )


def _noise(shape: tuple[int, ...], cells: int, random: Generator) -> Surface:
    """Smooth, with a deviation near 1 and features about `cells` across."""
    coarse = random.standard_normal([side // cells + 2 for side in shape], np.float32)
    return np.asarray(Image.fromarray(coarse).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def _ribs(shape: tuple[int, int], diameter: float, random: Generator) -> Surface:
    """Two ribs along the bar, and slanting crescents between them."""
    along = np.arange(shape[0], dtype=np.float32)[:, None] / _CELLS_PER_MM
    angle = np.linspace(0, 2 * math.pi, shape[1], endpoint=False, dtype=np.float32) + random.normal(0, 0.12)
    pitch, slant = diameter * random.uniform(0.55, 0.75), random.choice([-1, 1]) * random.uniform(0.3, 0.7)
    phase = (along + slant * diameter / 2 * np.sin(angle)) / pitch + (np.cos(angle) > 0) / 2
    crescents = (
        np.exp(-(((phase % 1 - 0.5) / random.uniform(0.11, 0.16)) ** 2)) * np.abs(np.cos(angle)) ** 0.7
    )
    lengthwise = np.exp(-((np.cos(angle) / 0.13) ** 2))
    return diameter * random.uniform(0.075, 0.1) * np.maximum(crescents, 0.8 * lengthwise)


def _pits(shape: tuple[int, int], diameter: float, loss: float, random: Generator) -> Surface:
    """Bowls that gather in patches, and grow in size and number with the loss."""
    depth = np.zeros(shape, np.float32)
    wanted = random.uniform(0.45, 0.6) * loss / 100 * diameter / 4 * depth.size
    usual = diameter * _CELLS_PER_MM * (0.05 + 0.0035 * loss) * random.uniform(0.88, 1.12)
    exposure = _noise(shape, 120, random)
    while wanted > 0:
        row, column = random.integers(shape)
        if exposure[row, column] < random.normal(-0.5, 1.5):
            continue
        size = min(usual * random.lognormal(0, 0.35), shape[1] / 7)
        offsets = np.arange(-int(size), int(size) + 1)
        rows = offsets[(row + offsets >= 0) & (row + offsets < shape[0])]
        bowl = np.maximum(1 - (rows[:, None] ** 2 + offsets**2) / size**2, 0) ** 0.8
        bowl *= size / _CELLS_PER_MM * random.uniform(0.2, 0.45)
        depth[np.ix_(row + rows, (column + offsets) % shape[1])] += bowl
        wanted -= bowl.sum()
    return depth


def _shaded(surface: Surface, random: Generator, rust: float) -> Image.Image:
    """The half that faces the camera, with a transparent background."""
    quarter = surface.shape[1] // 4
    half = np.roll(surface, quarter, axis=1)[:, : 2 * quarter + 1]
    angle = np.linspace(-math.pi / 2, math.pi / 2, half.shape[1], dtype=np.float32)
    slope_along, slope_round = (slope * _CELLS_PER_MM for slope in np.gradient(half))
    sine, cosine = np.sin(angle), np.cos(angle)
    normal = np.stack([-slope_along, sine - slope_round * cosine, cosine + slope_round * sine], axis=-1)
    lamp = np.array([random.uniform(-0.6, 0.6), random.uniform(-0.6, 0.6), 1], np.float32)
    facing = np.maximum(normal @ lamp, 0) / (np.linalg.norm(normal, axis=-1) * np.linalg.norm(lamp))
    hollow = np.clip(1 + 0.7 * (half - ndimage.uniform_filter(half, 21)), 0.4, 1.1)
    stains = 1 + 0.05 * _noise(half.shape, 30, random) + 0.04 * _noise(half.shape, 2, random)
    grey = (
        (random.uniform(70, 115) * (0.3 + 0.8 * facing) + random.uniform(10, 45) * facing**24)
        * hollow
        * stains
    )

    # Each row is stretched between its two edges, so that ribs and pits show in the outline.
    heights = half * sine
    top, bottom = heights.min(axis=1, keepdims=True), heights.max(axis=1, keepdims=True)
    reach = math.ceil(np.abs(heights).max() * _CELLS_PER_MM) + 2
    y = np.arange(-reach, reach + 1, dtype=np.float32) / _CELLS_PER_MM
    edges = ndimage.uniform_filter1d(np.where(y < 0, -top, bottom), 60, axis=0)
    columns = (np.arcsin(np.clip(y / edges, -1, 1)) / math.pi + 0.5) * (half.shape[1] - 1)
    colour = np.take_along_axis(grey, columns.round().astype(int), axis=1)[..., None].repeat(3, axis=2)
    if rust:
        patches = _noise(columns.shape, 25, random)
        colour[patches <= np.quantile(patches, rust)] *= _RUST
    alpha = np.clip(np.minimum(y - top, bottom - y) * _CELLS_PER_MM + 0.5, 0, 1) * 255
    return Image.fromarray(np.dstack([colour, alpha]).clip(0, 255).astype(np.uint8).transpose(1, 0, 2))
