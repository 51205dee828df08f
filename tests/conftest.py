import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

from railqa import RailQA, Settings
from tests.programs import PostgresServer

CLAUSES = Path(__file__).parent / "clauses.csv"
NO_TEACHER = Settings(teacher="none")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_defaults(tmp_path_factory):
    """No test touches the user's home or database, or depends on whether this machine has the teacher."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAILQA_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.setenv("RAILQA_TEACHER", "none")
        patch.delenv("RAILQA_DATABASE_URL", raising=False)
        yield


@pytest.fixture(scope="session")
def postgres():
    with closing(PostgresServer()) as server:
        server.start()
        yield server


@pytest.fixture
def outage(postgres):
    """PostgreSQL is down inside `with outage():`."""

    @contextmanager
    def down():
        postgres.stop()
        try:
            yield
        finally:
            postgres.start()

    return down


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on each database, a new one. SQLite's address is empty."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else ""


@pytest.fixture
def untrained(tmp_path):
    """A home with the test clauses and no model."""
    with RailQA.open(tmp_path / "home", NO_TEACHER) as railqa:
        railqa.knowledge.import_files([CLAUSES])
        yield railqa


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("trained")
    with RailQA.open(home, NO_TEACHER) as railqa:
        railqa.knowledge.import_files([CLAUSES])
        railqa.prepare()
    return home


@pytest.fixture
def trained(trained_home, tmp_path):
    """A home with the test clauses and a real model. FAISS cannot open a path like this on Windows."""
    with RailQA.open(shutil.copytree(trained_home, tmp_path / "训练过的"), NO_TEACHER) as railqa:
        yield railqa


@pytest.fixture(params=["untrained", "trained"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def tagger_folder(tmp_path_factory):
    """A light tagger, trained on the bundled sample."""
    from entities.corpus import read_corpus
    from entities.recipe import Recipe
    from entities.training import train_tagger

    folder = tmp_path_factory.mktemp("tagger")
    sample = read_corpus(Path(__file__).parents[1] / "entities" / "sample" / "train.jsonl")
    train_tagger(sample, folder, Recipe(method="graph", epochs=3))
    return folder


@pytest.fixture(scope="session")
def small_resnet(tmp_path_factory):
    """The folder of a real ResNet a few channels wide. What is prepared from it is removed afterwards."""
    from common.model_files import prepared_folder
    from tests.corrosion.material import write_resnet

    folder = str(write_resnet(tmp_path_factory.mktemp("resnet")))
    yield folder
    shutil.rmtree(prepared_folder(folder), ignore_errors=True)


@pytest.fixture(scope="session")
def bar_model(small_resnet, tmp_path_factory):
    """The folder of a grader trained on synthetic bars, which lie in `bars` beside it."""
    from railqa.grading import Grading

    folder, grading = tmp_path_factory.mktemp("钢筋"), Grading(Settings(corrosion_backbone=small_resnet))
    grading.train(grading.synthesise(folder / "bars", 15), folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def bar_grading(bar_model, tmp_path_factory):
    """A grading service that uses `bar_model`."""
    with RailQA.open(tmp_path_factory.mktemp("评级")) as railqa:
        railqa.grading.use(bar_model)
        yield railqa.grading
