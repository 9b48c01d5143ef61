"""The record of what was served, through restarts, replicas and wrong clocks."""

import datetime as dt
from itertools import pairwise

from occupancy.campus.moments import start_of
from occupancy.forecast.snapshot import day_schedule
from tests.sensing import sense, serve_for
from tests.service.in_process import in_process

MONDAY = dt.date(2025, 9, 8)


def recorded(api, room_id="SCI-102"):
    """In minutes from the first, with the design headcount and without repeats of it."""
    served, rows = api.live.database.record.served(room_id), []
    for start, end, answer in served:
        row = [
            (start - served[0].start) / 60,
            (end - served[0].start) / 60,
            answer.design_headcount,
        ]
        if rows and rows[-1][1:] == [row[0], row[2]]:
            rows[-1][1] = row[1]
        else:
            rows.append(row)
    return rows


def test_a_day_is_recorded_as_it_was_answered(store):
    with in_process(store, "2025-09-07T23:50-04:00") as api:
        serve_for(api, minutes=25 * 60)
        snapshot = api.live.snapshot
        campus = snapshot.planner.campus
        day = [start_of(MONDAY + dt.timedelta(n), campus.zone) for n in (0, 1)]
        for room in snapshot.planner.timetable.rooms.values():
            served = api.live.database.record.served(room.room_id, *day)
            assert [served[0].start, served[-1].end] == day
            assert all(one.end == other.start for one, other in pairwise(served))
            for start, end, forecast, air, *_ in day_schedule(room, MONDAY, snapshot):
                during = {s.answer for s in served if s.start < end and start < s.end}
                people = air.design_headcount
                assert {(a.basis, a.design_headcount) for a in during} == {(forecast.basis, people)}


def test_replicas_write_one_record_and_one_fills_in_for_the_other(store, url):
    with in_process(store, database_url=url) as one:
        with in_process(store, database_url=url) as other:
            serve_for(one, other, minutes=10)
            sense(other, "SCI-102", headcount=50)
            one.live.follow_database()
            serve_for(other, one, minutes=10)
        serve_for(one, minutes=20)
        assert recorded(one) == [[0, 10, 6], [10, 25, 65], [25, 40, 6]]


def test_time_without_a_service_stays_a_gap(store):
    for start in ("09:30", "10:00"):
        with in_process(store, f"2025-09-08T{start}-04:00") as api:
            serve_for(api, minutes=10)
            rows = recorded(api)
    assert rows == [[0, 10, 6], [30, 40, 6]]


def test_a_clock_that_is_set_back_rewrites_nothing(store):
    with in_process(store) as api:
        serve_for(api, minutes=20)
        api.clock.advance(minutes=-10)
        sense(api, "SCI-102", headcount=50)
        serve_for(api, minutes=20)
        assert recorded(api) == [[0, 20, 6], [20, 25, 65], [25, 30, 6]]


def test_a_clock_that_was_years_ahead_does_not_stop_the_record(store):
    with in_process(store) as api:
        serve_for(api, minutes=10)
        api.clock.advance(days=730)
        serve_for(api, minutes=1)
        api.clock.advance(days=-730)
        serve_for(api, minutes=10)
        assert recorded(api)[:2] == [[0, 10, 6], [11, 21, 6]]


def test_what_was_served_through_an_outage_is_written_after_it(store):
    with in_process(store) as api:
        serve_for(api, minutes=10)
        saved = (store / "roomcast.db").rename(store / "away")
        api.live.follow_database()
        serve_for(api, minutes=10)
        saved.rename(store / "roomcast.db")
        api.live.follow_database()
        serve_for(api, minutes=10)
        assert recorded(api) == [[0, 10, 6], [10, 20, 40], [20, 30, 6]]


def test_the_record_is_kept_as_long_as_the_counts(store):
    with in_process(store, keep_counts_days=1) as api:
        for _ in range(3):
            api.live.database.expire(api.clock())
            sense(api, headcount=1)
            serve_for(api, minutes=10)
            api.clock.advance(days=1)
        database = api.live.database
        counted = database.readings.of_room("SCI-101", "headcount")[0].at.tolist()
        assert [span.start for span in database.record.spans()] == counted
        assert 0 < len(counted) < 3
