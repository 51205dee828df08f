"""What the opening of a line says that it might be. Its neighbours decide, in `sequence` and `headings`."""

import re
import unicodedata
from dataclasses import dataclass

from knowledge_base.clauses import CHINESE_NUMBER, DOTTED, NUMBER, number_value

LONGEST_TITLE = 40
ARTICLE = re.compile(rf"第\s*({DOTTED}|{NUMBER})\s*条(?:之({CHINESE_NUMBER}))?")
DIVISION = re.compile(rf"第\s*({NUMBER})\s*(编|篇|部分|分编|章|节)(?![的、，]|中[的所规]|所[列述指规称])")
APPENDIX = re.compile(
    rf"附\s*[录件表]\s*(?:[A-Z](?![.a-z])|{NUMBER}(?![.\d])|(?=[:：]?$))(?![的中所、，和]|规定)"
    r"|附\s*录(?=\s[一-鿿])|条\s*文\s*说\s*明$"
)
ORDINAL = re.compile(rf"({CHINESE_NUMBER})\s*、|[(（]({CHINESE_NUMBER})[)）]")
SINGLE = re.compile(r"(\d{1,2})(?:\s*[.．、](?!\d)|\s|(?=[一-鿿]))")
ITEM = re.compile(
    rf"[(（]\s*(?:{NUMBER}|[a-z])\s*[)）]|(?:\d{{1,2}}|[a-z])[)）]|[①-⑳·•●■◆]|——|-\s|注\s*\d*\s*[:：]|式中|其中"
)
# Without a full stop, a rule is as short as a title.
COMMAND = re.compile(r"(?<![响反供感适对相效])应(?![急力用变答对])|[须宜](?!知|昌|万)|不得|严禁")
CAPTION = re.compile(r"[续附]?[表图]\s*[A-Z\d一二三四五六七八九十]|第\s*\d+\s*[表图]|[(（]?单位[:：为]")

_DOTTED = re.compile(r"(?:§\s?)?((?:[A-Z]|\d{1,2})(?:\s?[.．]\s?\d{1,3}(?!\d)){1,5})(?:[.．、](?!\s*\d))?")
# A clause put in by a partial revision: 5.2.1A.
_LETTER = re.compile(r"[A-EＡ-Ｅ](?=\s)")
# What follows a number that is cited, or one that is a measure, and never follows a clause's own number.
_CITED = re.compile(
    rf"\s*(?:的(?![确士])|[，,。；;)）~～]|[、和及或至与到—-]\s*(?:第\s*{NUMBER}\s*[.．条、款]|\d+(?:\.\d|\s*[条、]))"
    rf"|条(?![件款文例形码石])|第\s*[(（]?{NUMBER}[)）]?\s*[款项、]|之规定)"
    r"|规定[，了的]|所[列述指规称]|中[的所规]|[款项节章][的规所]"
)
_MEASURE = re.compile(
    r"\s*(?:[%％‰℃°×/]|(?:[kcm]?m|k?[gNVW]|[Mk]Pa|min|[hst])(?![A-Za-z形型值])"
    r"|倍|(?:[毫厘千]?米|公里|吨|秒|万)(?![轨标位表能向]))|以[上下外内]|小时|分钟"
)
_PUNCTUATION = re.compile(r"[，,。；;！？!?]|[:：]$")


@dataclass(frozen=True, slots=True)
class Numbered:
    """A line that opens with a clause number. `order` is its parts, less an appendix's letter."""

    label: str
    order: tuple[int, ...]
    inserted: int
    rest: str
    spaced: bool

    @property
    def is_article(self) -> bool:
        return self.label.startswith("第")

    @property
    def is_deep(self) -> bool:
        """Whether its form rules out a measure or an item, as that of 3.5 does not."""
        return self.is_article or len(self.order) > 2


def numbered(text: str, unlikely: bool = False) -> Numbered | None:
    """第十条之一, 第3.5.2条 or 5.2.1 at the start of a line, unless it reads as a reference.

    `unlikely` lets through what reads as a measure, or as a reference but for a space.
    """
    article = ARTICLE.match(text)
    found = article or _DOTTED.match(text)
    if not found or _CITED.match(text, found.end()):
        return None
    number = "".join(unicodedata.normalize("NFKC", found[1]).split())
    order = tuple(number_value(part) for part in number.split(".") if not part.isupper())
    rest = text[found.end() :]
    is_measure = not article and len(order) == 2 and _MEASURE.match(rest)
    if not unlikely and (is_measure or rest.lstrip().startswith("规定的")):
        return None
    label = "".join(found[0].split()) if article else number
    inserted = number_value(article[2]) if article and article[2] else 0
    if not article and len(order) > 2 and _LETTER.match(rest):
        letter = unicodedata.normalize("NFKC", rest[0])
        label, inserted, rest = label + letter, ord(letter) - ord("A") + 1, rest[1:]
    return Numbered(label, order, inserted, rest.strip().lstrip(":：、．").strip(), not rest[:1].strip())


def is_title(text: str) -> bool:
    return 0 < len(text) <= LONGEST_TITLE and not _PUNCTUATION.search(text)


def opens_paragraph(text: str) -> bool:
    if found := numbered(text):
        return found.spaced or not found.is_article
    if count := re.match(r"\d{1,2}(?:[.．、](?!\d)|\s)", text):
        return not _MEASURE.match(text, count.end())
    return any(pattern.match(text) for pattern in (ITEM, ORDINAL, DIVISION))


def tidy_title(text: str) -> str:
    """Headings are often spaced out, as in 总 则."""
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", " ".join(text.split())).rstrip("。")
