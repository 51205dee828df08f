"""Names of documents, which people write in several ways."""

import re
import unicodedata
from collections.abc import Iterable

_NOTICE = re.compile(r"^.{0,40}关于(?:印发|发布|公布)《([^《》]+)》的通知$")
_EDITION = re.compile(
    # A supplement or a draft counts its own clauses, which must not replace those of the rules themselves.
    r"[\s_-]*(?:[(（](?![^()（）]*(?:修正案|补充|草案|稿|解读|释义))"
    r"[^()（）]*(?:\d{4}|第.版|修订|修正|节选|摘录)[^()（）]*[)）]|\d{4}\s*年?\s*(?:版|修订版?|修正))$"
)


def without_edition(name: str) -> str:
    """铁路法（2015年修正）, 《铁路法》 and 关于印发《铁路法》的通知 are all 铁路法."""
    name = _NOTICE.sub(r"\1", name.strip())
    name = _EDITION.sub("", name) or name
    return name[1:-1] if re.fullmatch("《[^《》]+》", name) else name


def name_key(name: str) -> str:
    plain = "".join(unicodedata.normalize("NFKC", without_edition(name)).split())
    return plain.removeprefix("中华人民共和国").casefold()


def known_name(name: str, known: Iterable[str]) -> str:
    """The stored spelling of a name, or the name itself if no document, or more than one, answers to it."""
    alike = [other for other in known if name_key(other) == name_key(name)]
    return alike[0] if len(alike) == 1 else name
