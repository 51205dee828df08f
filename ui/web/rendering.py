"""HTML from templates, which escape every value."""

import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from knowledge_base.differences import shortened
from knowledge_base.text_tables import Table, TableRow, blocks
from qa.reply import Span
from railqa.accounts import Role
from railqa.question_log import KEPT_DAYS
from railqa.values import quantities_in

STATIC = Path(__file__).parent / "static"
_STATUSES = {"answered": "已作答", "clarify": "反问", "not_covered": "资料里没有"}
# The kinds of the sample's questions. Any other is shown as it was written.
_KINDS = {
    "value": "直接问",
    "yesno": "是非",
    "twin": "相近条文",
    "paraphrase": "换说法",
    "slang": "行话",
    "typo": "错别字",
    "clause": "条款号",
    "absent": "资料里没有",
    "offtopic": "无关问题",
}


def marked(text: str, start: int, marks: Sequence[Span], tag: str = "mark") -> Markup:
    """A piece that stands at `start` in a point's text, with the marks that fall in it."""
    html, done = Markup(), 0
    for low, high in sorted(marks):
        low, high = max(low - start, done), min(high - start, len(text))
        if low < high:
            html += text[done:low] + Markup("<{0}>{1}</{0}>").format(tag, text[low:high])
            done = high
    return html + text[done:]


def marked_cells(row: TableRow, text: str, marks: Sequence[Span]) -> list[Markup]:
    cells, position = [], row.start
    for cell in row.cells:
        written = cell.replace("|", "\\|")
        start = max(text.find(written, position, row.end), position)
        cells.append(marked(cell, start, marks))
        position = start + len(written)
    return cells


def answer_blocks(answer: str) -> list[object]:
    """A short answer as blocks, if it quotes a table's rows with their heading."""
    found: list[object] = list(blocks(re.sub(r"…(?=\|)|(?<=\|)…", "\n", answer)))
    return found if any(isinstance(block, Table) and block.rows for block in found) else []


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    blocks=blocks,
    answer_blocks=answer_blocks,
    quantities_in=quantities_in,
    marked=marked,
    marked_cells=marked_cells,
    LOG_DAYS=KEPT_DAYS,
    Role=Role,
    STYLE=Markup("".join((STATIC / name).read_text("utf-8") for name in ("base.css", "work.css"))),
)
_templates.tests["table"] = lambda block: isinstance(block, Table)
_templates.filters.update(
    shortened=shortened,
    status=_STATUSES.get,
    kind=lambda name: _KINDS.get(name, name),
    percent=lambda share: "–" if share is None else f"{share:.1%}",
    minute=lambda time: str(time)[:16].replace("T", " "),
)


def render(name: str, /, **values: object) -> str:
    """`name` is "file.macro"."""
    file, macro = name.split(".")
    return str(getattr(_templates.get_template(f"{file}.html").module, macro)(**values))
