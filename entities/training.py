"""Starts the training of a tagger, in a process of its own."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from common.errors import InputError, ModelError
from common.model_files import WEIGHTS, fetch_checkpoint, local_checkpoint
from common.progress import Progress, silent
from entities.lexicon import Lexicon
from entities.recipe import Recipe
from entities.spans import Sentence
from entities.tagger import MODEL_FILE
from train.job import OnEpoch, run_job

MOST_TYPES, MOST_CHARACTERS = 100, 5_000_000


@dataclass(frozen=True)
class Report:
    """The lists follow the main network by epoch. A corpus too small to split has no `validation_f1`."""

    sentences: int
    losses: list[float]
    validation_f1: list[float]
    seconds: float


def has_backbone(name: str) -> bool:
    return local_checkpoint(name) is not None


def fetch_backbone(name: str, progress: Progress = silent) -> None:
    fetch_checkpoint(name, "下载 BERT 模型", progress, ["tokenizer.json", "vocab.txt"])


def train_tagger(
    sentences: Sequence[Sentence],
    folder: str | Path,
    recipe: Recipe = Recipe(),  # noqa: B008
    *,
    validation: Sequence[Sentence] | None = None,
    unlabelled: Sequence[str] = (),
    lexicon: Lexicon | None = None,
    progress: Progress = silent,
    on_epoch: OnEpoch | None = None,
) -> Report:
    """The model in the folder is replaced only at the end. To cancel, raise an exception in `progress`.

    `validation` chooses the checkpoint. Without it, a part of the sentences does.
    """
    _check(sentences, recipe)
    MODEL_FILE.prepare(Path(folder))
    started = time.monotonic()
    arguments = {
        "sentences": sentences,
        "validation": validation,
        "unlabelled": unlabelled,
        "terms": dict(lexicon.terms) if lexicon else {},
        "recipe": asdict(recipe),
        "folder": str(folder),
    }
    losses, scores = run_job("entities.learning.job:train", arguments, progress, on_epoch)
    return Report(len(sentences), losses, scores, time.monotonic() - started)


def _check(sentences: Sequence[Sentence], recipe: Recipe) -> None:
    types = {kind for text, spans in sentences for start, end, kind in spans if text[start:end].strip()}
    if not types:
        raise InputError("训练语料里没有标注任何实体。请先标注一些句子，或用词表标注。")
    if len(types) > MOST_TYPES:
        raise InputError(f"训练语料有 {len(types)} 种实体类型，上限是 {MOST_TYPES} 种。请检查类型是否写错。")
    if sum(len(sentence.text) for sentence in sentences) > MOST_CHARACTERS:
        raise InputError(f"训练语料超过了 {MOST_CHARACTERS} 个字的上限。请只用其中的一部分。")
    if recipe.epochs is not None and recipe.epochs < 1:
        raise InputError("训练轮数至少是 1。请修改 --epochs。")
    if recipe.method == "bert" and not has_backbone(recipe.backbone):
        raise ModelError(
            f"本机没有模型“{recipe.backbone}”的 {WEIGHTS}。请联网运行 railqa models fetch，"
            "或改用不需要预训练模型的 graph 方法。"
        )
