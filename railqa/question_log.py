"""What staff asked, what they thought of the answers, and the questions that wait for a trainer."""

from dataclasses import dataclass
from datetime import date, timedelta
from operator import methodcaller
from time import sleep
from uuid import uuid4

import sqlalchemy as sa

from common.errors import InputError
from knowledge_base import schema
from knowledge_base.browsing import get_point
from knowledge_base.database import now
from knowledge_base.files import clean
from knowledge_base.store import Store
from qa.dialogue import key_digest, rejects_all
from qa.query import checked_question
from qa.reply import Reply
from railqa.held_out import held_out, wording
from railqa.write_behind import WriteBehind

KEPT_DAYS = 90
MOST_KEPT = 500_000
_RATING_TRIES = 5
_c = schema.asked.c
_WAITING = ~_c.settled & sa.func.coalesce(~_c.correct, _c.status != "answered")
_LAST = (
    sa.select(schema.asked).where(_c.conversation == sa.bindparam("key")).order_by(_c.number.desc()).limit(1)
)
_INSERT = schema.asked.insert()


@dataclass(frozen=True)
class Asked:
    """`previous` is the question before it in its conversation, and `point` the id of the answer given."""

    id: str
    time: str
    question: str
    previous: str
    status: str
    point: str
    correct: bool | None
    # In the queue, how often it was asked.
    times: int = 1


_FIELDS = (_c.id, _c.time, _c.question, _c.previous, _c.status, _c.point, _c.correct)


def _settles(words: str, reply: Reply, offered: list[str]) -> bool:
    """Picking a choice, or rejecting them all, completes the question before and is no question itself."""
    return reply.point.id in offered if reply.point else rejects_all(words)


class QuestionLog:
    """Written by a thread of its own, so that an answer never waits for an import's write lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = WriteBehind(store.database)
        self.forget_old()

    def close(self) -> None:
        self._writer.close()

    def record(self, question: str, reply: Reply, conversation: str | None = None) -> str:
        """Returns the id by which the reply can be rated."""
        entry, question = uuid4().hex, clean(question).strip()
        key = key_digest(conversation)[:32] if conversation else entry
        time = now()

        def write(connection: sa.Connection) -> None:
            last = connection.execute(_LAST, {"key": key}).first() if conversation else None
            asked, previous = question, last.question if last else ""
            if last and last.status == "clarify" and _settles(question, reply, last.point.split("\n")):
                asked, previous = last.question, last.previous
                connection.execute(schema.asked.delete().where(_c.number == last.number))
            points = [reply.point] if reply.point else [choice.point for choice in reply.choices]
            values = {"question": asked, "wording": wording(asked), "previous": previous, "settled": False}
            values |= {"status": reply.status, "point": "\n".join(point.id for point in points)}
            connection.execute(_INSERT, values | {"id": entry, "time": time, "conversation": key})

        self._writer.add(write)
        return entry

    def rate(self, entry: str, correct: bool) -> None:
        update = schema.asked.update().where(_c.id == clean(entry)).values(correct=correct)
        for _ in range(_RATING_TRIES):
            if self._update(update):
                return
            # The server that answered may not have written its entry yet.
            sleep(0.2)
        raise InputError("找不到这条提问的记录，评价没有保存。请再问一次后评价。")

    def forget_old(self) -> None:
        """Deletes what is older than `KEPT_DAYS`, or beyond `MOST_KEPT`. A server calls it every minute."""
        old = _c.time < (date.today() - timedelta(KEPT_DAYS - 1)).isoformat()
        surplus = _c.number <= sa.select(sa.func.max(_c.number) - MOST_KEPT).scalar_subquery()
        for condition in (old, surplus):
            self._writer.add(methodcaller("execute", schema.asked.delete().where(condition)))

    def recent(self, offset: int = 0, limit: int = 50) -> list[Asked]:
        return self._read(sa.select(*_FIELDS).order_by(_c.number.desc()).offset(offset).limit(limit))

    def queue(self, offset: int = 0, limit: int = 50) -> list[Asked]:
        """The questions that got no answer or a wrong one, the most frequent first."""
        columns = sa.func.max(_c.number).label("latest"), sa.func.count().label("times")
        groups = sa.select(*columns).where(_WAITING).group_by(_c.wording).subquery()
        query = sa.select(*_FIELDS, groups.c.times).where(_c.number == groups.c.latest)
        return self._read(query.order_by(groups.c.times.desc(), _c.number.desc()).offset(offset).limit(limit))

    def link(self, question: str, point_id: str, author: str = "", asked_as: str = "") -> None:
        """From now on this point answers the question, and the next training learns from the pair.

        `asked_as` is the queue's question, if the trainer has reworded it.
        """
        question, point = checked_question(question), get_point(self._store, point_id)
        key = wording(question)
        if test_set := held_out(self._store).get(key):
            raise InputError(
                f"这个问题在测试题集“{test_set}”里，关联后成绩就不可信了。请改为补充口语对照，或先删除该题集。"
            )
        links = self._store.links
        links.remove([(q, id) for q, id in links.all() if id != point.id and wording(q) == key], author)
        links.add([(question, point.id)], author)
        for settled in {question, asked_as or question}:
            self.dismiss(settled)

    def dismiss(self, question: str) -> None:
        """Takes a question off the queue, until it next goes unanswered."""
        update = schema.asked.update().where(_c.wording == wording(clean(question))).values(settled=True)
        self._update(update)

    def _update(self, update: sa.Update) -> bool:
        """False if it is known to match nothing. In SQLite it is queued, since an import could hold it up."""
        database = self._store.database
        if not database.is_shared:
            self._writer.add(lambda connection: connection.execute(update))
            return True
        self._writer.flush()
        with database.writing("log") as connection:
            return connection.execute(update).rowcount > 0

    def _read(self, query: sa.Executable) -> list[Asked]:
        self._writer.flush()
        with self._store.database.reading() as connection:
            return [Asked(*row) for row in connection.execute(query)]
