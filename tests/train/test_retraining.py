from dataclasses import replace

import pytest

from common.progress import silent
from knowledge_base.point import Point
from railqa import InputError, RailQA
from train.growth import has_outgrown, sketch
from train.recipes import RECIPES
from train.retraining import retrain


def points(numbers):
    return [Point(str(number), f"第{number}号规定") for number in numbers]


@pytest.mark.parametrize(
    ("before", "after", "outgrown"),
    [
        (range(3), range(20_000), True),
        (range(490), range(500), False),
        (range(490), range(100), False),
        (range(490), range(1000), True),
        (range(490), range(490, 980), True),
        (range(20_000), range(21_000), False),
        (range(20_000), range(40_000), True),
    ],
)
def test_growth(before, after, outgrown):
    assert has_outgrown(sketch(points(before)), points(after)) == outgrown


def test_a_model_stays_until_it_is_outgrown(trained, tmp_path):
    trained.knowledge.add(Point("oil", "护轨螺栓每季度涂油一次。"))
    assert "#1，用 16 个" in trained.prepare()
    assert trained.ask("护轨螺栓多久涂一次油").point.id == "oil"
    more = tmp_path / "more.csv"
    more.write_text(
        "text\n" + "\n".join(f"{number}号信号机每月检查。" for number in range(30)), encoding="utf-8"
    )
    trained.knowledge.import_files([more])
    assert "#2，用 47 个" in trained.prepare()


def test_a_worse_model_is_not_kept(trained, monkeypatch):
    monkeypatch.setitem(RECIPES, "idle", replace(RECIPES["paper"], epochs=2, learning_rate=0.0))
    epochs = []
    report = retrain(trained.store, "none", "idle", 0, silent, epochs.append)
    assert report.accuracy < report.previous_accuracy
    assert (report.kept, trained.store.models.active().id) == (False, 1)
    assert [epoch.loss for epoch in epochs] == report.losses


def test_an_interrupted_training_leaves_the_model_in_use(trained):
    def interrupt(description, done, total):
        if description == "训练模型":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained.training.train(seed=5, progress=interrupt)
    with RailQA.open(trained.store.home) as reopened:
        assert [model.id for model in reopened.store.models.all()] == [1]
        assert reopened.ask("三型轨道板多厚").point.id == "slab-3"


def test_a_damaged_model_still_leaves_answers(trained, caplog):
    trained.store.models.add(b"not a model", trained.store.models.active().info)
    assert trained.ask("三型轨道板多厚").point.id == "slab-3"
    assert "railqa train" in caplog.text


def test_an_empty_home_cannot_train(tmp_path):
    with RailQA.open(tmp_path) as railqa, pytest.raises(InputError, match="知识库是空的"):
        railqa.training.train()
