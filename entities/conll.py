"""BIO and BIOES files: a token and its tag on each line, and a blank line between sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from common.errors import InputError
from entities.problems import Problems, listing
from entities.spans import Sentence, Span
from entities.tags import OUTSIDE, Scheme, broken_tags, to_spans, to_tags

# Published corpora have a few slips. More than this share of the entities means a file in another scheme.
TOLERATED_SHARE = 0.01
_TAG = re.compile(r"O|[BIMES][-_]\S.*")
_UNWRITABLE = re.compile("[\x00\t\n\x0b\x0c\r\x1c-\x1e\x85\u2028\u2029\ufeff]")
_WRITTEN_OUT = re.compile(r"<U\+([0-9A-C][0-9A-F]{3}|FEFF)>")


class _Token(NamedTuple):
    line: int
    text: str
    tag: str


def looks_tagged(lines: Sequence[str]) -> bool:
    first = [line for line in lines[:200] if line.strip()]
    return sum(bool(_TAG.fullmatch(_columns(line)[1])) for line in first) * 2 >= len(first) > 0


def read_tagged(name: str, lines: Sequence[str], warn: Callable[[str], None]) -> list[Sentence]:
    problems = Problems()
    runs = list(_token_runs(name, lines, problems))
    scheme: Scheme = "bioes" if _mostly_closed(runs) else "bio"
    sentences = [_sentence(run) for run in runs]
    slips = [
        f"{name} 第 {run[index].line} 行：{lack}。"
        for run in runs
        for index, lack in broken_tags([token.tag for token in run], scheme)
    ]
    if len(slips) > TOLERATED_SHARE * sum(len(sentence.spans) for sentence in sentences):
        problems.messages += [f"{slip}请改正标签。" for slip in slips]
    problems.refuse()
    if slips:
        warn(listing([f"{slip}已按一个单独的实体读入，请核对。" for slip in slips]))
    return sentences


def tagged_lines(sentences: Sequence[Sentence], scheme: Scheme) -> Iterator[str]:
    separator = "\t" if any(" " in span.type for each in sentences for span in each.spans) else " "
    for sentence in sentences:
        for character, tag in zip(sentence.text, to_tags(sentence, scheme), strict=True):
            token = f"<U+{ord(character):04X}>" if _UNWRITABLE.match(character) else character
            yield f"{token}{separator}{tag}"
        yield ""


def _token_runs(name: str, lines: Sequence[str], problems: Problems) -> Iterator[list[_Token]]:
    def is_break(numbered: tuple[int, str]) -> bool:
        return not numbered[1].strip() or numbered[1].startswith("-DOCSTART-")

    for skipped, group in groupby(enumerate(lines, 1), is_break):
        if not skipped:
            # A sentence with an unreadable line is dropped whole, or its other tags would seem broken too.
            with problems.noted():
                yield [_token(name, number, line) for number, line in group]


def _token(name: str, number: int, line: str) -> _Token:
    text, tag = _columns(line)
    if not _TAG.fullmatch(tag):
        raise InputError(
            f"{name} 第 {number} 行：读不懂“{line[:40]}”。"
            "每行应是一个字和它的标签（O、B-类型、I-类型，或 E-类型、S-类型），用空格或制表符隔开。"
        )
    if written_out := _WRITTEN_OUT.fullmatch(text):
        text = chr(int(written_out[1], 16))
    return _Token(number, text, tag if tag == OUTSIDE else f"{tag[0].replace('M', 'I')}-{tag[2:]}")


def _columns(line: str) -> tuple[str, str]:
    """The first column and the last. The first character always belongs to the token: it may be a space."""
    line = line.rstrip()
    if line[0] in " \t" and _TAG.fullmatch(line[1:]):
        return " ", line[1:]
    rest, *others = line[1:].split("\t" if "\t" in line[1:] else " ")
    return line[0] + rest, others[-1].strip() if others else ""


def _mostly_closed(runs: Sequence[Sequence[_Token]]) -> bool:
    prefixes = [token.tag[0] for run in runs for token in run]
    return (prefixes.count("E") + prefixes.count("S")) * 2 >= max(prefixes.count("B"), 1)


def _sentence(run: Sequence[_Token]) -> Sentence:
    offsets = [0, *accumulate(len(token.text) for token in run)]
    spans = to_spans([token.tag for token in run])
    return Sentence(
        "".join(token.text for token in run),
        tuple(Span(offsets[start], offsets[end], type_) for start, end, type_ in spans),
    )
