"""The grader that the page uses. It lives in the database, so every server and every backup has it."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from uuid import uuid4

import sqlalchemy as sa

from common.errors import InputError
from corrosion.grader import Grader
from corrosion.model import MODEL_FILE, Model
from knowledge_base.file_parts import fetch_parts, store_parts
from knowledge_base.files import workspace
from knowledge_base.schema import grader_parts
from knowledge_base.store import Store


class HomeGrader:
    def __init__(self, store: Store) -> None:
        self.home, self._database = store.home, store.database
        self._lock = Lock()
        self._loaded = lru_cache(1)(self._load)

    def current(self) -> Grader | None:
        with self._database.reading() as connection:
            name = connection.scalar(sa.select(grader_parts.c.name).limit(1))
        with self._lock:
            return self._loaded(name) if name else None

    def replace(self, folder: Path) -> None:
        with self._database.writing("grader") as connection:
            connection.execute(grader_parts.delete())
            store_parts(connection, grader_parts, MODEL_FILE.path(folder), name=uuid4().hex)

    def _load(self, name: str) -> Grader:
        with workspace(self.home) as folder:
            if not fetch_parts(self._database, grader_parts, name, MODEL_FILE.path(folder)):
                raise InputError("评级模型刚刚换成了新的。请重试。")
            return Grader(Model.load(folder))
