import datetime as dt

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.campus.moments import days_from
from occupancy.forecast.planner import Planner
from occupancy.model.fitted import Model
from occupancy.replay.alike_days import AlikeDays, combined
from tests.occupancy.forecast.one_room import ROOM, meeting, snapshot

DAYS = list(days_from(dt.date(2025, 10, 1), dt.date(2025, 12, 31)))
RANGES = st.lists(st.sampled_from(DAYS), min_size=2, max_size=2).map(sorted)
MEETINGS = st.builds(
    lambda days, times, dates: meeting(days, *times, 30, start_date=dates[0], end_date=dates[1]),
    st.sampled_from(["MWF", "U", ""]),
    st.sampled_from([("00:05", "01:00"), ("10:00", "11:00"), ("23:00", "02:00")]),
    RANGES | st.just((None, None)),
)
DAYTIME_MEETINGS = st.builds(
    lambda days, people: meeting(days, "13:00", "14:00", people),
    st.sampled_from(["M", "W", "TR", "S"]),
    st.sampled_from([1, 30, 70]),
)


def events(day, hours):
    start = dt.datetime.combine(day, dt.time(20))
    entry = Entry(Booking(ROOM.room_id, start, start + dt.timedelta(hours=hours)))
    return Source("events", "file", day, bookings=(entry,), days=(day, DAYS[-1]))


@given(
    st.lists(MEETINGS, min_size=1, max_size=4),
    st.builds(events, st.sampled_from(DAYS), st.integers(1, 100)),
    st.sampled_from(DAYS),
    st.sampled_from([14, 60, 365]),
)
def test_days_with_one_key_have_one_plan(meetings, other, closed, max_age):
    settings = {"closed": [closed], "follows": {"2025-10-14": "M"}}
    planner = snapshot(
        *meetings, others=[other], max_timetable_age_days=max_age, **settings
    ).planner
    assert_one_plan_for_each_key(planner)


@given(
    st.lists(MEETINGS | DAYTIME_MEETINGS, min_size=1, max_size=3),
    st.lists(st.sampled_from(DAYS), max_size=4),
    st.sampled_from([0, 15, 700]),
    st.sampled_from([["07:00", "22:00"], ["18:00", "03:00"]]),
    st.sampled_from([(), (ROOM.room_id,)]),
    RANGES,
)
def test_keys_allow_for_margins_hours_doubts_and_periods(
    meetings, booked_days, lead, hours, doubtful, period
):
    starts = [dt.datetime.combine(day, dt.time(12)) for day in booked_days]
    entries = (Entry(Booking(ROOM.room_id, at, at + dt.timedelta(hours=2), 40)) for at in starts)
    talks = Source("talks", "file", DAYS[0], bookings=tuple(entries), days=(DAYS[0], DAYS[-1]))
    exams = {"start": period[0], "end": period[1], "sources": ["talks"], "open_hours": hours[::-1]}
    settings = {"lead_minutes": lead, "open_hours": hours, "weekend_hours": ["09:00", "17:00"]}
    known = snapshot(
        *meetings, others=[talks], doubtful=doubtful, periods={"exams": exams}, **settings
    )
    assert_one_plan_for_each_key(known.planner)


def test_a_term_of_daytime_classes_takes_few_plans():
    """Class days, other weekdays, weekends, and the Sunday on which the clocks change."""
    planner = snapshot(meeting("MWF", "10:00", "11:00", 30)).planner
    assert len(set(AlikeDays(planner, DAYS[:60]).keys(ROOM.room_id))) == 4


def test_a_replay_plans_no_more_days_for_a_term_exported_part_way_through():
    timetable = snapshot(meeting("MWF", "10:00", "11:00", 30)).planner.timetable.as_if_fresh()
    september = list(days_from(dt.date(2025, 8, 27), dt.date(2025, 9, 30)))  # exported on the 1st
    assert len(set(AlikeDays(Planner(timetable, Model(0.95)), september).keys(ROOM.room_id))) == 3


def test_keys_of_many_columns_do_not_overflow():
    columns = [np.array([0, 1, 1]), *[np.array([255, 255, 255])] * 10]
    first, second, third = combined(columns)
    assert first != second == third


def assert_one_plan_for_each_key(planner):
    plans = {}
    for day, key in zip(DAYS, AlikeDays(planner, DAYS).keys(ROOM.room_id), strict=True):
        periods = planner.day(ROOM.room_id, day).periods
        plan = [(p.end - periods[0].start, *p[2:5], [d[:3] for d in p.doubts]) for p in periods]
        assert plans.setdefault(key, plan) == plan, day
