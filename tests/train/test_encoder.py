from dataclasses import replace

import numpy as np
import pytest

from common.progress import silent
from qa.encoder import Encoder
from qa.encoder_input import WIDTHS, collate
from qa.glossary import Glossary
from train.dssm import Dssm
from train.encoder_training import train_encoder
from train.export import to_onnx
from train.paddle_setup import paddle
from train.recipes import RECIPES
from train.training_set import TrainingSet

SMALL = {"token_width": 32, "filters": 8, "output_width": 16}


def training_set(railqa, recipe, labelled=(), seed=0):
    return TrainingSet(railqa.points(), labelled, Glossary(), recipe, seed, silent)


def test_paddle_and_onnx_runtime_agree(untrained):
    recipe = replace(RECIPES["default"], **SMALL)
    data, network = training_set(untrained, recipe), Dssm(recipe)
    table = np.random.default_rng(0).standard_normal((len(data.lexicon), 32)).astype(np.float16)
    texts = data.questions[:20] + data.passages
    tokens, inputs = collate(texts)
    tensors = {name: paddle.to_tensor(array) for name, array in inputs.items()}
    in_training = network(paddle.to_tensor(table[tokens].astype(np.float32)), **tensors).numpy()
    encoder = Encoder.from_bytes(
        Encoder(data.lexicon, table, to_onnx(network, network.inputs), "").to_bytes()
    )
    np.testing.assert_allclose(encoder.encode(texts), in_training, atol=1e-4)
    # Nor does a vector depend on what it was batched with.
    np.testing.assert_allclose(encoder.encode(texts[:1]), in_training[:1], atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(in_training, axis=1), 1, atol=1e-4)


def test_the_matrix_product_is_four_convolutions():
    network = Dssm(replace(RECIPES["default"], **SMALL))
    sequence = paddle.randn([15, 96])
    windows = paddle.to_tensor(np.arange(10)[None, :, None] + np.arange(6))
    expected = [
        paddle.nn.functional.conv1d(
            sequence.T[None], layer.weight.reshape([width, 96, 8]).transpose([2, 1, 0])
        )[..., :10]
        for width, layer in zip(WIDTHS, network.convolutions, strict=True)
    ]
    found = network._convolve(sequence, windows).transpose([0, 2, 1])
    np.testing.assert_allclose(found.numpy(), paddle.concat(expected, axis=1).numpy(), atol=1e-4)


def test_the_papers_recipe_learns(untrained):
    recipe = RECIPES["paper"]
    assert (recipe.epochs, recipe.batch, recipe.learning_rate, recipe.hard_negatives) == (
        10,
        128,
        0.001,
        False,
    )
    data = training_set(untrained, recipe)
    sizes = [len(part) for part in data.split(recipe.held_out, np.random.default_rng(0))]
    assert np.array(sizes) / sum(sizes) == pytest.approx([0.8, 0.1, 0.1], abs=0.01)
    _, curves = train_encoder(data, Glossary(), recipe, None, 0)
    assert curves.loss[-1] < curves.loss[0] / 2
    assert curves.test_accuracy > 0.85


def test_training_is_seeded(untrained):
    recipe = replace(RECIPES["default"], epochs=1, **SMALL)

    def vectors(seed):
        data = training_set(untrained, recipe, seed=seed)
        return train_encoder(data, Glossary(), recipe, None, seed)[0].encode(data.passages)

    np.testing.assert_allclose(vectors(1), vectors(1), atol=1e-3)
    assert not np.allclose(vectors(1), vectors(2), atol=1e-2)


def test_labelled_questions_teach_what_the_knowledge_cannot(untrained):
    recipe = replace(RECIPES["default"], epochs=15)
    labelled = [
        (f"{opening}小白龙{ending}", "ballast")
        for opening in ("", "那个", "请问")
        for ending in ("咋样", "行吗", "")
    ]

    def cosine(pairs):
        data = training_set(untrained, recipe, pairs)
        encoder = train_encoder(data, Glossary(), recipe, None, 0)[0]
        probe = training_set(untrained, recipe, [("我想问小白龙", "ballast")])
        return float(
            np.prod(encoder.encode([probe.questions[-1], probe.passages[probe.answers[-1]]]), axis=0).sum()
        )

    assert cosine(labelled) > cosine([]) + 0.1
