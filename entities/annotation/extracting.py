"""A report that a corpus's model has tagged."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from common.progress import Progress
from entities.annotation.corpus import Corpus
from entities.annotation.models import Model
from entities.reports import Passage, read_report
from entities.spans import Sentence
from entities.tables import report_tables, write_report
from knowledge_base.files import too_large
from knowledge_base.workbooks import Table

REPORT_SENTENCES = 20_000


@dataclass(frozen=True)
class TaggedReport:
    name: str
    passages: list[Passage]
    sentences: list[Sentence]
    types: list[str]
    warnings: list[str]

    @cached_property
    def tables(self) -> dict[str, Table]:
        return report_tables(self.passages, self.sentences, self.types)

    def write(self, path: Path, totals: bool = False) -> None:
        """A workbook holds everything. A CSV file holds the records, or else the `totals`."""
        paths = write_report(path, self.passages, self.sentences, self.types).paths
        if totals:
            paths[-1].replace(path)


def tag_report(corpus: Corpus, model: Model, path: Path, progress: Progress) -> TaggedReport:
    warnings: list[str] = []
    passages = read_report(path, progress, warnings.append)
    if len(passages) > REPORT_SENTENCES:
        raise too_large(path, f"一份报告 {REPORT_SENTENCES} 句")
    sentences = model.tag(corpus, [passage.text for passage in passages], progress)
    return TaggedReport(path.stem, passages, sentences, list(corpus.codes), warnings)
