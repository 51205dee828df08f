"""The vectors that the encoder's tokens start from."""

import numpy as np

from common.progress import Progress
from qa.encoder import Vectors, unit_length
from qa.encoder_input import Text
from qa.glossary import Glossary
from qa.lexicon import FIRST_WORD, Lexicon
from train.teacher import Teacher

_EVENNESS = 0.5
# How far a word is drawn towards its own characters, and towards the glossary's formal words for it.
_SPELLING_PULL, _GLOSSARY_PULL = 0.3, 0.5
_RARITY_POWER, _UNSEEN_RARITY = 0.75, 0.6


class Projection:
    """Keeps the main directions of a teacher's vectors, evened out so that unrelated texts score near 0."""

    def __init__(self, sample: Vectors, width: int, evenness: float) -> None:
        self._mean = sample.mean(axis=0)
        centred = sample - self._mean
        variances, directions = np.linalg.eigh(centred.T @ centred / len(sample))
        variances, directions = variances[::-1][:width], directions[:, ::-1][:, :width]
        self._matrix = np.zeros((sample.shape[1], width), np.float32)
        self._matrix[:, : len(variances)] = (
            directions / (variances + 0.05 * variances.mean() + 1e-9) ** evenness
        )

    def __call__(self, vectors: Vectors) -> Vectors:
        return unit_length((vectors - self._mean) @ self._matrix)


def initial_table(
    lexicon: Lexicon,
    glossary: Glossary,
    points: list[Text],
    teacher: Teacher | None,
    width: int,
    random: np.random.Generator,
    progress: Progress,
) -> Vectors:
    """A token's direction is its meaning, and its length is its rarity among the points."""
    table = unit_length(random.standard_normal((len(lexicon), width), np.float32))
    if teacher:
        pretrained = teacher.word_vectors(lexicon.words, progress)
        table[FIRST_WORD:] = Projection(pretrained, width, _EVENNESS)(pretrained)
    spellings = {word: list(word) for word in lexicon.words if len(word) > 1}
    table = _drawn_towards(table, lexicon, spellings, _SPELLING_PULL if teacher else 1)
    table = _drawn_towards(table, lexicon, glossary.formal_of, _GLOSSARY_PULL)
    return table * _rarity(lexicon, points)[:, None]


def _drawn_towards(table: Vectors, lexicon: Lexicon, relatives: dict[str, list[str]], pull: float) -> Vectors:
    pairs = [
        (word, other)
        for word, others in relatives.items()
        if word in lexicon
        for other in others
        if other in lexicon
    ]
    tokens, others = lexicon.tokens(word for word, _ in pairs), lexicon.tokens(other for _, other in pairs)
    sums = np.zeros_like(table)
    np.add.at(sums, tokens, table[others])
    return unit_length(table + pull * unit_length(sums))


def _rarity(lexicon: Lexicon, points: list[Text]) -> Vectors:
    counts = np.bincount(np.concatenate([np.unique(text.bag) for text in points]), minlength=len(lexicon))
    # The made-up points keep a handful of real ones from deciding which words are common.
    total = len(points) + 20
    rarity = (np.log(total / (counts + 0.5)) / np.log(2 * total)) ** _RARITY_POWER
    rarity[counts == 0] = _UNSEEN_RARITY
    rarity[0] = 0
    return rarity.astype(np.float32)
