"""Named sensors, Wi-Fi, quiet rooms, and what the audit makes of them.

SCI-101 has 60 seats, so its drop-in air is for 8. On Mondays, Wednesdays and Fridays it holds 39
at 09:00 and 19 at 10:00.
"""

import datetime as dt
import json
import random
import shutil

import pytest

from occupancy.campus.settings.campus import CampusSettings
from occupancy.sensors.readings import Series, of_the_room
from occupancy.storage.database import Database
from occupancy.ventilation.room import RATES
from tests import wifi_replay
from tests.campuses import SMALL_SETTINGS
from tests.running import AS_WRITER, run
from tests.sensing import every, iso, now_in, post, sense, serve_for
from tests.service.in_process import in_process
from tests.shared_data import shared
from training.cli.importing import import_files
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.sensors.values import says_failed

ALLOWANCE = 8
NOON = "2025-09-08T14:00-04:00"
CLASS_DAYS = ("08-29", "09-01", "09-03", "09-05", "09-08")
KINDS = {"motion": (True, False), "headcount": (20, 0), "devices": (43, 3)}


def past(kind, missed=(), **more):
    """What a sensor read in the last ten classes, but for some, and on the three nights before."""
    people, nobody = KINDS[kind]
    classes = [f"2025-{day}T{hour}:20" for day in CLASS_DAYS for hour in ("09", "10")]
    readings = nights(**{kind: nobody}, **more)
    for number, at in enumerate(classes):
        readings += every(5, at, 2, **{kind: nobody if number in missed else people}, **more)
    return readings


def nights(start="01:30", **values):
    return [each for day in "678" for each in every(60, f"2025-09-0{day}T{start}", 3, **values)]


def nobody_since(start, times, kind, **more):
    return every(5, f"2025-09-08T{start}", times, **{kind: KINDS[kind][1]}, **more)


def headcount(api):
    return now_in(api)["design_headcount"]


@pytest.fixture
def api(store):
    with in_process(store, NOON) as client:
        yield client


def given(api, *readings):
    post(api, *readings).raise_for_status()
    api.live.follow_database(judging_seconds=60)
    return now_in(api)


def imported(store, text, option="", settings=""):
    (path := store.with_name("trend.csv")).write_text(text)
    (campus := store.with_name("campus.toml")).write_text(SMALL_SETTINGS + settings)
    import_files(counts=[f"{option}{path}"], campus=campus, store=store)
    return {(s.kind, s.sensor): s.values.tolist() for s in Database(store).readings.since(-1)}


def audit_of(api, query="from=2025-09-08"):
    return api.get(f"/v1/audit?{query}").json()


# Named sensors


def test_two_counters_are_summed_and_a_hand_count_stands_alone(api):
    for sensor, people, expected in (
        ("a", 40, 40),
        ("b", 35, 75),
        (" Hand", 70, 75),
        ("hand", 80, 80),
    ):
        sense(api, headcount=people, sensor=sensor)
        assert now_in(api)["upper_headcount"] == expected
    listed = api.get("/v1/counts?room_id=SCI-101").json()["counts"]
    assert [(each["sensor"], each["headcount"]) for each in listed] == [
        ("a", 40),
        ("b", 35),
        ("hand", 80),
    ]
    assert post(api, *listed).json() == {"accepted": 3}
    assert api.delete("/v1/counts?room_id=SCI-101&sensor=hand", headers=AS_WRITER).json() == {
        "deleted": 1
    }
    assert now_in(api)["upper_headcount"] == 75


def test_one_sensor_under_the_limit_does_not_clear_another_over_it(api):
    sense(api, co2_ppm=2500, sensor="back")
    for _ in range(5):
        api.clock.advance(minutes=10)
        sense(api, co2_ppm=600, sensor="door")
    assert now_in(api)["basis"] == "live_co2"
    assert "CO₂ is over the limit now" in api.get("/").text


def test_a_rooms_series_is_never_under_any_of_its_sensors():
    lot = random.Random(1)
    for kind in ["headcount", "co2_ppm", "devices"] * 30:
        sensors = [
            Series.of(
                "R", kind, lot.sample(range(0, 9000, 300), 9), lot.choices(range(4), k=9), name
            )
            for name in lot.sample(["", "a", "b", "hand"], lot.randint(1, 4))
        ]
        whole = of_the_room("R", kind, sensors)
        assert all((whole.as_of(each.at) >= each.values).all() for each in sensors)


def test_a_trend_that_was_stored_before_it_had_a_name_counts_once():
    parts = [Series.of("R", "headcount", [0, 300], [20, 30], name) for name in ("", "COUNT")]
    assert of_the_room("R", "headcount", parts).values.tolist() == [20, 30]


@pytest.mark.parametrize(
    ("text", "option", "settings"),
    [
        (
            "time,room,Sensor,headcount\n{0},SCI 101,a,40\n{0},SCI 101,b,35\n{0},SCI 101,HAND,1",
            "",
            "",
        ),
        ("time;sensor;people\n{0};a;40\n{0};b;35\n{0};hand;1", "SCI-101=", ""),
        (
            "ts,point,sensor,value\n{0},A,,40\n{0},B,,35\n{0},A,hand,1",
            "",
            '[points]\na = { room = "SCI-101", kind = "headcount" }\n'
            'b = { room = "SCI-101", kind = "headcount" }',
        ),
    ],
)
def test_a_file_names_its_sensors_in_any_layout(store, text, option, settings):
    found = imported(store, text.format("2025-09-08 09:30"), option, settings)
    assert found == {("headcount", "a"): [40], ("headcount", "b"): [35], ("headcount", "hand"): [1]}


def test_a_counted_meeting_keeps_its_hand_count_apart(store):
    row = "2025-09-08,09:00,09:50,SCI,101,39"
    header = "date,start_time,end_time,building,room,enrollment,headcount,sensor"
    imported(store, f"{header}\n{row},15,\n{row},30,Hand\n")
    counted = Database(store).meetings.between()
    assert {(c.meeting.enrollment, c.headcount, c.sensor) for c in counted} == {
        (39, 15, ""),
        (39, 30, "hand"),
    }


# Wi-Fi


def test_devices_above_the_idle_level_are_people_up_to_the_seats(api):
    given(api, *past("devices"), *nobody_since("14:00", 1, "devices"))
    for devices, people in ((33, 30), (400, 60)):
        sense(api, devices=devices)
        assert (now_in(api)["basis"], now_in(api)["upper_headcount"]) == ("live_devices", people)
    api.clock.advance(minutes=15)
    assert headcount(api) == ALLOWANCE


def test_in_a_class_half_of_the_devices_count_and_none_lowers_it(store):
    with in_process(store) as api:
        for devices, people in ((0, 40), (60, 40), (100, 50)):
            sense(api, devices=devices)
            assert now_in(api)["upper_headcount"] == people


@pytest.mark.parametrize(("devices", "runs"), [(3, False), (5, False), (6, True)])
def test_a_printer_or_a_forgotten_phone_starts_no_fan(api, devices, runs):
    api.clock.set("2025-09-08T23:30-04:00")
    given(api, *past("devices"), *nobody_since("23:30", 1, "devices"))
    sense(api, devices=devices)
    assert api.get("/v1/zones/AHU-1/forecast").json()["run"] is runs


def test_devices_that_stay_overnight_and_then_leave_hide_nobody(api):
    given(api, *nights(devices=18), *every(5, "2025-09-08T09:00", 2, devices=0))
    assert given(api, *every(5, "2025-09-08T14:00", 1, devices=18))["upper_headcount"] == 18


def test_a_new_access_points_first_night_is_not_taken_for_empty(api):
    api.clock.set("2025-09-08T03:00-04:00")
    night = every(10, "2025-09-08T01:00", 13, devices=40, sensor="new")
    assert given(api, *night)["upper_headcount"] == 40


@pytest.mark.parametrize("count", [39.2, "39.2"])
def test_an_estimated_count_is_rounded_up(api, count):
    sense(api, headcount=count)
    assert now_in(api)["upper_headcount"] == 40


def test_nights_that_were_not_empty_let_no_two_people_pass_for_a_quiet_room(api):
    night = nights("01:35", devices=10)
    given(api, *past("devices"), *night, *every(5, "2025-09-08T13:40", 5, devices=5))
    assert headcount(api) == ALLOWANCE


@pytest.mark.parametrize(
    "text",
    [
        "timestamp,building,room,Hand count\n2025-09-08 09:20,SCI,101,30\n",
        "timestamp,building,room,headcount,sensor\n2025-09-08 09:20,SCI,101,30,by hand\n",
        "date,start_time,end_time,building,room,hand count\n2025-09-08,09:00,09:50,SCI,101,30\n",
    ],
)
def test_a_hand_count_is_known_by_its_other_names(store, text):
    names = [name for _, name in imported(store, text)]
    assert names + [each.sensor for each in Database(store).meetings.between()] == ["hand"]


def test_real_wifi_gives_less_drop_in_air_and_leaves_less_time_without(tmp_path):
    use = wifi_replay.robod(tmp_path)
    assert use.air <= 0.75
    assert use.unaired < use.unaired_if_flat


# Quiet rooms


@pytest.mark.parametrize("kind", KINDS)
def test_a_quiet_room_gets_its_area_part_until_someone_comes(api, kind):
    answer = given(api, *past(kind, missed=[4]), *nobody_since("13:40", 5, kind))
    assert (answer["basis"], answer["valid"], answer["warnings"]) == ("vacant", True, ["quiet"])
    assert (answer["design_headcount"], answer["outdoor_air_cfm"]) == (0, 60)
    assert "the sensors find nobody" in api.get("/rooms/SCI-101").text
    api.clock.advance(minutes=1)
    sense(api, **{kind: KINDS[kind][1] + 1})
    assert headcount(api) >= ALLOWANCE


@pytest.mark.parametrize(
    "readings",
    [
        pytest.param(
            past("motion", missed=[2, 7]) + nobody_since("13:40", 5, "motion"), id="two missed"
        ),
        pytest.param(past("motion")[13:] + nobody_since("13:40", 5, "motion"), id="silent in two"),
        pytest.param(past("motion") + nobody_since("13:50", 3, "motion"), id="only ten minutes"),
        pytest.param(past("motion") + nobody_since("13:20", 6, "motion"), id="silent"),
        pytest.param(
            past("motion")
            + nobody_since("13:00", 5, "motion")
            + nobody_since("13:55", 2, "motion"),
            id="just back from silence",
        ),
        pytest.param(
            past("motion", missed=[9]) + nobody_since("13:40", 5, "motion"), id="missed the last"
        ),
        pytest.param(
            past("motion")
            + every(5, "2025-09-08T13:00", 1, headcount=30, sensor="Hand count")
            + every(5, "2025-09-08T14:00", 1, headcount=0, sensor="hand")
            + nobody_since("12:50", 15, "motion"),
            id="missed a hand count",
        ),
        pytest.param(
            past("motion")
            + nobody_since("13:40", 5, "motion")
            + every(5, "2025-09-08T13:30", 1, co2_ppm=450)
            + every(5, "2025-09-08T13:55", 1, co2_ppm=600),
            id="CO2 is rising",
        ),
        pytest.param(
            past("headcount", sensor="hand") + nobody_since("13:40", 5, "headcount", sensor="hand"),
            id="by hand",
        ),
        pytest.param(
            past("motion", sensor="front")
            + past("motion", sensor="back")
            + nobody_since("13:40", 5, "motion", sensor="front"),
            id="one of two is silent",
        ),
        pytest.param(
            [*past("motion", sensor="front"), *past("motion", [8, 9], sensor="back")]
            + [
                r
                for name in ("front", "back")
                for r in nobody_since("13:40", 5, "motion", sensor=name)
            ],
            id="one of two is stuck",
        ),
        pytest.param(
            past("motion")
            + nobody_since("13:40", 5, "motion")
            + every(5, "2025-09-08T14:00", 1, devices=1),
            id="an unproven one sees someone",
        ),
        pytest.param(
            [
                r | {"devices": r["devices"] + 30}
                for r in past("devices") + nobody_since("13:40", 5, "devices")
            ],
            id="people all night",
        ),
        pytest.param(
            [
                r | {"headcount": min(r["headcount"], 1)}
                for r in past("headcount") + nobody_since("13:40", 5, "headcount")
            ],
            id="it sees one of a class",
        ),
    ],
)
def test_the_allowance_stays_without_proof(api, readings):
    assert given(api, *readings)["design_headcount"] == ALLOWANCE


def test_silence_a_booking_a_doubt_and_a_deletion_each_restore_the_air(api):
    given(api, *past("motion"), *nobody_since("13:40", 5, "motion"))
    later = api.get("/v1/rooms/SCI-101/forecast?at=2025-09-08T14:15").json()
    assert (headcount(api), later["design_headcount"]) == (0, ALLOWANCE)
    booking = {"room_id": "SCI-101", "start": "2025-09-08T14:05", "end": "2025-09-08T15:00"}
    api.put(
        "/v1/overrides/a", json=booking | {"headcount": 2}, headers=AS_WRITER
    ).raise_for_status()
    assert headcount(api) == ALLOWANCE
    api.delete("/v1/overrides/a", headers=AS_WRITER)
    api.live.store.unstored.mark(["events"])
    api.live.follow_store()
    assert headcount(api) == 60
    api.live.store.unstored.clear(["events"])
    api.live.follow_store()
    assert headcount(api) == 0
    api.delete("/v1/counts?room_id=SCI-101&to=2025-09-02", headers=AS_WRITER)
    assert headcount(api) == ALLOWANCE


def test_a_sensor_that_sticks_lowers_no_class_and_is_dropped_after_two(api):
    given(api, *past("motion"))
    found = []
    for reading in every(10, "2025-09-10T08:00", 25, motion=False):
        api.clock.set(reading["at"] + "-04:00")
        found.append(given(api, reading)["design_headcount"])
    assert (found[3], found[8], found[14], found[-1]) == (0, 52, 26, ALLOWANCE)


def test_served_savings_credit_a_quiet_room_and_the_replay_offers_the_step(api, store):
    def savings(*options):
        days = "--from", "2025-09-08", "--to", "2025-09-08"
        weather = "--weather", shared("reference/energy/chicago.epw.gz")
        return json.loads(
            run("savings", "--store", store, *weather, *days, "--json", *options).stdout
        )

    given(api, *past("motion"), *nobody_since("13:40", 5, "motion"))
    for _ in range(6):
        serve_for(api, minutes=10)
        sense(api, motion=False)
    rooms = {row["room_id"]: row for row in savings("--served", "--by", "room")["rows"]}
    # For an hour of the 15, it has 60 cfm where design airflow is 510.
    assert rooms["SCI-101"]["outdoor_air_share"] == pytest.approx(450 / 510 / 15, abs=0.001)
    step = next(each for each in savings()["opportunities"] if each["step"] == "sense_presence")
    assert 0 < step["low"]["electricity_kwh"] < step["high"]["electricity_kwh"]


# Trends


@pytest.mark.parametrize(
    ("status", "has_failed"),
    [
        *((s, False) for s in ("no-fault-detected", "noFaultDetected", "ok", "default", "{alarm}")),
        *((s, False) for s in ("{T,F,F,F}", "false,false,false,false", "fault=false", "-5")),
        *(
            (s, True)
            for s in ("open-loop", "over-range", "UNDER_RANGE", "shortedLoop", "no-sensor")
        ),
        *((s, True) for s in ("{F,T,F,F}", "{fault}", "unavailable", "unknown", "out-of-service")),
    ],
)
def test_a_status_is_read_by_what_it_means(status, has_failed):
    assert says_failed(status) is has_failed


@pytest.mark.parametrize(
    "text",
    [
        "ts,co2\n2025-09-08T13:00:00Z UTC,600\n2025-09-08T13:05:00Z UTC,700",
        ",co2\n2025-09-08 09:00,600\n2025-09-08 09:05,700",
        "entity_id,state,last_changed\nsensor.co2,600,2025-09-08T13:00:00.000Z\n"
        "sensor.co2,unavailable,2025-09-08T13:02:00.000Z\nsensor.co2,700,2025-09-08T13:05:00.000Z",
        "time,co2,reliability\n2025-09-08 09:00,600,no-fault-detected\n"
        "2025-09-08 09:05,700,no-fault-detected\n2025-09-08 09:10,400,open-loop",
    ],
)
def test_trends_are_read_as_their_makers_write_them(store, text):
    assert imported(store, text, "SCI-101=") == {("co2_ppm", ""): [600, 700]}
    start = dt.datetime(2025, 9, 8, 13, tzinfo=dt.UTC).timestamp()
    assert Database(store).readings.since(-1)[0].at[0] == start


# The audit


def test_each_co2_limit_is_near_where_a_full_room_settles_at_its_own_rates():
    limits = {name: CampusSettings().co2_limit_ppm(name) - 400 for name in RATES}
    published = {"lecture_classroom": 1200, "lecture_hall": 1200, "assembly": 1200}
    assert limits | published | {"classroom": 600, "computer_lab": 600} == limits  # addendum ab
    for name, (per_person, per_ft2, density) in RATES.items():
        settled = 10_170 / (per_person + 1000 * per_ft2 / density)  # 1,640 ppm at 6.2 cfm
        assert 0.75 < limits[name] / settled < 1.15


def test_more_people_than_seats_in_a_laboratory_are_a_shortfall(api):
    for _ in range(18):
        sense(api, "SCI-LAB1", headcount=30)
        serve_for(api, minutes=10)
    (short,) = audit_of(api)["shortfalls"]
    assert (short["design_headcount"], short["end"]) == (24, "2025-09-08T17:00:00-04:00")


def test_a_sensor_that_stuck_before_the_first_day_is_stuck_and_no_use(api):
    api.clock.set("2025-09-07T23:00-04:00")
    serve_for(api, minutes=180)
    post(api, *every(10, "2025-09-07T12:00", 85, co2_ppm=2000))
    found = audit_of(api)
    assert (len(found["stuck_co2"]), found["unbooked_use"]) == (1, [])


def test_wifi_finds_unbooked_use(api):
    serve_for(api, minutes=60)
    post(api, *past("devices"), *every(5, "2025-09-08T14:10", 6, devices=40))
    assert [each["sensor"] for each in audit_of(api)["unbooked_use"]] == ["devices"]


def test_without_sensors_nothing_is_said_to_be_well(api):
    serve_for(api, minutes=20)
    page = api.get("/audit").text
    assert (page.count("Not measured"), "No use without a booking" in page) == (3, False)
    sense(api, motion=False)
    assert "No use without a booking was sensed" in api.get("/audit").text


def test_a_hand_count_is_typed_on_the_rooms_page(api):
    def typed(text):
        return api.post("/rooms/SCI-101", data={"headcount": text}, headers=AS_WRITER)

    assert [typed(text).status_code for text in ("many", "-1", "5000", "")] == [422] * 4
    assert api.post("/rooms/SCI-101", data={"headcount": "9"}).status_code == 401
    assert "The count is saved" in typed("45").text
    (listed,) = api.get("/v1/counts?room_id=SCI-101").json()["counts"]
    assert (listed["sensor"], now_in(api)["upper_headcount"]) == ("hand", 45)


@pytest.mark.parametrize(("name", "size"), [("exams", ""), ("events", ""), ("events", 60)])
def test_a_booking_at_a_counted_classs_times_has_everyone_enrolled(
    sample_store, tmp_path, name, size
):
    with in_process(shutil.copytree(sample_store, tmp_path / "s"), "2025-11-12T06:00-05:00") as api:
        booked = api.live.snapshot.planner.bookings("SCI-101", dt.date(2025, 11, 12))
        counted = next(each for each in booked if each.need.forecast.basis == "attendance")
        start, end = map(iso, counted.need[:2])
        (file := tmp_path / "more.csv").write_text(
            f"room,start,end,size\nSCI 101,{start},{end},{size}"
        )
        given = Inputs(bookings=[f"more-{name}={file}"], as_of=dt.date(2025, 11, 12))
        store_import(given, api.live.store)
        api.live.follow_store()
        found = api.get("/v1/rooms/SCI-101/forecast", params={"at": start}).json()
        assert found["upper_headcount"] == counted.what.people + 1 > counted.need.forecast.upper


def test_a_hand_count_over_the_forecast_outlasts_its_quarter_of_an_hour(sample_store, tmp_path):
    with in_process(shutil.copytree(sample_store, tmp_path / "s"), "2025-11-12T06:00-05:00") as api:
        booked = api.live.snapshot.planner.bookings("SCI-101", dt.date(2025, 11, 12))
        counted = min(booked, key=lambda each: each.need.forecast.upper / each.what.people)
        api.clock.set(iso(counted.need.start + 300))
        sense(api, headcount=2 * counted.what.people, sensor="hand")
        api.live.follow_database(judging_seconds=60)
        api.clock.advance(minutes=20)
        assert (
            counted.need.forecast.upper < now_in(api)["upper_headcount"] == counted.what.people + 1
        )


def test_a_counter_that_misses_a_hand_count_loses_its_say_at_once(sample_store, tmp_path):
    def periods():
        return api.get("/v1/rooms/SCI-101/schedule").json()["periods"]

    with in_process(shutil.copytree(sample_store, tmp_path / "s"), "2025-11-12T06:00-05:00") as api:
        before = periods()
        assert "attendance" in {each["basis"] for each in before}
        sense(api, headcount=20)
        sense(api, headcount=40, sensor="hand")
        api.live.follow_database(judging_seconds=60)
        doubted = [each for each in periods() if "counter_doubted" in each["warnings"]]
        assert max(p["upper_headcount"] for p in doubted) > max(
            p["upper_headcount"] for p in before
        )
        api.clock.advance(minutes=1)
        sense(api, headcount=21, sensor="hand")
        api.live.follow_database(judging_seconds=60)
        assert periods()[-1:] == before[-1:]
        assert not any("counter_doubted" in each["warnings"] for each in periods())
