"""What the encoder reads, in training and in use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qa.layout import Layout, edges
from qa.lexicon import Lexicon
from qa.query import Query
from qa.splitting import Kind

WIDTHS = (3, 4, 5, 6)
# The convolutions read this many atoms. The bag holds the whole text.
_LONGEST = 96
_LEAD_IN = 24
_LEAD_IN_WEIGHT, _CONTEXT_WEIGHT, _REWORDING_WEIGHT = 0.5, 0.15, 0.3
Tokens = NDArray[np.int32]


class Text(NamedTuple):
    """Each atom's character and word, in order, and a bag of weighted tokens."""

    characters: Tokens
    words: Tokens
    bag: Tokens
    weights: NDArray[np.float32]


def _text(characters: Tokens, words: Tokens, weights: NDArray[np.float32], read: slice) -> Text:
    # A word counts once, at its first atom.
    first = words != characters
    first[1:] &= words[1:] != words[:-1]
    bag, weights = np.concatenate([characters, words[first]]), np.concatenate([weights, weights[first]])
    return Text(characters[read][:_LONGEST], words[read][:_LONGEST], bag, weights)


def question_text(query: Query, lexicon: Lexicon) -> Text:
    """The question, and in its bag the formal words that the glossary gives for it."""
    formal = [rewording.formal for rewording in query.rewordings]
    strengths = np.array(
        [_REWORDING_WEIGHT * rewording.strength for rewording in query.rewordings], np.float32
    )
    weights = np.concatenate([query.necessity, np.repeat(strengths, [len(word) for word in formal])])
    characters = lexicon.tokens(query.atoms + "".join(formal))
    formal_words = [part for word in formal for part in ([word] if word in lexicon else word)]
    return _text(
        characters, lexicon.word_tokens(query.words + formal_words), weights**2, slice(len(query.atoms))
    )


def sentence_texts(layout: Layout, lexicon: Lexicon) -> list[Text]:
    """A text for each sentence, led by the point's opening words. The context stands for the whole point."""
    distinct, places = np.unique(layout.codes, return_inverse=True)
    characters = lexicon.tokens(map(chr, distinct))[places]
    atoms, kinds = layout.sentence_atoms.tolist(), layout.sentences["kind"].tolist()
    texts = []
    for first, last in zip(
        layout.point_sentences[:-1].tolist(), layout.point_sentences[1:].tolist(), strict=True
    ):
        start, body, end = atoms[first], atoms[first + 1], atoms[last]
        weights = np.ones(end - start, np.float32)
        weights[: body - start] = _CONTEXT_WEIGHT
        texts.append(
            _text(characters[start:end], layout.words[start:end], weights, slice(body - start, None))
        )
        lead_in = min(_LEAD_IN, atoms[first + 2] - body)
        for sentence in range(first + 1, last):
            led = lead_in if sentence > first + 1 and kinds[sentence] != Kind.STATEMENT else 0
            own = np.concatenate(
                [np.arange(body, body + led), np.arange(atoms[sentence], atoms[sentence + 1])]
            )
            weights = np.ones(len(own), np.float32)
            weights[:led] = _LEAD_IN_WEIGHT
            texts.append(_text(characters[own], layout.words[own], weights, slice(None)))
    return texts


def collate(texts: Sequence[Text]) -> tuple[Tokens, dict[str, NDArray[Any]]]:
    """The distinct tokens of a batch, and the network's inputs, which give each token's place among them."""
    every = np.concatenate([np.zeros(1, np.int32), *(text.bag for text in texts)])
    tokens, places = np.unique(every, return_inverse=True)
    rows = np.repeat(np.arange(len(texts)), [len(text.bag) for text in texts])
    weights = np.concatenate([text.weights for text in texts])
    bags = np.bincount(rows * len(tokens) + places[1:], weights, len(texts) * len(tokens))
    # The texts lie end to end, with breaks between them so that no window spans two.
    gap = np.zeros(max(WIDTHS) - 1, np.int32)
    characters = np.concatenate([part for text in texts for part in (text.characters, gap)])
    words = np.concatenate([part for text in texts for part in (text.words, gap)])
    lengths = np.array([len(text.characters) for text in texts])
    # A short text repeats its last window, which max pooling cannot notice.
    starts = edges(lengths + len(gap))[:-1, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    return tokens, {
        # The root keeps a repeated token from drowning the others.
        "bags": np.sqrt(bags, dtype=np.float32).reshape(len(texts), -1),
        "characters": tokens.searchsorted(characters),
        "words": tokens.searchsorted(words),
        "windows": starts[..., None] + np.arange(max(WIDTHS)),
    }
