"""Changes to single points, and withdrawals."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from common.errors import Conflict, InputError
from knowledge_base import schema
from knowledge_base.draft import Draft
from knowledge_base.entries import problem_with, tidied
from knowledge_base.journal import write_change
from knowledge_base.names import known_name
from knowledge_base.point import Point
from knowledge_base.records import in_force, load_records, unexpired
from knowledge_base.store import Store

_c = schema.points.c


class EditConflict(Conflict):
    """Someone else changed the point first. `current` is their state of it."""

    def __init__(self, current: Point) -> None:
        super().__init__(
            f"{current.source} 刚被别人修改过，这次的改动没有保存。请先查看最新内容，再重新修改。"
        )
        self.current = current


def version_of(point: Point) -> str:
    """A short name for this state of a point, which an edit must present."""
    return hashlib.sha256(repr(point).encode()).hexdigest()[:16]


def unknown_id(point_id: str) -> InputError:
    return InputError(
        f"没有编号为“{point_id}”的知识点，它可能已被废止。可以用 railqa export 查看现有的编号。"
    )


def add_point(store: Store, point: Point, author: str = "") -> Point:
    """Add a point at the end of its document. An empty id is filled in."""
    point = _checked(point)
    with store.database.writing() as connection:
        draft = Draft(connection)
        if point.id in draft.records:
            raise InputError(
                f"编号“{point.id}”已属于{draft.records[point.id].point.source}。请换一个编号，或留空。"
            )
        stored = draft.documents().get(point.document, [])
        edition = point.edition or (stored[0].point.edition if stored else "")
        point = replace(point, id=point.id or draft.new_id(point), edition=edition)
        draft.put([point], stored)
        draft.write(f"添加 {point.source}", author)
    return point


def edit_point(store: Store, point: Point, version: str, author: str = "") -> Point:
    """Replace the point that has this id, if it is still in the state that `version` names."""
    point = _checked(point)
    with store.database.writing() as connection:
        found = load_records(connection, in_force(), _c.id == point.id)
        if not found:
            raise unknown_id(point.id)
        old = found[0]
        if version_of(old.point) != version:
            raise EditConflict(old.point)
        if old.point != point:
            add = [replace(old, point=point).values()]
            write_change(
                connection, schema.points, f"修改 {point.source}", add=add, retire=[old.number], author=author
            )
    return point


def remove_points(
    store: Store, ids: Sequence[str] = (), document: str | None = None, author: str = ""
) -> int:
    """Withdraw points, from coming editions too, and count them. One unknown id withdraws nothing."""
    if bool(ids) == (document is not None):
        raise InputError("请用 --id 给出编号，或用 --document 给出文件名称，两者选一。")
    with store.database.writing() as connection:
        rows = connection.execute(sa.select(_c.number, _c.id, _c.document).where(unexpired())).all()
        if document is None:
            wanted = set(ids)
            chosen = [row for row in rows if row.id in wanted]
            if missing := wanted - {row.id for row in chosen}:
                raise unknown_id("、".join(sorted(missing)))
        else:
            name = stored_name(document, [row.document for row in rows])
            chosen = [row for row in rows if row.document == name]
        count = len({row.id for row in chosen})
        what = f"《{document}》" if document else "、".join(ids[:5]) + "等" * (len(ids) > 5)
        retire = [row.number for row in chosen]
        write_change(connection, schema.points, f"废止 {what}：{count} 条", retire=retire, author=author)
    return count


def stored_name(document: str, known: Sequence[str]) -> str:
    names = list(dict.fromkeys(known))
    name = known_name(document, names)
    if name not in names:
        raise InputError(
            f"没有叫《{document}》的文件。现有的文件：{'、'.join(filter(None, names[:30])) or '无'}。"
        )
    return name


def _checked(point: Point) -> Point:
    point = tidied(point)
    if problem := problem_with(point):
        raise InputError(problem)
    return point
