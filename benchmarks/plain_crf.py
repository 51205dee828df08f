"""The reference tagger: python-crfsuite on a five-character window."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pycrfsuite

from entities.spans import Sentence
from entities.tags import to_spans, to_tags


def _features(text: str) -> list[list[str]]:
    padded = f"^^{text}$$"
    return [
        [f"{at}+{size}={padded[place + at : place + at + size]}" for size in (1, 2) for at in range(6 - size)]
        for place in range(len(text))
    ]


def plain_crf(training: Sequence[Sentence], texts: Sequence[str]) -> list[Sentence]:
    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False)
    for sentence in training:
        trainer.append(_features(sentence.text), to_tags(sentence, "bio"))
    with tempfile.TemporaryDirectory() as folder:
        path, tagger = str(Path(folder) / "crf"), pycrfsuite.Tagger()
        trainer.train(path)
        with tagger.open(path):
            return [Sentence(text, to_spans(tagger.tag(_features(text)))) for text in texts]
