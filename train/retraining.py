"""Trains a home's encoder, and puts it in use if it is no worse than the one there."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

from common.errors import InputError
from common.progress import Progress
from knowledge_base.store import Store
from qa.candidates import point_cosines
from qa.encoder import Encoder
from qa.encoder_input import question_text
from qa.entries import make_entries
from qa.glossary import Glossary
from qa.index import Index
from qa.live_index import load_encoder
from qa.search import Searcher
from qa.shared_index import SharedIndexFile
from train.encoder_training import train_encoder
from train.growth import has_outgrown, sketch
from train.job import OnEpoch, TrainingReport
from train.pairs import PairMaker
from train.recipes import RECIPES
from train.teacher import open_teacher
from train.training_set import TrainingSet

_HELD_OUT_PAIRS = 600
_ENOUGH_LABELLED = 20


def _is_held_out(question: str) -> bool:
    """A tenth of the labelled questions, always the same ones, so that no model has been trained on them."""
    return zlib.crc32(question.encode()) % 10 == 0


def retrain(
    store: Store, teacher_name: str, recipe_name: str, seed: int, progress: Progress, on_epoch: OnEpoch
) -> TrainingReport:
    points, recipe = store.points(), RECIPES[recipe_name]
    glossary = Glossary(store.glossary.all(), terms=dict(store.terms.all()))
    if not points:
        raise InputError("知识库是空的，没有可以训练的内容。请先用 railqa import 导入文件。")
    ids = {point.id for point in points}
    links = [link for link in store.links.all() if link[1] in ids]
    labelled = [link for link in links if not _is_held_out(link[0])]
    teacher = open_teacher(teacher_name, progress) if recipe.uses_teacher and teacher_name != "none" else None
    data = TrainingSet(points, labelled, glossary, recipe, seed, progress)
    encoder, curves = train_encoder(data, glossary, recipe, teacher, seed, progress, on_epoch)
    del data, teacher

    # Labelled questions are left out of these indexes, or they would be found by their own words.
    entries = make_entries(points)
    index = Index.empty(encoder.lexicon, encoder).holding(entries, progress)
    model, rival = store.models.active(), load_encoder(store)
    rival_index = None
    if model and rival and not has_outgrown(model.info["sketch"], points):
        rival_index = (SharedIndexFile(store, rival).load() or Index.empty(rival.lexicon, rival)).holding(
            entries
        )
    accuracy, *previous = _accuracies([index, *filter(None, [rival_index])], links, glossary, seed)
    report = TrainingReport(
        kept=not previous or accuracy >= previous[0],
        points=len(points),
        labelled=len(labelled),
        recipe=recipe_name,
        teacher=encoder.teacher,
        accuracy=accuracy,
        previous_accuracy=previous[0] if previous else None,
        losses=curves.loss,
        validation_pairwise=curves.accuracy,
        test_pairwise=curves.test_accuracy,
    )
    if report.kept:
        _put_in_use(
            store,
            encoder,
            index.holding(make_entries(points, links)),
            asdict(report) | {"sketch": sketch(points)},
        )
    return report


def _put_in_use(store: Store, encoder: Encoder, index: Index, info: dict[str, object]) -> None:
    # The index is written first, so that a running server finds it ready when the model changes.
    file = SharedIndexFile(store, encoder)
    file.save(index)
    store.models.add(encoder.to_bytes(), info)
    file.remove_others()


def _accuracies(
    indexes: Sequence[Index], links: Sequence[tuple[str, str]], glossary: Glossary, seed: int
) -> list[float]:
    """The top-1 accuracy of each index's encoder alone, on the same held-out pairs."""
    right: dict[str, set[str]] = {}
    for question, point_id in links:
        if _is_held_out(question):
            right.setdefault(question, set()).add(point_id)
    if len(right) < _ENOUGH_LABELLED:
        for pair in PairMaker(indexes[0], glossary, f"held out {seed}").make(_HELD_OUT_PAIRS):
            right.setdefault(pair.question, set()).add(indexes[0].point(pair.row).id)
        # These questions were reworded by the glossary, so its help would hide what the model knows.
        glossary = Glossary(bundled=False)
    return [
        fmean(_first(index, glossary, question) in ids for question, ids in right.items())
        for index in indexes
    ]


def _first(index: Index, glossary: Glossary, question: str) -> str:
    assert index.encoder is not None
    vector = index.encoder.encode([question_text(Searcher(index, glossary).parse(question), index.lexicon)])[
        0
    ]
    return index.point(int(point_cosines(index, vector).argmax())).id
