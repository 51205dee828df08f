"""The questions and passages that the encoder is trained on."""

from collections.abc import Sequence

import faiss
import numpy as np
from numpy.typing import NDArray

from common.progress import Progress
from knowledge_base.point import Point
from qa.atoms import to_atoms
from qa.encoder import Vectors, unit_length
from qa.encoder_input import Text, question_text, sentence_texts
from qa.entries import make_entries
from qa.glossary import Glossary
from qa.index import Index
from qa.layout import Integers
from qa.lexicon import build_lexicon
from qa.normalise import normalise
from qa.search import Searcher
from qa.splitting import split_entry
from train.pairs import Pair, PairMaker
from train.recipes import Recipe
from train.teacher import Teacher
from train.token_vectors import Projection

_RIVALS = 12
_LABELLED_REPEATS = 3
# The teacher is slow, so it reads at most this many questions, and this many passages.
_TAUGHT = (8000, 3000)


class TrainingSet:
    """Pair n is `questions[n]` with `passages[answers[n]]`. Each indexed sentence is a passage."""

    def __init__(
        self,
        points: Sequence[Point],
        labelled: Sequence[tuple[str, str]],
        glossary: Glossary,
        recipe: Recipe,
        seed: int,
        progress: Progress,
    ) -> None:
        self.lexicon = build_lexicon(
            glossary, [to_atoms(normalise(point.title + point.text)) for point in points]
        )
        self._index = index = Index.empty(self.lexicon).holding(make_entries(points), progress)
        count = min(max(recipe.pairs_a_point * len(points), recipe.fewest_pairs), recipe.most_pairs)
        self._pairs = PairMaker(index, glossary, seed).make(count)
        self._made = len(self._pairs)
        self._pairs += [Pair(question, index.rows_by_id[point_id]) for question, point_id in labelled]
        self._right: dict[str, list[int]] = {}
        for pair in self._pairs:
            self._right.setdefault(pair.question, []).append(pair.row)
        # Half the questions go without the glossary's help, so that the vectors learn what it knows.
        searchers = Searcher(index, glossary), Searcher(index, Glossary(bundled=False))
        self.questions = [
            question_text(searchers[place % 2 and place < self._made].parse(pair.question), self.lexicon)
            for place, pair in enumerate(self._pairs)
        ]
        self.passages = sentence_texts(index.layout, self.lexicon)
        self._starts = index.layout.point_sentences
        self.answers = np.array([self._starts[pair.row] + pair.sentence for pair in self._pairs])

    def whole_points(self) -> list[Text]:
        return [self.passages[start] for start in self._starts[:-1]]

    def used_tokens(self) -> NDArray[np.int32]:
        return np.unique(
            np.concatenate([np.zeros(1, np.int32), *(text.bag for text in self.questions + self.passages)])
        )

    def split(self, held_out: float, random: np.random.Generator) -> tuple[Integers, Integers, Integers]:
        """The pairs for training, validation and testing. Labelled ones are few and good, so they repeat."""
        size = round(held_out * self._made)
        validation, test, training = np.split(random.permutation(self._made), [size, 2 * size])
        labelled = np.repeat(np.arange(self._made, len(self._pairs)), _LABELLED_REPEATS)
        return np.concatenate([training, labelled]), validation, test

    def rivals(self, table: Vectors) -> Integers:
        """For each pair, the points most like its question by the starting vectors."""

        def summed(texts: Sequence[Text]) -> Vectors:
            return unit_length(np.array([np.sqrt(text.weights) @ table[text.bag] for text in texts]))

        points = summed(self.whole_points())
        count = min(_RIVALS, len(points))
        return np.asarray(faiss.knn(summed(self.questions), points, count, faiss.METRIC_INNER_PRODUCT)[1])

    def negatives(self, pairs: Integers, rivals: Integers | None, random: np.random.Generator) -> Integers:
        """A passage for each pair: of one of its rivals, or else of any other point."""
        count = len(self._starts) - 1
        own = self._index.layout.point_of_sentence[self.answers[pairs]]
        if rivals is None:
            rows = (own + random.integers(1, max(count, 2), len(pairs))) % count
        else:
            rows = rivals[pairs, random.integers(rivals.shape[1], size=len(pairs))]
        any_sentence = random.integers(self._starts[rows], self._starts[rows + 1])
        return np.where(random.random(len(pairs)) < 0.5, self._starts[rows], any_sentence)

    def also_right(self, pairs: Integers, passages: Integers) -> NDArray[np.bool_]:
        """By pair and passage, whether the passage is of a point that answers the question."""
        rows = self._index.layout.point_of_sentence[passages]
        return np.array([np.isin(rows, self._right[self._pairs[pair].question]) for pair in pairs])

    def teacher_vectors(
        self, teacher: Teacher, width: int, random: np.random.Generator, progress: Progress
    ) -> tuple[Vectors, Vectors]:
        """The teacher's vector for each question and each passage, or zeros for one that it did not read."""
        passages = [
            "".join(piece.text for piece in sentence.pieces)
            if place
            else entry.point.title + entry.point.text
            for entry in self._index.entries
            for place, sentence in enumerate(split_entry(entry))
        ]
        texts = [pair.question for pair in self._pairs] + passages
        asked = random.permutation(len(self._pairs))[: _TAUGHT[0]]
        chosen = np.concatenate([asked, len(self._pairs) + random.permutation(len(passages))[: _TAUGHT[1]]])
        read = teacher.encode([texts[place] for place in chosen], progress)
        vectors = np.zeros((len(texts), width), np.float32)
        vectors[chosen] = Projection(read, width, 0.25)(read)
        return vectors[: len(self._pairs)], vectors[len(self._pairs) :]
