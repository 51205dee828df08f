from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from common.model_files import local_model
from common.progress import silent
from corrosion.backbone import Backbone, normalised, pooled
from corrosion.cross_validation import cross_validate
from corrosion.dataset import Dataset
from corrosion.export import quantised
from corrosion.grades import GRADES
from corrosion.head import labels_from
from corrosion.learners import WholeNetwork, choose_device
from corrosion.pictures import Framing, stitched
from corrosion.recipe import RECIPES
from corrosion.specimen_table import Specimen
from railqa import ModelError, Settings
from tests.corrosion.material import surface, write_resnet
from train.paddle_setup import paddle
from train.pretrained import load_resnet


def test_the_pretrained_weights_give_the_reference_outputs():
    folder = local_model(Settings().corrosion_backbone)
    if not (folder and (folder / "model.safetensors").exists()):
        pytest.skip("ResNet-50 is absent: railqa models fetch")
    y, x = np.mgrid[:64, :96]
    picture = (np.stack([3 * x + y, x * y, 7 * y], axis=-1) % 256).astype(np.uint8)
    maps = [each.numpy() for each in load_resnet(folder)(paddle.to_tensor(normalised([picture])))]
    # From transformers' ResNetModel on PyTorch.
    assert [each.mean() for each in maps] == pytest.approx([0.937618, 1.799632, 1.092833, 0.109530], abs=1e-4)
    strongest = maps[-1].mean(axis=(0, 2, 3))[[1815, 402, 1866, 1247, 1976]]
    assert strongest == pytest.approx([7.3668, 7.0094, 4.8889, 3.6207, 3.4150], abs=1e-3)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            {"without": "encoder.stages.1.layers.1.layer.2.normalization.running_var"},
            "缺少 stages.1.1.layer.2",
        ),
        ({"layer_type": "basic"}, "结构与 ResNet-50 不同"),
        ({"model_type": "vit"}, "请改用 resnet"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(tmp_path, fault, message):
    with pytest.raises(ModelError, match=message):
        load_resnet(write_resnet(tmp_path, **fault))


def test_eight_bit_features_follow_the_float_ones(small_resnet):
    network, pictures = (
        load_resnet(Path(small_resnet)),
        [np.asarray(surface(n, 0).convert("RGB")) for n in range(3)],
    )
    exact = np.hstack(
        [maps.numpy().mean(axis=(2, 3)) for maps in network(paddle.to_tensor(normalised(pictures)))]
    )
    backbone = Backbone(quantised(network))
    served = np.vstack([pooled(backbone.maps(picture), 1) for picture in pictures])
    assert np.abs(served - exact).mean() < 0.05 * np.abs(exact).mean()


def test_the_papers_recipe_is_as_published_and_takes_a_gpu(monkeypatch):
    recipe = RECIPES["paper"]
    assert (recipe.whole_network, recipe.rate, recipe.batch, recipe.epochs, recipe.copies) == (
        True,
        1e-4,
        32,
        100,
        3,
    )
    for count, device in ((0, "cpu"), (1, "gpu")):
        monkeypatch.setattr(paddle.device.cuda, "device_count", lambda count=count: count)
        assert choose_device() == device


def test_the_papers_recipe_tunes_the_whole_network_and_serves_what_it_trained(small_resnet):
    losses = [1, 2, 1, 2, 1, 40, 41, 42, 43, 44]
    specimens = [Specimen(str(n), loss, (Path("a.jpg"),) * 4, 12) for n, loss in enumerate(losses)]
    faces = np.array(
        [
            [surface(loss > 3, 4 * n + face).convert("RGB").crop((0, 0, 64, 32)) for face in range(4)]
            for n, loss in enumerate(losses)
        ]
    )
    dataset = Dataset(Framing(True, 64, 64), list(GRADES), specimens, faces, np.arange(10) % 5, True, [])
    recipe = replace(RECIPES["paper"], epochs=4, rate=0.01)
    learner, fits = WholeNetwork(dataset, recipe, Path(small_resnet)), []

    class Watched:
        def fit(self, members, held, *rest):
            fits.append((members, held, learner.fit(members, held, *rest)))
            return fits[-1][2]

    paddle.seed(0)
    np.random.seed(0)
    model = cross_validate(dataset, recipe, Watched(), silent)
    assert model.report.losses[-1] < model.report.losses[0] / 2
    assert sorted(bar for _, held, _ in fits for bar in held) == list(range(10))
    for members, held, fit in fits[:5]:
        assert sorted(members + held) == list(range(10))
        served = labels_from(fit.head.scores(fit.features[held].mean(axis=1)), fit.head.levels)
        assert served == pytest.approx(fit.guesses[-1], abs=0.01)
    picture = stitched(faces[0], (0, 1))
    before = load_resnet(Path(small_resnet))(paddle.to_tensor(normalised([picture])))[0].numpy()[0]
    assert np.abs(Backbone(model.backbone).maps(picture)[0] - before).mean() > 0.05
