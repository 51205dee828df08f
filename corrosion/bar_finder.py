"""Finds a bar on its light background, at any angle, and crops it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

_SEARCH_SIDE = 400
# Shares of the background's brightness. A dull bar is below the first, and its shadow is not.
_DULL, _BRIGHT = 0.68, 0.87
_DARKEST_BACKGROUND = 90
_LEAST_SLENDERNESS, _LEAST_SOLIDITY = 2.5, 0.7
# Of the crop's height, to the bar's mean thickness: it leaves room for the ribs.
_MARGIN = 1.35
_WHITE = 235

Mask = NDArray[np.bool_]


def crop_bar(photograph: Image.Image, size: tuple[int, int]) -> Image.Image | None:
    """The bar's whole length, laid level, with the background made the same white. None without one bar."""
    step = max(max(photograph.size) // _SEARCH_SIDE, 1)
    return _crop(photograph, step, size) or _crop(_without_shadows(photograph, step), step, size)


def _without_shadows(photograph: Image.Image, step: int) -> Image.Image:
    """Lightens whatever is broader than a bar can be, such as a hand's shadow or a corner of the table."""
    small = np.asarray(photograph.reduce(step))
    span = max(small.shape) // 6 | 1
    paper = ndimage.grey_closing(ndimage.uniform_filter(small, (3, 3, 1)), (span, span, 1), mode="nearest")
    light = np.asarray(Image.fromarray(paper).resize(photograph.size, Image.Resampling.BILINEAR))
    evened = np.asarray(photograph) * (paper.max(axis=(0, 1)).astype(np.float32) / light.clip(1))
    return Image.fromarray(evened.clip(0, 255).astype(np.uint8))


def _crop(photograph: Image.Image, step: int, size: tuple[int, int]) -> Image.Image | None:
    small = np.asarray(photograph.reduce(step), np.float32)
    grey = small.mean(axis=2)
    lit, background = _background(grey)
    colour = np.median(small[lit][::7], axis=0)
    shade = grey / background.clip(1)
    roughly = _only_object(shade < _BRIGHT)
    halfway = 0 if roughly is None else (1 + np.quantile(shade[roughly], 0.4)) / 2
    bar = _only_object(shade < np.clip(halfway, _DULL, _BRIGHT))
    if bar is None or colour.mean() < _DARKEST_BACKGROUND:
        return None

    points = (np.argwhere(bar)[:, ::-1] + 0.5) * step
    centre = points.mean(axis=0)
    along = np.linalg.eigh(np.cov(points.T))[1][:, 1]
    along *= 1 if along[np.abs(along).argmax()] > 0 else -1
    across = np.array([-along[1], along[0]])
    start, end = np.quantile((points - centre) @ along, [0.002, 0.998])
    # A rectangle's side is √12 of its standard deviation.
    length, thickness = end - start, 12**0.5 * ((points - centre) @ across).std()
    if length < max(_LEAST_SLENDERNESS * thickness, max(photograph.size) / 5) or thickness < 3 * step:
        return None
    if len(points) * step**2 < _LEAST_SOLIDITY * length * thickness:
        return None

    height = _MARGIN * thickness
    corner = centre + start * along - height / 2 * across
    # Turned at full size and only then scaled, because a transform does not filter.
    level = photograph.transform(
        (round(length), round(height)),
        Image.Transform.AFFINE,
        (along[0], across[0], corner[0], along[1], across[1], corner[1]),
        Image.Resampling.BILINEAR,
        fillcolor=tuple(colour.astype(int)),
    )
    white = np.maximum(colour, 1) * background[bar].mean() / colour.mean()
    table = np.arange(256) * (_WHITE / white[:, None])
    return level.resize(size, Image.Resampling.BILINEAR).point(
        table.clip(0, 255).astype(int).ravel().tolist()
    )


def _background(grey: NDArray[np.float32]) -> tuple[Mask, NDArray[np.float64]]:
    """Which pixels are background, and its brightness everywhere, as uneven light leaves it."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in grey.shape), indexing="ij")
    # No square of y: along a bar that fills a narrow photograph, it would bend to the bar.
    terms = np.stack([np.ones_like(x), x, y, x * y, x * x], axis=-1)
    lit = grey >= 0.8 * np.quantile(grey[::3, ::3], 0.95)
    for _ in range(2):
        surface = terms @ np.linalg.lstsq(terms[lit][::11], grey[lit][::11], rcond=None)[0]
        lit |= grey >= 0.9 * surface
    return lit, surface


def _only_object(dark: Mask) -> Mask | None:
    """The one large dark thing. What lies round the edge of the paper does not count."""
    # Closing joins what a highlight along the bar has split.
    padded = ndimage.binary_closing(np.pad(dark, 3, mode="edge"), iterations=2)
    labels, count = ndimage.label(padded[3:-3, 3:-3])
    areas = np.bincount(labels.ravel(), minlength=count + 3)
    areas[0] = 0
    for edge in (labels[0], labels[-1], labels[:, 0], labels[:, -1]):
        if min(dark.shape) > max(dark.shape) / 3 or len(edge) == max(dark.shape):
            areas[np.bincount(edge, minlength=len(areas)) > 0.6 * len(edge)] = 0
    second, first = np.argsort(areas)[-2:]
    if areas[first] < 50 or areas[second] > areas[first] / 2:
        return None
    return ndimage.binary_fill_holes(labels == first)
