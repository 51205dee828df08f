"""A question, analysed once for every stage of the search."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from knowledge_base.clauses import clause_key
from knowledge_base.files import clean
from qa.answer_types import asked_types
from qa.atoms import BREAK, to_atoms, to_codes
from qa.conditions import Condition, conditions
from qa.glossary import Glossary, Rewording
from qa.habits import Habits
from qa.lexicon import Lexicon
from qa.normalise import normalise
from qa.postings import Postings, Terms, pair_terms, single_terms

LONGEST_QUESTION = 1000
# Matching keeps one bit of a 64-bit mask for each atom.
MOST_ATOMS = 64
CLAUSE = re.compile(r"第?(\d+(?:\.\d+)*)条(?:之\d+)?|(?<![\d.])(\d+(?:\.\d+){2,3})")
_DEFINITION = re.compile(
    r"(?:什么|啥)(?:是|叫[做作]?)([一-鿿]{2,8})$|^([一-鿿]{2,8}?)(?:(?:是|指的?是?|是指)(?:什么|啥)(?:意思)?|的定义(?:是什么)?)$"
)
_KEY_WORD = 0.8
# A term after one of these is the act that the question is about.
_MODALS = ("可以", "能", "能否", "能不能", "要", "必须", "允许")
_DEFINING = ("叫_", "叫做_", "称_", "称为_", "_是指", "_指")


@dataclass(frozen=True)
class Query:
    normalised: str
    atoms: str
    codes: NDArray[np.uint32]
    words: list[str]
    # For each atom, how likely its word is to stand in the point that answers.
    necessity: NDArray[np.float32]
    # Only those whose formal word stands in the knowledge, each with that word's IDF.
    rewordings: list[Rewording]
    rewording_idf: NDArray[np.float32]
    conditions: list[Condition]
    asks: int
    clause: str
    # Words that an answer nearly always holds, or one that stands for them.
    key_words: set[str]
    # Whether it asks for that clause and nothing else.
    asks_for_clause: bool = False

    @cached_property
    def pairs(self) -> Terms:
        return pair_terms(single_terms(self.codes))

    @cached_property
    def content(self) -> NDArray[np.intp]:
        """The places of the atoms other than breaks. A question of punctuation alone keeps its break."""
        return np.flatnonzero((self.codes != ord(BREAK)) | (self.atoms == BREAK))


def checked_question(question: str) -> str:
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"问题有 {len(question)} 个字，最多 {LONGEST_QUESTION} 个。请缩短后再问。")
    question = clean(question).strip()
    if not question:
        raise InputError("问题是空的。请输入要问的内容，例如“标准轨距是多少”。")
    return question


def parse_query(
    question: str, lexicon: Lexicon, glossary: Glossary, habits: Habits, postings: Postings
) -> Query:
    normalised = normalise(question)
    atoms = to_atoms(normalised).strip(BREAK) or BREAK
    words = lexicon.split(atoms)
    if len(atoms) > MOST_ATOMS:
        words = _condensed(words, habits, postings)
        atoms = "".join(words)
    lengths = [len(word) for word in words]
    necessity = np.array([0 if word == BREAK else habits.necessity(word) for word in words], np.float32)
    rewordings = list(glossary.rewordings(atoms, {0, *np.cumsum(lengths).tolist()}))
    rewordings += _definitions(atoms)
    frequencies = postings.word_frequencies([rewording.formal for rewording in rewordings])
    return Query(
        normalised=normalised,
        atoms=atoms,
        codes=to_codes(atoms),
        words=words,
        necessity=np.repeat(necessity, lengths),
        rewordings=list(compress(rewordings, frequencies)),
        rewording_idf=postings.idf(frequencies[frequencies > 0]),
        conditions=conditions(normalised),
        asks=asked_types(normalised),
        clause=_named_clause(normalised),
        key_words={
            word
            for before, word in pairwise(["", *words])
            if len(word) > 1
            and (habits.necessity(word) >= _KEY_WORD or (before in _MODALS and word in glossary.formal))
        },
    )


def _definitions(atoms: str) -> list[Rewording]:
    """The ways in which a text defines the term that is asked about. The term alone is often everywhere."""
    found = _DEFINITION.search(atoms)
    if found is None:
        return []
    start, end = found.span(found.lastindex or 0)
    return [Rewording(start, end, form.replace("_", atoms[start:end]), 1) for form in _DEFINING]


def _condensed(words: list[str], habits: Habits, postings: Postings) -> list[str]:
    """The words of a long question that say most about the knowledge, in their order."""
    distinct = list(dict.fromkeys(words))
    frequencies = postings.word_frequencies(distinct)
    worth = postings.idf(frequencies) * (frequencies > 0) * [habits.necessity(word) for word in distinct]
    order = np.argsort(-worth, kind="stable")
    fits = np.cumsum([len(distinct[place]) for place in order]) <= MOST_ATOMS
    return [distinct[place] for place in sorted(order[fits])]


def _named_clause(normalised: str) -> str:
    found = CLAUSE.search(normalised)
    return clause_key("第" + found[0].removeprefix("第") + ("条" if found[2] else "")) if found else ""
