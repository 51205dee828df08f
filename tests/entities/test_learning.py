"""Training, on real networks that are small."""

import os
from dataclasses import asdict
from itertools import permutations

import numpy as np
import pytest

from common.model_files import local_model
from common.progress import silent
from entities.keywords import KeywordGraph
from entities.learning import job
from entities.learning.batches import batch_count, by_length
from entities.learning.bert import BertEncoder
from entities.learning.examples import pieces, training_examples
from entities.learning.transfer import transfer
from entities.recipe import Recipe
from entities.spans import Sentence, Span
from entities.tagger import MODEL_FILE, Tagger
from entities.training import has_backbone, train_tagger
from railqa import InputError, ModelError
from tests.tiny_bert import write_checkpoint
from train.paddle_setup import paddle
from train.pretrained import load_language_head

PARTS = {"钢轨": "轨道", "轨枕": "轨道", "道岔": "设备", "扣件": "设备", "铁路": "线路"}
SENTENCES = [
    Sentence(f"{first}的{second}不得", (Span(0, 2, PARTS[first]), Span(3, 5, PARTS[second])))
    for first, second in permutations(PARTS, 2)
]
TRAINING, UNSEEN = SENTENCES[::2] * 3, SENTENCES[1::2]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert") / "model"
    write_checkpoint(folder, layers=2)
    return folder


@pytest.mark.parametrize(
    ("switches", "stages"),
    [
        ({"layers": 2, "frozen": 1}, {"领域迁移", "任务迁移", "训练辅助模型"}),
        ({"domain_transfer": False, "lstm": False}, {"任务迁移"}),
        ({"task_transfer": False, "crf": False, "frozen": 2, "committee": False, "epochs": 60}, set()),
        ({"method": "graph", "transformer": False, "epochs": 6}, set()),
        ({"method": "graph", "keyword_graph": False, "epochs": 6}, set()),
    ],
)
def test_every_ablation_learns_and_is_served(backbone, tmp_path, switches, stages):
    recipe, shown = Recipe(**{"backbone": str(backbone), "epochs": 20} | switches), set()
    _, scores = job.train(
        TRAINING,
        UNSEEN,
        ["铁路线的钢轨"],
        {},
        asdict(recipe),
        str(tmp_path),
        lambda stage, *_: shown.add(stage),
        id,
    )
    assert Tagger.open(tmp_path).tag([sentence.text for sentence in UNSEEN]) == UNSEEN
    assert (len(scores), max(scores)) == (recipe.epochs, 1)
    assert {stage for stage in shown if "迁移" in stage or "辅助" in stage} == stages


def test_the_epochs_that_are_best_on_validation_are_averaged(tmp_path, monkeypatch):
    scores = iter([0.5, 0.9, 0.1, 0.5])
    weights = []

    def f1(network, *_):
        weights.append(network.learnt_transitions().copy())
        return next(scores)

    monkeypatch.setattr("entities.learning.trainer._f1", f1)
    job.train(
        TRAINING, UNSEEN, [], {}, asdict(Recipe("graph", lstm=False, epochs=4)), str(tmp_path), silent, id
    )
    kept = MODEL_FILE.load(tmp_path)[0]["transitions"]
    assert np.allclose(kept, (weights[1] + weights[3]) / 2)
    assert not np.allclose(kept, weights[3])


@pytest.mark.parametrize(("large_from", "rates"), [(1000, [1] * 4), (100, 0.9 ** np.arange(8))])
def test_a_large_corpus_trains_more_layers_and_the_lower_ones_gently(
    tmp_path, monkeypatch, large_from, rates
):
    def stop(network, *_):
        top_down = [
            layer.linear1.weight.optimize_attr["learning_rate"] for layer in network.encoder.trained[::-1]
        ]
        assert np.divide(top_down, top_down[0]) == pytest.approx(rates)
        raise KeyboardInterrupt

    write_checkpoint(tmp_path / "bert", layers=9)
    monkeypatch.setattr(job, "_LARGE_CORPUS", large_from)
    monkeypatch.setattr("entities.learning.trainer.run_epochs", stop)
    recipe = Recipe(backbone=str(tmp_path / "bert"), task_transfer=False)
    with pytest.raises(KeyboardInterrupt):
        job.train(TRAINING, UNSEEN, [], {}, asdict(recipe), str(tmp_path), silent, id)


def test_masked_language_training_lowers_its_loss(backbone):
    paddle.seed(0)
    encoder, head = BertEncoder(backbone, None, None), load_language_head(backbone)
    texts = ["钢轨" * length for length in range(1, 100)]
    losses = transfer(encoder, head, texts, 100_000, np.random.default_rng(0), silent, "")
    assert losses[-1] < losses[0] - 0.05


def test_a_sentence_is_never_told_its_own_entities():
    alone = Sentence("有鼓包", (Span(1, 3, "轨道"),))
    types = sorted(set(PARTS.values()))
    examples = training_examples([*SENTENCES, alone], {}, types, np.random.default_rng(0))
    assert not next(each for each in examples if each.sentence == alone).neighbours.any()
    assert KeywordGraph.learn([*SENTENCES, alone], {}, types).neighbours(alone.text)[1:].any()


def test_a_cut_between_windows_loses_no_span():
    long = Sentence("字" * 700, tuple(Span(start, start + 30, "长") for start in range(5, 660, 31)))
    assert "".join(piece.text for piece in pieces(long)) == long.text
    assert sum(len(piece.spans) for piece in pieces(long)) == len(long.spans)


@pytest.mark.parametrize("lengths", [[], [3], [400] * 3 + [3] * 50, list(range(3, 200))])
def test_batches_hold_every_row_once(lengths):
    batches = by_length(lengths, 256, np.random.default_rng(0))
    assert sorted(place for batch in batches for place in batch) == list(range(len(lengths)))
    assert len(batches) == batch_count(lengths, 256)
    assert all(map(len, batches))


def test_what_cannot_be_trained_is_refused(backbone, tmp_path):
    with pytest.raises(InputError, match="没有标注"):
        train_tagger([Sentence("钢轨")], tmp_path)
    with pytest.raises(ModelError, match="models fetch"):
        train_tagger(TRAINING, tmp_path, Recipe(backbone="nobody/no-such-model"))
    with pytest.raises(InputError, match="有 2 层"):
        BertEncoder(backbone, 3, None)


def test_a_cancelled_training_leaves_the_old_model(tmp_path):
    def cancel(*_):
        raise KeyboardInterrupt

    MODEL_FILE.path(tmp_path).write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        train_tagger(TRAINING, tmp_path, Recipe("graph", epochs=50), progress=cancel)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(
    not has_backbone(Recipe.backbone) and not os.environ.get("RAILQA_TEST_EVERYTHING"), reason="not fetched"
)
def test_the_default_backbone_gives_the_reference_output():
    folder = local_model(Recipe.backbone)
    encoder = BertEncoder(folder, None, None)
    encoder.eval()

    def states(tokens):
        return encoder.upper(encoder.lower(paddle.to_tensor([tokens]), None), None)[0]

    reference = [0.0507, 0.2169, -0.1228, -1.0554, 1.0586]
    assert states([101, 6758, 6655, 3403, 1114, 102])[1, :5].tolist() == pytest.approx(reference, abs=1e-3)
    assert encoder.vocabulary.tokens("“1—2”").tolist() == encoder.vocabulary.tokens('"1-2"').tolist()
    tokens = encoder.vocabulary.tokens("中国的首都是北京。").tolist()
    masked = states([*tokens[:8], encoder.mask_token, *tokens[9:]])
    guesses = load_language_head(folder)(masked, encoder.embeddings.word_embeddings.weight)
    assert int(guesses[8].argmax()) == tokens[8]
