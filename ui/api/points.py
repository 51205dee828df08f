"""Points, documents and imports."""

import shutil
from dataclasses import asdict
from datetime import date
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, UploadFile
from pydantic import BaseModel, Field

from knowledge_base.browsing import Document
from knowledge_base.editing import version_of
from knowledge_base.report import Action
from railqa import InputError, Point, RailQA
from railqa.uploads import import_uploads
from ui.api.access import EditableHome, Home, Maintainer, Staff
from ui.api.asking import Limit, Offset
from ui.api.lanes import IMPORTING

router = APIRouter(prefix="/api", tags=["knowledge"])


class Content(BaseModel):
    text: str
    document: str = ""
    section: str = ""
    clause: str = ""
    title: str = ""
    questions: tuple[str, ...] = ()
    edition: str = ""
    page: Annotated[int, Field(ge=1, le=99_999)] | None = None


class NewPoint(Content):
    id: str = ""


class EditedPoint(Content):
    version: str


class StoredPoint(EditedPoint):
    id: str
    source: str

    @classmethod
    def of(cls, point: Point) -> "StoredPoint":
        return cls(**asdict(point), source=point.source, version=version_of(point))


class Listing(BaseModel):
    total: int
    points: list[StoredPoint]


class Imported(BaseModel):
    counts: dict[str, int]
    report: list[str]
    possible_editions: list[str]
    change: int | None
    training: bool


@router.get("/documents")
def documents(_: Staff, railqa: Home) -> list[Document]:
    """The documents, with their editions."""
    return railqa.knowledge.documents()


@router.get("/points")
def search(
    _: Staff, railqa: Home, q: str = "", document: str | None = None, offset: Offset = 0, limit: Limit = 50
) -> Listing:
    """The points that contain every word of `q`."""
    found = railqa.knowledge.search(q, document, offset, limit)
    return Listing(total=found.total, points=list(map(StoredPoint.of, found.points)))


@router.get("/points/{point_id:path}")
def get(_: Staff, railqa: Home, point_id: str) -> StoredPoint:
    """One point, with the `version` that an edit must present."""
    return StoredPoint.of(_existing(railqa, point_id))


@router.post("/points", status_code=201)
def add(visitor: Maintainer, railqa: EditableHome, point: NewPoint) -> StoredPoint:
    """Add a point. For maintainers."""
    return StoredPoint.of(railqa.knowledge.add(Point(**point.model_dump()), visitor.author))


@router.put("/points/{point_id:path}")
def edit(visitor: Maintainer, railqa: EditableHome, point_id: str, point: EditedPoint) -> StoredPoint:
    """Replace a point; 409 if it has changed since `version`. For maintainers."""
    edited = Point(_existing(railqa, point_id).id, **point.model_dump(exclude={"version"}))
    return StoredPoint.of(railqa.knowledge.edit(edited, point.version, visitor.author))


@router.delete("/points/{point_id:path}", status_code=204)
def withdraw(visitor: Maintainer, railqa: EditableHome, point_id: str) -> None:
    """Withdraw a point. For maintainers."""
    railqa.knowledge.remove([_existing(railqa, point_id).id], author=visitor.author)


@router.post("/import")
def import_files(
    visitor: Maintainer,
    railqa: EditableHome,
    files: list[UploadFile],
    document: Annotated[str, Form()] = "",
    edition: Annotated[str, Form()] = "",
    effective: Annotated[date | None, Form()] = None,
    dry_run: Annotated[bool, Form()] = False,
    train: Annotated[bool, Form()] = True,
) -> Imported:
    """Import files in one transaction. If training is due, it goes on in the background. For maintainers."""
    with IMPORTING.place(), TemporaryDirectory() as folder:
        report = import_uploads(
            railqa.store,
            [_saved(file, Path(folder) / str(number)) for number, file in enumerate(files)],
            document=document,
            edition=edition,
            effective=effective,
            dry_run=dry_run,
            author=visitor.author,
        )
    return Imported(
        counts={action.name.lower(): report.count(action) for action in Action},
        report=report.lines(),
        possible_editions=report.possible_editions,
        change=report.change,
        training=not dry_run and railqa.prepare_in_background(train),
    )


def _existing(railqa: RailQA, point_id: str) -> Point:
    try:
        return railqa.knowledge.get(point_id)
    except InputError as error:
        raise HTTPException(404, str(error)) from error


def _saved(file: UploadFile, folder: Path) -> Path:
    """Under its own name, which tells its format and may name the document."""
    name = PureWindowsPath(file.filename or "").name
    folder.mkdir()
    try:
        with (folder / name).open("xb") as saved:
            shutil.copyfileobj(file.file, saved)
    except (OSError, ValueError) as error:
        raise InputError(f"无法保存上传的文件“{name[:80]}”。请检查文件名和服务器的磁盘空间。") from error
    return folder / name
