"""Tags text with a trained model, on ONNX Runtime."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np

from common.errors import InputError
from common.onnx_session import open_session
from common.progress import Progress, silent
from common.threads import thread_count
from entities.characters import Characters, windows
from entities.crf import Crf, Floats, Lattice, path_of
from entities.inputs import Vocabulary, neighbours_of
from entities.keywords import Keyword, KeywordGraph
from entities.spans import Sentence
from train.model_file import ModelFile

MODEL_FILE = ModelFile("entities", 1)
NETWORK = "network.onnx"
LONGEST_TEXT = 500_000
# A window is read with this many characters of each neighbour, so a cut never hides half of an entity.
_MARGIN = 16
_TEXTS_AT_ONCE = 128


class Tagger:
    """Safe to share between threads. A text's spans never depend on the texts that it is tagged with."""

    def __init__(self, manifest: Mapping[str, Any], network: bytes) -> None:
        self.types: tuple[str, ...] = tuple(manifest["types"])
        self._vocabulary = Vocabulary(*manifest["vocabulary"])
        keywords = {term: Keyword(*keyword) for term, keyword in manifest["keywords"].items()}
        self._graph = KeywordGraph(keywords, self.types)
        self._crf = Crf(self.types, np.array(manifest["transitions"]) if manifest["transitions"] else None)
        self._session = open_session(network)
        self._has_graph = any(each.name == "neighbours" for each in self._session.get_inputs())

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        manifest, parts = MODEL_FILE.load(Path(folder))
        return cls(manifest, parts[NETWORK])

    def tag(self, texts: Sequence[str], progress: Progress = silent) -> list[Sentence]:
        return [sentence for sentence, _ in self.certainties(texts, progress)]

    def certainties(self, texts: Sequence[str], progress: Progress = silent) -> list[tuple[Sentence, float]]:
        """Each text with its spans, and the model's chance that all of it is right."""
        for text in texts:
            if len(text) > LONGEST_TEXT:
                raise InputError(f"“{text[:12]}…”这一段超过了 {LONGEST_TEXT} 个字的上限。请分成几段。")
        results = []
        # One window to each core needs no padding, and scales better than one product on all cores.
        with ThreadPoolExecutor(thread_count()) as pool:
            for first in range(0, len(texts), _TEXTS_AT_ONCE):
                batch = [(text, Characters(text)) for text in texts[first : first + _TEXTS_AT_ONCE]]
                pending = [
                    [pool.submit(self._emissions, read.text, *window) for window in windows(read.text)]
                    for _, read in batch
                ]
                for (text, read), parts in zip(batch, pending, strict=True):
                    results.append(self._decoded(text, read, [part.result() for part in parts]))
                progress("识别实体", len(results), len(texts))
        return results

    def _emissions(self, text: str, start: int, end: int) -> Floats:
        before = min(start, _MARGIN)
        window = text[start - before : end + _MARGIN]
        inputs: dict[str, object] = {"tokens": self._vocabulary.tokens(window)[None]}
        if self._has_graph:
            inputs["neighbours"] = neighbours_of(window, self._graph)[None]
        (emissions,) = self._session.run(None, inputs)
        return emissions[0, 1 + before : 1 + before + end - start]

    def _decoded(self, text: str, read: Characters, emissions: list[Floats]) -> tuple[Sentence, float]:
        if not emissions:
            return Sentence(text), 1.0
        lattice = Lattice(self._crf, np.concatenate(emissions))
        spans = lattice.spans()
        certainty = math.exp(lattice.log_chance(path_of(Sentence(read.text, spans), self.types)))
        return Sentence(text, read.to_original(spans)), min(certainty, 1.0)
