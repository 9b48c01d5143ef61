"""Every row is placed, elsewhere or in doubt, and the room list says which places are rooms."""

import datetime as dt
import json
import resource
import subprocess

import pytest

from occupancy.errors import BadInput
from tests.running import ROOMCAST, run
from tests.training.inputs.importing.campus import CLASSES, HEADER, ROOMS, VACANT, sections
from tests.training.inputs.tables.files import broken_rows
from tests.training.inputs.tables.reading import meetings_of, questions_of, records_of, saved
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.tables.questions import Unanswered

CLASS = "2025-fall,LAW,500,1,M,19:00,21:00,SCI,102,100"
EVENING, NOON = "09-15T19:30", "09-15T12:30"
EVENTS = "date,start,end,size,room\n"
MORE = [f"2025-fall,GEO,{400 + n},1,F,{9 + n}:00,{9 + n}:50,HUM,1,12" for n in range(1, 9)]


def event_in(place, size=110):
    return f'{EVENTS}2025-09-15,19:00,21:00,{size},"{place}"\n'


def load_calendar(campus, *events):
    body = "\r\n".join(["BEGIN:VCALENDAR", *events, "END:VCALENDAR"])
    inputs = Inputs(bookings=[str(campus.write("events.ics", body))], as_of=dt.date(2025, 9, 8))
    return store_import(inputs, campus.store)


def ics(day, *lines, uid="one"):
    times = f"DTSTART:202509{day}T190000", f"DTEND:202509{day}T210000"
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", *times, *lines, "END:VEVENT"])


def load_counts(campus, text, room="SCI-101="):
    counts = [f"{room}{campus.write('counts.csv', text)}"]
    return store_import(Inputs(counts=counts, campus=campus.folder / "campus.toml"), campus.store)


# Rows


@pytest.mark.parametrize(
    "row",
    [
        CLASS[:-8],
        CLASS[:13],
        CLASS.replace("SCI,", ""),
        CLASS.replace("21:00,", "21:00\n"),
        CLASS.replace("102", "#REF!"),
        CLASS.replace("SCI,102", "#N/A,#N/A"),
    ],
)
def test_a_row_that_has_lost_its_room_is_broken(empty, row):
    result = empty.load(sections(*CLASSES, row, *MORE))
    assert result.records.report.files[1].doubted.keys() == {"broken"}
    assert empty.forecast("SCI-102", EVENING).basis == "fallback"
    empty.load(sections(*CLASSES, CLASS, *MORE))
    assert empty.people("SCI-101", NOON) == VACANT


def test_a_booking_whose_room_is_an_error_doubts_every_room_on_its_date(campus):
    campus.load(events=event_in("#N/A") + "2025-09-17,10:00,11:00,9,HUM 1\n" * 4)
    assert campus.forecast("SCI-102", EVENING).basis == "fallback"
    assert campus.people("SCI-102", "09-17T19:30") == VACANT


@pytest.mark.parametrize("notes", [1, 4])
def test_a_file_that_trims_its_rows_has_no_broken_one(tmp_path, notes):
    rows = [row + ",Bring boots" * (at < notes) for at, row in enumerate(CLASSES + MORE[:3])]
    records = records_of(saved(tmp_path, sections(*rows, header=f"{HEADER},notes")))
    assert (len(records.meetings), broken_rows(records)) == (8, [])


def test_a_footer_is_no_broken_row(tmp_path):
    records = records_of(saved(tmp_path, sections(*CLASSES, "Printed on 8 September,page 1")))
    assert (len(records.meetings), broken_rows(records)) == (5, [])


def test_a_building_alone_doubts_its_rooms_at_those_times(empty):
    empty.load(sections(*CLASSES, CLASS.replace("102", "")))
    assert empty.people("SCI-102", EVENING) == (60, "unclear_room")
    assert empty.people("HUM-1", EVENING) == empty.people("SCI-102", NOON) == VACANT


def test_an_exam_without_a_room_doubts_the_room_of_its_class(empty):
    header = f"{HEADER},exam_date,exam_time,exam_room"
    rows = [f"{CLASSES[3]},2025-09-15,19:00-21:00,", f"{CLASSES[0]},2025-09-16,19:00-21:00,SCI 101"]
    empty.load(sections(*rows, header=header))
    assert empty.people("SCI-102", EVENING) == (60, "unclear_room")
    assert empty.people("SCI-102", "09-22T19:30") == VACANT


def test_a_meeting_alone_on_its_row_is_no_heading(tmp_path):
    text = "Course,Enrolled,Meetings\nBIO 101,20,M 9:00-9:50 SCI 10\n,,W 9:00-9:50 SCI 11\n"
    assert meetings_of(saved(tmp_path, text))[1] == "SCI-11 W 09:00-09:50 20"


# Places


def test_a_room_with_a_name_of_one_word_is_a_room(empty):
    rooms = "room,room_capacity,zone\nT11,40,AHU-1\nT12,40,AHU-1\nT13,40,AHU-1\nBirch,120,AHU-1\n"
    empty.load(rooms=rooms, events=event_in("Birch") + "2025-09-16,9:00,13:00,9,T11\n")
    assert empty.timetable.rooms["BIRCH"].zone == "AHU-1"
    assert empty.people("BIRCH", EVENING)[0] >= 110


@pytest.mark.parametrize("name", ["Birch", "BIRCH"])
def test_so_it_is_among_the_registrars_numbered_rooms(tmp_path, name):
    rows = [f"M,9:00-9:50,9,{room}" for room in ("SCI 11", "SCI 12", "SCI 13", name, "SCI")]
    records = records_of(saved(tmp_path, "\n".join(["Days,Time,Enrolled,Room", *rows])))
    assert set(records.rooms) == {"SCI-11", "SCI-12", "SCI-13", "BIRCH"}
    assert records.report.files[0].doubted == {"unknown place": 1}


def test_the_rows_of_a_room_list_are_rooms_as_written(tmp_path):
    names = ["Science 101", "Annex10 LB40", "NH 388, 390", "Distance Learning", "Oak"]
    rows = [["name", "size"], *([name, 30] for name in names), ["Science 102", ""]]
    rooms = records_of(rooms=saved(tmp_path, rows), toml='[columns]\nroom = "name"').rooms
    assert list(rooms) == [
        *("SCIENCE-101", "ANNEX10-LB40", "NH-388-390", "DISTANCE-LEARNING", "OAK", "SCIENCE-102")
    ]


def test_a_listed_name_is_not_split_in_the_sections_either(empty):
    text = "term,days,time,enrolled,room\n2025-fall,M,19:00-21:00,40,Annex10 LB40\n"
    empty.load(text, rooms="room,seats\nAnnex10 LB40,48\n")
    assert list(empty.timetable.rooms) == ["ANNEX10-LB40"]


def test_the_halves_of_a_listed_room_inherit_its_zone(empty):
    halves = [CLASS.replace("102", number) for number in ("201", "202")]
    for zone in ("AHU-1", "AHU-2"):
        empty.load(sections(*halves), f"building,room,seats,zone\nSCI,201/202,200,{zone}\n")
        in_zone = [room.room_id for room in empty.timetable.directory.zone(zone)]
        assert in_zone == ["SCI-201", "SCI-202"]


def test_a_bookings_file_adds_no_room(campus):
    campus.load(rooms=f"{ROOMS}OR,210,150\n")
    places = ["OR 210 - Classroom", "SCI 1O2", "Home of Jane Doe 12", "Gym 210"]
    result = campus.load(events=EVENTS + "".join(event_in(each)[len(EVENTS) :] for each in places))
    assert set(campus.timetable.rooms) == {"SCI-101", "SCI-102", "HUM-1", "OR-210"}
    assert [each.name for each in result.records.report.unknown_places] == places[1:]
    assert campus.people("OR-210", EVENING) == (110, "booking")
    assert campus.people("SCI-102", EVENING)[1] == "unclear_room"
    assert "JANE" not in repr(campus.timetable).upper()


def test_a_room_that_comes_after_its_bookings_is_in_doubt_until_they_are_read_again(campus):
    events = event_in("LAW 7") + "2025-09-16,10:00,11:00,9,HUM 1\n"
    campus.load(events=events)
    campus.load(sections(*CLASSES, "2025-fall,LAW,1,1,F,09:00,09:50,LAW,7,20"))
    assert campus.people("LAW-7", EVENING)[1] == "source_not_loaded"
    campus.load(events=events)
    assert campus.people("LAW-7", EVENING)[0] >= 110


def test_a_description_after_a_listed_room_is_that_room(campus):
    campus.load(sections(*CLASSES, CLASS.replace("102", "102 - Seminar Room")))
    assert len(campus.timetable.rooms) == 3
    assert campus.people("SCI-102", EVENING)[0] >= 100


@pytest.mark.parametrize("number", ["NT02", "NT-B-01", "Lobby"])
def test_a_building_in_brackets_places_its_room(empty, number):
    empty.load(rooms="building,room,seats\nK02,NT02,40\nK02,NT-B-01,40\nK02,Lobby,40\nB01,2,9\n")
    result = load_calendar(empty, ics(15, f"LOCATION:{number} [K02]"))
    source = empty.timetable.sources["events"]
    assert (source.room_ids, source.doubts) == ({f"K02-{number.upper()}"}, ())
    assert not result.records.report.unknown_places


@pytest.mark.parametrize(
    "rooms",
    [
        "BİNA,DERSLİK ID,FONKSİYONU,KAPASİTE\nFEN,1,Derslik,60\nFEN,2,Eğitim Laboratuvar,24\n",
        "room,seats\nPC Lab 1,60\nRock Lab 2,24\n",
        "building,room,seats,is_lab,PC lab\nFEN,1,60,False,X\nFEN,2,24,True,\n",
        "building,room,seats,type,description\nFEN,1,60,classroom,By the lab\nFEN,2,24,C,Wet lab\n",
    ],
)
def test_laboratories_are_found_wherever_a_list_shows_them(tmp_path, rooms):
    found = records_of(rooms=saved(tmp_path, rooms)).rooms
    assert [room.space_type == "laboratory" for room in found.values()] == [False, True]


def test_types_in_another_script_are_asked_about(tmp_path):
    path = saved(
        tmp_path,
        "room,seats,ტიპი\n1,60,სემინარი\n2,24,ლაბი\n3,9,ლაბი\n4,9,სემინარი\n5,9,სტუდია\n6,9,სტუდია\n",
    )
    assert list(questions_of(rooms=path)[0]) == ["laboratory_types"]
    rooms = records_of(rooms=path, toml='[files]\nlaboratory_types = ["ლაბი"]').rooms
    assert [i for i, room in rooms.items() if room.space_type == "laboratory"] == ["2", "3"]


def test_a_passcode_or_a_phone_number_is_not_printed(campus, capsys):
    places = ["Boathouse, passcode 73519", "Grange (call +1 802 555 0147)"]
    campus.load(events=EVENTS + "".join(event_in(each)[len(EVENTS) :] for each in places))
    shown = capsys.readouterr().out
    assert "Boathouse" in shown and "Grange" in shown
    assert "73519" not in shown and "0147" not in shown


# Calendars


def test_two_events_that_share_a_uid_are_both_kept(campus):
    room = "LOCATION:SCI 102"
    load_calendar(campus, ics(15, room, "SEQUENCE:0"), ics(16, room, "SEQUENCE:2"))
    assert [each.what.start.day for each in campus.timetable.sources["events"].bookings] == [15, 16]


def test_a_moved_occurrence_that_is_also_excluded_is_kept(campus):
    series = ics("08", "LOCATION:SCI 102", "RRULE:FREQ=WEEKLY;COUNT=3", "EXDATE:20250915T190000")
    load_calendar(campus, series, ics(17, "RECURRENCE-ID:20250915T190000", "SEQUENCE:2"))
    days = [each.what.start.day for each in campus.timetable.sources["events"].bookings]
    assert sorted(days) == [8, 17, 22]


@pytest.mark.parametrize(
    "line", ["SUMMARY:Private\\, SCI 102", "RESOURCES:SCI-102", "CLASS:PRIVATE"]
)
def test_an_event_without_a_place_is_counted_and_doubts_a_room_that_it_names(campus, line):
    result = load_calendar(campus, ics(15, line), ics(16, "LOCATION:HUM 1", uid="two"))
    assert "Left out 1 booking with no place" in result.records.report.notes[0]
    assert (campus.people("SCI-102", EVENING) == VACANT) == ("102" not in line)
    assert "Private" not in repr(campus.timetable)


def test_a_room_in_the_description_of_an_event_at_an_address_is_in_doubt(campus):
    load_calendar(campus, ics(15, "LOCATION:Grange Lane", "DESCRIPTION:Room: SCI 102\\nBring ink"))
    assert campus.people("SCI-102", EVENING) == (60, "unclear_room")


def test_a_calendar_that_is_too_large_for_memory_is_refused(campus):
    with (path := campus.folder / "huge.ics").open("wb") as file:
        file.truncate(1_200_000_000)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    done = subprocess.run(
        [ROOMCAST, "check", "--bookings", path], preexec_fn=cap, capture_output=True
    )
    assert (done.returncode, b"the limit is" in done.stderr) == (2, True)


# Days, times and columns


def days_read(folder, codes, toml=""):
    rows = [f"{code},0900-0959,SCI 1{at},9" for at, code in enumerate(codes.split())]
    path = saved(folder, "\n".join(["Días,Hora,Salón,Inscritos", *rows]))
    return " ".join(each.split()[1] for each in meetings_of(path, toml=toml))


@pytest.mark.parametrize(
    ("codes", "toml"),
    [
        ("L A M J V", ""),
        ("L M X J V", ""),
        ("L Martes M J V", '[files.days]\nM = "W"'),
        ("Z Q W R F", '[files.days]\nZ = "M"\nQ = "T"'),
    ],
)
def test_day_codes_are_read_or_given(tmp_path, codes, toml):
    assert days_read(tmp_path, codes, toml) == "M T W R F"


def test_an_m_that_may_be_tuesday_or_wednesday_is_asked_about(tmp_path):
    with pytest.raises(Unanswered, match=r'\[files.days\]\n"M" = "____"  # "T" or "W"'):
        days_read(tmp_path, "L Martes M J V")
    assert days_read(tmp_path, "LM MJ V", '[files.days]\nLM = "MW"') == "MW WR F"


def test_a_letter_whose_usual_day_is_given_to_another_is_asked_about(tmp_path):
    with pytest.raises(Unanswered, match='"A" = "____"'):
        days_read(tmp_path, "ST MW " * 40 + "A RA A")
    with pytest.raises(Unanswered, match='"S" = "____"'):
        days_read(tmp_path, "ST RA MW", '[files.days]\nA = "S"')
    assert days_read(tmp_path, "ST RA MW", '[files.days]\nA = "S"\nS = "U"') == "TU RS MW"


def test_a_room_list_whose_rooms_mostly_repeat_is_asked_about(tmp_path):
    rows = [["name", "location", "seats"], *([f"E{100 + n}", "T", 30] for n in range(9))]
    assert questions_of(rooms=saved(tmp_path, rows))[0]["room"].choices[0] == "name"


def test_files_of_one_subject_each_ask_nothing_where_one_is_all_online(tmp_path):
    header = "Course,Credits,Days,Time,Room,Enrolled\n"
    online = saved(tmp_path, f"{header}ART 101,3,,,ONLINE,20\nART 102,4,,TBA,ONLINE,9\n", "art.csv")
    taught = saved(tmp_path, f"{header}BIO 101,3,MW,9:00-9:50,SCI 10,20\n", "bio.csv")
    assert meetings_of(online, taught) == ["SCI-10 MW 09:00-09:50 20"]


def test_files_with_one_header_are_asked_once(tmp_path):
    text = "Days,Time,Room,Bodies\nMW,9:00-9:50,SCI {},20\n"
    files = [saved(tmp_path, text.format(n), f"{n}.csv") for n in (11, 12, 13)]
    questions, message = questions_of(*files)
    assert message.count("____") == 1
    assert questions["enrollment"].choices[0] == "Bodies"
    assert set(questions["enrollment"].choices) == {"Days", "Time", "Room", "Bodies"}
    assert len(meetings_of(*files, toml='[columns."11.csv"]\nenrollment = "Bodies"')) == 3


@pytest.mark.parametrize("header", ["Seats Left", "Avail", "Qx"])
def test_seats_that_are_left_tell_no_sections_apart(tmp_path, header):
    rows = [["Course", "Section", "Days", "Time", "Room", "Enrolled", header]]
    rows += [["MUS 101", n, "M", "9:00-9:50", f"NH {n // 4}", 2, n % 6] for n in range(120)]
    assert len(meetings_of(saved(tmp_path, rows))) == 30


def test_times_with_a_slash_and_lists_that_only_spaces_part(tmp_path):
    text = (
        "Building,Room,Day,Time,Enrolled\nSCI,101,Monday,08:30/11:29,40\nART,--,Friday,10:30/12:29,9\n"
        "SCI SCI,101 102,Wednesday Thursday,09:30/11:29 13:30/15:29,30\n"
    )
    assert meetings_of(saved(tmp_path, text)) == [
        "SCI-101 M 08:30-11:29 40",
        "SCI-101 W 09:30-11:29 30",
        "SCI-102 R 13:30-15:29 30",
    ]


def test_a_rooms_code_that_looks_like_times_and_dates_with_commas(tmp_path):
    text = (
        "SALA,DIAS,HORARIO INICIO,HORARIO FINAL,ALUNOS,DATA INICIO,DATA FINAL\n"
        '612-21,SEGUNDA,10:00:00,12:00:00,60,"2026,9,7","2027,1,21"\n'
    )
    assert meetings_of(saved(tmp_path, text)) == ["612-21 M 10:00-12:00 60 2026-09-07 2027-01-21"]


def test_dates_with_the_year_first_in_two_digits(tmp_path):
    rows = [f"SCI 10,9:00-9:50,9,26-08-{day}" for day in (10, 11, 12)]
    found = meetings_of(saved(tmp_path, "\n".join(["Room,Time,Enrolled,Date", *rows])))
    assert found[0].endswith("2026-08-10")


def test_the_size_of_a_listed_room_is_its_seats(tmp_path):
    path = saved(tmp_path, "hostkey,name,size\n20011,Science 101,30\n20012,Science G05,120\n")
    records = records_of(rooms=path)
    assert [room.room_capacity for room in records.rooms.values()] == [30, 120]
    assert records.report.files[0].guessed == ["room"]


def test_meetings_that_are_packed_into_one_cell(tmp_path):
    lecture = "LE,TuTh,11:00 - 12:20,SCI 101"
    rows = [
        ["course", "section", "total_seats", "meetings"],
        ["GEO 10", "A01", 30, f"{lecture}|DI,W,14:00 - 14:50,SCI 102"],
        ["GEO 10", "A02", 30, f"{lecture}|FI,2026-12-09,11:30 - 14:29,WF 1N8"],
    ]
    meetings = records_of(saved(tmp_path, rows), toml='[columns]\nenrollment = ""').meetings
    assert sorted(meetings[["room_id", "days", "enrollment_cap"]].values.tolist()) == [
        ["SCI-101", "TR", 60],
        ["SCI-102", "W", 30],
        ["WF-1N8", "W", 30],
    ]


def test_the_numbered_meetings_of_flattened_json(tmp_path):
    fields = ["beginTime", "endTime", "days", "room"]
    header = [f"meetings_{n}_time_{field}" for n in (0, 1) for field in fields]
    rows = [
        ["enrollment", *header],
        [9, "0900", "0950", "M", "SCI 1", "1300", "1350", "W", "SCI 2"],
    ]
    assert meetings_of(saved(tmp_path, rows)) == ["SCI-1 M 09:00-09:50 9", "SCI-2 W 13:00-13:50 9"]


def test_a_file_of_exams_whose_rooms_have_notes(campus):
    rooms = "SCI 101 (A-K)   SCI 102 (L-Z)"
    campus.load(exams=f'Exam Date,Exam Time,Room\n"September 15, 2025",7:00 PM - 9:00 PM,{rooms}\n')
    assert campus.timetable.sources["exams"].room_ids == {"SCI-101", "SCI-102"}


# A layout's reading is remembered


@pytest.mark.parametrize(
    ("first", "later", "key"),
    [("TH TTH", "TH H", "th_means"), ("M TR", "M X J", '"M"')],
)
def test_days_that_would_be_read_another_way_are_asked_about(empty, first, later, key):
    def export(codes):
        return sections(*(CLASS.replace(",M,", f",{code},") for code in codes.split()))

    empty.load(export(first))
    with pytest.raises(Unanswered) as raised:
        empty.load(export(later))
    assert [question.key for question in raised.value.questions] == [key]


def test_what_a_later_file_leaves_open_is_read_as_before(campus):
    campus.load(events=f"{EVENTS}15/09/2025,19:00,21:00,50,SCI 102\n")
    campus.load(events=f"{EVENTS}10/11/2025,19:00,21:00,50,SCI 102\n")
    assert campus.timetable.sources["events"].bookings[0].what.start.date() == dt.date(2025, 11, 10)


def test_a_later_file_whose_room_would_be_another_column_is_asked_about(empty):
    text = "term,days,time,enrolled,Location,Venue\n2025-fall,M,19:00-21:00,40,{},{}\n"
    empty.load(text.format("SCI 101", "Main"))
    with pytest.raises(Unanswered, match='"Location" was `room`'):
        empty.load(text.format("Main", "SCI 101"))


# Sensor files


def readings(header, rows):
    lines = (f"2025-09-08 09:{5 * at:02},{row}" for at, row in enumerate(rows.split()))
    return "\n".join([f"Time,{header}", *lines])


@pytest.mark.parametrize(
    ("rows", "inside"),
    [("30,0 55,0 3,1 0,87", [30, 85, 87, 0]), ("500,500 530,500 585,500 588,501", [0, 30, 85, 87])],
)
def test_a_door_counter_is_asked_about_and_then_read(campus, rows, inside):
    with pytest.raises(Unanswered, match="name it as `entries`"):
        load_counts(campus, readings("Count,Exits", rows))
    campus.set(tables='[columns]\nentries = "Count"\nexits = "Exits"')
    (series,) = load_counts(campus, readings("Count,Exits", rows)).measured.series
    assert series.values.tolist() == inside


def test_a_running_total_is_asked_about(campus):
    with pytest.raises(Unanswered, match="may count those who came in"):
        load_counts(campus, readings("People", "3 30 85 88 88 90 131 160"))


def test_a_sensor_file_whose_only_place_is_not_known_is_refused(empty):
    with pytest.raises(BadInput, match='names no known room: "Birch"'):
        load_counts(empty, readings("Room,Count", "Birch,4 Birch,3"), room="")
    empty.load(rooms="room,seats\nBirch,40\n")
    assert load_counts(empty, readings("Room,Count", "Birch,4 Birch,3"), room="").measured.series


def test_readings_add_no_room_to_a_campus(campus):
    result = load_counts(campus, readings("Room,Count", "SCI-101,4 SCI-1O2,3"), room="")
    assert len(campus.timetable.rooms) == 3
    assert list(result.records.report.unknown_places) == [("SCI 1O2", ("SCI-102",), ())]


def test_times_under_a_blank_header_are_found(campus):
    result = load_counts(campus, readings("CO2", "520 780 1190").removeprefix("Time"))
    assert result.measured.series[0].values.tolist() == [520, 780, 1190]
    assert result.records.report.files[0].guessed == ["timestamp"]


# The report


def test_check_and_import_give_the_same_report_as_json(empty):
    path = empty.write("fall.csv", sections(*CLASSES, CLASS.replace("SCI,102", "ONLINE,")))
    checked, imported = (
        json.loads(run(command, path, "--json", "--store", empty.store.folder).stdout)
        for command in ("check", "import")
    )
    assert checked == imported
    (file,) = checked["files"]
    assert (file["rows"], file["placed"], file["elsewhere"]) == (6, 5, {"no room": 1})


def test_questions_are_json_too(empty):
    done = run(
        "check", empty.write("fall.csv", sections(*CLASSES).replace("enrollment", "Qx")), "--json"
    )
    (question,) = json.loads(done.stdout)["questions"]
    assert (done.returncode, question["key"], question["choices"][0]) == (2, "enrollment", "Qx")


def test_readers_print_nothing(campus, capsys):
    capsys.readouterr()
    load_calendar(campus, ics(15, "LOCATION:SCI 1O2"))
    load_counts(campus, readings("CO2", "520 780"))
    store_import(
        Inputs([campus.folder / "sections.csv"], campus.folder / "rooms.csv"), campus.store
    )
    assert capsys.readouterr() == ("", "")


def test_the_doubt_of_a_row_without_a_room_outlasts_an_export_that_only_gains_another(campus):
    campus.load(sections(*CLASSES, CLASS.replace("102", "#REF!")))
    campus.load(sections(*CLASSES, MORE[0]))
    assert campus.forecast("SCI-102", EVENING).basis == "fallback"


@pytest.mark.parametrize("nights_between", [0, 2])
def test_a_row_without_a_room_is_not_answered_by_another_class_at_its_time(campus, nights_between):
    other = "2025-fall,GEO,300,1,M,19:00,21:00,HUM,1,12"
    campus.load(sections(*CLASSES, CLASS.replace("102", "#REF!")))
    for count in range(nights_between):
        campus.load(sections(*CLASSES, *MORE[: count + 1]))
    campus.load(sections(*CLASSES, *MORE, other))
    assert campus.forecast("SCI-102", EVENING).basis == "fallback"
    campus.load(sections(*CLASSES, *MORE, other, CLASS))
    assert campus.people("SCI-101", EVENING) == VACANT


@pytest.mark.parametrize(
    ("broken", "other"),
    [
        ("Gala,2025-09-15,19:00,21:00,50,#REF!", "Talk,2025-09-15,19:00,21:00,9,HUM 1"),
        ("Gala,2025-09-15,19:00,21:00,50,#REF!", "Gala,2025-09-22,19:00,21:00,9,HUM 1"),
        ("Gala,2025-09-15,19:00,21:00,5O,SCI 102", "Gala,2025-09-22,19:00,21:00,9,SCI 102"),
        (",2025-09-15,19:00,21:00,50,#REF!", ",2025-09-22,19:00,21:00,9,HUM 1"),
        (",2025-09-15,19:00,21:00,5O,SCI 102", ",2025-09-22,19:00,21:00,9,SCI 102"),
        (",2025-09-15,19:00,21:00,5O,SCI 102", ",2025-09-15,07:30,08:00,9,SCI 102"),
    ],
)
def test_a_broken_booking_is_answered_only_by_one_that_may_be_it(campus, broken, other):
    def load(*rows):
        usual = (f"Club,2025-09-{day},10:00,11:00,9,HUM 1" for day in range(16, 22))
        campus.load(events="\n".join([f"title,{EVENTS.strip()}", *usual, *rows, ""]))

    load(broken)
    load(other)
    assert campus.forecast("SCI-102", EVENING).basis == "fallback"
    load(other, broken.replace("#REF!", "SCI 102").replace("5O", "50"))
    assert campus.forecast("SCI-102", EVENING).basis == "booking"
    assert campus.people("SCI-101", EVENING) == VACANT


def test_a_broken_class_without_an_id_is_not_answered_on_another_weekday(campus):
    nameless = CLASS.replace("LAW,500,1", ",,")
    campus.load(sections(*CLASSES, nameless.replace(",100", ",1OO")))
    campus.load(sections(*CLASSES, nameless.replace(",M,", ",T,")))
    assert campus.forecast("SCI-102", EVENING).basis == "fallback"
    campus.load(sections(*CLASSES, nameless.replace(",M,", ",T,"), nameless))
    assert campus.forecast("SCI-102", EVENING).basis != "fallback"
