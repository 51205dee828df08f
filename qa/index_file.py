"""Keeps an index on disk, so that a command starts without analysing the knowledge again."""

import logging
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from knowledge_base.files import replacing
from qa.encoder import Encoder
from qa.index import Index
from qa.layout import Layout
from qa.lexicon import Lexicon
from qa.postings import Postings
from qa.vectors import VectorIndex

_log = logging.getLogger(__name__)


@cache
def _code_stamp() -> str:
    """An upgrade may analyse text differently, so an index belongs to the code that wrote it."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"{zlib.crc32(code):08x}"


class IndexFile:
    """The file for one model. Its points carry fingerprints, so it serves any revision as a start."""

    def __init__(self, home: Path, encoder: Encoder | None) -> None:
        self._encoder = encoder
        self.path = home / "index" / f"{encoder.stamp if encoder else 'lexical'}-{_code_stamp()}.npz"

    def save(self, index: Index) -> None:
        postings = index.postings
        arrays: dict[str, Any] = index.layout.arrays() | {
            "keys": postings.keys,
            "counts": postings.counts,
            "sounds": index.sounds,
        }
        if index.vectors is None:
            arrays["lexicon"] = np.frombuffer(index.lexicon.dictionary, np.uint8)
        else:
            arrays |= index.vectors.arrays()
        with replacing(self.path) as partial:
            self.path.parent.mkdir(exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, **arrays)

    def load(self) -> Index | None:
        """The index without its entries, or None if it is missing or damaged."""
        if not self.path.exists():
            return None
        try:
            return self._read()
        except Exception:  # The archive's checksums fail in many ways, and the remedy is the same.
            _log.warning("索引文件 %s 已损坏，正在重建。知识点没有丢失。", self.path)
            return None

    def _read(self) -> Index:
        with self.path.open("rb") as file, np.load(file) as stored:
            layout = Layout(*(stored[name] for name in Layout.__dataclass_fields__))
            postings = Postings(stored["keys"], stored["counts"], layout.point_lengths)
            if self._encoder is None:
                return Index(Lexicon(stored["lexicon"].tobytes()), stored["sounds"], layout, postings)
            vectors = VectorIndex.from_arrays(stored)
            if (len(vectors), vectors.width) != (len(layout.sentences), self._encoder.width):
                raise ValueError("the vectors do not fit the sentences or the encoder")
            return Index(self._encoder.lexicon, stored["sounds"], layout, postings, self._encoder, vectors)

    def remove_others(self) -> None:
        for path in self.path.parent.glob("*.npz"):
            if path != self.path:
                with suppress(OSError):
                    path.unlink()
