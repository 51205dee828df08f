"""A piece of mono audio, as recognisers take it and voices make it."""

import io
import wave
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
# Every recogniser, and the speech detector, listens at this rate.
HEARING_RATE = 16_000


@dataclass(frozen=True, eq=False)
class Sound:
    """Samples between -1 and 1, and how many make a second."""

    samples: Samples
    rate: int

    @classmethod
    def join(cls, pieces: Sequence["Sound"]) -> "Sound":
        """The pieces, which share one rate, in a row."""
        return cls(np.concatenate([piece.samples for piece in pieces]), pieces[0].rate)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def pcm(self) -> bytes:
        """The samples as little-endian 16-bit integers."""
        return (np.clip(self.samples, -1, 1) * 32767).astype("<i2").tobytes()

    def wav(self) -> bytes:
        """A whole 16-bit WAV file."""
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setnchannels(1)
            file.setsampwidth(2)
            file.setframerate(self.rate)
            file.writeframes(self.pcm())
        return buffer.getvalue()
