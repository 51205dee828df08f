"""What the CSV and Excel readers return."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sheet:
    """Rows of cells under the numbers that Excel shows beside them. A CSV file's sheet has no name."""

    name: str
    rows: list[tuple[int, list[str]]]
    hidden: bool = False
    # A CSV file's. Its cells can have slipped, as they do at a comma that is not quoted.
    separator: str = ""
    # How many cells had text that was struck out, and so left out.
    struck: int = 0
