"""Headers, footers and page numbers: what recurs at the same place near the edge of the pages."""

import re
from collections import Counter
from collections.abc import Sequence

from knowledge_base.outline.markers import numbered
from knowledge_base.readers.lines import SENTENCE_ENDS
from knowledge_base.readers.pdf_page import Page, Printed
from knowledge_base.records import grouped

# Shares of the page's height: where furniture can be, and where little else is.
MARGIN, EDGE = 0.16, 0.07
_PAGE_NUMBER = re.compile(
    r"[-—–－·•(（\[]*(?:第|page)?(?:\d{1,4}|[ivxⅰ-ⅻ]{1,5})页?(?:[,，]?(?:/|of|共|/共)\d{1,4}页?)?[-—–－·•)）\]]*"
)


def remove_furniture(pages: Sequence[Page], leading: float, size: float) -> list[str]:
    """Take it off the pages, and return its wordings. `leading` and `size` are those of the body text."""
    candidates = [(page, item) for page in pages for item in _outermost(page, leading)]
    repeats = Counter(_wording(item) for _, item in candidates)
    removed = []
    for band in grouped((_band(page, item), (page, item)) for page, item in candidates).values():
        # A header that names the chapter changes now and then, but stays in its band.
        recurring = sum(repeats[_wording(item)] > 1 for _, item in band) >= max(2, len(band) / 2)
        for page, item in band:
            # A file of one page has nothing that recurs, but its header is smaller than the title below it.
            above_title = len(pages) == 1 and any(other.size > 1.2 * item.size for other in page.items[1:2])
            small = item.size < 0.95 * size or (above_title and item is page.items[0] and not _is_prose(item))
            small_at_edge = small and min(item.top, page.height - item.bottom) < EDGE * page.height
            is_number = _PAGE_NUMBER.fullmatch("".join(item.text.split()).casefold())
            if is_number or small_at_edge or (recurring and item.size <= 1.1 * size):
                page.items.remove(item)
                removed += [] if is_number else [item]
    return list({_wording(item): " ".join(item.text.split()) for item in removed}.values())


def _outermost(page: Page, leading: float) -> list[Printed]:
    """Up to three lines at the top and at the bottom, which stand apart from the body."""
    found: list[Printed] = []
    downwards = sorted(page.items, key=lambda item: item.top)
    for items in (downwards, downwards[::-1]):
        run: list[Printed] = []
        for item, inner in zip(items[:3], [*items[1:4], None], strict=False):
            distance = min(item.top, page.height - item.bottom) / page.height
            if item.grid or distance > MARGIN or (distance > EDGE and _is_prose(item)):
                break
            run.append(item)
            gap = max(inner.top - item.bottom, item.top - inner.bottom) + item.size if inner else page.height
            if distance < EDGE or gap > 1.2 * leading or _PAGE_NUMBER.fullmatch("".join(item.text.split())):
                found += [line for line in run if line not in found]
    return found


def _is_prose(item: Printed) -> bool:
    return item.text.rstrip().endswith(SENTENCE_ENDS) or bool(numbered(item.text))


def _wording(item: Printed) -> str:
    # The page number may stand on the left of even pages and on the right of odd ones.
    return item.text if _is_prose(item) else re.sub(r"[\d\s]", "", item.text)


def _band(page: Page, item: Printed) -> int:
    return round((item.top if item.top < page.height / 2 else item.top - page.height) / 4)
