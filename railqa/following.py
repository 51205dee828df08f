"""Work that a server repeats in the background."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from common.errors import RailQAError

_PAUSE_AFTER_FAULT_SECONDS = 60
_log = logging.getLogger(__name__)


def repeat(work: Callable[[], object], seconds: float, stopped: Event) -> None:
    """Does `work` now, and again after each pause until `stopped`. A lasting failure is logged once."""

    def run() -> None:
        pause, failure = 0.0, ""
        while not stopped.wait(pause):
            try:
                work()
                pause, failure = seconds, ""
            except RailQAError as error:
                if str(error) != failure:
                    _log.warning("%s", error)
                pause, failure = min(seconds, 1), str(error)
            except Exception:  # One fault must not end the following.
                _log.exception("后台任务出错")
                pause = _PAUSE_AFTER_FAULT_SECONDS

    Thread(target=run, daemon=True).start()
