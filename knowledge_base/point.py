"""The knowledge point: the record that is searched, quoted and cited."""

import re
from dataclasses import dataclass

SHORT_POINT_CHARACTERS = 100
_INNER_SENTENCE_END = re.compile(r"[。！？；\n]\s*\S")
_BRACKETED = re.compile("|《.*》")


@dataclass(frozen=True, slots=True)
class Point:
    """One clause or part of one. A table in the text is a run of `| a | b |` lines, headings first."""

    id: str
    text: str
    document: str = ""
    section: str = ""
    clause: str = ""
    title: str = ""
    questions: tuple[str, ...] = ()
    edition: str = ""
    page: int | None = None

    @property
    def is_short(self) -> bool:
        """One complete sentence, which is matched directly."""
        return len(self.text) <= SHORT_POINT_CHARACTERS and not _INNER_SENTENCE_END.search(self.text)

    @property
    def source(self) -> str:
        """The citation, such as 《铁路法》（2015年版）第十八条."""
        document = self.document if _BRACKETED.fullmatch(self.document) else f"《{self.document}》"
        edition = f"（{self.edition}）" if self.edition else ""
        page = f"（第{self.page}页）" if self.page else ""
        return f"{document}{edition}{self.clause or self.section}{page}" or f"知识点 {self.id}"
