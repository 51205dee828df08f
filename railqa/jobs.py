"""Long work that runs in the background, where any page can watch or cancel it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from typing import Any, Literal
from uuid import uuid4

from common.errors import InputError, RailQAError
from common.progress import Cancelled

Kind = Literal["tagger", "prelabel", "extract", "grader", "train", "test", "fetch"]
_NAMES: dict[Kind, str] = {
    "tagger": "实体模型的训练",
    "prelabel": "预标注",
    "extract": "提取",
    "grader": "评级模型的训练",
    "train": "训练",
    "test": "评测",
    "fetch": "下载",
}
_log = logging.getLogger(__name__)


@dataclass
class Job:
    """`message` is the present stage, or what went wrong. `events` holds what the work reports as it goes."""

    state: Literal["running", "done", "failed", "cancelled"] = "running"
    message: str = "正在准备"
    done: int = 0
    total: int = 0
    events: list[Any] = field(default_factory=list)
    result: Any = None
    key: str = field(default_factory=lambda: uuid4().hex)
    _cancelled: Event = field(default_factory=Event)
    _ended: Event = field(default_factory=Event)

    @property
    def running(self) -> bool:
        return self.state == "running"

    def progress(self, description: str, done: int, total: int) -> None:
        """The work's `Progress`, which is also where a cancelled job stops."""
        if self._cancelled.is_set():
            raise Cancelled
        self.message, self.done, self.total = description, done, total

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def run(self, work: Callable[["Job"], object]) -> None:
        try:
            self.result = work(self)
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except RailQAError as error:
            self.message, self.state = str(error), "failed"
        except Exception:
            _log.exception("后台任务出错")
            self.message, self.state = "程序出错，详情见服务器的输出。请重试。", "failed"
        finally:
            self._ended.set()


class Jobs:
    """One job of each kind runs at a time."""

    def __init__(self) -> None:
        self._latest: dict[Kind, Job] = {}
        self._lock = Lock()

    def latest(self, kind: Kind) -> Job | None:
        return self._latest.get(kind)

    def is_running(self, kind: Kind) -> bool:
        return kind in self._latest and self._latest[kind].running

    def start(self, kind: Kind, work: Callable[[Job], object]) -> Job:
        with self._lock:
            if self.is_running(kind):
                raise InputError(f"上一次{_NAMES[kind]}还没有结束。请等它结束后再开始。")
            job = self._latest[kind] = Job()
        Thread(target=job.run, args=(work,), daemon=True).start()
        return job

    def cancel(self, kind: Kind) -> None:
        if job := self.latest(kind):
            job.cancel()

    def close(self) -> None:
        for job in list(self._latest.values()):
            job.cancel()
            job.wait(5)
