import pytest

from knowledge_base.sources import read_points
from knowledge_base.store import Store
from railqa.knowledge import Knowledge


@pytest.fixture
def store(tmp_path, database_url):
    with Store.open(tmp_path / "知识库 home", database_url) as store:
        yield store


@pytest.fixture
def knowledge(store):
    return Knowledge(store)


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def points_in():
    return lambda path: [entry.point for entry in read_points(path).entries]


@pytest.fixture
def clauses_in(points_in):
    return lambda path: {point.clause: point.text for point in points_in(path)}
