"""Run times. Open hours are 07:00 to 22:00, the lead is 15 minutes and the linger 10."""

import datetime as dt
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from occupancy.bookings.overrides import Override
from occupancy.campus.settings.bacnet import parse_schedule
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.snapshot import answer_room
from occupancy.ventilation.schedule import runs_on
from occupancy.ventilation.zone import answer_zone
from tests.occupancy.forecast.one_room import DATABASE_DOWN, booking, meeting, moment
from tests.occupancy.ventilation.zoned import HALL, OFFICE, SUNDAY_CLASS, campus, rooms_of, runs

STOPS = {"stop_when_vacant": True}
MORNING, NOON = meeting("M", "09:00", "10:00", 30), meeting("M", "11:00", "12:00", 30)
LATE = meeting("M", "23:00", "01:00", 30)
LAB = replace(HALL, space_type="laboratory")


def test_a_zone_runs_in_open_hours_and_for_a_class_past_midnight():
    known = campus(MORNING, LATE)
    assert runs(known, days=2) == ["07:00-22:00", "22:45-01:10", "07:00-22:00"]
    assert runs(known) == ["07:00-22:00", "22:45-00:00"]
    assert runs(known, "09-09") == ["00:00-01:10", "07:00-22:00"]


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ({}, ["08:45-10:10", "10:45-12:10"]),
        ({"min_off_minutes": 35}, ["08:45-10:10", "10:45-12:10"]),
        ({"min_off_minutes": 36}, ["08:45-12:10"]),
        ({"warm_up_minutes": 5}, ["08:40-10:10", "10:40-12:10"]),
        ({"warm_up_minutes": 6}, ["08:39-12:10"]),
    ],
)
def test_warm_up_starts_a_run_early_and_a_short_stop_is_run_through(zone, expected):
    assert runs(campus(MORNING, NOON, zone=STOPS | zone)) == expected


def test_tomorrows_class_can_start_or_prolong_todays_last_run():
    early = meeting("T", "00:30", "01:00", 30)
    assert runs(campus(early, zone={"warm_up_minutes": 60}))[-1] == "23:15-00:00"
    assert runs(campus(early, zone={"min_off_minutes": 180})) == ["07:00-00:00"]


def test_a_doubtful_room_adds_the_open_hours_and_never_the_night():
    assert runs(campus(MORNING, rooms=(HALL, OFFICE), zone=STOPS)) == ["07:00-22:00"]
    assert runs(campus(zone=STOPS), "12-25") == ["07:00-22:00"]


def test_a_laboratory_or_an_unread_database_runs_its_zone_at_all_hours():
    assert runs(replace(campus(zone=STOPS), faults=DATABASE_DOWN)) == ["00:00-00:00"]
    assert runs(campus(rooms=(LAB,), zone=STOPS), "12-25") == ["00:00-00:00"]
    assert runs(campus(rooms=(LAB,), zone=STOPS, set_back_labs=True)) == []


@pytest.mark.parametrize("doubt", [{"max_timetable_age_days": 0}, {"timetable_complete": False}])
def test_a_night_booking_runs_though_a_fallback_hides_it(doubt):
    known = campus(LATE, overrides=[booking("09-08T03:00", "09-08T04:00", 5)], **doubt)
    assert runs(known) == ["02:45-04:00", "07:00-22:00", "22:45-00:00"]


@pytest.mark.parametrize("complete", [True, False])
def test_people_counted_at_night_start_the_fan(complete):
    assert runs(campus(timetable_complete=complete, counts=[("09-08T03:00", 0)])) == ["07:00-22:00"]
    first, _ = runs(campus(timetable_complete=complete, counts=[("09-08T03:00", 4)]))
    assert first.startswith("03:00-03:")


def test_a_closed_day_has_no_run_unless_a_room_is_booked_or_in_doubt():
    closed = {"closed": ["2025-09-08"]}
    assert runs(campus(MORNING, **closed)) == []
    assert runs(campus(rooms=(HALL, replace(OFFICE, fixed_headcount=2)), **closed)) == []
    assert runs(campus(overrides=[booking("09-08T18:00", "09-08T19:00", 9)], **closed)) == [
        "17:45-19:00"
    ]
    assert runs(campus(timetable_complete=False, **closed)) == ["07:00-22:00"]


def test_a_closure_stops_a_zone_only_if_it_covers_every_room():
    hall = booking("09-08T00:00", "09-09T00:00")
    everything = Override("snow", "", hall.start, hall.end, 0, True, "*")
    assert runs(campus(MORNING, rooms=(HALL, OFFICE), overrides=[hall])) == ["07:00-22:00"]
    assert runs(campus(MORNING, rooms=(HALL, OFFICE), overrides=[everything])) == []


def test_an_office_keeps_the_open_hours_and_an_empty_corridor_does_not():
    office, corridor = (replace(OFFICE, fixed_headcount=people) for people in (2, 0))
    assert runs(campus(rooms=(HALL, office), zone=STOPS)) == ["07:00-22:00"]
    assert runs(campus(rooms=(HALL, corridor), zone=STOPS)) == []


def test_open_hours_may_pass_midnight_or_fill_the_day():
    assert runs(campus(open_hours=("18:00", "02:00"))) == ["00:00-02:00", "18:00-00:00"]
    assert runs(campus(open_hours=("00:00", "24:00")), "11-01", 3) == ["00:00-00:00"]


def test_a_building_runs_while_any_of_its_zones_does():
    office = replace(OFFICE, zone="AHU-2", fixed_headcount=2)
    zones = {"AHU-1": STOPS, "AHU-2": {"warm_up_minutes": 60}}
    known = campus(LATE, rooms=(HALL, office), zones=zones)
    assert runs(known) == ["06:00-22:00", "22:45-00:00"]


def test_a_new_override_is_not_hidden_by_what_was_remembered():
    before = campus(zone=STOPS)
    assert runs(before) == []
    booked = campus(overrides=[booking("09-08T18:00", "09-08T19:00", 9)]).overrides
    assert runs(replace(before, overrides=booked)) == ["17:45-19:00"]


CLOCKS = st.integers(0, 287).map(lambda step: f"{step // 12:02}:{step % 12 * 5:02}")
ROOM_IDS = st.sampled_from([HALL.room_id, OFFICE.room_id])


@settings(max_examples=150)
@given(
    first=st.sampled_from(["03-08", "09-08", "11-01", "12-04"]),
    classes=st.lists(st.tuples(ROOM_IDS, CLOCKS, st.integers(1, 300)), max_size=5),
    events=st.lists(st.tuples(ROOM_IDS, st.integers(0, 4000), st.integers(1, 600)), max_size=3),
    zone=st.fixed_dictionaries(
        {
            "stop_when_vacant": st.booleans(),
            "min_off_minutes": st.sampled_from([0, 30, 90, 720]),
            "warm_up_minutes": st.sampled_from([0, 20, 720]),
        }
    ),
    lead=st.sampled_from([0, 15, 200]),
    doubt=st.sampled_from(
        [
            {},
            {"timetable_complete": False},
            {"max_timetable_age_days": 0},
            {"doubtful": ["SCI-101"]},
        ]
    ),
    probes=st.lists(st.integers(0, 70 * 3600), min_size=5, max_size=5),
)
def test_no_booking_or_lead_lies_outside_the_runs_and_no_stop_is_too_short(
    first, classes, events, zone, lead, doubt, probes
):
    """Both clock changes and a term's end are among the days."""
    day, midnight = dt.date.fromisoformat(f"2025-{first}"), moment(f"{first}T00:00")
    term = "2025-spring" if first < "06" else "2025-fall"
    meetings, spans = [], []
    for room_id, clock, minutes in classes:
        starts = [dt.datetime.fromisoformat(f"{day + dt.timedelta(n)}T{clock}") for n in (0, 1)]
        ends = [start + dt.timedelta(minutes=minutes) for start in starts]
        meetings.append(
            meeting("MTWRFSU", clock, f"{ends[0]:%H:%M}", 2, room_id=room_id, term=term)
        )
        spans += [
            (moment(s.isoformat()), moment(e.isoformat()))
            for s, e in zip(starts, ends, strict=True)
        ]
    overrides = [
        Override(
            str(at), room_id, midnight + 60 * start, midnight + 60 * (start + length), 1, False
        )
        for at, (room_id, start, length) in enumerate(events)
    ]
    spans += [(each.start, each.end) for each in overrides]
    known = campus(
        SUNDAY_CLASS,
        *meetings,
        rooms=(HALL, OFFICE),
        overrides=overrides,
        zone=zone,
        lead_minutes=lead,
        **doubt,
    )
    rooms = rooms_of(known)
    found = runs_on(rooms, day - dt.timedelta(1), 6, known)

    early = 60 * (lead + zone["warm_up_minutes"])
    for start, end in spans:
        if start < end:  # the hour that is skipped in March can swallow a class
            assert any(run.start <= start - early and end <= run.end for run in found)
    assert all(run.start < run.end for run in found)
    assert all(b.start - a.end >= max(60 * zone["min_off_minutes"], 1) for a, b in pairwise(found))
    for at in (midnight + offset for offset in probes):
        answer = answer_zone(rooms, at, known)
        assert answer.run == any(run.start <= at < run.end for run in found)
        assert answer.run == answer_zone(rooms, answer.valid_until - 1, known).run
        if coming := [run.start for run in found if run.end > at]:
            assert answer.minutes_to_next_run == max(coming[0] - at, 0) // 60
        for room in (answer_room(room, at, known).period for room in rooms):
            assert answer.run or not room.is_in_use


def test_a_schedules_address_has_an_optional_port_and_router():
    assert parse_schedule("12001:5@10.4.2.30") == ((12001, "10.4.2.30", 47808, 0, 0), 5)
    assert parse_schedule("7:0@10.4.2.1:47809/2001:12") == ((7, "10.4.2.1", 47809, 2001, 12), 0)


@pytest.mark.parametrize(
    ("zones", "message"),
    [
        ({"A": {"schedule": "10.4.2.30"}}, "write the device, its Schedule object"),
        ({"A": {"schedule": "4194303:5@10.4.2.30"}}, "at most 4194302"),
        ({"A": {"schedule": "1:5@10.4.2.300"}}, "300"),
        ({"A": {"schedule": "1:5@255.255.255.255"}}, "not the address of one device"),
        ({"A": {"schedule": "1:5@10.4.2.1/2001:255"}}, "station 0 to 254"),
        (
            {"A": {"schedule": "1:5@10.4.2.30"}, "B": {"schedule": "1:5@10.4.2.30:47808"}},
            "same schedule",
        ),
        ({"AHU-1": {}, "ahu 01": {}}, "same zone"),
        ({"A": {"on_value": 2}}, "both on_value and off_value"),
        ({"A": {"on_value": 2, "off_value": 2}}, "are equal"),
        ({"A": {"min_off_minutes": -1}}, "greater than or equal to 0"),
    ],
)
def test_wrong_zone_settings_are_refused(zones, message):
    with pytest.raises(ValidationError, match=message):
        CampusSettings(zones=zones)
