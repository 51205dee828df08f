"""The first stage of the search: every point is scored cheaply, and the best few go on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.encoder import Vectors
from qa.encoder_input import question_text
from qa.index import Index
from qa.layout import Integers
from qa.postings import single_terms, sound_terms, word_terms
from qa.query import Query

CANDIDATES = 24
NEAREST_SENTENCES = 100
_CLAUSE_CANDIDATES, _LEADERS = 8, 4
Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Channels:
    """Each channel's score for every point."""

    characters: Scores
    glossary: Scores
    sounds: Scores
    cnn: Scores
    # The characters' score of a point that held every term of the question.
    ideal: float
    vector: Vectors | None

    def fused(self) -> Scores:
        lexical = self.characters + self.glossary + 0.1 * self.sounds
        return lexical / max(float(lexical.max()), 1e-6) + 0.8 * self.cnn / max(float(self.cnn.max()), 1e-6)


def score_channels(index: Index, query: Query) -> Channels:
    postings = index.postings
    terms = np.concatenate([single_terms(query.codes), query.pairs])
    pair_weights = np.sqrt(query.necessity * np.append(query.necessity[1:], np.float32(0)))
    weights = np.concatenate([query.necessity, pair_weights])
    formal_terms, counts = word_terms([rewording.formal for rewording in query.rewordings])
    strengths = np.array([rewording.strength for rewording in query.rewordings], np.float32)
    vector = index.encoder.encode([question_text(query, index.lexicon)])[0] if index.encoder else None
    return Channels(
        characters=postings.scores(terms, weights),
        glossary=postings.scores(formal_terms, np.repeat(strengths / np.sqrt(counts), counts)),
        sounds=postings.scores(sound_terms(query.codes, index.sounds), pair_weights),
        cnn=point_cosines(index, vector),
        ideal=max(float(weights @ postings.idf(postings.frequencies(terms))), 1e-6),
        vector=vector,
    )


def point_cosines(index: Index, vector: Vectors | None, every: bool = False) -> Scores:
    """The cosine of each point that FAISS finds near, or of `every` point, and 0 for the others."""
    scores = np.zeros(len(index.entries), np.float32)
    if vector is not None and index.vectors is not None:
        count = len(index.vectors) if every else NEAREST_SENTENCES
        sentences, cosines = index.vectors.nearest(vector, count, exact=every)
        rows, best = np.unique(index.layout.point_of_sentence[sentences], return_index=True)
        whole = index.vectors.take(index.layout.point_sentences[rows]) @ vector
        scores[rows] = (cosines[best] + whole) / 2
    return scores


def best_rows(scores: Scores, count: int) -> Integers:
    rows = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return rows[np.argsort(-scores[rows], kind="stable")]


def choose_candidates(index: Index, query: Query, fused: Scores, wanted: list[int]) -> Integers:
    """The best rows, with room made for the `wanted` ones and for those of the clause that was named.

    A point that lost its subject shares few words with its question, so it comes in with the point before it.
    """
    best = best_rows(fused, CANDIDATES).tolist()
    named = index.rows_by_clause.get(query.clause, []) if query.clause else []
    followers = index.neighbours[best[:_LEADERS], 2:].ravel().tolist()
    heirs = [row for row in followers if row >= 0 and index.entries[row].subject]
    forced = sorted(named, key=lambda row: -fused[row])[:_CLAUSE_CANDIDATES] + wanted + heirs
    rows = np.array(list(dict.fromkeys(forced + best))[:CANDIDATES], np.int64)
    return rows[np.argsort(-fused[rows], kind="stable")]
