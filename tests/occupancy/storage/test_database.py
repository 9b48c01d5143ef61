import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from occupancy.bookings.overrides import Override
from occupancy.sensors.readings import Count
from occupancy.storage.database import Database
from tests.running import Postgres


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        yield Database(tmp_path)
    else:
        with Postgres() as server:
            yield Database(tmp_path, server.url)


def test_repeats_are_harmless_and_the_larger_count_stays(database):
    assert not database.exists()
    database.set_up()
    for headcounts in ([5, 7], [7], [3]):
        database.add_counts([Count("A-1", 100, n) for n in headcounts], 400)
    assert database.counts() == [Count("A-1", 100, 7)]


def test_counts_expire(database, monkeypatch):
    database.set_up()
    database.add_counts([Count("A-1", 100, 1)], 30)
    later = time.time_ns() + 31 * 86_400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    database.add_counts([Count("A-1", 200, 2)], 30)
    assert database.counts() == [Count("A-1", 200, 2)]


def test_the_last_counts_are_those_near_each_rooms_newest(database):
    database.set_up()
    counts = [
        Count("A-1", 100, 1),
        Count("A-1", 5000, 2),
        Count("A-1", 5050, 3),
        Count("B-1", 7, 4),
    ]
    database.add_counts(counts, 400)
    assert sorted(database.last_counts(60)) == counts[1:]
    assert sorted(database.counts_since(0)) == counts
    assert database.counts_since(database.revision().latest) == []


def test_concurrent_writers_lose_nothing_and_text_stays_text(database):
    overrides = [Override(f"'; DROP TABLE x; {n}", "A-1", n, 99, 5, False) for n in range(12)]

    def write(override):
        database.set_up()
        database.put_override(override)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, overrides))
    assert database.overrides() == overrides
    assert [database.delete_override(overrides[0].id) for _ in range(2)] == [True, False]
