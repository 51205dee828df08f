"""Each corpus's model. It lives in the database, so every server and every backup has it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import sqlalchemy as sa

from common.errors import InputError
from common.progress import Progress, silent
from entities.annotation.corpus import Corpus, Label, labels_of
from entities.spans import Sentence
from entities.tagger import MODEL_FILE, Tagger
from knowledge_base import schema
from knowledge_base.file_parts import fetch_parts
from knowledge_base.files import workspace
from knowledge_base.store import Store

_LOADED = 2


@dataclass(frozen=True)
class Model:
    """`codes` are those that the types' names had when it was trained."""

    tagger: Tagger
    codes: dict[str, int]

    def suggest(self, texts: Sequence[str]) -> list[tuple[tuple[Label, ...], float]]:
        return [(labels_of(each.spans, self.codes), sure) for each, sure in self.tagger.certainties(texts)]

    def tag(self, corpus: Corpus, texts: Sequence[str], progress: Progress = silent) -> list[Sentence]:
        """With the types as the corpus has them now."""
        tagged = self.tagger.tag(texts, progress)
        return [Sentence(text, corpus.spans(labels_of(spans, self.codes))) for text, spans in tagged]


class Models:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = Lock()
        self._loaded = lru_cache(_LOADED)(self._load)

    def of(self, corpus: Corpus) -> Model:
        with self._lock:
            return self._loaded(_key(corpus))

    def write(self, corpus: Corpus, path: Path) -> None:
        self._fetch(_key(corpus), path)

    def workspace(self) -> AbstractContextManager[Path]:
        return workspace(self._store.home)

    def _load(self, key: str) -> Model:
        c = schema.corpus_trainings.c
        with self.workspace() as folder:
            self._fetch(key, MODEL_FILE.path(folder))
            with self._store.database.reading() as connection:
                info = connection.execute(sa.select(c.info).where(c.key == key)).scalar_one()
            return Model(Tagger.open(folder), info["codes"])

    def _fetch(self, key: str, path: Path) -> None:
        if not fetch_parts(self._store.database, schema.tagger_parts, key, path):
            raise InputError("模型刚刚换成了新的。请重试。")


def _key(corpus: Corpus) -> str:
    if not corpus.model:
        raise InputError(f"“{corpus.name}”还没有模型。请先在“模型”里训练一个。")
    return corpus.model
