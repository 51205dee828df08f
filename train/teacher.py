"""The pretrained model that the encoder starts from and is distilled from."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from common.errors import DownloadError
from common.model_files import download_model, local_model, prepared_folder
from common.onnx_session import open_session
from common.progress import Progress, silent
from qa.encoder import Vectors, unit_length
from qa.glossary import Glossary
from qa.lexicon import build_lexicon

_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_WORDS = "words.npz"
_LONGEST = 128
_TOKENS_A_BATCH = 1024


class Teacher:
    """A prepared folder: the 8-bit model, its tokenizer, and the vectors of the common words."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._folder = folder
        self._session = open_session(folder / "model.onnx", threads=0)
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """The mean of each text's token vectors, at length 1."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        by_length = defaultdict(list)
        for place, ids in enumerate(tokens):
            by_length[len(ids)].append(place)
        vectors: dict[int, Vectors] = {}
        for length, places in by_length.items():
            size = _TOKENS_A_BATCH // length
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                hidden = self._session.run(
                    None, {"tokens": np.array([tokens[place] for place in batch], np.int64)}
                )
                vectors.update(zip(batch, hidden[0].mean(axis=1), strict=True))
                progress("教师模型计算向量", len(vectors), len(texts))
        return unit_length(np.array([vectors[place] for place in range(len(texts))]))

    def word_vectors(self, words: Sequence[str], progress: Progress = silent) -> Vectors:
        with np.load(self._folder / _WORDS) as stored:
            vectors = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
        if new := [word for word in words if word not in vectors]:
            vectors.update(zip(new, self.encode(new, progress), strict=True))
        return np.array([vectors[word] for word in words], np.float32)


def open_teacher(names: str, progress: Progress = silent, download: bool = False) -> Teacher | None:
    """The first teacher that can be had. None if none is on this machine and none may be downloaded."""
    *preferred, last = (name.strip() for name in names.split(","))
    for name in preferred:
        with suppress(DownloadError):
            if teacher := _open(name, progress, download):
                return teacher
    return _open(last, progress, download)


def _open(name: str, progress: Progress, download: bool) -> Teacher | None:
    folder = prepared_folder(name)
    if not (folder / _WORDS).exists():
        source = download_model(name, _FILES) if download else local_model(name)
        if source is None or not (download or all((source / file).exists() for file in _FILES)):
            return None
        _prepare(name, source, folder, progress)
    return Teacher(name, folder)


def _prepare(name: str, source: Path, folder: Path, progress: Progress) -> None:
    from train.teacher_export import export_teacher

    folder.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and then moved, so that an interruption leaves no half-made teacher.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch) / "teacher"
        partial.mkdir()
        progress("转换教师模型", 0, 1)
        export_teacher(source, partial)
        progress("转换教师模型", 1, 1)
        words = build_lexicon(Glossary()).words
        vectors = Teacher(name, partial).encode(words, progress)
        np.savez(partial / _WORDS, words=np.array(words), vectors=vectors.astype(np.float16))
        shutil.rmtree(folder, ignore_errors=True)
        partial.replace(folder)
