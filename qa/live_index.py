"""Keeps the index in step with the store, whichever process changes it."""

import logging
from dataclasses import dataclass
from threading import Lock

from common.errors import StorageError
from common.progress import Progress, silent
from knowledge_base.database import Unreachable
from knowledge_base.point import Point
from knowledge_base.store import Store
from qa.answerer import Answerer
from qa.encoder import Encoder
from qa.entries import make_entries
from qa.glossary import Glossary
from qa.index import Index
from qa.lexicon import build_lexicon
from qa.search import Searcher
from qa.shared_index import SharedIndexFile

# Fewer new points than this are quicker to analyse at each start than the whole file is to write.
_WORTH_SAVING = 100
# Fewer than this take about a second to analyse.
SLOW_TO_INDEX = 1000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    revision: str
    model: object
    points: list[Point]
    answerer: Answerer
    terms: list[str]


def load_encoder(store: Store) -> Encoder | None:
    """The active model, if there is one and it can be read."""
    model = store.models.active()
    if model is None:
        return None
    data = store.models.data(model.id)
    try:
        return Encoder.from_bytes(data)
    except Exception:  # NumPy and ONNX Runtime each have errors of their own.
        _log.warning("模型 #%s 已损坏，暂时只按字面检索。请运行 railqa train 重新训练。", model.id)
        return None


class LiveIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._snapshot: Snapshot | None = None
        self._stored: tuple[str, list[Point]] = ("", [])
        self._lock = Lock()

    @property
    def last(self) -> Snapshot | None:
        """The latest snapshot built, which may be out of date."""
        return self._snapshot

    def current(self, progress: Progress = silent) -> Snapshot:
        """As new as the revision, so a removed point is not served. In an outage, the last one built."""
        try:
            return self._refreshed(progress)
        except Unreachable:
            if self._snapshot is None:
                raise
            return self._snapshot

    def stored_points(self, revision: str) -> list[Point]:
        """The store's points, read once for each revision whether or not they are indexed yet."""
        stored = self._stored
        if stored[0] != revision:
            stored = self._stored = (revision, self._store.points())
        return stored[1]

    def _refreshed(self, progress: Progress) -> Snapshot:
        snapshot = self._snapshot
        if snapshot and snapshot.revision == self._store.revision():
            return snapshot
        with self._lock:
            revision = self._store.revision()
            if self._snapshot is None or self._snapshot.revision != revision:
                self._snapshot = self._build(revision, progress)
            return self._snapshot

    def _build(self, revision: str, progress: Progress) -> Snapshot:
        store, old = self._store, self._snapshot
        model, points = store.models.active(), self.stored_points(revision)
        start = old.answerer.index if old and old.model == model else None
        encoder = start.encoder if start else load_encoder(store)
        file = SharedIndexFile(store, encoder)
        # After a large import, another process may have analysed the points already.
        if start is None or len(points) - len(start.entries) >= SLOW_TO_INDEX:
            start = file.load() or start
        held = set(start.layout.points["fingerprint"].tolist()) if start else set()
        start = start or Index.empty(encoder.lexicon if encoder else build_lexicon(Glossary()), encoder)
        index = start.holding(make_entries(points, store.links.all()), progress)
        changed = held.symmetric_difference(index.layout.points["fingerprint"].tolist())
        if len(changed) >= _WORTH_SAVING or (changed and len(held) < 20 * _WORTH_SAVING):
            try:
                file.save(index)
            except StorageError as error:
                _log.warning("索引没有保存，下次启动会慢一些。%s", error)
        answerer = Answerer(Searcher(index, Glossary(store.glossary.all())))
        return Snapshot(revision, model, points, answerer, [term for term, _ in store.terms.all()])
