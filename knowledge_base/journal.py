"""The one way in which points and pairs are written, so that every change is recorded and can be undone."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from knowledge_base import schema
from knowledge_base.database import now, renew_revision, today
from knowledge_base.records import unexpired


def write_change(
    connection: sa.Connection,
    table: sa.Table,
    summary: str,
    *,
    add: Sequence[dict[str, Any]] = (),
    retire: Sequence[int] = (),
    author: str = "",
) -> int | None:
    """Add rows and retire others. Returns the number of the change, or None if there was nothing to do."""
    if not add and not retire:
        return None
    change = open_change(connection, summary, author)
    first = (connection.scalar(sa.select(sa.func.max(table.c.number))) or 0) + 1
    rows = [values | {"number": number, "live": True} for number, values in enumerate(add, first)]
    if rows:
        connection.execute(table.insert(), rows)
        added = sa.select(sa.literal(change), sa.literal(table.name), table.c.number, table.c.live)
        connection.execute(
            schema.flips.insert().from_select(list(schema.flips.c), added.where(table.c.number >= first))
        )
    if retire:
        flip = {"change": change, "target": table.name, "live": False}
        connection.execute(schema.flips.insert(), [flip | {"number": number} for number in retire])
    apply_flips(connection, table, change)
    return change


def open_change(connection: sa.Connection, summary: str, author: str, undoes: int | None = None) -> int:
    insert = schema.changes.insert().values(
        time=now(), author=author, summary=summary, undoes=undoes, undone=False
    )
    return connection.execute(insert.returning(schema.changes.c.number)).scalar_one()


def flipped(table: sa.Table, change: int, live: bool) -> sa.ColumnElement[bool]:
    """The condition for the rows that a change turned on, or off."""
    flips = schema.flips.c
    numbers = sa.select(flips.number).where(
        flips.change == change, flips.target == table.name, flips.live == live
    )
    return table.c.number.in_(numbers)


def apply_flips(connection: sa.Connection, table: sa.Table, change: int) -> None:
    for live in (True, False):
        connection.execute(
            table.update().where(flipped(table, change, live), table.c.live != live).values(live=live)
        )
    renew_revision(connection)
    if table is schema.points:
        spans = connection.execute(
            sa.select(table.c.valid_from, table.c.valid_until).where(unexpired()).distinct()
        )
        days = {day for span in spans for day in span if today() < day < schema.FOREVER}
        connection.execute(schema.state.update().values(days=" ".join(sorted(days))))
