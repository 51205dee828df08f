import zipfile
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from entities.annotation.corpora import Corpora
from knowledge_base import migrations, schema
from knowledge_base.backup import restore
from knowledge_base.point import Point
from knowledge_base.store import DATABASE_FILE, Store
from railqa.knowledge import Knowledge

POINT = Point("a", "标准轨距为1435mm。")


@pytest.fixture
def make_old(monkeypatch):
    """Makes a home as the first version did."""

    def upgrade(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0001")

    def make(home, url=""):
        with monkeypatch.context() as patch:
            patch.setattr(migrations, "upgrade", upgrade)
            with Store.open(home, url) as store:
                assert not sa.inspect(store.engine).has_table(schema.corpora.name)
                Knowledge(store).add(POINT)
                store.models.add(b"encoder", {})

    return make


def assert_whole(home, url):
    with Store.open(home, url) as store:
        assert store.points() == [POINT]
        assert store.models.data(store.models.active().id) == b"encoder"
        assert Knowledge(store).undo().summary.startswith("添加")
        corpora = Corpora(store.database)
        assert [corpora.create("桥检", ["构件"])] == corpora.all()


def test_a_home_of_the_first_schema_opens_whole(make_old, tmp_path, database_url):
    make_old(tmp_path, database_url)
    assert_whole(tmp_path, database_url)


def test_a_backup_of_the_first_schema_restores(make_old, tmp_path, database_url):
    make_old(tmp_path / "old")
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.write(tmp_path / "old" / DATABASE_FILE, f"home/{DATABASE_FILE}")
    restore(tmp_path / "new", tmp_path / "old.zip", url=database_url)
    assert_whole(tmp_path / "new", database_url)
