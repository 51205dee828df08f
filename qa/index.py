"""Everything that is derived from the knowledge for searching it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from common.progress import Progress, silent
from knowledge_base.point import Point
from knowledge_base.records import grouped
from qa.encoder import Encoder
from qa.encoder_input import sentence_texts
from qa.entries import Entry, cached_clause_key
from qa.layout import Integers, Layout, analyse
from qa.lexicon import Lexicon
from qa.normalise import normalise
from qa.postings import Postings
from qa.sounds import sound_table
from qa.vectors import VectorIndex

# Points are analysed this many at a time, which bounds the memory and paces the progress bar.
_CHUNK = 1000


@dataclass(frozen=True)
class Index:
    """Row n of `entries`, `layout` and `postings` is one point. `vectors` has a row for each sentence."""

    lexicon: Lexicon
    sounds: NDArray[np.uint16]
    layout: Layout
    postings: Postings
    encoder: Encoder | None = None
    vectors: VectorIndex | None = None
    entries: Sequence[Entry] = ()
    # The rows in the order of the documents, which updates do not keep.
    reading_order: Sequence[int] = ()

    @classmethod
    def empty(cls, lexicon: Lexicon, encoder: Encoder | None = None) -> "Index":
        layout = analyse([], lexicon)
        vectors = VectorIndex([np.zeros((0, encoder.width), np.float16)]) if encoder else None
        return cls(lexicon, sound_table(), layout, Postings.build(layout, sound_table()), encoder, vectors)

    def holding(self, entries: Sequence[Entry], progress: Progress = silent) -> "Index":
        """An index of exactly these entries. Only those that this one lacks are analysed and encoded."""
        wanted = {entry.fingerprint(): entry for entry in entries}
        held = self.layout.points["fingerprint"].tolist()
        rows = np.array([row for row, fingerprint in enumerate(held) if fingerprint in wanted], np.int64)
        places = {fingerprint: place for place, fingerprint in enumerate(wanted)}
        kept = [wanted.pop(held[row]) for row in rows.tolist()]
        new = list(wanted.values())
        layout, postings, vectors = self.layout, self.postings, self.vectors
        if new or len(kept) < len(held):
            added, encoded = self._analyse(new, progress)
            layout = Layout.joined([layout if len(kept) == len(held) else layout.take(rows), added])
            postings = postings.keep(rows) + Postings.build(added, self.sounds)
            if vectors is not None:
                vectors = vectors.updated(self.layout.sentences_of(rows), encoded)
        order = np.argsort([places[fingerprint] for fingerprint in layout.points["fingerprint"].tolist()])
        return Index(
            self.lexicon, self.sounds, layout, postings, self.encoder, vectors, kept + new, order.tolist()
        )

    def _analyse(
        self, entries: Sequence[Entry], progress: Progress
    ) -> tuple[Layout, list[NDArray[np.float16]]]:
        layouts, encoded = [analyse([], self.lexicon)], []
        for start in range(0, len(entries), _CHUNK):
            progress("建立索引", start, len(entries))
            layouts.append(analyse(entries[start : start + _CHUNK], self.lexicon))
            if self.encoder:
                encoded.append(
                    self.encoder.encode(sentence_texts(layouts[-1], self.lexicon)).astype(np.float16)
                )
        if entries:
            progress("建立索引", len(entries), len(entries))
        return Layout.joined(layouts), encoded

    def point(self, row: int) -> Point:
        return self.entries[row].point

    @cached_property
    def neighbours(self) -> Integers:
        """By row, the rows two and one before it and one and two after it, or -1 outside its document."""
        order = np.array(self.reading_order, np.int64)
        documents = [self.entries[row].point.document for row in self.reading_order]
        runs = np.cumsum([0, *(first != second for first, second in pairwise(documents))])
        places = np.arange(len(order))[:, None] + [-2, -1, 1, 2]
        inside = (places >= 0) & (places < len(order)) & (runs.take(places, mode="clip") == runs[:, None])
        return np.where(inside, order.take(places, mode="clip"), -1)[np.argsort(order)]

    def rows_citing(self, row: int) -> list[int]:
        """The rows that name this one's clause."""
        return self._rows_by_cited_text.get(self.point(row).text, [])

    @cached_property
    def _rows_by_cited_text(self) -> dict[str, list[int]]:
        return grouped((text, row) for row, entry in enumerate(self.entries) for text in entry.cited)

    @cached_property
    def documents(self) -> dict[str, str]:
        """Each document's title, and its normalised form."""
        return {title: normalise(title) for title in {entry.point.document for entry in self.entries}}

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {entry.point.id: row for row, entry in enumerate(self.entries)}

    @cached_property
    def rows_by_clause(self) -> dict[str, list[int]]:
        # A point may stand under several clauses, such as 第3.1.2条/第3.1.9条.
        return grouped(
            (cached_clause_key(clause), row)
            for row, entry in enumerate(self.entries)
            for clause in entry.point.clause.split("/")
        )
