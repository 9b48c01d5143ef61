"""Ways in which release 0.2.0 let an update take air from people who still came.

8 September 2025 is a Monday. test_nights.py has the ordinary term, and test_real_losses.py the
mishaps of a whole campus.
"""

import datetime as dt
import re
from itertools import product
from random import Random

import pytest
import time_machine

from occupancy.bookings.editing import rename_room
from occupancy.bookings.holds import accept, holds_by_source
from occupancy.errors import BadInput
from tests.faults.exports import WHOLESALE, as_file, short_classes
from tests.running import run
from tests.training.inputs.feeds import campus as feeds
from tests.training.inputs.feeds.campus import at, calendar, event, feed
from tests.training.inputs.feeds.servers import Server
from tests.training.inputs.importing.campus import CLASSES, HEADER, ROOMS, VACANT, Campus, sections
from training.inputs.importing.importer import Inputs, store_import

BIO, *OTHERS = CLASSES
MONDAY = ("SCI-101", "09-15T09:20")
LONG_LIVED = "complete = true\nmax_age_hours = 999"
HELD = (83, "withdrawn")
MANY = [
    f"2025-fall,LAW,{n},1,{day},{hour:02}:00,{hour:02}:50,LAW,{room},20"
    for n, (room, hour, day) in enumerate(product(range(1, 21), range(8, 20), "MTWRF"))
]
"""So many others that no one room breaks the budget."""


@pytest.fixture
def campus(tmp_path):
    made = Campus(tmp_path)
    made.load(sections(*CLASSES))
    return made


def command(campus, *arguments):
    return run(*arguments, "--store", campus.store.folder)


def test_a_feed_that_starts_to_mark_local_times_as_utc_is_held(tmp_path):
    def reply(hours):
        return calendar(*(event(n, "SCI 101", at(n, 15 - hours)) for n in range(1, 9)))

    with Server() as server:
        campus = feeds.Campus(tmp_path, feed(server.url, more=LONG_LIVED))
        for hours, held in ((0, 0), (4, 8), (0, 0)):
            server.body = reply(hours)
            outcome = campus.sync(1)
            assert (outcome.held, outcome.needs_an_operator) == (held, bool(held))
            assert campus.people("SCI-101", at(1, 15, 30)) == ("booking", 200)
        assert campus.people("SCI-101", at(1, 11, 30))[0] == "vacant"


@pytest.mark.parametrize(
    ("first", "last"),
    [("2025-10-25", "2025-12-05"), ("2025-08-25", "2025-10-05"), ("2025-10-25", "2026-02-04")],
)
def test_a_class_whose_dates_shrink_or_slip_is_held(tmp_path, first, last):
    def export(*dates):
        rows = (f"{row},2025-08-25,2025-12-05" for row in OTHERS)
        own = ",".join([BIO, *dates])
        return sections(own, *rows, header=f"{HEADER},start_date,end_date")

    campus = Campus(tmp_path)
    campus.set("max_timetable_age_days = 200")
    campus.load(export("2025-08-25", "2025-12-05"))
    campus.load(export(first, last), as_of="09-09")
    assert campus.people(*MONDAY)[0] == campus.people("SCI-101", "11-17T09:20")[0] == 83
    assert len(campus.timetable.sources["2025-fall"].held) == 1


@pytest.mark.parametrize("others", [[], MANY], ids=["few", "many"])
@pytest.mark.parametrize("name", ["AUD", "1101", "101A"])
def test_a_room_under_a_name_that_nobody_knows_is_held_and_in_doubt(tmp_path, name, others):
    campus = Campus(tmp_path)
    campus.load(whole := sections(*CLASSES, *others))
    assert campus.load(whole.replace("SCI,101", f"SCI,{name}"), as_of="09-09").needs_an_operator
    for moment in (MONDAY, ("SCI-101", "09-15T16:00")):
        assert campus.forecast(*moment)[1:3] == (200, "fallback")
    assert not campus.load(whole, as_of="09-10").needs_an_operator
    assert campus.people(*MONDAY) == (83, "enrollment")
    assert campus.timetable.directory.room(f"SCI-{name}") is None


def talks(place, first_id, days):
    """Some in one hall, among many in another room."""
    others = (event(f"o{n}", "SCI 102", at(1 + n % 28, 8 + n // 28)) for n in range(336))
    return calendar(*others, *(event(first_id + n, place, at(n, 18)) for n in days))


@pytest.mark.parametrize("days", [[2], [2, 3, 4]])
def test_a_place_that_a_calendar_file_renames_is_in_doubt_for_new_bookings(tmp_path, days):
    campus = Campus(tmp_path)
    campus.load(sections(*CLASSES), as_of="10-20")
    for text in (talks("SCI 101", 0, days), talks("Smith Auditorium", 0, [*days, 7])):
        path = campus.write("talks.ics", text.decode())
        store_import(Inputs(bookings=[str(path)], as_of=feeds.NOW.date()), campus.store)
    assert campus.forecast("SCI-101", "10-22T18:30").upper == 200
    assert campus.forecast("SCI-101", "10-27T18:30").basis == "fallback"


@pytest.mark.parametrize("days", [[2], [2, 3, 4]])
def test_a_place_that_a_feed_renames_with_new_ids_is_in_doubt_for_new_bookings(tmp_path, days):
    with Server() as server:
        campus = feeds.Campus(tmp_path, feed(server.url, more=LONG_LIVED))
        for server.body in (talks("SCI 101", 0, days), talks("Smith Auditorium", 500, [*days, 7])):
            outcome = campus.sync(1)
    assert campus.people("SCI-101", at(2, 18, 30))[1] == 200
    assert campus.people("SCI-101", at(7, 18, 30)) == ("fallback", 200)
    assert 'SCI-101 = ["Smith Auditorium"]' in " ".join(outcome.notes)


def test_a_feed_that_loses_one_hall_within_its_budget_holds_it(tmp_path):
    with Server() as server:
        campus = feeds.Campus(tmp_path, feed(server.url, more=LONG_LIVED))
        for server.body in (talks("SCI 101", 0, range(1, 16)), talks("SCI 101", 0, [])):
            outcome = campus.sync(1)
    assert (outcome.held, outcome.needs_an_operator) == (15, True)
    assert not campus.timetable.sources["events"].last_sound
    assert campus.people("SCI-101", at(3, 18, 30))[1] == 200
    assert campus.people("SCI-101", at(20, 18, 30)) == ("fallback", 200)


@pytest.mark.parametrize(
    "row",
    [
        "2025-fall,LAW,1,1,MWF,15:00,15:50,SCI,101,1OO,Active",
        "2025-fall,LAW,1,1,MWF,15:00,2x:3O,SCI,101,100,Active",
        "2025-fall,LAW,1,1,,TBA,TBA,SCI,101,100,Active",
        "2025-fall,LAW,1,1,MWF,15:00,15:50,SCI,101,100,X",
    ],
)
@pytest.mark.parametrize("ending", ["100,Active", "100,Cancelled"])
def test_a_doubt_that_vanishes_is_held_until_its_row_is_clear(tmp_path, row, ending):
    def export(*rows):
        return sections(*(f"{each},Active" for each in CLASSES + MANY[:60]), *rows, header=header)

    campus, header, moment = Campus(tmp_path), f"{HEADER},status", ("SCI-101", "09-15T15:20")
    for day, rows in enumerate([[], [row], [], []], 1):
        campus.load(export(*rows), as_of=f"09-0{day + 4}")
        assert (campus.forecast(*moment).basis == "fallback") == (day > 1)
    campus.load(export(f"2025-fall,LAW,1,1,MWF,16:00,16:50,SCI,101,{ending}"), as_of="09-09")
    assert campus.forecast("SCI-101", "09-15T14:00").basis == VACANT


def test_seats_that_a_cut_room_list_shrinks_are_held(campus):
    rooms = "building,room,room_capacity\nHUM,1,30\nSCI,102,60\nSCI,101,200\n"
    campus.load(events="title,room,date,start,end\nGala,SCI 101,2025-09-15,18:00,21:00\n")
    for text, is_held in ((rooms[:-2], True), (rooms[:-2], True), (rooms, False)):
        assert campus.load(rooms=text).needs_an_operator == is_held
        assert campus.forecast("SCI-101", "09-15T19:00").upper == 200
    campus.load(rooms=rooms[:-2])
    assert command(campus, "sources", "accept", "rooms").returncode == 0
    assert campus.timetable.rooms["SCI-101"].room_capacity == 20


def test_seats_that_a_sections_file_shrinks_are_held(tmp_path):
    campus = Campus(tmp_path)
    for seats, served in ((120, 120), (12, 120), (12, 120), (100, 100)):
        campus.load(sections(f"{BIO},{seats}", header=f"{HEADER},room_capacity"), rooms="")
        assert campus.timetable.rooms["SCI-101"].room_capacity == served
        assert bool(campus.timetable.held_rooms) == (seats != served)


def test_blank_fixed_headcounts_that_were_saved_as_0_are_held(campus):
    campus.set(complete="false")
    zeros = ROOMS.replace("\n", ",0\n").replace("capacity,0", "capacity,fixed_headcount")
    assert campus.load(rooms=zeros).needs_an_operator
    assert campus.people("SCI-101", "09-15T15:00") == (200, "timetable_incomplete")


def test_a_combined_room_that_the_settings_lose_still_fills_its_parts(campus):
    campus.set(tables='[combined_rooms]\n"SCI Hall" = ["SCI-101", "SCI-102"]')
    campus.load(events="title,room,date,start,end,size\nGala,SCI Hall,2025-09-15,18:00,21:00,55\n")
    campus.set()
    for _ in range(2):
        campus.load(sections(*CLASSES))
        assert campus.people("SCI-102", "09-15T19:00") == (55, "booking")
    assert "no longer in `combined_rooms`" in command(campus, "sources", "held").stdout
    command(campus, "sources", "accept", "rooms")
    assert campus.people("SCI-102", "09-15T19:00") == VACANT


def test_a_forced_fit_frees_no_class(campus):
    files = [campus.write("sections.csv", sections(*OTHERS, *MANY)), "--as-of", "2025-09-09"]
    assert command(campus, "fit", *files, "--force").returncode == 0
    assert campus.people(*MONDAY) == HELD


def test_each_of_many_holds_and_doubts_can_be_seen_and_settled_alone(tmp_path):
    campus, untimed = Campus(tmp_path), "2025-fall,ART,499,1,,TBA,TBA,HUM,1,1"
    campus.load(sections(*CLASSES, *MANY, untimed))
    nightly = sections(*OTHERS, *(row for n, row in enumerate(MANY) if n % 23 or n > 1150), untimed)
    campus.load(nightly, as_of="09-09")

    def held():
        lines = command(campus, "sources", "held", "2025-fall").stdout
        return dict(re.findall(r"^  (\w{8})  (.*)", lines, re.MULTILINE))

    before = held()
    assert len(before) == 52 + 1
    ids = [name for name, line in before.items() if "BIO 101" in line or "HUM-1" in line]
    assert campus.people(*MONDAY) == HELD
    assert campus.people("HUM-1", "09-15T15:00") == (30, "unplaced_class")
    for name in ids:
        assert command(campus, "sources", "accept", "2025-fall", "--only", name).returncode == 0
    campus.load(nightly, as_of="09-10")
    assert held().keys() == before.keys() - set(ids)
    assert campus.people(*MONDAY) == campus.people("HUM-1", "09-15T15:00") == VACANT
    assert command(campus, "sources", "accept", "2025-fall", "--only", "none").returncode == 2
    campus.load(nightly.replace("HUM,1,1\n", "HUM,1,25\n"), as_of="09-11")
    assert campus.people("HUM-1", "09-15T15:00") == (30, "unplaced_class")


def test_an_exam_file_that_will_be_stale_in_exam_week_is_warned_of(campus):
    campus.set(
        tables='[periods]\nexams = { start = 2025-12-08, end = 2025-12-12, sources = ["exams"] }'
    )
    path = campus.write(
        "exams.csv", "room,date,start,end,size\nSCI 101,2025-12-09,09:00,12:00,80\n"
    )
    path = campus.write(
        "exams.csv", path.read_text(), (dt.date.today() - dt.date(2025, 11, 1)).days
    )
    arguments = ["import", "--bookings", path, "--campus", campus.folder / "campus.toml", "--as-of"]
    assert command(campus, *arguments, "2025-11-02").returncode == 0
    done = command(campus, *arguments, "2025-12-01")
    assert (done.returncode, "exams has not changed for 3" in done.stdout) == (3, True)
    path.touch()
    assert command(campus, *arguments, "2025-12-01").returncode == 0
    assert campus.people("SCI-101", "12-09T10:00") == (80, "booking")


def room_list(seats=200, fixed="", zone="AHU-1"):
    rows = f"SCI,101,{seats},{zone},{fixed}", "SCI,102,60,AHU-1,", "HUM,1,30,AHU-2,"
    return sections(*rows, header="building,room,seats,zone,fixed_headcount")


def test_seats_cannot_be_drained_in_steps(campus):
    for seats, served in ((150, 150), (110, 150), (200, 200), (140, 140), (100, 140)):
        assert campus.load(rooms=room_list(seats)).needs_an_operator == (seats != served)
        assert campus.timetable.rooms["SCI-101"].room_capacity == served
    campus.change(accept, ["rooms"])
    assert not campus.load(rooms=room_list(90)).needs_an_operator


@pytest.mark.parametrize("then", [room_list(), room_list().replace("SCI,101,200,AHU-1,\n", "")])
def test_a_fixed_headcount_that_vanishes_is_held_and_ends_no_doubt(campus, then):
    campus.load(rooms=room_list(fixed=60))
    assert campus.load(rooms=then).needs_an_operator
    campus.load(sections(*CLASSES))
    assert campus.people("SCI-101", "09-15T15:00") == (60, "fixed")
    campus.set(complete="false")
    campus.load()
    assert campus.people("SCI-101", "09-15T15:00") == (200, "timetable_incomplete")
    campus.change(accept, ["rooms"])
    assert campus.timetable.rooms["SCI-101"].fixed_headcount is None


@pytest.mark.parametrize("zone", ["AHU-", "AHU-2"])
def test_a_room_leaves_its_zone_only_once_that_is_accepted(campus, zone):
    campus.load(rooms=room_list())
    assert campus.load(rooms=room_list(zone=zone)).needs_an_operator
    assert campus.timetable.rooms["SCI-101"].zone == "AHU-1"
    campus.change(accept, ["rooms"])
    assert campus.timetable.rooms["SCI-101"].zone == zone


def test_an_alias_does_not_merge_two_rooms_of_the_list(campus):
    campus.set(tables='[room_aliases]\nSCI-102 = ["SCI-101"]')
    with pytest.raises(BadInput, match="another name of SCI-102"):
        campus.load()


def test_a_booking_whose_day_and_month_are_swapped_is_held(campus):
    campus.set("max_timetable_age_days = 200")
    for day in ("2025-10-11", "2025-11-10"):
        campus.load(events=f"title,room,date,start,end,size\nGala,SCI 101,{day},18:00,21:00,90\n")
    assert campus.people("SCI-101", "10-11T19:00") == (90, "withdrawn")


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_spoilt_exports_starves_nobody_and_a_whole_one_ends_it(tmp_path, seed):
    random, campus = Random(seed), Campus(tmp_path)
    rows = [
        dict(zip(HEADER.split(","), row.split(","), strict=True))
        | {"enrollment": str(random.randint(5, 90)), "status": "Active"}
        for row in random.sample(MANY[:300], 120)
    ]
    campus.load(as_file([*rows, rows[0] | {"days": "S"}]), "")
    campus.load(as_file(rows), as_of="09-09")
    held = holds_by_source(campus.timetable)
    for day, spoil in enumerate(random.choices(WHOLESALE, k=3), 10):
        assert campus.load(as_file(spoil(rows)), as_of=f"09-{day}").needs_an_operator
        assert not short_classes(rows, campus.snapshot(), dt.date(2025, 9, 15))
    assert not campus.load(as_file(rows), as_of="09-14").needs_an_operator
    assert holds_by_source(campus.timetable) == held != {}


@time_machine.travel(dt.datetime(2025, 9, 8, 12, tzinfo=dt.UTC))
def test_an_export_over_its_budget_lowers_nothing_and_ends_no_fault(campus):
    campus.set(complete="false")
    campus.store.unstored.mark(["2025-fall"])
    campus.load(
        sections(*CLASSES).replace("09:", "15:").replace("10:", "16:").replace("MWF,11", "TR,11")
    )
    assert campus.people("SCI-101", "09-15T15:20") == (200, "timetable_incomplete")
    assert campus.store.unstored.names() == ["2025-fall"]


def test_a_broken_row_in_a_misspelt_room_doubts_the_real_one_even_once_it_is_gone(campus):
    for rows in (["2025-fall,LAW,1,1,MWF,15:00,2x:3O,SCI,1O1,100"], [], []):
        campus.load(sections(*CLASSES, *rows))
        assert campus.people("SCI-101", "09-15T15:20") == (200, "unclear_room")


def test_a_booking_in_a_room_that_the_registrar_misspells_too_doubts_the_real_one(campus):
    campus.load(sections(*CLASSES, "2025-fall,LAW,1,1,F,15:00,15:50,SCI,1O1,100"))
    campus.load(
        events="title,building,room,date,start,end,size\nGala,SCI,1O1,2025-09-15,18:00,21:00,90\n"
    )
    assert campus.people("SCI-101", "09-15T19:00") == (200, "unclear_room")


def test_a_renamed_room_keeps_its_hold_and_its_peak(campus):
    campus.load(rooms=ROOMS.replace("101,200", "101,150").replace("102,60", "102,6"))
    campus.change(rename_room, "SCI-101", "SCI-901")
    campus.change(rename_room, "SCI-102", "SCI-902")
    assert campus.timetable.held_rooms == {"SCI-902": {"room_capacity": 6}}
    campus.load(rooms=ROOMS.replace("101,200", "901,110").replace("102,60", "902,60"))
    assert campus.timetable.rooms["SCI-901"].room_capacity == 150


def test_a_held_class_grows_and_settles_with_its_section(tmp_path):
    campus, short = Campus(tmp_path), "2025-fall,BIO,101,1,MWF,09:00,09:05,SCI,101,150"
    campus.load(sections(*CLASSES), as_of="08-20")
    campus.load(sections(short, *CLASSES[1:]))
    assert campus.people("SCI-101", "09-15T09:40") == (151, "withdrawn")


def test_estimated_seats_follow_the_files_but_stay_over_the_most_people(tmp_path):
    campus, header, seats = Campus(tmp_path), f"{HEADER},enrollment_cap", []
    for people, cap in ((50, 100), (50, 50), (40, 40)):
        campus.load(sections(f"{BIO.rpartition(',')[0]},{people},{cap}", header=header), rooms="")
        seats.append(campus.timetable.rooms["SCI-101"].room_capacity)
    campus.load(events="title,room,date,start,end,size\nTalk,SCI 101,2025-09-15,18:00,19:00,4\n")
    assert [*seats, campus.timetable.rooms["SCI-101"].room_capacity] == [120, 60, 50, 50]
