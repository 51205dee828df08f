"""Word segmentation with jieba, and the numbering of words and characters."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qa.atoms import BREAK
from qa.glossary import Glossary

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import jieba

# Token 0 is punctuation. Numbers, letters and rare characters share the next tokens by their hash.
FIRST_WORD = 4096
_COMMON_FREQUENCY = 60
_TERM_FREQUENCY = 200
_CHINESE_WORD = re.compile(r"[一-鿿]{1,6}")


class Lexicon:
    """Splits atoms into words. It is a tenth the size of jieba's own dictionary, so it loads quickly."""

    def __init__(self, dictionary: bytes) -> None:
        """`dictionary` holds a word and its frequency on each line."""
        self.dictionary = dictionary
        self.words = dictionary.decode().split()[::2]
        self._tokens = {word: token for token, word in enumerate(self.words, FIRST_WORD)} | {BREAK: 0}
        self._segmenter = _segmenter(dictionary)

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._tokens

    def split(self, atoms: str) -> list[str]:
        return list(self._segmenter.cut(atoms, HMM=False))

    def tokens(self, words: Iterable[str]) -> NDArray[np.int32]:
        known = self._tokens.get
        return np.array([known(word, 1 + ord(word[0]) % (FIRST_WORD - 1)) for word in words], np.int32)

    def word_tokens(self, words: Sequence[str]) -> NDArray[np.int32]:
        """For each atom of the words, the token of the word that it lies in."""
        return np.repeat(self.tokens(words), [len(word) for word in words])

    def frequency(self, word: str) -> int:
        """How often the word occurs in general Chinese, by jieba's count."""
        return int(self._segmenter.FREQ.get(word, 0))


def _segmenter(dictionary: bytes) -> jieba.Tokenizer:
    segmenter = jieba.Tokenizer()
    # Filled directly, since jieba would keep a cache of its own in the shared temporary folder.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(io.BytesIO(dictionary))
    segmenter.initialized = True
    return segmenter


@cache
def _jieba_dictionary() -> bytes:
    with jieba.Tokenizer().get_dict_file() as file:
        return bytes(file.read())


def build_lexicon(glossary: Glossary, knowledge: Sequence[str] = ()) -> Lexicon:
    """Common words, the glossary's words, and the terms that recur in the atoms of the knowledge."""
    fields = _jieba_dictionary().decode().split()
    general = dict(zip(fields[::3], map(int, fields[1::3]), strict=True))
    chosen = {word: count for word, count in general.items() if count >= _COMMON_FREQUENCY}
    terms = [form for forms in glossary.formal_of.values() for form in forms if len(form) <= 3]
    terms += [form for form in glossary.formal_of if form in general]
    terms += glossary.terms
    if knowledge:
        full = _segmenter(_jieba_dictionary())
        counts = Counter(word for atoms in knowledge for word in full.cut(atoms))
        terms += [word for word, count in counts.items() if count >= 3 or (word in general and len(word) < 4)]
        terms += sorted(set("".join(knowledge)))
    for term in terms:
        chosen.setdefault(term, _TERM_FREQUENCY)
    lines = (f"{word} {count}" for word, count in chosen.items() if _CHINESE_WORD.fullmatch(word))
    return Lexicon("\n".join(lines).encode())
