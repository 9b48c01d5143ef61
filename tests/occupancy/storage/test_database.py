import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from occupancy.bookings.overrides import Override
from occupancy.meeting import Meeting
from occupancy.sensors.readings import (
    FOREVER,
    KINDS,
    PEOPLE_KINDS,
    CountedMeeting,
    Reading,
    Series,
    as_series,
)
from occupancy.storage.database import Database
from tests.running import pgbouncer

DAY = 86_400
TODAY = 20_000 * DAY


def add(database, *readings):
    return database.readings.add(as_series(Reading(*each) for each in readings))


def flat(series):
    return sorted(reading for each in series for reading in each.readings())


def everything(database):
    return flat(database.readings.since(0))


def test_asking_whether_there_is_a_database_makes_none(tmp_path, url):
    assert not Database(tmp_path, url).exists()
    assert list(tmp_path.iterdir()) == []


def test_repeats_are_harmless_and_the_larger_reading_stays(database):
    new = [add(database, *(("A-1", 100, n) for n in people)) for people in ([5, 7], [7], [3])]
    assert (new, everything(database)) == ([1, 0, 0], [Reading("A-1", 100, 7)])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["A-1", "É-2"]),
            st.sampled_from([1, 2, 3, 2**31, 7_000_000_000]),
            st.integers(0, 100_000),
            st.sampled_from(PEOPLE_KINDS),
        )
    )
)
def test_any_readings_come_back_as_the_largest_of_each_moment(database, readings):
    database.readings.delete(["A-1", "É-2"], KINDS, 0, FOREVER)
    database.readings.add(Series.of(room, kind, [at], [n]) for room, at, n, kind in readings)
    largest = {
        (room, at, kind): Reading(room, at, n, kind) for room, at, n, kind in sorted(readings)
    }
    assert everything(database) == sorted(largest.values())


def test_the_latest_readings_are_those_near_each_sensors_newest(database):
    recent = [("A-1", 5000, 2), ("A-1", 5050, 3), ("A-1", 9, 800, "co2_ppm"), ("B-1", 7, 4)]
    from_a_fast_clock = [("A-1", 99_000, 1), ("C-1", 99_000, 1)]
    add(database, ("A-1", 100, 1), *recent, *from_a_fast_clock)
    expected = sorted(Reading(*each) for each in recent + from_a_fast_clock)
    assert flat(database.readings.latest(60, until=6000)) == expected
    assert database.readings.since(database.state().revision) == []


def test_deleting_takes_only_the_room_kind_and_time_named(database):
    kept = [("A-1", 9, 1), ("A-1", 20, 1), ("A-1", 10, 1, "motion"), ("B-1", 10, 1)]
    add(database, ("A-1", 10, 1), ("A-1", 19, 1), *kept)
    assert database.readings.delete(["A-1"], ["headcount"], 10, 20) == 2
    assert everything(database) == sorted(Reading(*each) for each in kept)


def test_readings_expire_after_so_many_days_in_use(tmp_path, url):
    database = Database(tmp_path, url, keep_days=3)
    database.open()
    for day in range(6):
        database.expire(TODAY + day * DAY)
        add(database, ("A-1", day, 1))
    assert [reading.at for reading in everything(database)] == [2, 3, 4, 5]


@pytest.mark.parametrize("years", [2, -50])
def test_a_clock_that_is_years_off_deletes_nothing(tmp_path, url, years):
    database = Database(tmp_path, url, keep_days=30)
    database.open()
    for day in range(10):
        for now in (TODAY + day * DAY, TODAY + (day + 365 * years) * DAY) * 2:
            database.expire(now)
            add(database, ("A-1", day, 1))
    assert len(everything(database)) == 10


def test_a_counted_meeting_comes_back_whole(database):
    meeting = Meeting(60, room_id="A-1", start_time=540, enrollment=40, date=dt.date(2025, 9, 8))
    for headcounts in ([31, 20], [25]):
        database.meetings.add(CountedMeeting(meeting, people) for people in headcounts)
    assert database.meetings.between() == [CountedMeeting(meeting, 31)]
    nine = dt.datetime(2025, 9, 8, 9)
    assert database.meetings.delete(["A-1"], dt.datetime.min, nine) == 0
    assert database.meetings.delete(["A-1"], nine, dt.datetime.max) == 1


def test_concurrent_writers_lose_nothing_and_text_stays_text(tmp_path, url):
    overrides = [Override(f"'; DROP TABLE x; {n}", "A-1", n, 99, 5, False) for n in range(12)]
    database = Database(tmp_path, url)

    def write(override):
        database.open()
        database.overrides.put(override)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, overrides))
    assert database.overrides.all() == overrides
    before = database.state().revision
    assert [database.overrides.delete(overrides[0].id) for _ in range(2)] == [True, False]
    assert database.overrides.since(before) == {overrides[0].id: None}


def test_several_processes_may_share_a_pooler_in_transaction_mode(tmp_path, postgres_url):
    def use(number):
        database = Database(tmp_path, url)
        database.open()
        for at in range(25):
            add(database, (f"A-{number}", 100 + at, at))
            assert (
                len([each for each in everything(database) if each[0] == f"A-{number}"]) == at + 1
            )
        database.close()

    with pgbouncer(postgres_url) as url, ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(4)))
