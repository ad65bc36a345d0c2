"""Real parts for every test: a temporary home, a Redis, a PostgreSQL, the command and the server."""

import os
from contextlib import closing

import pytest

from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.settings import RewriteSettings, Settings
from keykin.ops.server import find_redis, private_redis
from keykin.text.encoder import Encoder
from support.postgres import new_database, private_postgres
from support.product import Keykin

# A developer's own settings must not point tests at real data.
for name in [name for name in os.environ if name.startswith("KEYKIN_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def redis_url():
    with private_redis(find_redis()) as url:
        yield url


@pytest.fixture(scope="session")
def postgres_server():
    with private_postgres() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    return new_database(postgres_server)


@pytest.fixture
def backend(tmp_path, redis_url):
    """An empty home on SQLite, in this process."""
    with closing(Backend(Settings(home=tmp_path / "home", redis_url=redis_url))) as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def any_backend(request, tmp_path, redis_url):
    """An empty home on each database in turn."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    with closing(Backend(Settings(home=tmp_path / "home", redis_url=redis_url, database_url=url))) as opened:
        yield opened


@pytest.fixture
def client(backend):
    return create_app(backend).test_client()


@pytest.fixture
def keykin(tmp_path):
    """The command, on the same home as `backend`."""
    return Keykin(tmp_path)


@pytest.fixture(scope="session")
def encoder():
    return Encoder(RewriteSettings().rewrite_encoder)
