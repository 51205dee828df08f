"""From photographs to what the network sees: cropped faces, stitched in pairs, flipped and with noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from common.errors import InputError
from corrosion.grades import grade_of
from corrosion.photographs import is_synthetic, read_photograph

# Height, width and RGB.
Pixels = NDArray[np.uint8]

BAR_SIZE, PLAIN_SIZE = (955, 450), (224, 224)
# None, horizontal, vertical, and both.
FLIPS = ((), (1,), (0,), (0, 1))
_NOISE = 3.0


class NoBar(InputError):
    """A sound photograph that does not show one bar on a light background."""


@dataclass(frozen=True)
class Framing:
    """A picture is `width` by `height`. It shows two faces of a bar, or else one whole photograph."""

    bars: bool
    width: int
    height: int

    @property
    def faces_in_picture(self) -> int:
        return 2 if self.bars else 1

    @property
    def face_size(self) -> tuple[int, int]:
        return self.width, self.height // self.faces_in_picture

    def class_of(self, label: float) -> int:
        return grade_of(label) if self.bars else int(label)

    def read_face(self, path: Path) -> tuple[Pixels, bool]:
        """The face, and whether it is synthetic."""
        photograph = read_photograph(path, self.width)
        if self.bars:
            from corrosion.bar_finder import crop_bar

            face = crop_bar(photograph, self.face_size)
        else:
            face = photograph.resize(self.face_size, Image.Resampling.BILINEAR)
        if face is None:
            raise NoBar(
                f"{path.name} 里没有找到钢筋。请只放一根在白纸上，拿开尺子等杂物，让它横贯画面，重新拍摄。"
            )
        return np.asarray(face), is_synthetic(path, photograph)

    def pairings(self, faces: int) -> list[tuple[int, ...]]:
        """The faces in each picture. Every face is once above and once below; a lone one is both."""
        return [tuple((face + n) % faces for n in range(self.faces_in_picture)) for face in range(faces)]


def stitched(faces: Sequence[Pixels] | Pixels, pairing: Sequence[int]) -> Pixels:
    """A lone face is turned round for its second place, which evens out the direction of the light."""
    first, *others = pairing
    below = [np.flip(faces[face], FLIPS[-1]) if face == first else faces[face] for face in others]
    return np.concatenate([faces[first], *below])


def augmented(picture: Pixels, flip: int, seed: Sequence[int]) -> Pixels:
    """Flipped as `FLIPS` lists, with slight Gaussian noise. Flip 0 is the picture itself."""
    if not flip:
        return picture
    noise = np.random.default_rng(seed).standard_normal(picture.shape, np.float32)
    return (np.flip(picture, FLIPS[flip]) + _NOISE * noise + 0.5).clip(0, 255).astype(np.uint8)
