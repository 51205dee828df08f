"""How each atom of the question is matched in each piece of the candidate points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.atoms import BREAK, FIRST_LETTERS, FIRST_NUMBER, from_codes
from qa.encoder import Encoder
from qa.habits import Habits
from qa.index import Index
from qa.layout import Layout, edges
from qa.postings import pair_terms, single_terms
from qa.query import Query
from qa.sounds import sounds_of

Floats = NDArray[np.float32]
Bits = NDArray[np.uint64]
SIGNALS = (
    "atom",
    "pair_after",
    "pair_before",
    "triple",
    "word",
    "sound",
    "glossary",
    "rare_glossary",
    "vector",
)
# How much each signal says that an atom is matched, for choosing a point's best sentence.
_TRUST = np.array([0.4, 0.8, 0.8, 0.9, 1, 0.7, 0.7, 0.95, 0.8], np.float32)
_ONE = np.uint64(1)
_BITS = _ONE << np.arange(64, dtype=np.uint64)


@dataclass(frozen=True)
class Signals:
    layout: Layout
    # By piece, atom and signal, each from 0 to 1.
    matches: Floats
    # By piece and atom: the most trusted of the signals.
    strength: Floats
    # By atom: its description for the ranker, and its share of the question's content.
    gates: Floats
    weights: Floats


def match_pieces(index: Index, query: Query, layout: Layout, habits: Habits) -> Signals:
    """A question is matched by its first 64 atoms, one for each bit of a mask."""
    count = min(len(query.codes), len(_BITS))
    lengths = [len(word) for word in query.words]
    word_of_atom = np.repeat(np.arange(len(lengths)), lengths)[:count]
    matches = np.zeros((len(SIGNALS), len(layout.pieces), count), np.float32)
    matches[:6] = _exact(index, query.codes[:count], word_of_atom, layout)
    _reworded(query, layout, _top_idf(index), matches[6:8])
    if index.encoder:
        matches[8] = _similar(index.encoder, query, layout)[:, word_of_atom]
    gates, weights = _gates(index, query, habits)
    kept = np.flatnonzero(query.codes[:count] != ord(BREAK)) if query.atoms != BREAK else np.arange(1)
    matches = matches[:, :, kept]
    return Signals(
        layout,
        np.ascontiguousarray(matches.transpose(1, 2, 0)),
        (matches * _TRUST[:, None, None]).max(axis=0),
        gates[kept],
        weights[kept] / max(float(weights[kept].sum()), 1e-6),
    )


def _top_idf(index: Index) -> float:
    return float(np.log(2 * len(index.entries) + 2))


def _positions(wanted: NDArray[np.integer], found: NDArray[np.integer]) -> Bits:
    """For each found value, a bit for each place where the question has it. 0 matches nothing."""
    values = np.unique(wanted)
    masks = np.bitwise_or.reduce((values[:, None] == wanted) * _BITS[: len(wanted)], axis=1) * (values != 0)
    places = np.minimum(values.searchsorted(found), len(values) - 1)
    return masks[places] * (values[places] == found)


def _exact(
    index: Index, codes: NDArray[np.uint32], word_of_atom: NDArray[np.int64], layout: Layout
) -> Floats:
    masks = np.zeros((4, len(layout.codes)), np.uint64)
    masks[0] = _positions(single_terms(codes), layout.codes)
    masks[1, :-1] = masks[0, :-1] & (masks[0, 1:] >> _ONE)
    masks[2, :-1] = masks[1, :-1] & (masks[1, 1:] >> _ONE)
    sounds = _positions(sounds_of(codes, index.sounds), sounds_of(layout.codes, index.sounds))
    masks[3, :-1] = sounds[:-1] & (sounds[1:] >> _ONE)
    atom, pair, triple, sound = np.bitwise_or.reduceat(masks, layout.piece_atoms[:-1], axis=1)
    paired = pair | pair << _ONE
    triple |= triple << _ONE
    bits = np.stack([atom, pair, pair << _ONE, triple | triple << _ONE, paired, sound | sound << _ONE])
    found = np.unpackbits(bits[..., None].view(np.uint8), axis=-1, count=len(codes), bitorder="little")
    found = found.astype(np.float32)
    # A word is matched when every pair in it is, or its only atom.
    same_word = (word_of_atom[:, None] == word_of_atom).astype(np.float32)
    is_last = np.append(word_of_atom[1:] != word_of_atom[:-1], True)
    found[4] = (1 - np.where(is_last, found[0], found[1])) @ same_word == 0
    return found


def _reworded(query: Query, layout: Layout, top_idf: float, into: Floats) -> None:
    text = from_codes(layout.codes)
    for (start, end, formal, strength), idf in zip(
        query.rewordings, query.rewording_idf.tolist(), strict=True
    ):
        places = []
        place = text.find(formal)
        while place >= 0:
            places.append(place)
            place = text.find(formal, place + 1)
        if places:
            pieces = layout.piece_atoms.searchsorted(places, "right") - 1
            values = np.array([strength, strength * idf / top_idf], np.float32)[:, None, None]
            into[:, pieces, start:end] = np.maximum(into[:, pieces, start:end], values)


def _similar(encoder: Encoder, query: Query, layout: Layout) -> Floats:
    """By piece and question word, the cosine of the nearest word in the piece."""
    asked = encoder.lexicon.tokens(query.words[: len(_BITS)])
    tokens, places = np.unique(layout.words, return_inverse=True)
    vectors, lengths = encoder.token_vectors, encoder.token_lengths
    cosines = (vectors[asked] / lengths[asked, None]) @ vectors[tokens].T / lengths[tokens]
    return np.maximum.reduceat(cosines.take(places, axis=1), layout.piece_atoms[:-1], axis=1).T


def _gates(index: Index, query: Query, habits: Habits) -> tuple[Floats, Floats]:
    postings, top_idf = index.postings, _top_idf(index)
    lengths = np.array([len(word) for word in query.words])
    singles = single_terms(query.codes)
    atom_count, pair_count = postings.frequencies(singles), postings.frequencies(pair_terms(singles))
    word_count = np.repeat(postings.word_frequencies(query.words), lengths)
    atom_idf, word_idf = postings.idf(atom_count) / top_idf, postings.idf(word_count) / top_idf
    pair_idf = postings.idf(pair_count) / top_idf * (pair_count > 0)
    by_word = [(habits.asked(word), index.lexicon.frequency(word), len(word)) for word in query.words]
    described = np.log1p(np.repeat(np.array(by_word), lengths, axis=0)) / (6, 12, 1.5)
    reworded = np.zeros(len(singles))
    for start, end, _, strength in query.rewordings:
        reworded[start:end] = np.maximum(reworded[start:end], strength)
    is_first = np.zeros(len(singles))
    is_first[edges(lengths)[:-1]] = 1
    columns = [
        query.necessity,
        [habits.necessity(atom) for atom in query.atoms],
        atom_idf,
        word_idf,
        pair_idf,
        np.append(0, pair_idf[:-1]),
        atom_count == 0,
        word_count == 0,
        *described.T,
        reworded,
        is_first,
        (query.codes >= FIRST_NUMBER) & (query.codes < FIRST_LETTERS),
        query.codes >= FIRST_LETTERS,
        np.arange(len(singles)) / len(singles),
        np.full(len(singles), top_idf / 10),
    ]
    return np.array(columns, np.float32).T, query.necessity * (atom_idf + word_idf + np.float32(0.1))
