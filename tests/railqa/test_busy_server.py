import pytest

from qa.live_index import SLOW_TO_INDEX, LiveIndex
from railqa import InputError
from railqa.stand_in import StandIn
from railqa.uploads import import_uploads


@pytest.fixture
def large(tmp_path):
    path = tmp_path / "大.csv"
    rows = (f"新{n}{' ' * 200},限值为{n}mm。" for n in range(SLOW_TO_INDEX + 1))
    path.write_text("\n".join(["id,text", *rows]), "utf-8")
    return path


def test_a_large_import_is_read_and_indexed_elsewhere_while_the_last_snapshot_answers(
    untrained, large, monkeypatch
):
    stand_in = StandIn(untrained.store, LiveIndex(untrained.store))
    before = stand_in.catch_up()
    monkeypatch.setattr("knowledge_base.importer.read_points", None)
    report = import_uploads(untrained.store, [large], author="wang")
    assert untrained.knowledge.history()[0].number == report.change
    assert stand_in.current() is before

    monkeypatch.setattr("qa.index.analyse", None)
    after = stand_in.catch_up()
    assert len(after.points) == len(before.points) + SLOW_TO_INDEX + 1
    assert stand_in.current() is after


def test_a_snapshot_with_a_withdrawn_point_never_stands_in(untrained, large):
    stand_in = StandIn(untrained.store, LiveIndex(untrained.store))
    before = stand_in.catch_up()
    untrained.knowledge.import_files([large])
    assert stand_in.current() is before
    untrained.knowledge.remove([before.points[0].id])
    assert before.points[0] not in stand_in.current().points


def test_a_model_that_was_just_trained_is_loaded_without_another_process(trained, monkeypatch):
    models, stand_in = trained.store.models, StandIn(trained.store, LiveIndex(trained.store))
    before = stand_in.catch_up()
    monkeypatch.setattr("railqa.stand_in.SLOW_TO_INDEX", 1)
    monkeypatch.setattr("railqa.stand_in.apart", None)
    models.add(models.data(1), models.active().info)
    assert stand_in.current() is before
    assert stand_in.catch_up().model.id == 2


def test_a_large_files_fault_comes_back_as_its_message(untrained, tmp_path):
    (tmp_path / "坏.pdf").write_bytes(b"no" * 200_000)
    with pytest.raises(InputError, match=r"坏\.pdf"):
        import_uploads(untrained.store, [tmp_path / "坏.pdf"])
