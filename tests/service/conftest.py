"""Fixtures for the service. Tests in other folders can import them from here."""

from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient

from grader.course.broker import Broker
from grader.course.database import Database
from grader.course.schema import migrate
from tests.service.support import Postgres, Redis, Served, small_spec


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as cluster:
        yield cluster


@pytest.fixture
def redis_server():
    with closing(Redis()) as server:
        yield server


@pytest.fixture
def broker(redis_server):
    with closing(Broker(redis_server.url)) as broker:
        yield broker


@pytest.fixture
def new_database(request, tmp_path):
    """Makes an empty "sqlite" or "postgresql" database."""
    with ExitStack() as stack:

        def new(kind):
            if kind == "sqlite":
                url = f"sqlite:///{request.getfixturevalue('tmp_path_factory').mktemp('db')}/test.db"
            else:
                url = request.getfixturevalue("postgres").new_database()
            return stack.enter_context(closing(Database(url)))

        yield new


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, new_database):
    database = new_database(request.param)
    migrate(database)
    return database


@pytest.fixture(scope="session")
def spec_and_sample(tmp_path_factory):
    return small_spec(tmp_path_factory.mktemp("spec"))


@pytest.fixture(scope="session")
def spec_archive(spec_and_sample):
    from grader.spec.loading import load_spec, pack_spec

    return pack_spec(load_spec(str(spec_and_sample[0])))


@pytest.fixture
def new_classroom(broker, spec_archive):
    from grader.web.app import create_app
    from grader.web.context import Service
    from grader.web.limits import Limiter, Rates
    from tests.service.classroom import Classroom

    with ExitStack() as stack:

        def new(database, **rates):
            app = create_app(Service(database, broker, Limiter(Rates(**rates)), metrics_token="for-metrics"))
            return Classroom(stack.enter_context(TestClient(app)), database, spec_archive)

        yield new


@pytest.fixture
def classroom(new_classroom, database):
    return new_classroom(database)


@pytest.fixture
def serve(tmp_path):
    """Starts `bellmark serve`, and stops it after the test."""
    with ExitStack() as stack:

        def start(data=tmp_path / "data", **options):
            return stack.enter_context(closing(Served(data, **options)))

        yield start
