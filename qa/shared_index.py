"""The index file of a home, exchanged with the other servers when the database is shared."""

import logging

from common.errors import StorageError
from knowledge_base.store import Store
from qa.encoder import Encoder
from qa.index import Index
from qa.index_file import IndexFile

_log = logging.getLogger(__name__)


class SharedIndexFile(IndexFile):
    """The copy in the database only saves time, so a failure to pass it on is no error."""

    def __init__(self, store: Store, encoder: Encoder | None) -> None:
        super().__init__(store.home, encoder)
        self._store = store

    def save(self, index: Index) -> None:
        super().save(index)
        if self._store.database.is_shared:
            self._upload()

    def load(self) -> Index | None:
        if not self._store.database.is_shared:
            return super().load()
        revision, size = self._store.indexes.describe(self.path)
        # An up-to-date copy spares a server the encoding of all that it missed while it was off.
        is_behind = revision == self._store.revision() and self._size() != size
        index = None if is_behind else super().load()
        if index is None and revision:
            self._download()
            return super().load()
        if index is not None and not revision:
            self._upload()
        return index

    def _size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def _upload(self) -> None:
        try:
            self._store.indexes.upload(self.path, self._store.revision())
        except (StorageError, OSError) as error:
            _log.warning("索引没有存入数据库，其他服务器要各自建立。%s", error)

    def _download(self) -> None:
        try:
            if self._store.indexes.download(self.path):
                self.remove_others()
        except StorageError as error:
            _log.warning("没有取到数据库里的索引，改为自己建立。%s", error)
