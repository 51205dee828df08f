"""Lets a server go on answering while a large import or a new model is indexed."""

from contextlib import suppress
from threading import Lock

from common.errors import StorageError
from knowledge_base.database import Unreachable
from knowledge_base.store import Store
from qa.live_index import SLOW_TO_INDEX, LiveIndex, Snapshot
from railqa.apart import apart


class StandIn:
    def __init__(self, store: Store, index: LiveIndex) -> None:
        self._store = store
        self._index = index
        self._verdict = ("", "", False)
        self._judging, self._catching_up = Lock(), Lock()

    def current(self) -> Snapshot:
        """The last snapshot if the next is slow to build, but never one with a changed or withdrawn point."""
        last = self._index.last
        with suppress(Unreachable):
            if last and (last.revision == self._store.revision() or self._stands_in(last)):
                return last
        return self._index.current()

    def catch_up(self) -> Snapshot:
        """The present snapshot. Another process analyses a slow one, and leaves it in the index file."""
        with self._catching_up:
            last = self._index.last
            # If that process fails, the work is done here.
            with suppress(StorageError):
                is_slow = last and last.revision != self._store.revision() and self._stands_in(last)
                if last and is_slow and not self._was_just_trained(last):
                    apart(_write_index, self._store)
            return self._index.current()

    def _was_just_trained(self, last: Snapshot) -> bool:
        """A training leaves its index ready, and loading that is quicker than starting a process."""
        active = self._store.models.active()
        return active != last.model and [active] == self._store.models.all()[-1:]

    def _stands_in(self, last: Snapshot) -> bool:
        with self._judging:
            revision = self._store.revision()
            if self._verdict[:2] != (last.revision, revision):
                points = self._index.stored_points(revision)
                indexed = len(last.points) if last.model == self._store.models.active() else 0
                is_slow = bool(last.points) and len(points) - indexed >= SLOW_TO_INDEX
                self._verdict = (last.revision, revision, is_slow and set(points).issuperset(last.points))
            return self._verdict[2]


def _write_index(store: Store) -> None:
    LiveIndex(store).current()
