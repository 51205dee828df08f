"""The sentences' vectors in FAISS. They have length 1, so an inner product is a cosine."""

import faiss
import numpy as np
from numpy.typing import NDArray

from qa.encoder import Vectors
from qa.layout import Integers


class VectorIndex:
    """Never changed once made, so threads may search it while the next one is built."""

    def __init__(self, halves: NDArray[np.float16]) -> None:
        self.width = halves.shape[1]
        self._index = faiss.IndexScalarQuantizer(
            self.width, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self._index.add_sa_codes(np.ascontiguousarray(halves).view(np.uint8))

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def halves(self) -> NDArray[np.float16]:
        """The stored vectors, as a view that is valid for as long as this index lives."""
        codes = faiss.rev_swig_ptr(self._index.codes.data(), self._index.codes.size())
        return np.asarray(codes).view(np.float16).reshape(len(self), self.width)

    def nearest(self, query: Vectors, count: int) -> tuple[Integers, Vectors]:
        """At most `count` rows and their cosines, best first."""
        cosines, rows = self._index.search(query[None], count)
        # FAISS fills the slots that it has no vector for with row -1.
        return rows[rows >= 0], cosines[rows >= 0]

    def nearest_to_each(self, queries: Vectors, count: int) -> Integers:
        """`count` rows for each query. For many queries a matrix product beats the scan of `nearest`."""
        return np.asarray(
            faiss.knn(queries, self.halves().astype(np.float32), count, faiss.METRIC_INNER_PRODUCT)[1]
        )

    def take(self, rows: Integers) -> Vectors:
        vectors = np.empty((len(rows), self.width), np.float32)
        codes = self.halves()[rows]
        self._index.sa_decode(codes.view(np.uint8), vectors)
        return vectors
