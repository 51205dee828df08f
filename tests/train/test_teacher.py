"""The whole path of a teacher, on a real BERT that is a few units wide."""

import math

import numpy as np
import pytest

from railqa import ModelError, RailQA, Settings
from tests.tiny_bert import DENSE, WIDTH, write_checkpoint
from train.paddle_setup import paddle
from train.pretrained import load_transformer
from train.teacher import open_teacher


def reference(weights, tokens, first_position):
    def dense(name, x):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.gamma"] + weights[f"{name}.LayerNorm.beta"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm("embeddings", word[tokens] + position[first_position:][: len(tokens)] + kind[0])
    query, key, value = (dense(name, x) for name in DENSE[:3])
    attention = np.exp(query @ key.T / WIDTH**0.5)
    x = norm(
        "encoder.layer.0.attention.output",
        x + dense(DENSE[3], attention / attention.sum(-1, keepdims=True) @ value),
    )
    inner = dense(DENSE[4], x)
    return norm(
        "encoder.layer.0.output",
        x + dense(DENSE[5], inner * (1 + np.vectorize(math.erf)(inner / 2**0.5)) / 2),
    )


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(("model_type", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_a_checkpoint_gives_the_reference_output(tmp_path, model_type, first_position):
    weights = write_checkpoint(tmp_path / "model", model_type)
    hidden = load_transformer(tmp_path / "model")(paddle.to_tensor([[1, 2, 3]]))[0][0].numpy()
    np.testing.assert_allclose(hidden, reference(weights, [1, 2, 3], first_position), atol=1e-4)


def test_a_checkpoint_that_leaves_a_parameter_unset_is_refused(tmp_path):
    write_checkpoint(tmp_path / "model", without="embeddings.LayerNorm.gamma")
    with pytest.raises(ModelError, match=r"layer_norm\.weight"):
        load_transformer(tmp_path / "model")


def test_training_with_the_first_teacher_that_is_there(tmp_path, untrained):
    weights, name = write_checkpoint(tmp_path / "model"), str(tmp_path / "model")
    with RailQA.open(untrained.store.home, Settings(teacher=f"nobody/no-such-model, {name}")) as railqa:
        assert f"教师模型是 {name}" in railqa.prepare()
        assert railqa.ask("三型轨道板多厚").matches[0].point.id == "slab-3"
    expected = reference(weights, [1, 2, 3], 0).mean(axis=0)
    assert open_teacher(name).encode(["钢轨枕"])[0] @ expected / np.linalg.norm(expected) > 0.999


def test_a_teacher_that_was_never_fetched_is_done_without(untrained):
    with RailQA.open(untrained.store.home, Settings(teacher="nobody/no-such-model")) as railqa:
        assert "没有用教师模型" in railqa.prepare()
