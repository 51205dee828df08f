from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from entities.lexicon import Lexicon
from knowledge_base import schema
from knowledge_base.database import AlreadyTraining
from knowledge_base.file_parts import store_parts
from knowledge_base.postgres import copying
from railqa import InputError, Point, RailQA, Settings, StorageError
from railqa.accounts import Role
from tests.programs import PASSWORD_IN_URL, eventually

CLAUSES = Path(__file__).parents[1] / "clauses.csv"
TWINS = [
    Point("ballasted", "有砟轨道曲线超高最大值不得大于150mm。"),
    Point("slab", "无砟轨道曲线超高最大值不得大于175mm。"),
]


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def server(url, tmp_path):
    """Opens the shared database, each time in a new home."""
    with ExitStack() as stack:
        settings = Settings(teacher="none", database_url=url)
        yield lambda name: stack.enter_context(RailQA.open(tmp_path / name, settings))


@pytest.fixture
def pair(server):
    first, second = server("first"), server("second")
    for point in TWINS:
        first.knowledge.add(point)
    return first, second


def is_up(railqa):
    with suppress(StorageError):
        return railqa.store.revision()


def rows(railqa):
    with railqa.store.database.reading() as connection:
        tables = [table for table in schema.metadata.sorted_tables if table not in schema.TRANSIENT]
        found = {t.name: connection.execute(sa.select(t).order_by(*t.primary_key)).all() for t in tables}
    return found | {"state": [row[1:] for row in found["state"]]}


def test_one_server_trains_and_the_others_take_its_model_and_vectors(server):
    first, second = server("first"), server("second")
    first.knowledge.import_files([CLAUSES])
    commands = []

    def meanwhile(description, done, total):
        if not commands:
            commands.extend(" ".join(child.cmdline()) for child in psutil.Process().children())
            with pytest.raises(AlreadyTraining):
                second.training.train()
            assert "没有训练过的模型" in second.prepare()

    assert "#1" in first.prepare(progress=meanwhile)
    assert "train.worker" in str(commands)
    assert PASSWORD_IN_URL not in str(commands)
    stages = []
    for other in (second, server("new")):
        assert "#1" in other.prepare(progress=lambda description, *_: stages.append(description))
        assert other.ask("三型轨道板多厚") == first.ask("三型轨道板多厚")
    assert stages == []


def test_a_server_that_was_off_takes_the_newer_index(pair, server):
    first, second = pair
    second.points()
    second.close()
    first.knowledge.import_files([CLAUSES])
    first.points()
    stages = []
    again = server("second")
    again.prepare(train=False, progress=lambda description, *_: stages.append(description))
    assert (stages, again.ask("三型轨道板多厚").point.id) == ([], "slab-3")


def test_a_conversation_goes_on_at_another_server_until_it_expires(pair, server):
    first, second = pair
    for key in ("api wang\0key", "old"):
        choices = first.ask("曲线超高最大值是多少", key).choices
    assert second.ask("第二个", "other").status != "answered"
    assert second.ask("第二个", "api wang\0key").point == choices[1].point
    with first.store.database.writing() as connection:
        connection.execute(schema.conversations.update().values(time=0))
    assert server("third").ask("第二个", "old").status != "answered"
    with first.store.database.reading() as connection:
        assert len(connection.execute(sa.select(schema.conversations)).all()) == 1


def test_the_log_is_shared_and_a_rating_is_stored_before_it_is_acknowledged(pair):
    first, second = pair
    longest = "".join(map(chr, range(0x4E00, 0x4E00 + 7000, 7)))
    entry = first.log.record(longest, first.ask(longest))
    first.log.recent()
    second.log.rate(entry, False)
    assert [(asked.question, asked.correct) for asked in first.log.queue()] == [(longest, False)]
    second.log.dismiss(longest)
    assert first.log.queue() == []
    with pytest.raises(InputError, match="没有保存"):
        second.log.rate("unknown", True)


def test_in_an_outage_known_staff_go_on_asking_and_nothing_pretends_to_be_written(pair, outage):
    first, second = pair
    first.accounts.add("wang", "long enough", Role.STAFF)
    revoked = first.accounts.sign_in("wang", "long enough")
    kept = first.accounts.add_token("wang")
    assert second.accounts.holder(revoked)
    first.accounts.sign_out(revoked)
    second.accounts.remember_holders()
    second.ask("有砟轨道曲线超高最大值是多少", "key")
    with outage():
        assert second.accounts.holder(kept).name == "wang"
        choices = second.ask("曲线超高最大值是多少", "new").choices
        for refused in (
            lambda: second.accounts.holder(revoked),
            lambda: second.accounts.sign_in("wang", "long enough"),
            lambda: second.knowledge.remove(["slab"]),
            lambda: second.log.rate("entry", True),
            second.training.train,
        ):
            with pytest.raises(StorageError, match="连不上数据库"):
                refused()
        assert second.ask("第一个", "new").point == choices[0].point
        second.ask("曲线超高最大值是多少", "key")
    eventually(lambda: is_up(second))
    assert second.ask("第二个", "key").point == choices[1].point


def test_a_backup_moves_a_whole_home_to_postgresql_and_back(trained, server, url, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_ROWS_AT_ONCE", 4)
    trained.accounts.add("wang", "long enough", Role.TRAINER)
    secret = trained.accounts.sign_in("wang", "long enough")
    trained.knowledge.add_glossary("小白龙", "道砟")
    trained.log.record("轨道多宽", trained.ask("轨道多宽"))
    trained.log.recent()
    (tmp_path / "set.csv").write_text("question,ids\n三型轨道板多厚,slab-3\n", "utf-8")
    trained.assessments.run(trained.assessments.add(tmp_path / "set.csv")[0].id)
    corpus = trained.workbench.corpora.create("桥梁", ["病害"], "graph").id
    (tmp_path / "corpus.bio").write_text("裂 B-病害\n缝 I-病害\n", "utf-8")
    trained.workbench.import_corpus(corpus, tmp_path / "corpus.bio")
    trained.workbench.terms.replace(corpus, Lexicon({"露筋": "病害"}))
    trained.workbench.retraining.history.begin(corpus, 1, "graph")
    with trained.store.database.writing("corpora") as connection:
        for table in (schema.tagger_parts, schema.grader_parts):
            store_parts(connection, table, CLAUSES, name="model")
    assert [name for name, found in rows(trained).items() if not found] == []

    shared = server("shared")
    assert shared.points() == []
    trained.knowledge.backup(tmp_path / "out.zip", pretrained=False)
    with monkeypatch.context() as patch:
        patch.setenv("RAILQA_DATABASE_URL", url)
        assert trained.knowledge.restore(tmp_path / "out.zip", tmp_path / "admin") is None
    assert rows(shared) == rows(trained)
    assert shared.accounts.holder(secret).name == "wang"
    assert shared.ask("三型轨道板多厚") == trained.ask("三型轨道板多厚")

    # Every table's numbering goes on from the restored rows.
    shared.knowledge.remove(["slab-2"])
    assert shared.store.models.add(shared.store.models.data(1), shared.training.active().info) == 2
    shared.log.record("道砟要洗吗", shared.ask("道砟要洗吗"))
    assert len(shared.log.recent()) == 2
    assert shared.assessments.run(shared.assessments.add(tmp_path / "set.csv")[0].id).id == 2
    assert [kept.size for kept in shared.assessments.sets()] == [1, 1]

    shared.knowledge.backup(tmp_path / "back.zip", pretrained=False)
    shared.knowledge.restore(tmp_path / "back.zip", tmp_path / "laptop")
    with RailQA.open(tmp_path / "laptop") as laptop:
        assert rows(laptop) == rows(shared)


def test_the_sample_stays_out_of_the_shared_database(server, url, tmp_path, monkeypatch):
    monkeypatch.setenv("RAILQA_DATABASE_URL", url)
    shared = server("home")
    monkeypatch.setattr("railqa.training.Training.is_due", lambda self: False)
    with RailQA.open_sample(tmp_path / "home") as sample:
        assert sample.ask(sample.examples()[0], "key").status == "answered"
        # With nothing to train on, the worker can only fail if it looks in the sample's own database.
        sample.knowledge.remove([point.id for point in sample.points()])
        shared.knowledge.add(replace(TWINS[0], id="shared"))
        with pytest.raises(InputError, match="知识库是空的"):
            sample.training.train()
    assert [point.id for point in shared.points()] == ["shared"]
