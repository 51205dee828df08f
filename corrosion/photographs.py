"""Finding and reading photographs as phones and cameras save them."""

import os
import re
import unicodedata
import warnings
from io import BytesIO
from itertools import filterfalse
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from common.errors import InputError
from knowledge_base.files import parsing, read_bytes

MOST_PIXELS = 120_000_000
SHORTEST_SIDE = 32
FACES = 4
# Rendered bars carry this as their JPEG comment.
SYNTHETIC = b"RailQA synthetic"
_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".heif", ".avif"}
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
_FACE = re.compile(r"(.*?)[\s_\-.]*(?<![a-z])(?:s|面)([1-4])面?", re.IGNORECASE)

register_heif_opener()
# The limit is MOST_PIXELS.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def _is_hidden(name: str) -> bool:
    """What macOS, Windows, Office and network drives leave beside people's files."""
    return name.startswith((".", "~$", "__MACOSX", "@eaDir")) or name.lower() in ("thumbs.db", "desktop.ini")


def files_in(folder: Path) -> list[Path]:
    """The files in and below a folder, with 2 before 10."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = filterfalse(_is_hidden, folders)
        found += (Path(parent, name) for name in filterfalse(_is_hidden, names))
    return sorted(filter(Path.is_file, found), key=lambda path: re.sub(r"\d+", _padded, str(path)))


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)


def is_photograph(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def photographs_in(folder: Path) -> list[Path]:
    return list(filter(is_photograph, files_in(folder)))


def face_of(path: Path) -> tuple[str, int] | None:
    """The specimen and the face, from 0, that a name such as A7_S1.jpg or A7/S1.jpg gives."""
    named = _FACE.fullmatch(unicodedata.normalize("NFKC", path.stem).strip())
    return (named[1] or path.absolute().parent.name, int(named[2]) - 1) if named else None


def read_photograph(path: Path, side: int) -> Image.Image:
    """Upright, in 8-bit RGB. A JPEG is decoded at the smallest scale that leaves both sides at `side`."""
    data = read_bytes(path)
    with parsing(path):
        try:
            photograph = Image.open(BytesIO(data), formats=_FORMATS)
        except UnidentifiedImageError as error:
            raise InputError(
                f"{path.name} 不是照片，或者已损坏。请使用 JPEG、PNG、HEIC、BMP、TIFF 或 WebP 文件。"
            ) from error
        except Image.DecompressionBombError as error:
            raise _too_large(path) from error
        if photograph.width * photograph.height > MOST_PIXELS:
            raise _too_large(path)
        if min(photograph.size) < SHORTEST_SIDE:
            raise InputError(f"{path.name} 只有 {photograph.width}×{photograph.height} 像素。请使用原图。")
        photograph.draft(None, (side, side))
        ImageOps.exif_transpose(photograph, in_place=True)
        return _in_rgb(photograph)


def is_synthetic(path: Path, photograph: Image.Image) -> bool:
    return photograph.info.get("comment") == SYNTHETIC or path.name.startswith("合成")


def _too_large(path: Path) -> InputError:
    return InputError(f"{path.name} 超过了 {MOST_PIXELS / 1e8:g} 亿像素的上限。请缩小后重试。")


def _in_rgb(photograph: Image.Image) -> Image.Image:
    if photograph.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. Cameras also put 8, 10 or 12 bits into a 16-bit file.
        values = np.nan_to_num(np.asarray(photograph, np.float32))
        white = next((top for top in (1, 255, 1023, 4095) if values.max() <= top), 65535)
        photograph = Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if photograph.has_transparency_data:
        backing = Image.new("RGBA", photograph.size, "white")
        photograph = Image.alpha_composite(backing, photograph.convert("RGBA"))
    return photograph if photograph.mode == "RGB" else photograph.convert("RGB")
