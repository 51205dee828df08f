import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import sqlalchemy as sa

from common.errors import RailQAError, StorageError
from common.settings import Settings
from knowledge_base import file_parts, schema
from knowledge_base.database import AlreadyTraining, Unreachable
from knowledge_base.point import Point
from knowledge_base.store import DATABASE_FILE, Store
from tests.programs import eventually, free_port


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.mark.parametrize(
    ("url", "remedy"),
    [
        ("postgresql://railqa:hunter2@127.0.0.1:{open}/postgres", "password authentication failed"),
        ("postgresql+psycopg://railqa:hunter2@127.0.0.1:{closed}/postgres", "连不上"),
        ("postgres://127.0.0.1:{closed}/postgres?user=railqa&password=hunter2", "连不上"),
        ("postgresql://railqa:x@hunter2@127.0.0.1:{open}/postgres", "%40"),
        ("postgresql://127.0.0.1:1/hunter2@127.0.0.1:{open}/postgres", "%2F"),
        ("postgresql://railqa:hunter2%@127.0.0.1:{open}/postgres", "%25"),
        ("postgresql://127.0.0.1:hunter2/postgres", "应写成"),
        ("mysql://railqa:hunter2@127.0.0.1:{open}/postgres", "应写成"),
        ("password=hunter2", "应写成"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(postgres, tmp_path, url, remedy):
    url = url.format(open=postgres.port, closed=free_port())
    with pytest.raises(RailQAError, match=remedy) as failure:
        Store.open(tmp_path, url)
    assert "hunter2" not in "".join(traceback.format_exception(failure.value)) + repr(
        Settings(database_url=url)
    )


def test_a_database_that_cannot_hold_chinese_is_refused(postgres, tmp_path):
    postgres.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(StorageError, match="UTF8"):
        Store.open(tmp_path, postgres.url("latin"))


def test_a_read_only_standby_says_so(store, database_url):
    with (
        Store.open(store.home, f"{database_url}%20-cdefault_transaction_read_only%3Don") as standby,
        pytest.raises(StorageError, match="主库"),
    ):
        standby.links.add([("问", "a")])


def test_the_home_holds_no_data(store, knowledge):
    knowledge.add(Point("a", "内容"))
    assert not (store.home / DATABASE_FILE).exists()


def test_a_write_that_fails_halfway_leaves_nothing(store):
    with suppress(ZeroDivisionError), store.database.writing() as connection:
        connection.execute(schema.state.update().values(token="half"))
        raise ZeroDivisionError
    assert not store.revision().startswith("half")


def test_writers_of_one_part_do_not_wait_for_another(store):
    def count():
        with store.database.writing("accounts") as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(schema.accounts))

    with ThreadPoolExecutor(1) as pool, store.database.writing():
        assert pool.submit(count).result(60) == 0


def test_index_copies_are_whole_and_bounded(store, tmp_path, monkeypatch):
    monkeypatch.setattr(file_parts, "PART_BYTES", 100)
    for number in range(8):
        (tmp_path / f"{number}.npz").write_bytes(bytes(range(number, 256)))
        store.indexes.upload(tmp_path / f"{number}.npz", "first")
    assert [store.indexes.download(tmp_path / f"index/{n}.npz") for n in range(8)] == [False] * 2 + [True] * 6
    (tmp_path / "7.npz").write_bytes(b"newer")
    for revision, content in [("first", bytes(range(7, 256))), ("second", b"newer")]:
        store.indexes.upload(tmp_path / "7.npz", revision)
        store.indexes.download(tmp_path / "index/7.npz")
        assert (tmp_path / "index/7.npz").read_bytes() == content


def test_a_training_that_lost_its_lock_in_a_restart_gives_way(store, outage):
    def raised(kind, call):
        try:
            call()
        except kind:
            return True

    with store.database.training() as keep:
        with outage():
            eventually(lambda: raised(Unreachable, store.revision))
            keep()
        with store.database.training():
            eventually(lambda: raised(AlreadyTraining, keep))
