"""What a test run keeps of each question, so that it can be read after the knowledge has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knowledge_base.point import Point
from knowledge_base.records import grouped
from qa.answerer import MATCHES
from qa.normalise import normalise
from train.evaluation import WHOLE, Outcome

_CHANNELS = {"cnn": "语义模型", "bm25": "字面检索", "pinyin": "拼音检索"}
_QUOTED = 200
_UNCOVERED = "资料里没有的"


@dataclass(frozen=True)
class Result:
    """`number` is the question's place in its set, and `rank` that of the right point, if there is one."""

    number: int
    question: str
    kind: str
    document: str
    right: bool
    status: str
    rank: int | None
    expected_source: str
    expected_text: str
    found_source: str
    found_text: str
    reason: str

    @property
    def is_miss(self) -> bool:
        """The right point may come first and still be withheld."""
        return bool(self.reason)


class Share(NamedTuple):
    name: str
    right: int
    total: int


def result_of(number: int, outcome: Outcome, points: Mapping[str, Point]) -> Result:
    asked, reply = outcome.asked, outcome.reply
    ranked = [match.point for match in reply.matches if match.point.id in asked.ids]
    expected = ranked[0] if ranked else points[asked.ids[0]] if asked.ids else None
    found = reply.matches[0].point if reply.matches else None
    return Result(
        number,
        asked.question,
        asked.kind or "未分类",
        (expected.document or "未注明文件") if expected else _UNCOVERED,
        outcome.right,
        reply.status,
        int(outcome.ranks[WHOLE]) if expected else None,
        *_citation(expected),
        *_citation(found),
        _reason(outcome, expected, found),
    )


def shares(results: Sequence[Result], by: str) -> list[Share]:
    """How many were right of each "kind" or "document", the largest group first."""
    groups = grouped((getattr(result, by), result.right) for result in results)
    found = (Share(name, sum(rights), len(rights)) for name, rights in groups.items())
    return sorted(found, key=lambda share: -share.total)


def _citation(point: Point | None) -> tuple[str, str]:
    if point is None:
        return "", ""
    return f"{point.source} [{point.id}]", point.text[:_QUOTED] + "…" * (len(point.text) > _QUOTED)


def _reason(outcome: Outcome, expected: Point | None, found: Point | None) -> str:
    question, reply = outcome.asked.question, outcome.reply
    if outcome.right:
        withheld = expected and reply.status == "not_covered"
        return f"正确的条文排在第一，但把握只有 {reply.matches[0].score:.0%}，没有作答。" if withheld else ""
    if found is None:
        return "没有找到任何条文。"
    winning = _shared_words(question, found)
    if expected is None:
        return f"资料里没有答案，却没有拒答。{_quoted('这条与问题共有', winning)}"
    rank = int(outcome.ranks[WHOLE])
    places = "，".join(
        f"{label}排第 {outcome.ranks[name]:.0f}" for name, label in _CHANNELS.items() if name in outcome.ranks
    )
    losing = _shared_words(question, expected)
    return "".join(
        (
            f"正确的条文排第 {rank}" if rank <= MATCHES else f"正确的条文不在前 {MATCHES} 名",
            f"（{places}）。",
            "" if losing else "问题与它没有相同的词，可以补充口语对照。",
            _quoted("只有排第一的那条含有", [words for words in winning if words not in "\n".join(losing)]),
        )
    )


def _quoted(lead: str, words: Sequence[str]) -> str:
    return f"{lead}“{'”“'.join(words[:5])}”。" if words else ""


def _shared_words(question: str, point: Point) -> list[str]:
    """The longest runs of the question, of two characters or more, that the point holds too."""
    asked, text = normalise(question), normalise(f"{point.title}\n{point.text}")
    runs, start = [], 0
    while start < len(asked):
        end = start
        while end < len(asked) and asked[end].isalnum() and asked[start : end + 1] in text:
            end += 1
        if end - start > 1:
            runs.append(asked[start:end])
        start = end if end - start > 1 else start + 1
    return list(dict.fromkeys(runs))
