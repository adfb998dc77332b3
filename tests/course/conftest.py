import json
from contextlib import closing

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from grader.cli import main
from grader.course.broker import Broker
from grader.course.database import Database
from grader.course.schema import migrate
from grader.web.app import create_app
from grader.web.context import Service
from grader.web.limits import Limiter, Rates
from tests.course.support import School
from tests.service.support import Postgres, Redis, Served


@pytest.fixture(scope="session")
def broker():
    with closing(Redis()) as server, closing(Broker(server.url)) as broker:
        yield broker


@pytest.fixture(scope="session")
def cluster():
    with closing(Postgres()) as cluster:
        yield cluster


@pytest.fixture
def school(request, broker, lab, tmp_path):
    """On SQLite, and for a test that has the parameter "postgresql" on that."""
    on_postgresql = getattr(request, "param", "") == "postgresql"
    url = request.getfixturevalue("cluster").new_database() if on_postgresql else f"sqlite:///{tmp_path}/course.db"
    with closing(Database(url)) as database:
        migrate(database)
        app = create_app(Service(database, broker, Limiter(Rates(bad_tokens_per_minute=10_000))))
        with TestClient(app) as http:
            yield School(http, database, lab)


class Terminal:
    """The real commands against a real `bellmark serve`. They run in this process, to spare their start-up."""

    def __init__(self, service):
        self.service, self.tokens = service, {"admin": service.admin_token}

    def run(self, who, *arguments, status=0):
        variables = {"BELLMARK_URL": self.service.url, "BELLMARK_TOKEN": self.tokens[who]}
        done = CliRunner(env=variables).invoke(main, list(map(str, arguments)), catch_exceptions=False, color=True)
        assert done.exit_code == status, done.output
        return done

    def json(self, who, *arguments, **options):
        return json.loads(self.run(who, *arguments, "--json", **options).stdout)


@pytest.fixture(scope="session")
def terminal(tmp_path_factory):
    service = Served(tmp_path_factory.mktemp("service") / "data")
    yield Terminal(service)
    service.stop()
