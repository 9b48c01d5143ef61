"""Totals, worked by hand at 7.5 cfm a person, 0.06 cfm a square foot and a multiplier of 1.3."""

from dataclasses import replace

import pytest

from occupancy.ventilation.zone import answer_zone
from tests.occupancy.forecast.one_room import meeting, moment
from tests.occupancy.ventilation.zoned import HALL, OFFICE, campus, rooms_of

MORNING = meeting("M", "09:00", "10:00", 40)


def total(known, at):
    return answer_zone(rooms_of(known), moment(at), known)


def test_one_doubtful_office_counts_as_full_and_leaves_its_zone_valid():
    found = total(campus(MORNING, rooms=(HALL, OFFICE)), "09-08T09:30")
    assert (found.valid, found.basis, found.rooms_at_full_air) == (True, "enrollment", 1)
    assert (found.upper, found.air.design_headcount) == (40 + 3, 52 + 3)
    assert found.air[2:] == pytest.approx((55 * 7.5, (1000 + 101) * 0.06))
    assert "no_classes_in_term" in found.warnings


def test_a_zone_with_no_valid_room_is_not_valid_but_still_stops_at_night():
    found = total(campus(rooms=(HALL, OFFICE)), "12-25T03:00")
    assert (found.valid, found.rooms_at_full_air, found.occupied) == (False, 2, True)
    assert (found.run, found.minutes_to_next_run) == (False, 240)


def test_a_doubtful_room_adds_at_least_its_design_airflow():
    fume_hoods = replace(OFFICE, design_outdoor_air_cfm=2000)
    found = total(campus(MORNING, rooms=(HALL, fume_hoods)), "09-08T09:30")
    assert found.air.cfm == pytest.approx(450 + 2000)


def test_an_answer_ends_when_its_run_starts():
    known = campus(MORNING, zone={"stop_when_vacant": True, "warm_up_minutes": 40})
    found = total(known, "09-08T08:00")
    assert (found.run, found.minutes_to_next_run) == (False, 5)
    assert found.valid_until == moment("09-08T08:05")


def test_the_next_run_is_looked_for_a_week_ahead():
    known = campus(MORNING, zone={"stop_when_vacant": True}, closed=["2025-09-22"])
    assert total(known, "09-08T10:45").minutes_to_next_run == 7 * 1440 - 120
    assert total(known, "09-15T10:45").minutes_to_next_run == 7 * 1440
