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
        index = super().load()
        if not self._store.database.is_shared:
            return index
        if index is None:
            return super().load() if self._download() else None
        if not self._store.indexes.has(self.path):
            self._upload()
        return index

    def _upload(self) -> None:
        try:
            self._store.indexes.upload(self.path, self._store.revision())
        except (StorageError, OSError) as error:
            _log.warning("索引没有存入数据库，其他服务器要各自建立。%s", error)

    def _download(self) -> bool:
        try:
            if found := self._store.indexes.download(self.path):
                self.remove_others()
            return found
        except StorageError as error:
            _log.warning("没有取到数据库里的索引，改为自己建立。%s", error)
            return False
