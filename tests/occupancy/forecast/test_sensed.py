"""The 60-seat lecture classroom has a CO2 limit of 400 + 1,200 ppm."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.forecast.snapshot import answer_room
from occupancy.sensors.readings import Reading
from occupancy.ventilation.room import design_air
from tests.occupancy.forecast.one_room import (
    ROOM,
    answer,
    booking,
    meeting,
    moment,
    people,
    snapshot,
)

NINE = meeting("M", "09:00", "10:00", 20)


def sensing(known, kind, *readings):
    taken = [Reading(ROOM.room_id, moment(f"09-08T{at}"), value, kind) for at, value in readings]
    return replace(known, counts={ROOM.room_id: taken})


def test_high_co2_gives_a_full_room_until_20_minutes_after_it_is_back_under():
    readings = [("09:10", 1600), ("09:15", 1601), ("09:45", 1600), ("09:50", 900)]
    known = sensing(snapshot(NINE), "co2_ppm", *readings)
    found = [people(known, f"09-08T{at}") for at in ("09:14", "09:15", "10:04", "10:05")]
    assert found == [(20, "enrollment"), (60, "live_co2"), (60, "live_co2"), (20, "enrollment")]
    assert answer(known, "09-08T09:55").valid_until == moment("09-08T10:05")


def test_a_sensor_that_falls_silent_while_high_keeps_the_air_for_an_hour():
    known = sensing(snapshot(NINE), "co2_ppm", ("13:00", 1700))
    assert [people(known, f"09-08T{at}")[1] for at in ("13:59", "14:00")] == ["live_co2", "vacant"]


@pytest.mark.parametrize(
    ("space_type", "settings", "limit"),
    [
        ("classroom", {}, 1000),
        ("conference", {}, 2000),
        ("lecture_hall", {"outdoor_co2_ppm": 430}, 1630),
        ("lecture_hall", {"co2_above_outdoors": {"lecture_hall": 800}}, 1200),
    ],
)
def test_the_limit_follows_the_space_type_and_the_campus(space_type, settings, limit):
    known = snapshot(NINE, room=replace(ROOM, space_type=space_type), **settings)
    found = [people(sensing(known, "co2_ppm", ("13:00", limit + n)), "09-08T13:00") for n in (0, 1)]
    assert found == [(6, "vacant"), (60, "live_co2")]


def test_motion_gives_an_empty_or_closed_room_its_informal_use_for_a_quarter_of_an_hour():
    closed = snapshot(NINE, overrides=[booking("09-08T00:00", "09-09T00:00")])
    for known, otherwise in ((snapshot(NINE), "vacant"), (closed, "override")):
        known = sensing(known, "motion", ("23:00", 1), ("23:05", 0))
        assert people(known, "09-08T23:14") == (6, "live_motion")
        assert answer(known, "09-08T23:14").period.occupied
        assert people(known, "09-08T23:15") == (0, otherwise)


@pytest.mark.parametrize(("kind", "value"), [("co2_ppm", 2000), ("headcount", 65)])
def test_a_sensor_never_takes_a_room_off_a_larger_design_airflow(kind, value):
    room = replace(ROOM, design_outdoor_air_cfm=3000)
    known = sensing(snapshot(NINE, room=room, timetable_complete=False), kind, ("13:00", value))
    assert answer(known, "09-08T13:00").period.forecast.basis == "fallback"


def cfm_given(known, at):
    """By a BMS, which gives design airflow unless the answer is valid."""
    period = answer_room(known.planner.timetable.rooms[ROOM.room_id], at, known).period
    is_valid = period.forecast.basis != "fallback"
    return period.air.cfm if is_valid else design_air(known.planner.spaces[ROOM.room_id]).cfm


_MINUTE = st.integers(0, 180).map(lambda n: moment("09-08T08:00") + 60 * n)
_VALUE = st.one_of(
    st.tuples(st.integers(0, 90), st.just("headcount")),
    st.tuples(st.integers(1500, 1700), st.just("co2_ppm")),
    st.tuples(st.integers(0, 1), st.just("motion")),
)


@given(st.lists(st.tuples(_MINUTE, _VALUE)), _MINUTE, st.booleans(), st.sampled_from([0, 3000]))
def test_no_readings_lower_the_air_and_each_answer_holds_as_long_as_it_says(
    taken, at, complete, cfm
):
    room = replace(ROOM, design_outdoor_air_cfm=cfm)
    unsensed = snapshot(NINE, room=room, timetable_complete=complete)
    readings = sorted(Reading(ROOM.room_id, when, *value) for when, value in taken)
    known = replace(unsensed, counts={ROOM.room_id: readings})
    assert cfm_given(known, at) >= cfm_given(unsensed, at)
    found = answer_room(room, at, known)
    assert answer_room(room, found.valid_until - 1, known).period[2:] == found.period[2:]
