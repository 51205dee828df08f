"""How long jobs report their progress to a command or a page."""

from collections.abc import Callable

# Called with a Chinese description, the work done and the total.
Progress = Callable[[str, int, int], None]


class Cancelled(Exception):
    """Raised in a `Progress` to stop the work."""


def silent(description: str, done: int, total: int) -> None:
    """The default Progress, which shows nothing."""
