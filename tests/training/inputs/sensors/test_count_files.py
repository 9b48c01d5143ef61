"""Count files and trend exports, as sensors and building-management systems write them."""

import datetime as dt

import pytest

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from tests.shared_data import shared
from training.inputs.report import Report
from training.inputs.sensors.counts import place_counts, read_count_files
from training.inputs.tables.memory import Memory

ROOMS = {f"SCI-{n}": Room(f"SCI-{n}", "SCI", str(n), 60) for n in (101, 102)}
TEN_THIRTY = 1758205800
"""2025-09-18T10:30 in New York."""


def point(room, kind):
    return {"room": room, "kind": kind}


def measure(option, rooms=ROOMS, report=None, **settings):
    campus = CampusSettings(**{"timezone": "America/New_York"} | settings)
    files = read_count_files([option], campus, Memory({}, campus.files))
    return place_counts(files, None, Timetable(campus, rooms), report or Report())


@pytest.fixture
def read(tmp_path):
    def read(text, room="", name="counts.csv", **settings):
        """By room and kind, the minutes after 10:30 and the values."""
        (tmp_path / name).write_text(text, "utf-8")
        option = f"{room}={tmp_path / name}" if room else tmp_path / name
        return {
            series[:2]: [((r.at - TEN_THIRTY) / 60, r.value) for r in series.readings()]
            for series in measure(option, **settings).series
        }

    return read


@pytest.mark.parametrize(
    "stamp",
    [
        "2025-09-18T10:30",
        "2025-09-18T14:30:00.000Z",
        "2025-09-18T10:30:00-04:00 New_York",
        "2025-09-18 16:30 +0200",
        "2025-09-18 09:30 America/Chicago",
        "9/18/2025 10:30 AM",
        "18/09/25 10:30:00",
        "10:30 18.09.2025",
        "18-Sep-25 10:30:00 AM EDT",
        "18-Sep-25 9:30:00 AM EST",
        "18-Sep-25 9:30:00 AM CDT",
        "1758205800",
        "1758205800000",
        "45918.4375",
    ],
)
def test_a_time_is_campus_time_unless_it_says_otherwise(read, stamp):
    found = read(f"Timestamp,Building,Room,Count\n{stamp},SCI,101,7\n")
    assert found == {("SCI-101", "headcount"): [(0, 7)]}


def test_a_zones_name_is_the_campuss_own_first(read):
    text = "Timestamp,Room,Count\n18-Sep-25 10:30:00 PM CST,SCI 101,7\n"
    assert read(text, timezone="Asia/Shanghai") == {("SCI-101", "headcount"): [(0, 7)]}
    assert read("Time (UTC),Room,Count\n2025-09-18 14:30,SCI 101,7\n") == read(
        text, timezone="Asia/Shanghai"
    )
    with pytest.raises(BadInput, match=r"row 2.*IST is not a name"):
        read(text.replace("CST", "IST"))


WIDE = """\
Date,Time,AHU1.SAT,RM101.CO2 (ppm),RM102.PPL
9/18/2025,10:30,55.1,612.2,12
9/18/2025,10:35,55.0,No Data,14
9/18/2025,10:40,55.2,"1,640",
"""
LONG = """\
"Date / Time","Name Path Reference","Object Name","Object Value",
"18/09/25 10:40:00","Site:NAE1/FC-1.VAV-101.ZN-Q","RM101.CO2","1640 ppm {alarm}",
"18/09/25 10:35:00","Site:NAE1/FC-1.VAV-102.PPL","RM102.PPL","14 people",
"18/09/25 10:35:00","Site:NAE1/FC-1.VAV-101.ZN-Q","RM101.CO2","0 ppm {fault}",
"18/09/25 10:35:00","Site:NAE1/FC-1.AHU-1.SAT","AHU1.SAT","55 deg F",
"18/09/25 10:30:00","Site:NAE1/FC-1.VAV-102.PPL","RM102.PPL","12 people",
"18/09/25 10:30:00","Site:NAE1/FC-1.VAV-101.ZN-Q","RM101.CO2","612.2 ppm",
"""
KEYED = """\
"Key            Name:Suffix"
"Point_1:","RM101.CO2","","5 minutes"
"Point_2:","RM102.PPL","","5 minutes"
""
"<>Date","Time","Point_1","Point_2"
"9/18/2025","10:30:00","612.20","12.00"
"9/18/2025","10:35:00","No Data","14.00"
"9/18/2025","10:40:00","1640.00","Data Loss"
" **** End of Report ****"
"""
BY_ROOM = """\
timestamp;room;CO2 (ppm);People;Status
2025-09-18 10:30;sci-101;612,2;;{ok}
2025-09-18 10:30;SCI 102;;12;{ok}
2025-09-18 10:35;sci-101;700;;{stale}
2025-09-18 10:35;SCI 102;;14;{ok}
2025-09-18 10:40;sci-101;1640;;{ok}
"""
BY_ROOM_AND_KIND = """\
timestamp,room,metric,value
2025-09-18 10:30,SCI-101,co2,612
2025-09-18 10:30,SCI-101,temperature,21
2025-09-18 10:30,SCI-102,people_count,12
2025-09-18 10:35,SCI-102,people_count,14
2025-09-18 10:40,SCI-101,co2,1640
"""


@pytest.mark.parametrize(
    "text", [WIDE, LONG, KEYED, BY_ROOM, BY_ROOM_AND_KIND], ids=lambda text: text[:14]
)
def test_every_layout_gives_the_same_readings(read, text):
    points = {"rm101.co2": point("SCI-101", "co2_ppm"), "RM102.PPL": point("sci 102", "headcount")}
    assert read(text, points=points) == {
        ("SCI-101", "co2_ppm"): [(0, 612), (10, 1640)],
        ("SCI-102", "headcount"): [(0, 12), (5, 14)],
    }


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("Value (ppm)", "450 460", "co2_ppm"),
        ("Value", "450 460.5", "co2_ppm"),
        ("Value", "0 31", "headcount"),
        ("Value", "UnOccupied Occupied", "motion"),
        ("Occupancy", "0 1", "motion"),
        ("headcount", "false true", "motion"),
        ("Occupancy", "0 2", "headcount"),
    ],
)
def test_a_one_point_files_kind_comes_from_its_header_and_cells(read, header, values, kind):
    rows = [f"2025-09-18 10:3{n},{value}" for n, value in enumerate(values.split())]
    assert list(read("\n".join([f"Timestamp,{header}", *rows]), "SCI-101")) == [("SCI-101", kind)]


def test_a_series_of_zeros_and_ones_is_motion_even_if_a_setting_says_people(read):
    report = Report()
    text = "Timestamp,Value\n2025-09-18 10:30,0\n2025-09-18 10:31,1\n"
    found = read(
        text,
        name="RM101.OCC.csv",
        points={"RM101.OCC": point("SCI-101", "headcount")},
        report=report,
    )
    assert list(found) == [("SCI-101", "motion")]
    assert "taken as motion" in str(report)


def test_a_value_logged_on_change_holds_until_the_next_or_a_failure(read):
    rows = ["10:30,40", "10:55,0", "11:00,25", "11:12,{down}", "12:00,0"]
    text = "\n".join(["Timestamp,Count", *(f"2025-09-18 {row}" for row in rows)])
    held = [(0, 40), (10, 40), (20, 40), (25, 0), (30, 25), (40, 25), (90, 0)]
    assert read(text, "SCI-101") == {("SCI-101", "headcount"): held}


def test_a_gap_in_a_periodic_log_and_counts_taken_by_hand_are_not_filled(read):
    times = ["10:30", "10:35", "10:40", "10:45", "10:50", "15:00"]
    periodic = [f"2025-09-18 {at},{n}" for n, at in enumerate(times)]
    by_hand = [
        f"2025-09-18 {at},{n},SCI-101" for at, n in (("10:30", 9), ("12:00", 4), ("16:10", 7))
    ]
    (logged,) = read("\n".join(["Timestamp,Count", *periodic]), "SCI-101").values()
    (counted,) = read("\n".join(["Timestamp,Count,Room", *by_hand])).values()
    assert (len(logged), len(counted)) == (6, 3)


def test_what_no_sensor_can_have_read_is_left_out_and_counted(read):
    report = Report()
    rows = [
        "2025-09-18 10:30,7",
        "2025-09-18 10:31,-1",
        "2025-09-18 10:32,65535",
        "2199-01-01 10:30,7",
    ]
    text = "\n".join(["timestamp,headcount,room", *(f"{row},SCI-101" for row in rows)])
    assert read(text, report=report) == {("SCI-101", "headcount"): [(0, 7)]}
    assert "2 impossible, 1 in the future" in str(report)


@pytest.mark.parametrize(
    ("text", "room", "message"),
    [
        (WIDE, "", r'ROOM=(.|\n)*"RM101.CO2 \(ppm\)" = \{ room = "____", kind = "co2_ppm" \}'),
        (WIDE, "SCI-1O1", "Did you mean SCI-101"),
        (BY_ROOM, "SCI-101", "names its own rooms"),
        ("Timestamp,Value (°F)\n2025-09-18 10:30,72\n", "SCI-101", "is in °F"),
        ("Timestamp,Value\n2025-09-18 10:30,72.6\n", "SCI-101", "does not say what"),
        ("Timestamp,A CO2,B CO2\n2025-09-18 10:30,500,600\n", "SCI-101", "could be the co2_ppm"),
        ("Timestamp,Count\n3/4/2025 10:30,7\n", "SCI-101", "date_order"),
        ("Timestamp,Count\n2025-09-18 10:30,many\n", "SCI-101", 'row 2: "Count" is "many"'),
        ("Timestamp,Count\n", "SCI-101", "no rows"),
        ("Room,Count\nSCI-101,7\n", "", "timestamp"),
    ],
    ids=lambda each: each[:12],
)
def test_a_file_that_is_unclear_is_refused_with_its_cure(read, text, room, message):
    with pytest.raises(BadInput, match=message):
        read(text, room)


def test_a_number_alone_means_the_one_room_that_has_it(read):
    assert list(read("timestamp,room,count\n2025-09-18 10:30,102,7\n")) == [
        ("SCI-102", "headcount")
    ]


def test_a_room_that_only_readings_name_is_made_with_its_seats(tmp_path):
    path = tmp_path / "a=b.csv"
    path.write_text(
        "timestamp,building,room,room_capacity,headcount\n2025-09-18 10:30,LIB,2,40,7\n"
    )
    assert measure(path, {}).new_rooms == {"LIB-2": Room("LIB-2", "LIB", "2", 40)}
    unzoned = measure(path, {}, timezone=None)
    assert (unzoned.series, len(unzoned.unanchored)) == ([], 1)
    with pytest.raises(BadInput, match='names no known room: "LIB 2"'):
        measure(path)


def test_the_real_exports_are_read_as_they_come():
    report = Report()
    trends = shared("data/sensors/trends/siemens_insight.csv").parent
    points = {f"RECCNTR.AH{n}.CO2": point(f"SCI-10{n}", "co2_ppm") for n in (1, 2)}
    (co2,) = measure(trends / "siemens_insight.csv", report=report, points=points).series
    assert (co2.room_id, len(co2.at), co2.values[:2].tolist()) == ("SCI-102", 7 * 96, [466, 458])
    assert '"RECCNTR.AH1.CO2" is not from 250' in str(report)

    (motion,) = measure(f"SCI-101={trends / 'niagara_state.csv'}").series
    for hour, expected in ((18, 1), (6, 0)):  # noon and midnight in Chicago
        at = dt.datetime(2022, 3, 3, hour, tzinfo=dt.UTC).timestamp()
        assert motion.between(at, at + 600).values.tolist() == [expected]

    one_room = shared("cases/counts-one-room-file.csv")
    counts, _ = measure(f"SCI-101={one_room}", columns={"headcount": "Room_Occupancy_Count"}).series
    assert counts.values.tolist() == [1, 2, 2, 3, 0]


@pytest.mark.parametrize("second", ["1.102", "980"])
def test_measured_airflows_that_may_be_in_thousands_are_refused(read, second):
    text = f"Timestamp,OA cfm\n2025-09-18T10:30,1.037\n2025-09-18T10:35,{second}\n"
    with pytest.raises(BadInput, match=r'"1\.037": its point may mark thousands or decimals'):
        read(text, "SCI-101")
