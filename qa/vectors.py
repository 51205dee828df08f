"""The sentences' vectors in FAISS. They have length 1, so an inner product is a cosine."""

from collections.abc import Mapping, Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from qa.encoder import Vectors
from qa.layout import Integers

Halves = NDArray[np.float16]
# Beyond this many vectors, a scan of short codes makes a shortlist, and only that is scored exactly.
EXACT_UP_TO = 5000
# A code gives 4 bits to each 4 dimensions.
_BITS, _DIMENSIONS = 4, 4
_CODEBOOK_SAMPLE, _ENCODED_AT_ONCE = 2000, 8192


def _codes_in(index: faiss.IndexFlatCodes) -> NDArray[np.uint8]:
    """A view that is valid for as long as the index lives."""
    codes = faiss.rev_swig_ptr(index.codes.data(), index.codes.size())
    return np.asarray(codes, np.uint8).reshape(index.ntotal, index.code_size)


class VectorIndex:
    """Never changed once made, so threads may search it while the next one is built."""

    def __init__(self, parts: Sequence[Halves], coded: faiss.IndexPQ | None = None) -> None:
        """Holds the parts one after another. `coded` may hold the short codes of the first rows already."""
        self.width = parts[0].shape[1]
        self._exact = faiss.IndexScalarQuantizer(
            self.width, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        # Filled in place, since copying is most of the time that an update takes.
        self._exact.ntotal = sum(map(len, parts))
        self._exact.codes.resize(len(self) * self._exact.code_size)
        np.concatenate(parts, out=self._halves())
        self._coded = self._with_every_code(coded) if len(self) > EXACT_UP_TO else None
        if self._coded is not None:
            scan = faiss.IndexPQFastScan(self._coded)  # type: ignore[arg-type]
            self._approximate = faiss.IndexRefine(scan, self._exact)
            # Keeps recall level as the index grows: a shortlist of 460 for 77,000 vectors.
            self._approximate.k_factor = max(4, len(self) ** 0.5 / 60)

    def _with_every_code(self, coded: faiss.IndexPQ | None) -> faiss.IndexPQ:
        if coded is None:
            coded = faiss.IndexPQ(self.width, self.width // _DIMENSIONS, _BITS, faiss.METRIC_INNER_PRODUCT)
            coded.train(self.take(np.linspace(0, len(self) - 1, _CODEBOOK_SAMPLE, dtype=np.int64)))
        for start in range(coded.ntotal, len(self), _ENCODED_AT_ONCE):
            coded.add(self.take(np.arange(start, min(start + _ENCODED_AT_ONCE, len(self)))))
        return coded

    def __len__(self) -> int:
        return int(self._exact.ntotal)

    def _halves(self) -> Halves:
        return _codes_in(self._exact).view(np.float16)

    def updated(self, kept: Integers, added: Sequence[Halves]) -> "VectorIndex":
        """An index of the rows kept, followed by the vectors added."""
        coded: Any = None
        if self._coded is not None:
            coded = faiss.clone_index(self._coded)
            coded.reset()
            coded.add_sa_codes(_codes_in(self._coded)[kept])
        runs = np.split(kept, np.flatnonzero(np.diff(kept) != 1) + 1)
        halves = self._halves()
        return VectorIndex(
            [halves[:0], *(halves[run[0] : run[-1] + 1] for run in runs if len(run)), *added], coded
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Valid for as long as this index lives. FAISS's own files cannot have a Chinese path on Windows."""
        codes = {} if self._coded is None else {"vector_codes": faiss.serialize_index(self._coded)}
        return {"vectors": self._halves(), **codes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "VectorIndex":
        coded: Any = faiss.deserialize_index(arrays["vector_codes"]) if "vector_codes" in arrays else None
        return cls([arrays["vectors"]], coded)

    def nearest(self, query: Vectors, count: int, exact: bool = False) -> tuple[Integers, Vectors]:
        """At most `count` rows and their cosines, best first."""
        index = self._exact if exact or self._coded is None else self._approximate
        cosines, rows = index.search(query[None], count)
        # FAISS fills the slots that it has no vector for with row -1.
        return rows[rows >= 0], cosines[rows >= 0]

    def take(self, rows: Integers) -> Vectors:
        return np.asarray(self._exact.sa_decode(_codes_in(self._exact).take(rows, axis=0)))
