"""RailQA answers Chinese questions about railway specifications by quoting the clause. See docs/api.md."""

from typing import TYPE_CHECKING

from common.errors import InputError, ModelError, RailQAError, StorageError
from common.settings import Settings
from knowledge_base.point import Point
from qa.reply import Choice, Match, Reply

if TYPE_CHECKING:
    from railqa.facade import RailQA

__all__ = [
    "Choice",
    "InputError",
    "Match",
    "ModelError",
    "Point",
    "RailQA",
    "RailQAError",
    "Reply",
    "Settings",
    "StorageError",
]


def __getattr__(name: str) -> "type[RailQA]":
    """The facade loads FAISS and the database, which the services that work on files do without."""
    if name != "RailQA":
        raise AttributeError(name)
    from railqa.facade import RailQA

    return RailQA
