"""The paper's transfer: masked-language training, which needs no labels."""

from collections.abc import Sequence

import numpy as np

from common.progress import Progress
from entities.characters import windows
from entities.learning.batches import Batch, batch_count, by_length
from entities.learning.bert import BertEncoder
from entities.learning.network import attention_mask
from entities.learning.optimising import adam
from train.loop import run_epochs
from train.padding import padded
from train.paddle_setup import paddle

F = paddle.nn.functional
_MASKED_SHARE, _BATCH_TOKENS, _RATE, _MOST_PASSES = 0.15, 512, 1e-4, 3


def transfer(
    encoder: BertEncoder,
    head: paddle.nn.Layer,
    texts: Sequence[str],
    most_tokens: int,
    random: np.random.Generator,
    progress: Progress,
    description: str,
) -> list[float]:
    """Passes over the texts, or over a sample of them, within `most_tokens`. Returns each pass's loss."""
    pieces = [text[start:end] for text in dict.fromkeys(texts) for start, end in windows(text)]
    random.shuffle(pieces)
    fitting = np.searchsorted(np.cumsum([len(piece) + 2 for piece in pieces]), most_tokens) + 1
    rows = [encoder.vocabulary.tokens(piece) for piece in pieces[:fitting]]
    if not rows or not len(encoder.trained):
        return []
    lengths = [len(row) for row in rows]
    passes = int(np.clip(most_tokens // sum(lengths), 1, _MOST_PASSES))
    everyday = np.concatenate([row[1:-1] for row in rows])

    def loss_of(batch: Batch) -> paddle.Tensor:
        inputs, places, wanted = [], [], []
        for number, row in enumerate(rows[place] for place in batch):
            hidden = 1 + random.choice(
                len(row) - 2, max(round(_MASKED_SHARE * (len(row) - 2)), 1), replace=False
            )
            # As in BERT, a tenth of the chosen tokens stay, and a tenth become another.
            fates = random.random(len(hidden))
            shown = row.copy()
            shown[hidden] = np.select(
                [fates < 0.8, fates < 0.9],
                [encoder.mask_token, row[hidden]],
                random.choice(everyday, len(hidden)),
            )
            inputs.append(shown)
            places += [(number, place) for place in hidden.tolist()]
            wanted += row[hidden].tolist()
        mask = attention_mask([len(row) for row in inputs])
        states = encoder.upper(encoder.lower(padded(inputs, np.int64), mask), mask)
        guesses = head(
            paddle.gather_nd(states, paddle.to_tensor(places)), encoder.embeddings.word_embeddings.weight
        )
        return F.cross_entropy(guesses, paddle.to_tensor(wanted))

    trained = [*encoder.trained.parameters(), *head.parameters()]
    optimiser, schedule = adam([(trained, _RATE)], passes * batch_count(lengths, _BATCH_TOKENS))
    return list(
        run_epochs(
            encoder,
            optimiser,
            passes,
            lambda: by_length(lengths, _BATCH_TOKENS, random),
            loss_of,
            schedule,
            progress,
            description,
        )
    )
