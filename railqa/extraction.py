"""The service for entities: train a tagger, tag text, turn reports into tables, and keep a corpus's terms."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from common.errors import InputError, StorageError
from common.progress import Progress, silent
from common.settings import Settings
from entities.corpus import format_of, read_corpus, read_lines, write_corpus
from entities.doccano import json_line
from entities.lexicon import read_lexicon
from entities.presets import SAMPLE
from entities.recipe import Recipe
from entities.scoring import Scores, score
from entities.spans import Sentence
from entities.tagger import LONGEST_TEXT, MODEL_FILE, Tagger

if TYPE_CHECKING:
    from entities.tables import Written
    from entities.training import Report
    from knowledge_base.pairs import Pairs
    from knowledge_base.store import Store

File = str | Path
_LINES_AT_ONCE = 512
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Trained:
    """`scores` are those on the `dev` file, if there was one."""

    report: "Report"
    scores: Scores | None


class Extraction:
    """Models and corpora are files that the caller names. Only the terms are kept in a home's `store`."""

    def __init__(self, settings: Settings | None = None, store: "Store | None" = None) -> None:
        self._settings = settings or Settings.from_environment()
        self._store = store

    @property
    def recipe(self) -> Recipe:
        """The default, with the backbone of the settings."""
        return Recipe(backbone=self._settings.entity_backbone)

    def fetch_backbone(self, progress: Progress = silent) -> None:
        from entities.training import fetch_backbone

        fetch_backbone(self.recipe.backbone, progress)

    def train(
        self,
        corpus: File,
        model: File,
        recipe: Recipe | None = None,
        *,
        dev: File | None = None,
        unlabelled: File | None = None,
        lexicon: File | None = None,
        progress: Progress = silent,
    ) -> Trained:
        """Every file is checked first. `dev` is scored afterwards, and has no say in the model."""
        from entities.training import fetch_backbone, train_tagger

        recipe = recipe or self.recipe
        words = read_lexicon(Path(lexicon)) if lexicon else None
        sentences = read_corpus(Path(corpus), plain=words is not None)
        if words and not _types(sentences):
            sentences = [words.label(sentence.text) for sentence in sentences]
        if not _types(sentences):
            remedy = (
                "词表里的术语一个也没有出现。请核对词表" if words else "请先标注，或加上 --lexicon 用词表标注"
            )
            raise InputError(f"{Path(corpus).name} 里没有标注任何实体。{remedy}。")
        gold = _gold(Path(dev), _types(sentences)) if dev else None
        texts = [each.text for each in read_corpus(Path(unlabelled), plain=True)] if unlabelled else []
        if recipe.method == "bert":
            fetch_backbone(recipe.backbone, progress)
        elif texts:
            _log.warning("graph 方法用不到没有标注的文本，%s 不会影响模型。", unlabelled)
        report = train_tagger(sentences, model, recipe, unlabelled=texts, lexicon=words, progress=progress)
        return Trained(report, _scores(Tagger.open(model), gold, progress) if gold else None)

    def evaluate(self, corpus: File, model: File, progress: Progress = silent) -> Scores:
        tagger = self.open(model)
        return _scores(tagger, _gold(Path(corpus), set(tagger.types)), progress)

    def open(self, model: File) -> Tagger:
        """A model to keep in memory, for tagging strings. `model` is its folder, or the file in it."""
        folder = Path(model).parent
        return Tagger.open(folder if MODEL_FILE.path(folder) == Path(model) else model)

    def tag_file(self, path: File, model: File) -> Iterator[str]:
        """A line of doccano JSONL for each line of the file. Any fault is raised before the first."""
        lines = read_lines(Path(path))
        _refuse_long(Path(path), [line["text"] for line in lines], "行")
        tagger = self.open(model)
        for start in range(0, len(lines), _LINES_AT_ONCE):
            chunk = lines[start : start + _LINES_AT_ONCE]
            yield from map(json_line, tagger.tag([line["text"] for line in chunk]), chunk)

    def label_file(self, path: File, lexicon: File) -> Iterator[str]:
        """Like `tag_file`, by the longest terms of a lexicon."""
        words = read_lexicon(Path(lexicon))
        return (json_line(words.label(line["text"]), line) for line in read_lines(Path(path)))

    def tabulate(
        self, reports: Sequence[File], model: File, out: File, progress: Progress = silent
    ) -> "Written":
        """Write the reports' records and totals to an .xlsx file, or to two .csv files."""
        from entities.reports import read_reports
        from entities.tables import table_paths, to_tag, write_report

        paths = [Path(report) for report in ([reports] if isinstance(reports, str | Path) else reports)]
        _refuse_overwriting(paths, table_paths(Path(out)))
        passages = read_reports(paths, progress)
        tagger = self.open(model)
        passages = to_tag(passages, tagger.types)
        sentences = tagger.tag([passage.text for passage in passages], progress)
        return write_report(Path(out), passages, sentences, tagger.types)

    def convert(self, corpus: File, out: File) -> int:
        """Write a corpus in the format that the suffix of `out` names, and count its sentences."""
        format = format_of(Path(out))
        _refuse_overwriting([Path(corpus)], [Path(out)])
        sentences = read_corpus(Path(corpus))
        write_corpus(Path(out), sentences, format)
        return len(sentences)

    def write_sample(self, folder: File) -> list[Path]:
        """Copy the bundled sample into a folder. A file that the user has changed is never replaced."""
        copies = {source: Path(folder) / source.name for source in sorted(SAMPLE.iterdir())}
        try:
            for source, copy in copies.items():
                if copy.exists() and copy.read_bytes() != source.read_bytes():
                    raise InputError(f"{copy} 已经存在。请换一个文件夹，以免覆盖它。")
            Path(folder).mkdir(parents=True, exist_ok=True)
            return [shutil.copyfile(source, copy) for source, copy in copies.items()]
        except OSError as error:
            raise StorageError(
                f"无法写入 {folder}（{error.strerror}）。请换一个可以写入的文件夹。"
            ) from error

    def terms(self) -> dict[str, str]:
        """The terms that have been added to the vocabulary, each with its type."""
        return dict(self._terms.all())

    def add_terms(self, sentences: Sequence[Sentence], author: str = "") -> int:
        """Add the sentences' terms to the vocabulary as one change that can be undone, and count the new."""
        from entities.terms import terms_of

        known = self.terms()
        return self._terms.add([pair for pair in terms_of(sentences).items() if pair[0] not in known], author)

    def import_terms(self, corpus: File, author: str = "") -> int:
        return self.add_terms(read_corpus(Path(corpus)), author)

    def remove_terms(self, terms: Sequence[str], author: str = "") -> int:
        if missing := set(terms) - set(self.terms()):
            raise InputError(
                f"没有添加过术语“{'、'.join(sorted(missing))}”。用 railqa entities terms 可以查看。"
            )
        return self._terms.remove([pair for pair in self._terms.all() if pair[0] in terms], author)

    @property
    def _terms(self) -> "Pairs":
        if self._store is None:
            raise InputError("术语保存在数据文件夹里。请改用 RailQA.open(home).extraction。")
        return self._store.terms


def _types(sentences: Sequence[Sentence]) -> set[str]:
    return {span.type for sentence in sentences for span in sentence.spans}


def _gold(path: Path, known: set[str]) -> list[Sentence]:
    gold = read_corpus(path)
    _refuse_long(path, [sentence.text for sentence in gold], "句")
    if not _types(gold):
        raise InputError(f"{path.name} 里没有标注任何实体，无法评分。请改用标注过的语料。")
    if unknown := _types(gold) - known:
        _log.warning("%s 里的这些类型是模型没有学过的，都会算错：%s。", path.name, "、".join(sorted(unknown)))
    return gold


def _scores(tagger: Tagger, gold: Sequence[Sentence], progress: Progress) -> Scores:
    return score(gold, tagger.tag([sentence.text for sentence in gold], progress))


def _refuse_long(path: Path, texts: Sequence[str], unit: str) -> None:
    for number, text in enumerate(texts, 1):
        if len(text) > LONGEST_TEXT:
            raise InputError(f"{path.name} 第 {number} {unit}超过了 {LONGEST_TEXT} 字的上限。请把它分开。")


def _refuse_overwriting(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    for target in targets:
        if target.resolve() in [source.resolve() for source in sources]:
            raise InputError(f"{target} 是要读取的文件，不能再写到它上面。请换一个文件名。")
