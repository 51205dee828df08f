"""Reporting a file's faults several at a time, so that one round of editing mends them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from common.errors import InputError

MOST_SHOWN = 20


def listing(messages: Sequence[str]) -> str:
    rest = len(messages) - MOST_SHOWN
    return "\n".join([*messages[:MOST_SHOWN], *([f"另有 {rest} 处没有列出。"] if rest > 0 else [])])


class Problems:
    def __init__(self) -> None:
        self.messages: list[str] = []

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Keep an InputError for later, and go on."""
        try:
            yield
        except InputError as error:
            self.messages.append(str(error))

    def refuse(self) -> None:
        if self.messages:
            raise InputError(listing(self.messages))
