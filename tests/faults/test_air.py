"""Each building's own margins and hours, recesses, minimums and pilots."""

import datetime as dt
import random

import pytest

from occupancy.bookings.holds import accept
from occupancy.bookings.overrides import Override, with_what_is_known
from occupancy.errors import BadInput
from occupancy.forecast.snapshot import answer_room, day_schedule
from occupancy.ventilation.schedule import runs_on
from tests.occupancy.forecast.one_room import moment
from tests.running import serving
from tests.training.inputs.importing.campus import CLASSES, HEADER, VACANT, sections

ROOMS = """\
building,room,room_capacity,area_ft2,zone,space_type
SCI,101,200,3000,AHU-1,lecture
SCI,102,60,1000,AHU-2,lecture
HUM,1,30,500,AHU-3,lecture
"""
EVENTS = "date,start,end,size,room\n2025-09-16,19:00,21:00,25,SCI 102\n"
RECESS = '[periods]\nrecess = { start = 2025-09-15, end = 2025-09-17, sources = ["events"]%s }'
CLASS, NOON, SATURDAY = "09-15T09:30", "09-15T12:30", dt.date(2025, 9, 13)


def set_up(campus, top="", tables="", rooms=ROOMS, classes=CLASSES, **more):
    campus.set(top, tables, **more)
    return campus.load(sections(*classes), rooms, events=EVENTS)


def air(campus, room, at):
    known = campus.snapshot()
    return answer_room(known.planner.directory.room(room), moment(at), known).period.air


def hours_run(campus, zone, day):
    known = campus.snapshot()
    runs = runs_on(known.planner.directory.zone(zone), day, 1, known)
    return sum(end - start for start, end in runs) / 3600


def policy(*lines):
    return "\n".join(["[[policies]]", *lines, ""])


# Margins


@pytest.mark.parametrize(("top", "area_cfm"), [("", 180), ("area_multiplier = 1.3", 234)])
def test_the_area_has_a_margin_only_if_it_is_given(empty, top, area_cfm):
    set_up(empty, top)
    assert air(empty, "SCI-101", CLASS)[1:] == pytest.approx((1.3, 7.5 * 108, area_cfm))


def test_a_later_policy_wins_only_what_it_gives(empty):
    first = policy('buildings = ["sci"]', "vacant_share = 0.5", "safety_multiplier = 1")
    set_up(empty, tables=first + policy('zones = ["ahu 2"]', "vacant_share = 0.1"))
    found = [air(empty, room, NOON).design_headcount for room in ("SCI-101", "SCI-102", "HUM-1")]
    assert found == [100, 6, 4]


def test_a_rooms_own_lead_and_linger(empty):
    set_up(empty, tables=policy('rooms = ["HUM 1"]', "lead_minutes = 60", "linger_minutes = 0"))
    assert empty.forecast("HUM-1", "09-15T08:05").upper == 25
    assert empty.people("HUM-1", "09-15T10:16") == empty.people("SCI-101", "09-15T08:05") == VACANT


def test_a_policy_sets_back_one_laboratory(empty):
    own = policy('rooms = ["SCI-102"]', "set_back_labs = true")
    set_up(empty, tables=own, rooms=ROOMS.replace("lecture", "lab"))
    assert empty.people("SCI-102", NOON) == VACANT
    assert empty.people("SCI-101", NOON) == (200, "laboratory")


def test_a_small_fall_is_still_covered_where_a_policy_has_no_margin(empty):
    set_up(empty, tables=policy('buildings = ["SCI"]', "safety_multiplier = 1"))
    empty.load(sections(CLASSES[0].replace("82", "66"), *CLASSES[1:]), as_of="09-09")
    assert air(empty, "SCI-101", CLASS).design_headcount == 83


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('buildings = ["SCL"]', 'no building "SCL". Did you mean SCI'),
        ('zones = ["AHU-1", "HU-3x"]', "Did you mean AHU-3"),
        ('rooms = ["SCI-1001"]', "Did you mean SCI-101"),
        ("vacant_share = 0.3", "name its `buildings`"),
        ('zones = ["AHU-1"]\nquantile = 0.9', "a policy may give only"),
        ('zones = ["AHU-1"]\nweekend_hours = ["09:00"]', "give two times"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_cure(empty, line, message):
    with pytest.raises(BadInput, match=message):
        set_up(empty, tables=policy(line))
    assert not empty.store.timetables.served()


def test_a_room_list_cannot_rename_a_zone_away_from_its_policy(empty):
    set_up(empty, tables=policy('zones = ["AHU-3"]', "vacant_share = 0.5"))
    with pytest.raises(BadInput, match='no zone "AHU-3"'):
        empty.load(rooms=ROOMS.replace("AHU-3", "AHU-03B"))


# Hours


@pytest.mark.parametrize(
    ("top", "hours"),
    [("", 15), ('weekend_hours = ["09:00", "17:00"]', 8), ("weekend_hours = []", 0)],
)
def test_weekends_have_their_own_hours(empty, top, hours):
    set_up(empty, top)
    assert hours_run(empty, "AHU-1", SATURDAY) == hours
    assert empty.forecast("SCI-101", "09-13T12:00").upper == (20 if hours else 0)
    assert empty.forecast("SCI-101", "09-12T21:00").upper == 20


def test_friday_night_runs_into_a_locked_weekend(empty):
    set_up(empty, 'open_hours = ["07:00", "02:00"]\nweekend_hours = []')
    assert [empty.forecast("SCI-101", f"09-{n}T01:00").upper for n in (13, 14, 15)] == [20, 0, 0]


def test_a_saturday_that_follows_a_monday_is_open(empty):
    set_up(empty, "weekend_hours = []", '[follows]\n2025-09-13 = "M"')
    assert hours_run(empty, "AHU-1", SATURDAY) == 15


def test_a_room_in_doubt_is_not_known_to_be_locked(empty):
    set_up(empty, "weekend_hours = []", complete="false")
    assert hours_run(empty, "AHU-1", SATURDAY) == 15


def test_a_periods_hours_give_way_to_a_rooms_own(empty):
    own = policy('buildings = ["HUM"]', 'open_hours = ["00:00", "24:00"]')
    set_up(empty, tables=RECESS % ', open_hours = ["08:00", "17:00"]' + "\n" + own)
    assert [empty.forecast(room, "09-15T20:00").upper for room in ("SCI-101", "HUM-1")] == [0, 3]
    assert empty.forecast("SCI-101", "09-18T20:00").upper == 20


# Recesses


def test_a_recess_stops_weekly_classes_and_nothing_else(empty):
    dated = ["2025-fall,LAW,1,1,MTW,14:00,16:00,HUM,1,20,2025-09-15,2025-09-17"]
    empty.set(tables=RECESS % ", no_classes = true")
    rows = [f"{row},," for row in CLASSES] + dated
    empty.load(sections(*rows, header=f"{HEADER},start_date,end_date"), ROOMS, events=EVENTS)
    assert empty.people("SCI-101", CLASS) == VACANT
    assert empty.forecast("SCI-101", "09-19T09:30").upper == 83
    assert empty.forecast("HUM-1", "09-15T15:00").upper == 21
    assert empty.forecast("SCI-102", "09-16T20:00").upper == 25


def test_a_period_inside_a_term_says_that_classes_still_meet(empty, capsys):
    set_up(empty, tables=RECESS % "")
    assert "Weekly classes still meet in recess" in capsys.readouterr().out
    assert empty.forecast("SCI-101", CLASS).upper == 83


def test_a_recess_lowers_nothing_until_its_sources_are_loaded(empty):
    empty.set(tables=RECESS % ", no_classes = true")
    empty.load(sections(*CLASSES), ROOMS)
    assert empty.people("SCI-101", CLASS) == (200, "source_not_loaded")


def test_a_recess_with_a_mistyped_month_is_refused(empty):
    with pytest.raises(BadInput, match="takes 33 days of 2025-fall"):
        set_up(empty, tables=RECESS.replace("09-17", "10-17") % ", no_classes = true")


# The room list


def with_column(name, *cells):
    rows = zip(ROOMS.splitlines(), (name, *cells), strict=True)
    return "".join(f"{row},{cell}\n" for row, cell in rows)


@pytest.mark.parametrize("seed", range(6))
def test_no_answer_is_under_a_rooms_minimum(empty, seed):
    choose = random.Random(seed)
    minimum, complete = choose.randint(100, 2500), choose.choice(["true", "false"])
    rooms = with_column("minimum_outdoor_air_cfm", minimum, "", "")
    set_up(empty, "closed = [2025-09-16]", rooms=rooms, complete=complete)
    closure = Override("1", "SCI-101", moment("09-15T08:00"), moment("09-15T10:00"), 0, True)
    empty.overrides.append(with_what_is_known(closure, empty.timetable))
    known = empty.snapshot()
    days = (dt.date(2025, 9, day) for day in (14, 15, 16))
    room = known.planner.directory.room("SCI-101")
    least = min(period.air.cfm for day in days for period in day_schedule(room, day, known))
    assert least == pytest.approx(max(minimum, 180))


def test_a_minimum_that_leaves_the_list_is_held(empty):
    set_up(empty, rooms=with_column("minimum_outdoor_air_ls", 236, "", ""))
    assert empty.load(rooms=ROOMS).needs_an_operator
    assert air(empty, "SCI-101", "09-15T03:00").cfm == pytest.approx(500, abs=0.1)
    empty.change(accept, ["rooms"])
    assert air(empty, "SCI-101", "09-15T03:00").cfm == pytest.approx(180)


def test_a_minimum_keeps_a_vacant_zone_running_in_open_hours(empty):
    rooms = with_column("minimum_outdoor_air_cfm", 300, "", "")
    zones = "[zones]\nAHU-1.stop_when_vacant = true\nAHU-2.stop_when_vacant = true"
    set_up(empty, tables=zones, rooms=rooms)
    assert [hours_run(empty, zone, SATURDAY) for zone in ("AHU-1", "AHU-2")] == [15, 0]


def test_bms_points_reach_the_point_list_and_the_rooms(empty):
    points = ["12001:5@10.4.2.30", "station:|slot:/Drivers/" + "Science/" * 12, "=AV1"]
    set_up(empty, rooms=with_column("BMS Point", *points))
    with serving(empty.store.folder) as api:
        rooms = {
            room["room_id"]: room["bms_point"] for room in api.get("/v1/rooms").json()["rooms"]
        }
        rows = api.get("/v1/bacnet/points.csv").text.splitlines()
    assert rooms == dict(zip(("SCI-101", "SCI-102", "HUM-1"), points, strict=True))
    assert rows[0].endswith(",bms_point")
    assert {row.rpartition(",")[2] for row in rows if "SCI-101." in row} == {points[0]}
    assert {row.rpartition(",")[2] for row in rows if "HUM-1." in row} == {"'=AV1"}


# A pilot

UNLISTED = [*CLASSES, "2025-fall,LAW,1,1,M,19:00,21:00,SCI,356,20"]


def test_a_pilot_leaves_out_other_rooms_until_it_ends(empty):
    set_up(empty, "only_listed_rooms = true", classes=UNLISTED)
    with serving(empty.store.folder) as api:
        assert api.get("/v1/rooms/SCI-356/forecast").status_code == 404
        assert len(api.get("/v1/buildings/SCI/forecast").json()["rooms"]) == 2
        assert "SCI-356" not in api.get("/v1/bacnet/points.csv").text + api.get("/").text
        assert api.get("/sources").status_code == 200
    empty.set()
    empty.load()
    assert empty.forecast("SCI-356", "09-15T19:30").upper == 21


def test_a_pilot_keeps_a_room_that_a_cut_list_has_lost(empty):
    rooms = "building,room,room_capacity\nSCI,101,200\nSCI,102,60\n"
    set_up(empty, "only_listed_rooms = true", rooms=rooms)
    empty.load(rooms=rooms.removesuffix("SCI,102,60\n"))
    assert empty.forecast("SCI-102", "09-16T13:30").upper == 31


def test_a_pilots_rooms_get_the_classes_of_an_unlisted_whole(empty):
    whole = "2025-fall,LAW,1,1,M,19:00,21:00,SCI,101/102,50"
    set_up(empty, "only_listed_rooms = true", classes=[*CLASSES, whole])
    assert empty.forecast("SCI-102", "09-15T19:30").upper == 51


def test_a_pilot_needs_a_room_list(empty):
    with pytest.raises(BadInput, match="no room list"):
        set_up(empty, "only_listed_rooms = true", rooms="")


def test_caps_of_cross_listed_sections_add_no_seats(empty):
    rows = [f"2025-fall,{name},1,1,M,09:00,10:00,SCI,1,33,90" for name in ("BIO", "CHE", "PHY")]
    empty.load(
        sections(*rows, header=f"{HEADER},enrollment_cap"),
        rooms="",
    )
    assert empty.timetable.rooms["SCI-1"].room_capacity == 119
