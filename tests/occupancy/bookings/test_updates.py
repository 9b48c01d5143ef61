"""What an update may not do unseen, and what an undone decision leaves."""

import datetime as dt
import re
from dataclasses import replace

import pytest
import time_machine

from occupancy.bookings.deciding import decide, undecide
from occupancy.bookings.editing import rename_room
from occupancy.bookings.holds import accept, freed_by
from occupancy.bookings.overrides import Override, with_what_is_known
from occupancy.campus.decisions import Decision
from occupancy.errors import BadInput
from occupancy.replay.air_handlers import air_handlers
from occupancy.ventilation.schedule import next_run
from service.publishing.schedules.plan import plans
from tests.occupancy.forecast.one_room import moment
from tests.sensing import iso, post
from tests.service.console.reading import answer
from tests.service.in_process import in_process
from tests.training.inputs.feeds.campus import calendar, vevent
from tests.training.inputs.importing.campus import CLASSES, HEADER, VACANT, Campus, sections
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.tables.questions import Unanswered


@pytest.fixture
def campus(tmp_path):
    return Campus(tmp_path)


def with_components(last):
    rows = [f"{row},LEC" for row in CLASSES[:-1]] + [f"{CLASSES[-1]},{last}"]
    return sections(*rows, header=f"{HEADER},component")


@pytest.mark.parametrize("later", [with_components("LEC"), sections(*CLASSES)])
def test_a_lab_that_is_relabelled_keeps_its_room_a_laboratory_until_a_person_says(campus, later):
    campus.load(with_components("LAB"))
    for day in ("09-09", "09-10"):
        before = campus.timetable
        campus.load(later, as_of=day)
        assert campus.people("HUM-1", "09-11T20:00") == (30, "laboratory")
    campus.change(decide, [Decision(("not_laboratories",), "HUM-1", "")])
    assert campus.people("HUM-1", "09-11T20:00") == VACANT
    assert [each.what for each in freed_by(campus.timetable, before)] == ["a guessed laboratory"]


def test_a_room_that_changes_zone_is_among_what_is_freed(campus):
    rooms = "building,room,room_capacity,zone\nSCI,101,200,{}\nSCI,102,60,B\nHUM,1,30,B\n"
    campus.load(sections(*CLASSES), rooms.format("A"))
    before = campus.timetable
    campus.load(rooms=rooms.format("B"))
    (freed,) = freed_by(campus.timetable, before)
    assert (freed.room_ids, freed.what, freed.state) == (
        ("SCI-101",),
        "zone A",
        "now listed with B",
    )


def test_an_undone_answer_is_asked_for_again(campus):
    header = HEADER.replace("enrollment", "alpha,beta")
    file = campus.write("fall.csv", sections(*(f"{row},1" for row in CLASSES), header=header))
    inputs, answer = Inputs([file]), Decision(("columns", "enrollment"), "beta", "")
    store_import(replace(inputs, decisions=[answer]), campus.store)
    campus.change(undecide, answer.id)
    with pytest.raises(Unanswered):
        store_import(inputs, campus.store)


BREAK = '[periods]\nbreak = { start = 2025-09-01, end = 2025-09-14, sources = ["events"] }'
MAKE_UP = '[follows]\n2025-09-13 = "M"'


def edit_settings(campus, old, new):
    campus.write("campus.toml", (campus.folder / "campus.toml").read_text().replace(old, new))


@pytest.mark.parametrize(
    ("right", "slip", "cause"),
    [
        ("New_York", "Chicago", "changes `timezone`"),
        ("start = 2025-08-25", "start = 2025-09-15", "changes the dates of 2025-fall"),
        (MAKE_UP, "", "drops 2025-09-13"),
        ('"M"', '"T"', "changes or drops 2025-09-13"),
    ],
)
@time_machine.travel(moment("09-08T08:00"))
def test_settings_that_silently_free_coming_classes_need_force(campus, right, slip, cause):
    campus.set(tables=f"{BREAK}\n{MAKE_UP}")
    campus.load(sections(*CLASSES))
    before = campus.timetable
    edit_settings(campus, right, slip)
    with pytest.raises(BadInput, match=cause):
        campus.load()
    assert campus.timetable == before
    campus.load(force=True)
    assert campus.timetable.campus != before.campus


@time_machine.travel(moment("09-08T08:00"))
def test_a_closed_day_and_a_shorter_term_need_no_force(campus):
    campus.load(sections(*CLASSES))
    campus.set(top="closed = [2025-09-10]")
    edit_settings(campus, "12-05", "09-11")
    campus.load()
    assert campus.people("SCI-101", "09-10T09:30") == VACANT
    assert campus.people("SCI-101", "09-12T09:30") == (200, "outside_term")


@time_machine.travel(moment("09-08T08:00"))
def test_a_class_on_a_day_that_its_term_has_lost_keeps_its_air_until_that_is_forced(campus):
    campus.load(sections(*CLASSES, "2025-fall,BIG,100,1,F,22:00,23:00,HUM,1,50"))
    edit_settings(campus, "12-05", "09-11")
    for _ in range(2):
        campus.load()
        assert campus.people("HUM-1", "09-12T22:30") == (51, "outside_term")
    campus.load(force=True)
    assert campus.people("HUM-1", "09-12T22:30") == (30, "outside_term")


@pytest.mark.parametrize(
    ("right", "withdrawn", "wrong"),
    [
        ('timezone = "America/New_York"', "#gone", 'timezone = "America/Chicago"'),
        ("2025-08-25, end = 2025-12-05 }", "2025-09-15, end = 2025-12-05 }", BREAK),
    ],
)
@time_machine.travel(moment("09-08T08:00"))
def test_a_slip_made_in_two_edits_is_refused_too(campus, right, withdrawn, wrong):
    campus.load(sections(*CLASSES))
    edit_settings(campus, right, withdrawn)
    campus.load()
    assert campus.forecast("SCI-101", "09-10T09:30").basis == "fallback"
    edit_settings(campus, withdrawn, f"{withdrawn}\n{wrong}")
    with pytest.raises(BadInput, match="would lose its air"):
        campus.load()
    campus.set()
    campus.load()
    assert campus.timetable.kept_settings is None


@time_machine.travel(moment("09-08T08:00"))
def test_a_term_cannot_be_closed_by_ending_it_early(campus):
    campus.load(sections(*CLASSES))
    campus.set(top="closed = [[2025-09-12, 2025-12-31]]")
    edit_settings(campus, "12-05", "09-11")
    with pytest.raises(BadInput, match="changes the dates of 2025-fall"):
        campus.load()


def test_a_part_that_a_combined_room_loses_is_held(campus):
    campus.set(tables='[combined_rooms]\nHall = ["SCI-101", "SCI-102"]')
    events = "room,date,start,end,size\nHall,2025-09-09,19:00,20:00,55"
    campus.load(sections(*CLASSES), events=events)
    edit_settings(campus, "SCI-102", "HUM-1")
    campus.load()
    assert campus.people("SCI-102", "09-09T19:30") == (55, "booking")
    campus.change(accept, ["rooms"])
    assert campus.people("SCI-102", "09-09T19:30") == VACANT


def test_a_rate_whose_point_has_slipped_is_refused(campus):
    campus.set(tables="[ventilation.classroom]\ncfm_per_person = 0.75")
    with pytest.raises(BadInput, match=r"0\.75 cfm a person looks mistyped"):
        campus.load(sections(*CLASSES))


@pytest.mark.parametrize("zone", "AB")
def test_a_room_listed_twice_is_refused_and_force_parts_a_reused_id(campus, zone):
    rooms = "building,room,room_capacity,zone\nSCI,101,200,A\nHUM,1,30,B\nSCI,{},60,A\n"
    campus.load(sections(*CLASSES), rooms.format(102))
    for force in (False, True):
        with pytest.raises(BadInput, match="has SCI-102 twice: in A and in B"):
            campus.load(rooms=f"{rooms.format(102)}SCI,102,60,B\n", force=force)
    campus.change(rename_room, "SCI-102", "SCI-110")
    reused = f"{rooms.format(110)}SCI,102,60,{zone}\n"
    with pytest.raises(BadInput, match="has SCI-110 twice"):
        campus.load(rooms=reused)
    campus.load(rooms=reused, force=True)
    timetable, ids = campus.timetable, ("SCI-110", "SCI-102")
    assert [timetable.rooms[each].zone for each in ids] == ["A", zone]
    assert len({timetable.numbers[each] for each in ids}) == 2


ZONED = "building,room,room_capacity,zone\nSCI,101,60,A\nSCI,102,60,A\nHUM,1,60,B\n"


def test_a_combined_room_stays_in_a_zone_that_has_none_of_its_parts(campus):
    campus.set(tables='[combined_rooms]\nHUM-1 = ["SCI-101", "SCI-102"]')
    campus.load(sections(*CLASSES), ZONED)
    assert [room.room_id for room in campus.timetable.directory.zone("B")] == ["HUM-1"]


@pytest.mark.parametrize("is_stored", [True, False])
def test_no_alias_joins_two_rooms_of_the_list(campus, is_stored):
    if is_stored:
        campus.load(sections(*CLASSES), ZONED)
    campus.set(tables='[room_aliases]\nSCI-101 = ["SCI-102"]')
    with pytest.raises(BadInput, match="room list has"):
        campus.load(sections(*CLASSES), ZONED)


@pytest.mark.parametrize("second", ["+ overflow in 102", "with 102", "(also 102)"])
def test_a_bookings_second_room_is_found_behind_other_words(campus, second):
    campus.load(sections(*CLASSES))
    campus.load(events=f"room,date,start,end,size\nSCI 101 {second},2025-09-09,19:00,20:00,50")
    assert campus.people("SCI-102", "09-09T19:30")[0] >= 50


def test_the_counters_of_merged_rooms_are_summed_and_new_parts_have_the_wholes_count(campus):
    campus.load(sections(*CLASSES), ZONED)
    campus.load(rooms=ZONED.replace("SCI,102,60,A\n", ""))
    campus.change(rename_room, "SCI-102", "SCI-101")
    with in_process(campus.store.folder, "2025-09-08T20:00-04:00") as api:
        count = {"at": iso(api.clock()), "headcount": 50}
        post(api, *(count | {"room_id": each} for each in ("SCI-101", "SCI-102")))
        assert answer(api, "SCI-101", "09-08T20:01")["upper_headcount"] == 100
        campus.set(tables='[combined_rooms]\nSCI-101 = ["SCI-1", "SCI-2"]')
        campus.load(rooms="building,room,room_capacity\nSCI,1,30\nSCI,2,30\nHUM,1,60")
        api.live.follow_store()
        assert answer(api, "SCI-1", "09-08T20:01")["upper_headcount"] == 100


def test_todays_event_is_held_when_next_weeks_takes_its_place(campus):
    events = "title,room,date,start,end,size\nStudy,SCI 102,2025-09-{},17:00,21:00,50"
    campus.load(sections(*CLASSES), events=events.format("08"))
    campus.load(events=events.format("15"))
    assert campus.people("SCI-102", "09-08T20:00") == (50, "withdrawn")


def test_a_room_whose_move_is_held_runs_both_zones(campus):
    campus.load(sections(*CLASSES), ZONED)
    campus.load(rooms=ZONED.replace("SCI,102,60,A", "SCI,102,60,C\nSCI,103,10,C"))
    directory = campus.timetable.directory
    assert [[room.room for room in directory.zone(name)] for name in "AC"] == [
        ["101", "102"],
        ["103", "102"],
    ]
    handlers = air_handlers(campus.timetable, [dt.date(2025, 9, 8)])
    assert sum(len(each.rooms) for each in handlers) == 4


def test_a_make_up_day_after_the_term_has_its_classes(campus):
    exams = '[periods]\nexams = { start = 2025-12-06, end = 2025-12-12, sources = ["events"] }'
    campus.set(tables=f'{exams}\n[follows]\n2025-12-09 = "M"')
    events = "room,date,start,end,size\nHUM 1,2025-12-10,17:00,21:00,20"
    campus.load(sections(*CLASSES), as_of="12-04", events=events)
    assert campus.people("SCI-101", "12-09T09:30") == (83, "enrollment")
    assert campus.forecast("SCI-101", "12-08T09:30").upper < 83


def test_a_feed_with_a_files_name_is_not_taken_for_loaded(campus):
    campus.load(sections(*CLASSES), events="room,date,start,end\nHUM 1,2025-09-10,17:00,21:00")
    campus.set(tables='[feeds.events]\nkind = "icalendar"\nurl = "https://example.edu/a.ics"')
    campus.load()
    assert campus.people("SCI-102", "09-09T20:00") == (60, "source_not_loaded")


def test_a_rooms_calendar_file_places_the_events_that_have_no_place(campus):
    campus.load(sections(*CLASSES))
    times = "DTSTART:20250909T{0}0000\r\nDTEND:20250909T{0}5000"
    events = [vevent("UID:1", times.format(19), "LOCATION:SCI 102")]
    events.append(vevent("UID:2", times.format(21)))
    file = campus.write("SCI-102.ics", calendar(*events).decode())
    store_import(Inputs(bookings=[str(file)], as_of=dt.date(2025, 9, 8)), campus.store)
    assert campus.forecast("SCI-102", "09-09T21:30").basis == "booking"


def test_a_letter_does_not_cancel_a_class_whose_size_cannot_be_read(campus):
    rows = [f"{row},A" for row in CLASSES] + ["2025-fall,NEW,100,1,T,19:00,20:00,SCI,102,1OO,X"]
    campus.load(sections(*rows, header=f"{HEADER},status"))
    assert campus.forecast("SCI-102", "09-09T19:30").basis == "fallback"


def test_a_room_that_moves_to_a_known_zone_still_runs_its_old_one(campus):
    campus.load(sections(*CLASSES), ZONED)
    assert campus.load(rooms=ZONED.replace("SCI,102,60,A", "SCI,102,60,B")).needs_an_operator
    assert [room.room for room in campus.timetable.directory.zone("A")] == ["101", "102"]


def test_a_short_class_keeps_its_own_days_when_one_follows_another(campus):
    campus.set(tables='[follows]\n2025-09-10 = "M"')
    rows = [f"{row},," for row in CLASSES]
    rows.append("2025-fall,NEW,100,1,TWR,19:00,21:00,SCI,102,50,2025-09-09,2025-09-11")
    campus.load(sections(*rows, header=f"{HEADER},start_date,end_date"))
    assert campus.people("SCI-102", "09-10T19:30") == (51, "enrollment")


@pytest.mark.parametrize("place", [",", "TBA,", None])
def test_a_hybrid_class_that_loses_its_room_has_not_moved_online(campus, place):
    row, online = "2025-fall,NEW,100,1,S,09:00,12:00,{},50", "2025-fall,NEW,100,1,,,,ONLINE,,50"
    campus.load(sections(*CLASSES, row.format("SCI,102"), online))
    for day in ("09-09", "09-10"):
        rows = [*CLASSES, online, *[row.format(place)] * bool(place)]
        campus.load(sections(*rows) + "\n" * int(day[-1]), as_of=day)
        assert campus.people("SCI-102", "09-13T10:00") == (51, "withdrawn")


def test_a_hybrid_event_that_loses_its_room_has_not_moved_online(campus):
    rows = [f"Talk,{place},2025-09-10,17:00,21:00,50" for place in ("Zoom", "SCI 102")]
    header, other = "title,room,date,start,end,size", "Film,HUM 1,2025-09-11,17:00,21:00,9"
    campus.load(sections(*CLASSES), events="\n".join([header, other, *rows]))
    campus.load(events="\n".join([header, other, rows[0]]))
    assert campus.people("SCI-102", "09-10T20:00") == (50, "withdrawn")


def test_what_a_side_file_adds_is_held_when_the_whole_export_comes_back(campus):
    campus.load(sections(*CLASSES))
    assert campus.load(sections("2025-fall,BIO,101,1,S,09:00,12:00,SCI,102,50")).needs_an_operator
    assert not campus.load(sections(*CLASSES) + "\n", as_of="09-09").needs_an_operator
    assert campus.people("SCI-102", "09-13T10:00")[0] >= 51


@pytest.mark.parametrize(("first", "second"), [(13, 20), (20, 13)])
def test_an_event_does_not_move_to_another_weeks_file(campus, first, second):
    events = "title,room,date,start,end,size\nStudy,SCI 102,2025-09-{},17:00,21:00,50"
    campus.load(sections(*CLASSES), events=events.format(first))
    campus.load(events=events.format(second))
    assert campus.people("SCI-102", f"09-{first}T20:00") == (50, "withdrawn")


def test_a_class_in_a_room_that_the_list_lacks_runs_each_zone_of_its_building(campus):
    campus.set(tables='[zones.A]\nschedule = "1:1@127.0.0.1"\nstop_when_vacant = true')
    campus.load(sections(*CLASSES, "2025-fall,NEW,100,1,T,22:30,23:30,SCI,950,50"), ZONED)
    snapshot, late = campus.snapshot(), moment("09-09T23:00")
    zone = snapshot.planner.directory.zone
    assert [next_run(zone(name), late, snapshot).start == late for name in "AB"] == [True, False]
    (plan,) = plans(snapshot, late, has_every_booking=True)
    assert [plan.days[dt.date(2025, 9, day)][23 * 60].name for day in (9, 10)] == ["ON", "OFF"]
    with in_process(campus.store.folder, "2025-09-09T12:00-04:00") as api:
        assert "for SCI-950" in api.get("/zones/A").text


@pytest.mark.parametrize("term", ["2026-winter", "2025-winter"])
def test_a_winter_session_without_dates_may_begin_in_december(campus, term):
    pause = 'pause = { start = 2025-12-15, end = 2026-01-02, sources = ["events"] }'
    campus.set(tables=f"[periods]\n{pause}")
    text = sections(*CLASSES, f"{term},NEW,100,1,M,09:00,12:00,SCI,102,50")
    campus.load(text, as_of="12-22", events="room,date,start,end\nSCI 101,2025-12-30,17:00,21:00")
    assert "outside_term" in campus.forecast("SCI-102", "12-29T10:00").warnings


def test_a_class_of_a_term_without_dates_gets_air_during_a_dated_term(campus):
    campus.load(sections(*CLASSES, "2025-summer,NEW,100,1,M,19:00,21:00,SCI,102,50"))
    assert campus.forecast("SCI-102", "09-08T20:00").upper >= 51
    assert campus.people("SCI-102", "09-09T20:00") == VACANT


def test_what_is_still_listed_without_a_room_has_not_moved(campus):
    row, event = "2025-fall,NEW,100,1,{},19:00,21:00,{},50", "Study,{},2025-09-{},17:00,18:00,50"
    events = "title,room,date,start,end,size\nFilm,HUM 1,2025-09-09,17:00,21:00,9\n"
    campus.load(
        sections(*CLASSES, row.format("M", "SCI,102")), events=events + event.format("SCI 102", 13)
    )
    campus.load(
        sections(*CLASSES, row.format("M", ","), row.format("T", "SCI,102")),
        events=events + event.format("SCI 102", 20) + "\n" + event.format("TBA", 13),
    )
    assert "withdrawn" in campus.forecast("SCI-102", "09-08T20:00").warnings
    assert campus.people("SCI-102", "09-13T17:30") == (50, "withdrawn")


@pytest.mark.parametrize(("old", "new"), [("09:50,SCI,101", "09:50,HUM,1"), ("09:00", "08:00")])
def test_a_class_that_comes_back_to_a_closed_room_gets_its_air(campus, old, new):
    campus.load(sections(*CLASSES))
    closure = Override("leak", "SCI-101", moment("09-08T00:00"), moment("09-20T00:00"), 0, True)
    campus.overrides = [with_what_is_known(closure, campus.timetable)]
    campus.load(sections(*CLASSES) + "\n")
    assert campus.people("SCI-101", "09-12T09:30") == (0, "override")
    campus.load(
        sections(CLASSES[0].replace(old, new).replace("08:00,09:50", "08:00,08:50"), *CLASSES[1:])
    )
    campus.load(sections(*CLASSES), as_of="09-09")
    assert campus.people("SCI-101", "09-12T09:30") == (83, "enrollment")


def test_a_class_of_a_spoilt_export_stands_in_for_no_booking(campus):
    campus.load(sections(*CLASSES), events="room,date,start,end\nSCI 101,2025-09-10,14:00,14:50")
    shifted = re.sub(r"(\d\d):", lambda hour: f"{int(hour[1]) + 5}:", sections(*CLASSES))
    assert campus.load(shifted).needs_an_operator
    assert campus.people("SCI-101", "09-10T14:30") == (200, "class_size_unknown")


@pytest.mark.parametrize("dates", ["2025-06-02,2025-08-08", "2025-07-07,2025-08-08"])
def test_a_class_with_the_last_terms_dates_is_a_doubt(campus, dates):
    rows = [
        *(f"{row},," for row in CLASSES),
        f"2025-fall,NEW,100,1,T,19:00,21:00,SCI,102,50,{dates}",
    ]
    campus.load(sections(*rows, header=f"{HEADER},start_date,end_date"))
    assert campus.people("SCI-102", "09-09T19:30") == (60, "unplaced_class")


def test_a_held_booking_keeps_its_people_as_another_in_its_slot_grows(campus):
    header, exam = "title,room,date,start,end,size\n", "{},SCI 101,2025-09-20,15:00,17:00,{}\n"
    campus.load(sections(*CLASSES), exams=header + exam.format("Bio", 35) + exam.format("Art", 10))
    for size in (20, 45, 45):
        campus.load(exams=header + exam.format("Art", size))
        assert campus.people("SCI-101", "09-20T16:00") == (35 + size, "withdrawn")


def test_a_time_without_am_among_those_with_it_may_be_in_the_evening(campus):
    rows = [f"2025-fall,BIO,{n},1,M,9:00 AM,9:50 AM,SCI,102,2" for n in range(100, 120)]
    campus.load(sections(*rows, "2025-fall,NEW,100,1,T,7:00,9:50,SCI,102,50"))
    assert campus.people("SCI-102", "09-09T19:30") == (60, "unplaced_class")


def test_a_size_of_one_is_a_placeholder(campus):
    events = "room,date,start,end,size\nSCI 102,2025-09-20,15:00,17:00,1"
    campus.load(sections(*CLASSES), events=events)
    assert campus.people("SCI-102", "09-20T16:00") == (60, "class_size_unknown")


EXAM = """room,date,start,end,size
Smith Auditorium,2025-09-10,22:30,23:30,50
HUM 1,2025-09-11,19:00,20:00,5"""


@time_machine.travel("2025-09-08T12:00Z")
@pytest.mark.parametrize("before", ["", '[room_aliases]\nSCI-101 = ["Smith Auditorium"]'])
def test_a_room_that_gains_a_booked_name_gets_air_and_a_fan_until_the_next_import(campus, before):
    campus.set(tables=before)
    campus.load(sections(*CLASSES), exams=EXAM)
    campus.set(tables='[room_aliases]\nSCI-102 = ["Smith Auditorium"]')
    campus.load()
    late, room = moment("09-10T23:00"), campus.timetable.rooms["SCI-102"]
    assert campus.people("SCI-102", "09-10T23:00") == (60, "source_not_loaded")
    assert next_run([room], late, campus.snapshot()).start == late
    campus.load(exams=EXAM)
    assert campus.people("SCI-102", "09-10T23:00") == (50, "booking")


@time_machine.travel("2025-09-08T12:00Z")
def test_a_change_to_how_files_are_read_is_a_doubt_until_they_are(campus):
    campus.load(sections(*CLASSES))
    campus.set(tables='[files]\ndate_order = "day-first"')
    campus.load()
    assert campus.people("SCI-102", "09-10T20:00") == (60, "source_not_loaded")
    campus.load(sections(*CLASSES))
    assert campus.people("SCI-102", "09-10T20:00") == VACANT


@pytest.mark.parametrize("course", [",,,", "2025-fall,GEO,310,1"])
def test_a_further_row_with_a_blank_room_doubts_its_sections_room(campus, course):
    campus.load(sections(*CLASSES[:4], f"{course},W,18:00,20:00,,,", CLASSES[4]))
    assert campus.people("SCI-102", "09-10T19:00") == (60, "unclear_room")


def test_a_weekly_booking_without_an_end_may_go_on(campus):
    rows = ["room,start date,end date,days,start,end,size", "SCI 102,2025-09-08,,MW,18:00,20:00,50"]
    rows.append("HUM 1,2025-09-08,2025-09-30,MW,18:00,20:00,5")
    campus.load(sections(*CLASSES), events="\n".join(rows))
    assert campus.people("SCI-102", "09-17T19:00") == (60, "unplaced_class")
