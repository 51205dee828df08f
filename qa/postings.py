"""BM25 over single atoms, pairs of atoms and pairs of sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from qa.atoms import BREAK
from qa.layout import Integers, Layout, edges
from qa.sounds import sounds_of

K1, B = 1.2, 0.6
Terms = NDArray[np.uint32]
Code = TypeVar("Code", int, NDArray[Any])
_ROW_BITS = np.uint64(32)
_ROW_MASK = np.uint64(0xFFFFFFFF)
# The term of anything that holds a break, or has no sound. It is never indexed.
NO_TERM = 0
# A term in over a quarter of the points, and in this many, costs much to score and changes little.
_COMMON = 2500


def single_terms(codes: NDArray[np.uint32]) -> Terms:
    return codes * (codes != ord(BREAK))


def _hash_of_pair(first: Code, second: Code) -> Code:
    return first * 0x9E3779B1 + second * 0x85EBCA6B | 0x80000000


def pair_terms(singles: NDArray[np.uint32]) -> Terms:
    """A hash of each term with the next, and NO_TERM at the end."""
    terms = np.zeros(len(singles), np.uint32)
    first, second = singles[:-1], singles[1:]
    terms[:-1] = _hash_of_pair(first, second) * np.logical_and(first, second)
    return terms


def sound_terms(codes: NDArray[np.uint32], sound_table: NDArray[np.uint16]) -> Terms:
    return pair_terms(sounds_of(codes, sound_table).astype(np.uint32))


def _terms_of_word(word: str) -> list[int]:
    """As `pair_terms` gives them. For one short word, plain integers are far quicker than arrays."""
    codes = list(map(ord, word))
    return [_hash_of_pair(first, second) & 0xFFFFFFFF for first, second in pairwise(codes)] or codes


def word_terms(words: Sequence[str]) -> tuple[Terms, Integers]:
    """The pairs of each word, or its only atom, and how many terms each word gave."""
    each = list(map(_terms_of_word, words))
    return np.fromiter(chain.from_iterable(each), np.uint32), np.fromiter(map(len, each), np.int64)


@dataclass(frozen=True)
class Postings:
    """`keys` holds a term in its high half and a point's row in its low half, and is sorted."""

    keys: NDArray[np.uint64]
    counts: NDArray[np.uint8]
    lengths: Integers

    @classmethod
    def build(cls, layout: Layout, sound_table: NDArray[np.uint16]) -> "Postings":
        rows = np.repeat(np.arange(len(layout.points), dtype=np.uint64), np.diff(layout.point_atoms))
        singles = single_terms(layout.codes)
        every = [
            (terms.astype(np.uint64) << _ROW_BITS | rows)[terms != NO_TERM]
            for terms in (singles, pair_terms(singles), sound_terms(layout.codes, sound_table))
        ]
        keys, counts = np.unique(np.concatenate(every), return_counts=True)
        return cls(keys, np.minimum(counts, 255).astype(np.uint8), layout.point_lengths)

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
    def _rows(self) -> NDArray[np.uint32]:
        return self.keys.view("<u4")[::2]

    @cached_property
    def _gains(self) -> NDArray[np.float32]:
        saturation = (K1 * (1 - B + B * self.lengths / self.lengths.mean())).astype(np.float32)
        return self.counts / (self.counts + saturation[self._rows])

    @cached_property
    def _terms(self) -> tuple[Terms, Integers]:
        """The distinct terms, led by NO_TERM, and the edges of their postings."""
        terms = self.keys.view("<u4")[1::2]
        starts = np.flatnonzero(np.diff(terms, prepend=np.uint32(NO_TERM)))
        return np.append(np.uint32(NO_TERM), terms[starts]), np.concatenate([[0], starts, [len(terms)]])

    def _spans(self, terms: Terms) -> tuple[Integers, Integers]:
        known, bounds = self._terms
        places = known.searchsorted(terms, "right") - 1
        places *= known[places] == terms
        return bounds[places], bounds[places + 1]

    def frequencies(self, terms: Terms) -> Integers:
        """How many points hold each term."""
        starts, ends = self._spans(terms)
        return ends - starts

    def holds(self, rows: Integers, terms: Terms) -> NDArray[np.bool_]:
        """Whether each row holds each term, along a new last axis. Row -1 holds none."""
        keys = terms.astype(np.uint64) << _ROW_BITS | rows.astype(np.uint32)[..., None]
        return self.keys.take(self.keys.searchsorted(keys), mode="clip") == keys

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
        counts = ends - starts
        counts[counts > max(_COMMON, len(self.lengths) // 4)] = 0
        spans = [slice(0), *map(slice, starts.tolist(), (starts + counts).tolist())]
        rows = np.concatenate([self._rows[span] for span in spans], dtype=np.intp)
        gains = np.concatenate([self._gains[span] for span in spans])
        gains *= (weights * self.idf(counts)).repeat(counts)
        scores = np.zeros(len(self.lengths), np.float32)
        np.add.at(scores, rows, gains)
        return scores
