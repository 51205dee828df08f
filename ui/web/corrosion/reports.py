"""A grader's report as one page that needs no server."""

from pathlib import Path

from corrosion.report import Report
from knowledge_base.files import replacing
from ui.web.rendering import render


def write_page(path: Path, report: Report) -> None:
    with replacing(path) as partial:
        partial.write_text(render("corrosion.standalone", report=report), "utf-8", errors="replace")
