import os
import random
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from huggingface_hub import constants

from common.errors import InputError, ModelError, RailQAError, StorageError
from common.model_files import local_model
from knowledge_base import schema
from knowledge_base.database import AlreadyTraining
from knowledge_base.point import Point
from knowledge_base.store import DATABASE_FILE, Store
from railqa.knowledge import Knowledge
from tests.programs import eventually

# Imports the files in turn, and prints a line as it starts on each.
IMPORTER = """
import os, sys
from pathlib import Path
from knowledge_base.importer import import_files
from knowledge_base.store import Store
with Store.open(Path(sys.argv[1]), os.environ["RAILQA_DATABASE_URL"]) as store:
    for name in sys.argv[2:]:
        print(flush=True)
        import_files(store, [Path(name)])
"""


def start_import(request, home, url, *paths):
    command = [sys.executable, "-c", IMPORTER, home, *paths]
    environment = os.environ | {"RAILQA_DATABASE_URL": url}
    return subprocess.Popen(command, stdout=subprocess.PIPE, cwd=request.config.rootpath, env=environment)


def table(word, rows=2000, prefix=""):
    return "id,text\n" + "".join(f"{prefix}{number},{word * 100}\n" for number in range(rows))


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.VERSION
        assert compare_metadata(context, schema.metadata) == []


def test_a_home_from_a_newer_version_is_left_alone(store):
    with store.database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="升级"):
        Store.open(store.home, store.database.url)


def test_a_file_is_no_home(write):
    with pytest.raises(StorageError, match="--home"):
        Store.open(write("file", "x"))


def test_links_are_a_set(store):
    assert store.links.add([("问", "a"), ("问", "a"), ("问", "b")]) == 2
    revision = store.revision()
    assert (store.links.add([("问", "a")]), store.revision()) == (0, revision)
    store.links.remove([("问", "a")])
    assert (store.links.all(), store.glossary.all()) == ([("问", "b")], [])


def test_the_last_five_models_are_kept(store):
    assert store.models.active() is None
    ids = [store.models.add(bytes([number]), {"n": number}) for number in range(7)]
    assert [model.id for model in store.models.all()] == ids[2:]
    revision = store.revision()
    store.models.activate(ids[3])
    assert (store.models.active().info, store.models.data(ids[3])) == ({"n": 3}, b"\3")
    assert store.revision() != revision
    with pytest.raises(ModelError, match="现有的编号"):
        store.models.activate(ids[0])


def test_a_killed_import_leaves_the_old_state_or_the_new(request, write, knowledge, store):
    files = [write("a.csv", table("甲")), write("b.csv", table("乙"))]
    knowledge.import_files(files[:1])
    delays = random.Random(0)
    for _ in range(6):
        with start_import(request, store.home, store.database.url, *files * 20) as process:
            process.stdout.readline()
            time.sleep(delays.uniform(0, 0.4))
            process.kill()
        with Store.open(store.home, store.database.url) as reopened:
            points = reopened.points()
            assert (len(points), len({point.text for point in points})) == (2000, 1)
    assert knowledge.import_files(files[1:] if points[0].text[0] == "甲" else files[:1]).change


def test_imports_at_once_into_a_new_home_lose_nothing(request, write, tmp_path, database_url):
    files = [write("a.csv", table("甲", prefix="a")), write("b.csv", table("乙", prefix="b"))]
    processes = [start_import(request, tmp_path / "new", database_url, path) for path in [*files, files[0]]]
    for process in processes:
        process.communicate()
        assert process.returncode == 0
    with Store.open(tmp_path / "new", database_url) as store:
        assert len(store.points()) == 4000


def test_a_write_shows_at_once_in_its_own_process_and_soon_in_others(request, write, store, tmp_path):
    with Store.open(store.home, store.database.url) as twin:
        for number in range(20):
            before = twin.revision()
            store.links.add([("问", str(number))])
            assert before != twin.revision() == store.revision()
    before = store.revision()
    with start_import(
        request, store.home, store.database.url, write("a.csv", table("甲", rows=1))
    ) as process:
        process.communicate()
    eventually(lambda: store.revision() != before)


def test_one_trains_at_a_time(store):
    with Store.open(store.home, store.database.url) as other:
        with store.database.training(), pytest.raises(AlreadyTraining), other.database.training():
            pass
        with other.database.training():
            other.models.add(b"encoder", {})
    assert store.models.data(store.models.active().id) == b"encoder"


def test_odd_look_ups_find_nothing(knowledge, store):
    knowledge.add(Point("a", "ab 100%"))
    assert [knowledge.search(words).total for words in ("AB", "0%", "a%b", "a_", "\\")] == [1, 1, 0, 0, 0]
    with pytest.raises(InputError, match="没有编号为"):
        knowledge.get("a\0")
    with pytest.raises(RailQAError, match="编号"):
        store.models.activate(2**40)


def test_threads_share_a_store(knowledge, store):
    with ThreadPoolExecutor(8) as pool:
        added = list(pool.map(lambda number: knowledge.add(Point("", f"第{number}点")), range(40)))
    assert set(store.points()) == set(added)
    assert len(added) == len({point.id for point in added})


@pytest.mark.parametrize("database_url", [""], ids=["sqlite"])
def test_a_full_disk_loses_nothing(write, knowledge, store):
    knowledge.import_files([write("a.csv", table("甲", rows=10))])
    before = store.points(), store.revision()
    # At its page limit, SQLite fails just as it does on a full disk.
    sa.event.listen(store.engine, "checkout", lambda raw, *_: raw.execute("PRAGMA max_page_count=60"))
    with pytest.raises(StorageError, match="磁盘已满"):
        knowledge.import_files([write("b.csv", table("乙"))])
    assert (store.points(), store.revision()) == before


@pytest.fixture
def archive(knowledge, store, tmp_path, monkeypatch):
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache/voice").mkdir(parents=True)
    (tmp_path / "cache/voice/model.onnx").write_bytes(b"voice")
    monkeypatch.setenv("RAILQA_KOKORO_MODEL", "maker/voice")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    for name, content in [("refs/main", "a" * 40), (f"snapshots/{'a' * 40}/model.onnx", "kokoro")]:
        for model in ("voice", "unrelated"):
            file = tmp_path / f"hub/models--maker--{model}/{name}"
            file.parent.mkdir(parents=True)
            file.write_text(content)
    knowledge.add(Point("a", "备份里的"))
    store.models.add(b"encoder", {})
    knowledge.backup(tmp_path / "备份.zip")
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path / "other cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "other hub"))
    return tmp_path / "备份.zip"


def test_a_backup_carries_points_history_and_models_to_another_machine(archive, store, tmp_path):
    assert Knowledge.restore(archive, tmp_path / "other") is None
    with Store.open(tmp_path / "other") as other:
        assert other.points() == store.points()
        assert other.models.data(other.models.active().id) == b"encoder"
        assert other.revision() != store.revision()
        assert Knowledge(other).undo().summary.startswith("添加")
    assert (tmp_path / "other cache/voice/model.onnx").read_bytes() == b"voice"
    assert (local_model("maker/voice") / "model.onnx").read_text() == "kokoro"
    assert local_model("maker/unrelated") is None


def test_a_home_in_use_is_replaced_only_on_request_and_can_be_had_back(
    archive, knowledge, store, monkeypatch
):
    monkeypatch.setenv("RAILQA_DATABASE_URL", store.database.url)
    knowledge.add(Point("b", "后来的"))
    with pytest.raises(InputError, match="--replace"):
        Knowledge.restore(archive, store.home)
    kept = Knowledge.restore(archive, store.home, replace=True)
    assert [point.id for point in store.points()] == ["a"]
    Knowledge.restore(kept, store.home, replace=True)
    assert [point.id for point in store.points()] == ["a", "b"]


def test_a_damaged_home_says_so_and_can_be_restored(archive, tmp_path):
    home = tmp_path / "damaged"
    home.mkdir()
    (home / DATABASE_FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="railqa restore"):
        Store.open(home)
    kept = Knowledge.restore(archive, home)
    assert (kept / DATABASE_FILE).read_bytes().startswith(b"not a database")
    with Store.open(home) as store:
        assert len(store.points()) == 1


def test_a_bad_backup_changes_nothing(archive, write, store, tmp_path, monkeypatch):
    monkeypatch.setenv("RAILQA_DATABASE_URL", store.database.url)
    data = archive.read_bytes()
    with zipfile.ZipFile(archive, "a") as escaping:
        escaping.writestr("cache/../../outside", "x")
    with zipfile.ZipFile(tmp_path / "hollow.zip", "w") as hollow:
        hollow.writestr(f"home/{DATABASE_FILE}", "not a database" * 100)
    flipped = write("flipped.zip", data[:200] + bytes(50) + data[250:])
    revision = store.revision()
    for path in (
        archive,
        write("cut.zip", data[:-40]),
        flipped,
        tmp_path / "hollow.zip",
        tmp_path / "none.zip",
    ):
        with pytest.raises(InputError):
            Knowledge.restore(path, store.home, replace=True)
    assert store.revision() == revision


def test_a_backup_overwrites_only_another_backup(archive, knowledge, write):
    knowledge.backup(archive)
    with pytest.raises(InputError, match="已经存在"):
        knowledge.backup(write("知识.csv", "内容\n一\n"))
