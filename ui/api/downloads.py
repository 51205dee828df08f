"""Files that are made for one request and never stay on the server."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Response, params

from ui.api.access import Home, Maintainer, Trainer

router = APIRouter(prefix="/api", tags=["downloads"], default_response_class=Response)
RunId = Annotated[int, params.Path(ge=1, le=10**9)]


def attachment(name: str, content: bytes | str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def written(
    name: str, write: Callable[[Path], object], media_type: str = "application/octet-stream"
) -> Response:
    """`write` gets a path with the suffix of `name`."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"download{Path(name).suffix}"
        write(path)
        return attachment(name, path.read_bytes(), media_type)


def _table(name: str, write: Callable[[Path], object]) -> Response:
    return written(f"{name}.csv", write, "text/csv")


@router.get("/template.csv")
def template(_: Maintainer, railqa: Home) -> Response:
    """A table of points to fill in."""
    return _table("知识点模板", railqa.knowledge.template)


@router.get("/export.csv")
def export(_: Maintainer, railqa: Home) -> Response:
    """Every point in force."""
    return _table("知识点", railqa.knowledge.export)


@router.get("/glossary.csv")
def glossary(_: Maintainer, railqa: Home) -> Response:
    """The maintainers' glossary."""
    return _table("口语对照表", railqa.knowledge.export_glossary)


@router.get("/questions-template.csv")
def questions_template(_: Trainer, railqa: Home) -> Response:
    """A test set to fill in."""
    return _table("题集模板", railqa.assessments.template)


@router.get("/runs/{run_id}/results.csv")
def results(_: Trainer, railqa: Home, run_id: RunId) -> Response:
    """A test run, question by question."""
    return _table(f"评测{run_id}", lambda path: railqa.assessments.write_results(run_id, path))
