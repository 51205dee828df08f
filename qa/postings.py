"""BM25 over single atoms, pairs of atoms and pairs of sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qa.atoms import BREAK, to_codes
from qa.layout import Integers, Layout, edges, ranges
from qa.sounds import sounds_of

K1, B = 1.2, 0.6
Terms = NDArray[np.uint32]
_ROW_BITS = np.uint64(32)
_ROW_MASK = np.uint64(0xFFFFFFFF)
# The term of anything that holds a break, or has no sound. It is never indexed.
NO_TERM = 0


def single_terms(codes: NDArray[np.uint32]) -> Terms:
    return np.where(codes == ord(BREAK), np.uint32(NO_TERM), codes)


def pair_terms(singles: NDArray[np.uint32]) -> Terms:
    """A hash of each term with the next, and NO_TERM at the end."""
    terms = np.zeros(len(singles), np.uint32)
    first, second = singles[:-1], singles[1:]
    mixed = (first * np.uint32(0x9E3779B1) + second * np.uint32(0x85EBCA6B)) | np.uint32(1 << 31)
    terms[:-1] = mixed * ((first != NO_TERM) & (second != NO_TERM))
    return terms


def sound_terms(codes: NDArray[np.uint32], sound_table: NDArray[np.uint16]) -> Terms:
    return pair_terms(sounds_of(codes, sound_table).astype(np.uint32))


def word_terms(words: Sequence[str]) -> tuple[Terms, Integers]:
    """The pairs of each word, or its only atom, and how many terms each word gave."""
    lengths = np.array([len(word) for word in words], np.int64)
    codes, bounds = to_codes("".join(words)), edges(lengths)
    terms = np.where(np.repeat(lengths == 1, lengths), codes, pair_terms(codes))
    counts = np.maximum(lengths - 1, 1)
    return terms[ranges(bounds[:-1], bounds[:-1] + counts)], counts


@dataclass(frozen=True)
class Postings:
    """`keys` holds a term in its high half and a point's row in its low half, and is sorted."""

    keys: NDArray[np.uint64]
    counts: NDArray[np.uint8]
    lengths: Integers

    @classmethod
    def build(cls, layout: Layout, sound_table: NDArray[np.uint16]) -> "Postings":
        lengths = np.diff(layout.point_atoms)
        rows = np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
        singles = single_terms(layout.codes)
        every = [
            (terms.astype(np.uint64) << _ROW_BITS | rows)[terms != NO_TERM]
            for terms in (singles, pair_terms(singles), sound_terms(layout.codes, sound_table))
        ]
        keys, counts = np.unique(np.concatenate(every), return_counts=True)
        return cls(keys, np.minimum(counts, 255).astype(np.uint8), lengths)

    def keep(self, rows: Integers) -> "Postings":
        """The postings of these rows, which are in rising order."""
        if len(rows) == len(self.lengths):
            return self
        shift = np.full(len(self.lengths), -1, np.int32)
        shift[rows] = rows - np.arange(len(rows))
        shifts = shift[(self.keys & _ROW_MASK).view(np.int64)]
        kept = shifts >= 0
        return Postings(self.keys[kept] - shifts[kept].view(np.uint32), self.counts[kept], self.lengths[rows])

    def __add__(self, other: "Postings") -> "Postings":
        keys = other.keys + np.uint64(len(self.lengths))
        if not len(self.keys):
            return Postings(keys, other.counts, np.concatenate([self.lengths, other.lengths]))
        places = np.searchsorted(self.keys, keys)
        return Postings(
            np.insert(self.keys, places, keys),
            np.insert(self.counts, places, other.counts),
            np.concatenate([self.lengths, other.lengths]),
        )

    @cached_property
    def _saturation(self) -> NDArray[np.float32]:
        return (K1 * (1 - B + B * self.lengths / self.lengths.mean())).astype(np.float32)

    def _spans(self, terms: Terms) -> tuple[Integers, Integers]:
        first = terms.astype(np.uint64) << _ROW_BITS
        return self.keys.searchsorted(first), self.keys.searchsorted(first | _ROW_MASK)

    def frequencies(self, terms: Terms) -> Integers:
        """How many points hold each term."""
        starts, ends = self._spans(terms)
        return ends - starts

    def word_frequencies(self, words: Sequence[str]) -> Integers:
        """At most how many points hold each word, judged by its rarest term."""
        if not words:
            return np.zeros(0, np.int64)
        terms, counts = word_terms(words)
        return np.minimum.reduceat(self.frequencies(terms), edges(counts)[:-1])

    def idf(self, frequencies: Integers) -> NDArray[np.float32]:
        return np.log((len(self.lengths) + 1) / (frequencies + 0.5)).astype(np.float32)

    def scores(self, terms: Terms, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """Lucene's BM25 of every point, with a weight on each term."""
        starts, ends = self._spans(terms)
        places = ranges(starts, ends)
        rows = (self.keys[places] & _ROW_MASK).view(np.int64)
        counts = self.counts[places].astype(np.float32)
        gains = (
            np.repeat(weights * self.idf(ends - starts), ends - starts)
            * counts
            / (counts + self._saturation[rows])
        )
        return np.bincount(rows, gains, len(self.lengths)).astype(np.float32)
