"""RailQA answers Chinese questions about railway specifications by quoting the clause. See docs/api.md."""

from common.errors import InputError, ModelError, RailQAError, StorageError
from common.settings import Settings
from knowledge_base.point import Point
from qa.reply import Choice, Match, Reply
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
