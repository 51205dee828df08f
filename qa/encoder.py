"""The trained DSSM-CNN at run time: its token vectors in NumPy and its network in ONNX Runtime."""

import hashlib
import io
from collections.abc import Sequence
from functools import cached_property

import faiss
import numpy as np
from numpy.typing import NDArray

from common.onnx_session import open_session
from qa.encoder_input import Text, collate
from qa.lexicon import Lexicon

Vectors = NDArray[np.float32]
_BATCH = 32


def _lengths(vectors: Vectors) -> Vectors:
    return np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None], 1e-9)


def unit_length(vectors: Vectors) -> Vectors:
    return vectors / _lengths(vectors)


class Encoder:
    def __init__(self, lexicon: Lexicon, table: NDArray[np.float16], network: bytes, teacher: str) -> None:
        """`teacher` names the pretrained model that it learnt from, and is empty if there was none."""
        self.lexicon = lexicon
        self.table = table
        self.network = network
        self.teacher = teacher
        self._session = open_session(network)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        parts = {
            "lexicon": self.lexicon.dictionary,
            "network": self.network,
            "teacher": self.teacher.encode(),
        }
        np.savez(
            file, table=self.table, **{name: np.frombuffer(data, np.uint8) for name, data in parts.items()}
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Encoder":
        with np.load(io.BytesIO(data)) as parts:
            lexicon, network, teacher = (parts[name].tobytes() for name in ("lexicon", "network", "teacher"))
            return cls(Lexicon(lexicon), parts["table"], network, teacher.decode())

    @cached_property
    def stamp(self) -> str:
        """Names this model among all others."""
        return hashlib.blake2b(self.network, digest_size=8).hexdigest()

    @cached_property
    def _tokens(self) -> tuple[Vectors, Vectors]:
        """Each token's vector as a direction and a length."""
        # FAISS widens the numbers several times as fast as NumPy does.
        halves = faiss.ScalarQuantizer(self.table.shape[1], faiss.ScalarQuantizer.QT_fp16)
        vectors = halves.decode(self.table.view(np.uint8))
        lengths = _lengths(vectors)
        return np.divide(vectors, lengths, out=vectors), lengths

    @property
    def token_directions(self) -> Vectors:
        return self._tokens[0]

    @cached_property
    def width(self) -> int:
        return int(self._session.get_outputs()[0].shape[-1])

    def encode(self, texts: Sequence[Text]) -> Vectors:
        """A vector of length 1 for each text."""
        vectors = np.zeros((len(texts), self.width), np.float32)
        directions, lengths = self._tokens
        # Texts of like length go together, so that little is spent on padding.
        order = sorted(range(len(texts)), key=lambda place: len(texts[place].characters))
        for start in range(0, len(order), _BATCH):
            places = order[start : start + _BATCH]
            tokens, inputs = collate([texts[place] for place in places])
            vectors[places] = self._session.run(
                None, {"table": directions[tokens] * lengths[tokens], **inputs}
            )[0]
        return vectors
