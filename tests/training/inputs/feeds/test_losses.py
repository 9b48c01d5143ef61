"""Which of a feed's losses stand."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.bookings.booking import Booking
from occupancy.bookings.coming import Coming
from occupancy.bookings.entry import as_served, booking_entry
from occupancy.bookings.holds import accept
from occupancy.bookings.losses import Listed, judge
from occupancy.bookings.source import Source
from tests.training.inputs.feeds.campus import Campus, at, feed, timetable
from tests.training.inputs.feeds.servers import reservation


def booked(number, room="SCI 102", people=30, **more):
    start = at(5 + number // 10, 8 + number % 10)
    return reservation(number, room, start, 20, expected_count=people, **more)


@pytest.fixture
def campus(tmp_path, live):
    """Fifty bookings in SCI 102, then seven in COM 251."""
    live.reservations = [booked(n, "SCI 102" if n < 50 else "COM 251") for n in range(57)]
    synced = Campus(tmp_path, feed(live.url, "25live", more="complete = true\nmax_age_hours = 999"))
    synced.sync()
    return synced


FIRST = at(5, 8)


def test_losses_within_the_budget_stand(campus, live):
    del live.reservations[:3]
    outcome = campus.sync(1)
    assert (outcome.held, outcome.summary.endswith("3 deleted")) == (0, True)
    assert campus.people("SCI-102", FIRST)[0] == "vacant"


def test_a_slow_drain_is_caught_and_what_had_gone_comes_back(campus, live):
    for held in (0, 0, 0, 4):
        del live.reservations[0]
        assert campus.sync(1).held == held
    assert campus.people("SCI-102", FIRST) == ("booking", 30)
    assert "withdrawn" in campus.forecast("SCI-102", FIRST).warnings


def test_losses_are_counted_a_day_at_a_time(campus, live):
    for _ in range(3):
        del live.reservations[:3]
        assert campus.sync(25).held == 0


def test_a_flood_of_new_bookings_does_not_hide_the_loss_of_the_old(campus, live):
    live.reservations += [booked(n, "SCI 101") for n in range(57, 250)]
    campus.sync(2)
    del live.reservations[:20]
    assert campus.sync(2).held == 20


def test_held_bookings_stay_until_they_return(campus, live):
    whole, live.reservations = live.reservations, live.reservations[20:]
    assert [campus.sync(hours).held for hours in (1, 30)] == [20, 20]
    live.reservations = whole
    assert campus.sync(1).held == 0
    assert campus.forecast("SCI-102", FIRST).warnings == ()
    assert campus.timetable.sources["events"].synced == campus.now.timestamp()


@pytest.mark.parametrize("by", ["force", "accept"])
def test_an_operator_lets_held_bookings_go(campus, live, by):
    del live.reservations[:20]
    campus.sync(1)
    if by == "accept":
        campus.change(lambda stored: accept(stored, ["events"]))
    assert campus.sync(1, force=by == "force").held == 0
    assert campus.people("SCI-102", FIRST)[0] == "vacant"
    assert campus.timetable.sources["events"].synced == campus.now.timestamp()


def test_a_building_that_vanishes_is_held_and_never_becomes_vacant(campus, live):
    live.reservations[50:] = [reservation(99, "SCI 101", at(20, 9))]
    del live.reservations[0]
    outcome = campus.sync(1)
    assert (outcome.held, "COM-251 lost every booking" in " ".join(outcome.notes)) == (8, True)
    assert campus.people("COM-251", at(10, 8)) == ("booking", 30)
    assert "withdrawn" in campus.forecast("SCI-102", FIRST).warnings
    assert campus.sync(15 * 24).held == 0
    assert campus.people("COM-251", at(16, 3)) == ("fallback", 30)
    live.reservations.append(reservation(100, "COM 251", at(20, 9)))
    campus.sync(1)
    assert campus.people("COM-251", at(16, 3)) == ("vacant", 0)


def test_a_booking_that_leaves_the_feed_as_it_begins_keeps_its_air(campus, live):
    campus.sync(5 * 24 - 0.05)
    del live.reservations[0]
    for _ in range(2):
        campus.sync(0.1)
        assert campus.people("SCI-102", campus.now) == ("booking", 30)
    assert campus.sync(0.5).held == 0


@pytest.mark.parametrize(("each", "held"), [(1, 0), (20, 40)])
def test_cancellations_and_moves_have_the_same_budget(campus, live, each, held):
    live.reservations[:each] = [booked(n, state=99) for n in range(each)]
    live.reservations[20 : 20 + each] = [booked(n, "SCI 103") for n in range(20, 20 + each)]
    outcome = campus.sync(1)
    assert (outcome.held, outcome.needs_an_operator) == (held, bool(held))
    assert campus.people("SCI-102", FIRST)[0] == ("booking" if held else "vacant")


def test_a_size_that_falls_far_is_held(campus, live):
    live.reservations[:2] = [booked(0, people=5), booked(1, people=25)]
    assert campus.sync(1).held == 1
    assert campus.people("SCI-102", FIRST) == ("booking", 30)
    assert campus.people("SCI-102", at(5, 9)) == ("booking", 25)


def test_bookings_that_are_over_are_kept_for_400_days_and_are_no_loss(campus, live):
    live.reservations = [reservation(n, "SCI 101", at(n, 9)) for n in (20, 400, 420)]
    assert campus.sync(12 * 24).held == 0
    assert campus.people("SCI-102", FIRST) == ("booking", 30)
    campus.sync(380 * 24)
    assert len(campus.timetable.sources["events"].bookings) == 60
    live.reservations.append(reservation(1, "SCI 101", at(421, 9)))
    campus.sync(23 * 24)
    assert len(campus.timetable.sources["events"].bookings) == 4


@given(st.lists(st.sets(st.integers(0, 29), max_size=8), min_size=1, max_size=8))
def test_within_a_day_no_run_of_replies_takes_air_from_more_than_the_budget(losses):
    known, clock = timetable(), dt.datetime(2025, 10, 20)
    hours = [clock + dt.timedelta(days=2, hours=hour) for hour in range(31)]
    entries = [
        booking_entry(Booking(("SCI-101", "COM-251")[n > 25], *hours[n : n + 2], 20), str(n))
        for n in range(30)
    ]
    source = Source("events", "feed", clock.date(), bookings=tuple(entries))
    for step, lost in enumerate(losses):
        left, coming = (
            [e for n, e in enumerate(entries) if n not in lost],
            Coming(known.campus, clock),
        )
        listed = Listed(left, (), (), known.rooms, coming, step * 600, lambda *_: True)
        source = judge(source, listed).source
        served = [as_served(entry, 1) for entry in source.bookings]
        assert sum(booking.people == 20 for booking in served) >= 27
        assert "COM-251" in source.room_ids
