import datetime as dt

from hypothesis import given
from hypothesis import strategies as st

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.campus.moments import days_from
from occupancy.replay.alike_days import AlikeDays
from tests.occupancy.forecast.one_room import ROOM, meeting, snapshot

DAYS = list(days_from(dt.date(2025, 10, 1), dt.date(2025, 12, 31)))
RANGES = st.lists(st.sampled_from(DAYS), min_size=2, max_size=2).map(sorted)
MEETINGS = st.builds(
    lambda days, times, dates: meeting(days, *times, 30, start_date=dates[0], end_date=dates[1]),
    st.sampled_from(["MWF", "U", ""]),
    st.sampled_from([("00:05", "01:00"), ("10:00", "11:00"), ("23:00", "02:00")]),
    RANGES | st.just((None, None)),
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
    plans = {}
    for day, key in zip(DAYS, AlikeDays(planner, DAYS).keys(ROOM.room_id), strict=True):
        periods = planner.day(ROOM.room_id, day).periods
        plan = [(p.end - periods[0].start, *p[2:5], [d[:3] for d in p.doubts]) for p in periods]
        assert plans.setdefault(key, plan) == plan, day
