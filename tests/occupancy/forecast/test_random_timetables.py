import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st

from occupancy.campus.clock import format_clock
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.forecast.snapshot import answer_room, day_schedule
from tests.occupancy.forecast.one_room import ROOM, ZONE, booking, meeting, snapshot

DAYS = [dt.date(2025, 11, 1) + n * ONE_DAY for n in range(3)]  # the clocks change on the second
MINUTES = st.integers(0, 287).map(lambda n: 5 * n)
MOMENTS = st.builds(lambda day, m: f"{day}T{format_clock(m)}", st.sampled_from(DAYS), MINUTES)
SPANS = st.lists(MOMENTS, min_size=2, max_size=2, unique=True).map(sorted)


@st.composite
def meetings(draw):
    start, length = draw(MINUTES), draw(st.integers(1, 400))
    days = "".join(sorted(draw(st.sets(st.sampled_from("FSUM"), min_size=1))))
    times = map(format_clock, (start, (start + length) % 1440))
    return meeting(days, *times, draw(st.integers(2, 90)))


CAMPUSES = st.builds(
    lambda classes, **others: snapshot(*classes, **others),
    st.lists(meetings(), min_size=1, max_size=8),
    overrides=st.lists(
        st.builds(lambda s, n: booking(*s, n), SPANS, st.integers(0, 90)), max_size=3
    ),
    counts=st.lists(st.tuples(MOMENTS, st.integers(0, 90)), max_size=4).map(sorted),
    lead_minutes=st.sampled_from([0, 15, 90]),
    timetable_complete=st.booleans(),
)


@settings(max_examples=150)
@given(CAMPUSES)
def test_no_moment_of_a_class_is_answered_below_it_unless_closed(known):
    closures = [o for each in known.overrides.values() for o in each if o.closed]
    for day in DAYS:
        for each in known.planner.timetable.terms["2025-fall"].meetings:
            if "MTWRFSU"[day.weekday()] in each.days:
                length = (each.end_time - each.start_time) % 1440
                for minute in {*range(0, length, 7), length - 1}:
                    at = start_of(day, ZONE, each.start_time + minute)
                    if not any(closure.start <= at < closure.end for closure in closures):
                        assert answer_room(ROOM, at, known).period.forecast.upper > each.enrollment


@settings(max_examples=150)
@given(CAMPUSES, st.sampled_from(DAYS))
def test_the_day_schedule_is_consecutive_and_agrees_with_single_answers(known, day):
    periods = day_schedule(ROOM, day, known)
    edges = [start_of(day, ZONE), *(period.end for period in periods)]
    assert [period.start for period in periods] == edges[:-1]
    assert edges[-1] == start_of(day + ONE_DAY, ZONE)
    for start, end, *planned in periods:
        for at in (start, (start + end) // 2, end - 1):
            found = answer_room(ROOM, at, known)
            assert list(found.period[2:]) == planned
            assert at < found.valid_until <= end
