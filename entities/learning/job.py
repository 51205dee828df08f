"""The training process: from sentences to a saved model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from common.model_files import local_checkpoint
from common.progress import Progress
from entities.characters import Characters, as_read
from entities.keywords import KeywordGraph
from entities.learning.bert import BertEncoder, FrozenReader
from entities.learning.committee import Committee
from entities.learning.examples import examples_of, training_examples
from entities.learning.light import LightEncoder
from entities.learning.network import Network
from entities.learning.trainer import Prepared, Schedule, fit
from entities.learning.transfer import transfer
from entities.recipe import Recipe
from entities.spans import Sentence, Span
from entities.tagger import MODEL_FILE, NETWORK
from train.job import OnEpoch
from train.paddle_setup import paddle
from train.pretrained import load_language_head

# With fewer sentences, a split would cost more than its noisy choice of epoch could gain.
_SPLIT_FROM, _HELD_OUT_SHARE = 400, 0.05
# The most tokens of masked-language training on the domain's text, and on the task's.
_DOMAIN_TOKENS, _TASK_TOKENS = 300_000, 20_000
# From this many characters, a corpus has enough to teach eight of BERT's layers, and not only four.
_LARGE_CORPUS = 100_000


def _schedule(network: Network, epochs: int | None, characters: int, large: bool) -> Schedule:
    """A small corpus gets smaller batches, and so enough steps. Many types take longer to tell apart."""
    batch = max(characters // 60, 256)
    if isinstance(network.encoder, BertEncoder):
        if large:
            return Schedule(epochs or 5, 640, 1.2e-4, 1.5e-3, layer_decay=0.9)
        return Schedule(epochs or (6 if len(network.types) > 10 else 4), min(batch, 640), 1.5e-4, 2e-3)
    if isinstance(network.encoder, FrozenReader):
        return Schedule(epochs or 6, min(batch, 700), 0, 2e-3)
    return Schedule(epochs or int(np.clip(1_500_000 // characters, 5, 12)), min(batch, 900), 3e-3, 3e-3)


def _sentences(rows: Sequence[Any]) -> list[Sentence]:
    read = (as_read(Sentence(text, tuple(Span(*span) for span in spans))) for text, spans in rows)
    return [sentence for sentence in read if sentence.text]


def _split(sentences: list[Sentence], random: np.random.Generator) -> tuple[list[Sentence], list[Sentence]]:
    texts = list(dict.fromkeys(sentence.text for sentence in sentences))
    if len(texts) < _SPLIT_FROM:
        return sentences, []
    random.shuffle(texts)
    held_out = set(texts[: round(_HELD_OUT_SHARE * len(texts))])
    return [each for each in sentences if each.text not in held_out], [
        each for each in sentences if each.text in held_out
    ]


def _transferred_bert(
    recipe: Recipe,
    domain: Sequence[str],
    task: Sequence[str],
    trained: int,
    random: np.random.Generator,
    progress: Progress,
) -> BertEncoder:
    progress("载入 BERT 模型", 0, 1)
    folder = local_checkpoint(recipe.backbone) or Path(recipe.backbone)
    encoder = BertEncoder(folder, recipe.layers, recipe.frozen, trained)
    head = load_language_head(folder)
    progress("载入 BERT 模型", 1, 1)
    if recipe.domain_transfer:
        transfer(encoder, head, domain, _DOMAIN_TOKENS, random, progress, "领域迁移")
    if recipe.task_transfer:
        transfer(encoder, head, task, _TASK_TOKENS, random, progress, "任务迁移")
    return encoder


def train(
    sentences: list[Any],
    validation: list[Any] | None,
    unlabelled: list[str],
    terms: dict[str, str],
    recipe: dict[str, Any],
    folder: str,
    progress: Progress,
    on_epoch: OnEpoch,
) -> tuple[list[float], list[float]]:
    chosen = Recipe(**recipe)
    paddle.seed(chosen.seed)
    random = np.random.default_rng(chosen.seed)
    given = _sentences(sentences)
    types = sorted({span.type for sentence in given for span in sentence.spans})
    training, held_out = _split(given, random) if validation is None else (given, _sentences(validation))
    listed = {Characters(term).text: kind for term, kind in terms.items()}
    texts = [sentence.text for sentence in training]
    domain = [Characters(text).text for text in unlabelled]
    large = sum(map(len, texts)) >= _LARGE_CORPUS
    encoder = (
        _transferred_bert(chosen, domain, texts, 8 if large else 4, random, progress)
        if chosen.method == "bert"
        else LightEncoder(texts, chosen.transformer)
    )
    data = Prepared(training_examples(training, listed, types, random), encoder, random, progress)
    checks = Prepared(examples_of(held_out, KeywordGraph.learn(training, listed, types)), encoder, random)
    members = [Network(encoder, types, chosen)]
    if isinstance(encoder, BertEncoder):
        reader = FrozenReader(encoder, data.sample())
        encoder.centre = reader.centre.clone()
        # Without a BiLSTM or frozen layers, the reader would know too little to be worth hearing.
        if chosen.committee and chosen.lstm and len(encoder.frozen):
            members.append(Network(reader, types, chosen))
    curves = []
    for number, member in enumerate(members):
        schedule = _schedule(member, chosen.epochs, sum(data.lengths), large)
        description = "训练辅助模型" if number else "训练模型"
        curves.append(fit(member, data, checks, schedule, random, progress, on_epoch, description))

    progress("保存模型", 0, 1)
    committee = Committee(members)
    manifest = {
        "types": types,
        "vocabulary": encoder.vocabulary,
        "keywords": KeywordGraph.learn(given, listed, types).keywords if chosen.keyword_graph else {},
        "transitions": committee.transitions(),
    }
    MODEL_FILE.save(Path(folder), manifest, {NETWORK: committee.exported()})
    progress("保存模型", 1, 1)
    return curves[0]
