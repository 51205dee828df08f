"""Text as a string of atoms, one character each, so that matching can work on arrays.

An atom is a Chinese character, a whole number or a whole run of letters: 15 never matches 150.
"""

import re
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Stands for punctuation, across which nothing matches.
BREAK = "\x01"
FIRST_CHINESE, LAST_CHINESE = 0x4E00, 0x9FFF
# Numbers and runs of letters are hashed into code points that no text uses.
FIRST_NUMBER, FIRST_LETTERS, _SLOTS = 0x40000, 0xA0000, 0x60000
_OTHER = re.compile(r"[^一-鿿]+")
_PIECE = re.compile(r"(\d+(?:\.\d+)*)|(km/h|n·m|[^\W\d_]+|[%‰])|[,.;:?!。、|\n]")


@lru_cache(maxsize=1 << 16)
def _atoms_between_characters(run: str) -> str:
    atoms = []
    for piece in _PIECE.finditer(run):
        slot = zlib.crc32(piece[0].encode()) % _SLOTS
        atoms.append(
            chr(FIRST_NUMBER + slot) if piece[1] else chr(FIRST_LETTERS + slot) if piece[2] else BREAK
        )
    return "".join(atoms)


def to_atoms(normalised: str) -> str:
    return _OTHER.sub(lambda run: _atoms_between_characters(run[0]), normalised)


def to_codes(atoms: str) -> NDArray[np.uint32]:
    return np.frombuffer(atoms.encode("utf-32-le"), dtype=np.uint32)


def from_codes(codes: NDArray[np.uint32]) -> str:
    return codes.tobytes().decode("utf-32-le")
