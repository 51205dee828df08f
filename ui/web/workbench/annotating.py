"""The editor. `editor.js` draws it, and saves each change through these routes."""

from typing import Annotated

from fastapi import APIRouter, Query, params
from pydantic import BaseModel, Field

from entities.annotation.corpus import Label
from entities.annotation.rows import Item, State
from ui.api.access import Home, Trainer
from ui.api.asking import Limit, Offset
from ui.web.page import view
from ui.web.rendering import render
from ui.web.workbench.corpus_page import CorpusPage

router = APIRouter(prefix="/api/corpora/{corpus_id}/sentences", tags=["annotation"])
Id = Annotated[int, params.Path(ge=1, le=10**9)]
Holder = Annotated[str, Query(max_length=64)]


class Correction(BaseModel):
    """`labels` are [start, end, type code], in code points. With none given, the pre-labels stand."""

    version: Annotated[int, Field(ge=0)]
    state: State
    labels: list[Label] | None = None


@router.get("")
def find(
    _: Trainer,
    railqa: Home,
    corpus_id: Id,
    state: State = "waiting",
    words: Annotated[str, Query(max_length=1000)] = "",
    code: Annotated[int | None, Query(ge=0, le=10**9)] = None,
    offset: Offset = 0,
    limit: Limit = 20,
    holder: Holder = "",
) -> dict[str, object]:
    """A page of sentences, with the corpus's types and counts."""
    found = railqa.workbench.sentences.find(corpus_id, state, words, code, offset, limit, holder)
    types = [
        {"code": code, "name": each.name, "colour": each.colour} for code, each in found.corpus.types.items()
    ]
    return {
        "types": types,
        "items": found.items,
        "total": found.total,
        "counts": found.counts,
        "busy": found.busy,
    }


@router.post("/{sentence_id}/open")
def open_sentence(_: Trainer, railqa: Home, corpus_id: Id, sentence_id: Id, holder: Holder = "") -> Item:
    """A sentence with its pre-labels up to date. For a while it is busy to every other `holder`."""
    return railqa.workbench.open(corpus_id, sentence_id, holder)


@router.put("/{sentence_id}")
def save(_: Trainer, railqa: Home, corpus_id: Id, sentence_id: Id, correction: Correction) -> Item:
    """409 if the sentence is no longer at `version`."""
    return railqa.workbench.save(
        corpus_id, sentence_id, correction.version, correction.state, correction.labels
    )


def editor(page: CorpusPage) -> None:
    view(script="editor", value=render("editor.shell"), elem_id="editor")
