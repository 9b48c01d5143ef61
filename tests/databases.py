"""Fixtures that run a test on SQLite and on PostgreSQL. A folder's conftest.py imports them."""

import psycopg
import pytest

from occupancy.storage.database import Database
from tests.running import Postgres


def on_postgresql(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def empty_postgresql(url):
    on_postgresql(url, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """Of an empty database."""
    empty_postgresql(postgres.url)
    return postgres.url


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""


@pytest.fixture
def database(tmp_path, url):
    opened = Database(tmp_path, url)
    opened.open()
    yield opened
    opened.close()
