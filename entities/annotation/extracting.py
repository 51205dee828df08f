"""A report that a corpus's model has tagged."""

from dataclasses import dataclass
from pathlib import Path

from common.progress import Progress
from entities.annotation.corpus import Corpus
from entities.annotation.models import Model
from entities.reports import Passage, read_report
from entities.tables import report_tables, to_tag, write_tables
from knowledge_base.files import too_large
from knowledge_base.workbooks import Table

REPORT_SENTENCES = 20_000


@dataclass(frozen=True)
class TaggedReport:
    name: str
    passages: list[Passage]
    tables: dict[str, Table]
    warnings: list[str]

    def write(self, path: Path, totals: bool = False) -> None:
        """A workbook holds everything. A CSV file holds the records, or else the `totals`."""
        paths = write_tables(path, self.tables).paths
        if totals:
            paths[-1].replace(path)


def tag_report(corpus: Corpus, model: Model, path: Path, progress: Progress) -> TaggedReport:
    warnings: list[str] = []
    passages = to_tag(read_report(path, progress, warnings.append), corpus.codes)
    if len(passages) > REPORT_SENTENCES:
        raise too_large(path, f"一份报告 {REPORT_SENTENCES} 句")
    sentences = model.tag(corpus, [passage.text for passage in passages], progress)
    tables = report_tables(passages, sentences, list(corpus.codes), warnings.append)
    return TaggedReport(path.stem, passages, tables, warnings)
