"""The analysed knowledge as flat arrays: points hold sentences, which hold pieces, which hold atoms."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.answer_types import offered_types
from qa.atoms import BREAK, from_codes, to_atoms, to_codes
from qa.conditions import conditions
from qa.entries import Entry
from qa.lexicon import Lexicon
from qa.normalise import normalise
from qa.splitting import Kind, split_entry

Integers = NDArray[np.int64]
# An array with named fields.
Records = NDArray[Any]
_POINT = np.dtype([("fingerprint", "u8"), ("sentences", "i4")])
_SENTENCE = np.dtype([("kind", "i1"), ("pieces", "i4")])
_PIECE = np.dtype([("start", "i4"), ("end", "i4"), ("offers", "i4"), ("atoms", "i4"), ("conditions", "i4")])
_CONDITION = np.dtype([("group", "u4"), ("low", "f8"), ("high", "f8"), ("scale", "f8")])


def edges(counts: NDArray[Any]) -> Integers:
    """Where each of several runs starts, then where the last one ends."""
    result = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=result[1:])
    return result


def ranges(starts: Integers, ends: Integers) -> Integers:
    """The numbers of several ranges, one after another."""
    counts = ends - starts
    shifts = (ends - counts.cumsum()).repeat(counts)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class Layout:
    """Each level counts the rows that it holds in the next. Every piece ends in a break."""

    points: Records
    sentences: Records
    pieces: Records
    conditions: Records
    codes: NDArray[np.uint32]
    # For each atom, the token of the word that it lies in.
    words: NDArray[np.int32]

    @cached_property
    def point_sentences(self) -> Integers:
        return edges(self.points["sentences"])

    @cached_property
    def sentence_pieces(self) -> Integers:
        return edges(self.sentences["pieces"])

    @cached_property
    def piece_atoms(self) -> Integers:
        return edges(self.pieces["atoms"])

    @cached_property
    def point_pieces(self) -> Integers:
        return self.sentence_pieces[self.point_sentences]

    @cached_property
    def point_atoms(self) -> Integers:
        return self.piece_atoms[self.point_pieces]

    @cached_property
    def sentence_atoms(self) -> Integers:
        return self.piece_atoms[self.sentence_pieces]

    @cached_property
    def point_conditions(self) -> Integers:
        return edges(self.pieces["conditions"])[self.point_pieces]

    @cached_property
    def point_lengths(self) -> Integers:
        """In atoms, without the clauses cited, so that a penalty article loses nothing by citing many."""
        own = np.diff(self.sentence_atoms) * (self.sentences["kind"] != Kind.CITED)
        return np.diff(edges(own)[self.point_sentences])

    @cached_property
    def point_of_sentence(self) -> Integers:
        return np.repeat(np.arange(len(self.points)), self.points["sentences"])

    def sentences_of(self, rows: Integers) -> Integers:
        return ranges(self.point_sentences[rows], self.point_sentences[rows + 1])

    def statement_atoms(self) -> list[str]:
        """The atoms of every title, phrasing and labelled question, in order."""
        bounds, places = self.sentence_atoms, np.flatnonzero(self.sentences["kind"] == Kind.STATEMENT)
        return [from_codes(self.codes[bounds[place] : bounds[place + 1]]) for place in places]

    def take(self, rows: Integers) -> "Layout":
        """The layout of some points alone."""
        atoms = ranges(self.point_atoms[rows], self.point_atoms[rows + 1])
        return Layout(
            self.points.take(rows),
            self.sentences.take(self.sentences_of(rows)),
            self.pieces.take(ranges(self.point_pieces[rows], self.point_pieces[rows + 1])),
            self.conditions.take(ranges(self.point_conditions[rows], self.point_conditions[rows + 1])),
            self.codes[atoms],
            self.words[atoms],
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @staticmethod
    def joined(layouts: Sequence["Layout"]) -> "Layout":
        return Layout(
            *map(np.concatenate, zip(*(layout.arrays().values() for layout in layouts), strict=True))
        )


def analyse(entries: Sequence[Entry], lexicon: Lexicon) -> Layout:
    points, sentences, pieces, texts = [], [], [], []
    found: list[tuple[float, ...]] = []
    words = [np.zeros(0, np.int32)]
    for entry in entries:
        split = split_entry(entry)
        points.append((entry.fingerprint(), len(split)))
        sentences += [(sentence.kind, len(sentence.pieces)) for sentence in split]
        own = [piece for sentence in split for piece in sentence.pieces]
        # One call for the whole point is several times quicker than one for each piece.
        normalised = normalise("\n".join(piece.text.replace("\n", "。") for piece in own)).split("\n")
        text = ""
        for piece, plain in zip(own, normalised, strict=True):
            atoms, stated = to_atoms(plain).strip(BREAK) + BREAK, conditions(plain)
            pieces.append((piece.start, piece.end, offered_types(plain), len(atoms), len(stated)))
            found += map(tuple, stated)
            text += atoms
        texts.append(text)
        words.append(lexicon.word_tokens(lexicon.split(text)))
    return Layout(
        np.array(points, _POINT),
        np.array(sentences, _SENTENCE),
        np.array(pieces, _PIECE),
        np.array(found, _CONDITION),
        to_codes("".join(texts)),
        np.concatenate(words),
    )
