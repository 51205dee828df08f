"""Finds and ranks the points for a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from common.onnx_session import open_session
from qa.candidates import Channels, choose_candidates, score_channels
from qa.features import Features, piece_features, point_features
from qa.glossary import Glossary
from qa.habits import Habits, bundled_habits
from qa.index import Index
from qa.layout import Integers
from qa.query import Query, parse_query
from qa.signals import Floats, Signals, match_pieces

NETWORKS = Path(__file__).parent / "data" / "networks"


@dataclass(frozen=True)
class Evidence:
    """The candidates for a question, in the first stage's order, and all that is known of them."""

    query: Query
    channels: Channels
    rows: Integers
    signals: Signals
    features: Features


@dataclass(frozen=True)
class Ranking:
    """The arrays are in the order of `evidence.rows`."""

    evidence: Evidence
    # These and `absent` sum to 1: the chance that each candidate is the best answer, or that none is one.
    shares: Floats
    absent: float
    # The chance that each candidate answers, which several may.
    confidences: Floats

    @cached_property
    def order(self) -> list[int]:
        return [int(place) for place in np.argsort(-self.shares, kind="stable")]


def summing_to_one(shares: Floats) -> Floats:
    return shares / max(float(shares.sum()), 1e-30)


@cache
def _network(folder: Path, name: str) -> onnxruntime.InferenceSession:
    return open_session((folder / f"{name}.onnx").read_bytes())


class Searcher:
    def __init__(
        self, index: Index, glossary: Glossary, habits: Habits | None = None, networks: Path = NETWORKS
    ) -> None:
        self.index = index
        self.glossary = glossary
        self.habits = habits or bundled_habits()
        self._networks = networks

    @property
    def variant(self) -> str:
        """Which fitted networks apply: cosines mean something else in each."""
        encoder = self.index.encoder
        return "lexical" if encoder is None else "taught" if encoder.teacher else "untaught"

    def parse(self, question: str) -> Query:
        return parse_query(question, self.index.lexicon, self.glossary, self.habits, self.index.postings)

    def gather(self, query: Query, wanted: Sequence[int] = ()) -> Evidence:
        """The `wanted` rows are among the candidates whatever they score."""
        channels = score_channels(self.index, query)
        fused = channels.fused()
        rows = choose_candidates(self.index, query, fused, list(wanted))
        signals = match_pieces(self.index, query, self.index.layout.take(rows), self.habits)
        return Evidence(
            query, channels, rows, signals, point_features(self.index, query, channels, fused, rows, signals)
        )

    def rank(self, query: Query, wanted: Sequence[int] = ()) -> Ranking:
        evidence = self.gather(query, wanted)
        shares, confidences = self._run("points", evidence.features)
        return Ranking(evidence, shares[:-1], float(shares[-1]), confidences)

    def rank_pieces(self, evidence: Evidence, place: int) -> Floats:
        """The chance that each quotable piece of a candidate holds the answer."""
        shares, _ = self._run("pieces", piece_features(evidence.query, evidence.signals, place))
        return summing_to_one(shares[:-1])

    def _run(self, rows: str, features: Features) -> tuple[Floats, Floats]:
        network = _network(self._networks, f"{rows}-{self.variant}")
        shares, confidences = network.run(None, features._asdict())
        return shares, confidences
