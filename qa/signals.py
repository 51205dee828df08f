"""How each atom of the question is matched in each piece of the candidate points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.agreement import WITHIN, Floats, piece_verdicts
from qa.atoms import FIRST_LETTERS, FIRST_NUMBER, LAST_CHINESE, from_codes, to_codes
from qa.encoder import Encoder
from qa.habits import Habits
from qa.index import Index
from qa.layout import Integers, Layout, edges
from qa.postings import single_terms
from qa.query import Query
from qa.sounds import sounds_of

Bits = NDArray[np.uint64]
SIGNALS = (
    "atom",
    "pair_after",
    "pair_before",
    "triple",
    "run_of_five",
    "opens_piece",
    "closes_piece",
    "negated",
    "word",
    "sound",
    "glossary",
    "rare_glossary",
    "vector",
)
# How much each signal says that an atom is matched, for choosing a point's best sentence.
_TRUST = np.array([0.4, 0.8, 0.8, 0.9, 1, 0, 0, 0, 1, 0.7, 0.7, 0.95, 0.8], np.float32)
_ONE = np.uint64(1)
_IS_NEGATION = np.isin(np.arange(LAST_CHINESE + 2), to_codes("不非无未"))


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
    # By piece and condition of the question: see `qa.agreement`.
    verdicts: NDArray[np.uint8]
    # By atom.
    is_number: NDArray[np.bool_]

    def coverage(self, atoms: slice = slice(None)) -> Floats:
        """For each point, how much of the content of these atoms it holds. A range holds a number in it."""
        starts, weights = self.layout.point_pieces[:-1], self.weights[atoms]
        in_range = (self.verdicts & WITHIN).any(axis=1)[:, None] & self.is_number
        strength = np.maximum.reduceat(np.maximum(self.strength, in_range), starts)
        return strength[:, atoms] @ weights / max(float(weights.sum()), 1e-6)


def match_pieces(index: Index, query: Query, layout: Layout, habits: Habits) -> Signals:
    lengths = [len(word) for word in query.words]
    word_of_atom = np.repeat(np.arange(len(lengths)), lengths)
    matches = np.zeros((len(SIGNALS), len(layout.pieces), len(query.codes)), np.float32)
    matches[:10] = _exact(index, query.codes, word_of_atom, layout)
    _reworded(query, layout, _top_idf(index), matches[10:12])
    if index.encoder:
        matches[12] = _similar(index.encoder, query, layout)[:, word_of_atom]
    gates, weights = _gates(index, query, habits)
    kept = query.content
    matches = matches[:, :, kept]
    return Signals(
        layout,
        np.ascontiguousarray(matches.transpose(1, 2, 0)),
        (matches * _TRUST[:, None, None]).max(axis=0),
        gates[kept],
        weights[kept] / max(float(weights[kept].sum()), 1e-6),
        piece_verdicts(query, layout),
        _is_number(query.codes[kept]),
    )


def paired_in(index: Index, query: Query, rows: Integers) -> NDArray[np.bool_]:
    """By row and atom, whether that point holds the atom with the one before or after it."""
    begins = index.postings.holds(rows, query.pairs)
    return begins[..., query.content] | begins[..., query.content - 1]


def _is_number(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (codes >= FIRST_NUMBER) & (codes < FIRST_LETTERS)


def _top_idf(index: Index) -> float:
    return float(np.log(2 * len(index.entries) + 2))


def _positions(wanted: NDArray[Any], found: NDArray[Any]) -> Bits:
    """For each found value, a bit for each place where the question has it. 0 matches nothing."""
    masks = {0: 0}
    for place, value in enumerate(wanted.tolist()):
        masks[value] = value and masks.get(value, 0) | 1 << place
    # The last slot stands for every value above those wanted.
    slots = np.zeros(max(masks) + 2, np.uint8)
    slots[list(masks)] = range(len(masks))
    return np.array(list(masks.values()), np.uint64).take(slots.take(found, mode="clip"))


def _exact(
    index: Index, codes: NDArray[np.uint32], word_of_atom: NDArray[np.int64], layout: Layout
) -> Floats:
    masks = np.zeros((6, len(layout.codes)), np.uint64)
    masks[0] = _positions(single_terms(codes), layout.codes)
    masks[1, :-1] = masks[0, :-1] & (masks[0, 1:] >> _ONE)
    masks[2, :-1] = masks[1, :-1] & (masks[1, 1:] >> _ONE)
    sounds = _positions(sounds_of(codes, index.sounds), sounds_of(layout.codes, index.sounds))
    masks[3, :-1] = sounds[:-1] & (sounds[1:] >> _ONE)
    masks[4, :-2] = masks[2, :-2] & (masks[2, 2:] >> np.uint64(2))
    # Pairs that the point negates and the question does not.
    after = np.flatnonzero(_IS_NEGATION.take(layout.codes[:-1], mode="clip")) + 1
    masks[5, after] = masks[1, after] & ~(masks[0, after - 1] << _ONE)
    starts = layout.piece_atoms[:-1]
    atom, pair, triple, sound, five, negated = np.bitwise_or.reduceat(masks, starts, axis=1)
    opens, closes = masks[1, starts], masks[1, np.maximum(layout.piece_atoms[1:] - 3, starts)]
    # A bit marks where a run begins, and is spread over the run's other atoms.
    bits = np.array([atom, pair, pair << _ONE, triple, five, opens, closes, negated, pair, sound])
    bits[3:] |= bits[3:] << _ONE
    bits[3:5] |= bits[3:5] << _ONE
    bits[4] |= bits[4] << np.uint64(2)
    flags = np.unpackbits(bits[..., None].view(np.uint8), axis=-1, count=len(codes), bitorder="little")
    found = flags.astype(np.float32)
    # A word is matched when every pair in it is, or its only atom.
    same_word = (word_of_atom[:, None] == word_of_atom).astype(np.float32)
    is_last = np.append(word_of_atom[1:] != word_of_atom[:-1], True)
    found[8] = (1 - np.where(is_last, found[0], found[1])) @ same_word == 0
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
    asked = encoder.lexicon.tokens(query.words)
    vectors = encoder.token_directions
    # Numbers the distinct tokens without sorting them.
    places = np.empty(len(vectors), np.int32)
    places[layout.words] = everywhere = np.arange(len(layout.words))
    tokens = layout.words[places[layout.words] == everywhere]
    places[tokens] = np.arange(len(tokens))
    cosines = vectors.take(asked, axis=0) @ vectors.take(tokens, axis=0).T
    return np.maximum.reduceat(cosines.take(places[layout.words], axis=1), layout.piece_atoms[:-1], axis=1).T


def _gates(index: Index, query: Query, habits: Habits) -> tuple[Floats, Floats]:
    postings, top_idf = index.postings, _top_idf(index)
    lengths = np.array([len(word) for word in query.words])
    singles = single_terms(query.codes)
    atom_count, pair_count = postings.frequencies(singles), postings.frequencies(query.pairs)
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
        _is_number(query.codes),
        query.codes >= FIRST_LETTERS,
        np.arange(len(singles)) / len(singles),
        np.full(len(singles), top_idf / 10),
    ]
    return np.array(columns, np.float32).T, query.necessity * (atom_idf + word_idf + np.float32(0.1))
