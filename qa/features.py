"""What the learned networks see: of each candidate point, and of each piece of the chosen point."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qa.agreement import condition_features, type_features, type_flags
from qa.answer_types import NUMBER, PENALTY
from qa.candidates import Channels, Scores
from qa.index import Index
from qa.layout import Integers, Layout, edges
from qa.query import Query
from qa.signals import Floats, Signals, paired_in
from qa.splitting import CONTEXT_PIECES, Kind

_RIVALS = 8


class Features(NamedTuple):
    """The inputs of a network that scores rows, which are points or pieces."""

    matches: Floats  # by row, atom and feature
    gates: Floats  # by atom and feature
    rows: Floats  # by row and feature


def _columns(*columns: NDArray[Any] | float) -> Floats:
    """Joins features along the last axis. The first gives the shape, and the others are broadcast to it.

    One with fewer axes than the first is a single feature.
    """
    *shape, _ = np.shape(columns[0])
    widths = [np.shape(column)[-1] if getattr(column, "ndim", 0) > len(shape) else 0 for column in columns]
    joined, start = np.empty((*shape, sum(widths) + widths.count(0)), np.float32), 0
    for column, width in zip(columns, widths, strict=True):
        joined[..., slice(start, start + width) if width else start] = column
        start += width or 1
    return joined


def _maxima(values: Floats, bounds: Integers) -> Floats:
    """The maximum of each run of rows. For wide rows this is five times as fast as `np.maximum.reduceat`."""
    counts = np.diff(bounds)
    order = np.argsort(-counts)
    starts = bounds[order]
    maxima = values[starts]
    # The longest runs come first, so those that reach each step are the first few.
    for step, runs in enumerate((len(counts) - np.bincount(counts).cumsum())[1:-1].tolist(), 1):
        np.maximum(maxima[:runs], values[starts[:runs] + step], out=maxima[:runs])
    return maxima[np.argsort(order)]


def _best_of_each(values: Floats, bounds: Integers) -> Integers:
    """The place of the largest value in each run. Values lie between -1 and 2."""
    owner = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    return np.argsort(4 * owner - values, kind="stable")[bounds[:-1]]


def point_features(
    index: Index, query: Query, channels: Channels, fused: Scores, rows: Integers, signals: Signals
) -> Features:
    layout = signals.layout
    kinds = layout.sentences["kind"]
    sentence_starts, point_starts = layout.sentence_pieces[:-1], layout.point_sentences[:-1]
    # To a question about a penalty, the offence that an article names by number is part of the article.
    is_own = (kinds != Kind.CONTEXT) & ((kinds != Kind.CITED) | bool(query.asks & PENALTY))
    piece_is_own = np.repeat(is_own, layout.sentences["pieces"])

    def over_point(by_sentence: NDArray[Any], scope: NDArray[np.bool_], merge: np.ufunc = np.maximum) -> Any:
        return merge.reduceat((by_sentence.T * scope).T, point_starts)

    matches = _maxima(signals.matches, layout.sentence_pieces)
    strength = np.maximum.reduceat(signals.strength, sentence_starts)
    coverage = np.where(is_own, strength @ signals.weights, -1)
    best = _best_of_each(coverage, layout.point_sentences)
    best_piece = _best_of_each(
        np.where(piece_is_own, signals.strength @ signals.weights, -1), layout.point_pieces
    )
    own = over_point(strength, is_own)
    # The pieces of context, which end with the inherited subject, and the first piece of the text.
    openings = layout.point_pieces[:-1, None] + np.arange(CONTEXT_PIECES + 1)
    subjects, opening, own_coverage = openings[:, -2], signals.strength[openings], own @ signals.weights
    sentence_count = over_point(np.ones(len(kinds)), is_own, np.add)
    best_matches = matches[best]
    neighbours = index.neighbours[rows]
    nearby = paired_in(index, query, neighbours[:, 1:3])
    by_atom = _columns(
        _maxima(matches * is_own[:, None, None], layout.point_sentences),
        best_matches,
        signals.strength[best_piece],
        opening.transpose(0, 2, 1),
        strength[point_starts + 1],
        over_point(strength, kinds == Kind.STATEMENT),
        over_point(strength, kinds == Kind.CITED),
        np.log1p(over_point(strength > 0.6, is_own, np.add)),
        own[:_RIVALS].mean(axis=0),
        own.max(axis=0),
        nearby.transpose(0, 2, 1),
    )

    verdicts = np.bitwise_or.reduceat(signals.verdicts, sentence_starts)
    offers = np.bitwise_or.reduceat(layout.pieces["offers"], sentence_starts)
    point_offers = over_point(offers, is_own, np.bitwise_or)
    lengths = np.diff(layout.sentence_atoms)
    paired = (best_matches[:, :, 1] + best_matches[:, :, 2] > 0).sum(axis=1)
    by_point = _columns(
        _channel_features(index, channels, fused, rows),
        _cosine_features(index, channels, rows, layout, best),
        condition_features(query, over_point(verdicts, is_own, np.bitwise_or)),
        condition_features(query, verdicts[best]),
        condition_features(query, verdicts[point_starts]),
        type_features(query, point_offers),
        type_features(query, offers[best]),
        np.isin(rows, index.rows_by_clause.get(query.clause, [])) if query.clause else 0,
        bool(query.clause),
        coverage[best],
        coverage[best] - coverage.max(),
        own_coverage,
        own_coverage - own_coverage.max(),
        np.minimum(paired / lengths[best], 1),
        np.log(lengths[best]) / 4,
        np.log(over_point(lengths, is_own, np.add)) / 5,
        np.log(sentence_count) / 2,
        best == point_starts + 1,
        kinds[best] == Kind.STATEMENT,
        kinds[best] == Kind.ROW,
        np.logical_or.reduceat(kinds == Kind.CITED, point_starts),
        layout.pieces["atoms"][subjects] > 1,
        np.maximum(opening[:, -2] - own, 0) @ signals.weights,
        point_offers & NUMBER > 0,
        point_offers & PENALTY > 0,
        bool(query.asks & PENALTY),
        np.log(len(index.entries)) / 8,
        np.log(len(signals.gates)) / 3,
        fused[neighbours] * (neighbours >= 0) / max(float(fused.max()), 1e-6),
        np.maximum(nearby - own[:, None], 0) @ signals.weights,
    )
    return Features(by_atom, signals.gates, by_point)


def _channel_features(index: Index, channels: Channels, fused: Scores, rows: Integers) -> Floats:
    scores = np.stack([channels.characters[rows], channels.glossary[rows], channels.sounds[rows]], axis=1)
    return _columns(
        np.minimum(3 * scores / channels.ideal, 3),
        scores / np.maximum(scores.max(axis=0), 1e-6),
        fused[rows] / max(float(fused[rows].max()), 1e-6),
        1 / np.arange(1, len(rows) + 1),
    )


def _cosine_features(
    index: Index, channels: Channels, rows: Integers, layout: Layout, best: Integers
) -> Floats:
    """Cosines of the whole point, its nearest sentence and its best-matched one, by part of the vector."""
    if index.encoder is None or index.vectors is None or channels.vector is None:
        return np.zeros((len(rows), 18), np.float32)
    vectors, split = index.vectors.take(index.layout.sentences_of(rows)), index.encoder.table.shape[1]
    bag, convolved = (
        vectors[:, :split] @ channels.vector[:split],
        vectors[:, split:] @ channels.vector[split:],
    )
    cosines, starts = 3 * np.stack([bag + convolved, bag, convolved], axis=1), layout.point_sentences[:-1]
    found = _columns(cosines[starts], np.maximum.reduceat(cosines, starts), cosines[best])
    return _columns(found, 2 * (found - found.max(axis=0)))


def quotable_pieces(layout: Layout, row: int) -> Integers:
    """The pieces of a point's own text, which follow those of its context."""
    sentences = layout.sentences[layout.point_sentences[row] : layout.point_sentences[row + 1]]
    count = sentences["pieces"][(sentences["kind"] == Kind.PROSE) | (sentences["kind"] == Kind.ROW)].sum()
    return layout.point_pieces[row] + CONTEXT_PIECES + np.arange(count)


def piece_features(query: Query, signals: Signals, row: int) -> Features:
    layout, pieces = signals.layout, quotable_pieces(signals.layout, row)
    sentence = layout.sentence_pieces.searchsorted(pieces, "right") - 1
    kinds = layout.sentences["kind"][sentence]
    sentence -= sentence[0]
    bounds = edges(np.bincount(sentence))
    matches, strength = signals.matches[pieces], signals.strength[pieces]
    # Lifting each sentence above the last makes a running maximum start afresh in it.
    lift = 2 * sentence[:, None]
    in_sentence = np.maximum.reduceat(strength, bounds[:-1])[sentence]
    nothing = np.zeros_like(strength[:1])
    by_atom = _columns(
        matches,
        in_sentence,
        np.maximum.accumulate(strength + lift) - lift,
        np.maximum.accumulate((strength - lift)[::-1])[::-1] + lift,
        np.concatenate([nothing, strength[:-1]]),
        np.concatenate([strength[1:], nothing]),
        np.maximum.accumulate(strength),
        strength.max(axis=0),
        strength.mean(axis=0),
    )

    verdicts, own = signals.verdicts[pieces], layout.pieces[pieces]
    place = np.arange(len(pieces))
    coverage = np.stack([strength @ signals.weights, in_sentence @ signals.weights], axis=1)
    by_piece = _columns(
        coverage,
        coverage - coverage.max(axis=0),
        condition_features(query, verdicts),
        condition_features(query, np.bitwise_or.reduceat(verdicts, bounds[:-1])[sentence]),
        condition_features(query, verdicts[np.maximum(place - 1, bounds[sentence])]),
        type_features(query, own["offers"]),
        type_flags(own["offers"]),
        np.log(own["atoms"]) / 3,
        np.minimum((matches[:, :, 1] + matches[:, :, 2] > 0).sum(axis=1) / own["atoms"], 1),
        place == bounds[sentence],
        place == bounds[sentence + 1] - 1,
        sentence == 0,
        kinds == Kind.ROW,
    )
    return Features(by_atom, signals.gates, by_piece)
