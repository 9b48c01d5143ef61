"""Ways in which release 0.2.0 gave a room too little air, from its files to its answers.

SCI-101 has 120 seats and 1,900 ft2, so its design airflow is 900 + 114 cfm. SCI-102 has 40 seats
and 1,000 ft2: 300 + 60. 8 September 2025 is a Monday. `schedules push` is in test_schedules.py.
"""

import asyncio
import datetime as dt
import json
import resource
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
import time_machine

from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.campus.rooms import Room
from occupancy.errors import BadInput, StorageError
from occupancy.meeting import Meeting
from occupancy.storage.database import Database
from tests.running import AS_WRITER, Postgres, free_port, mosquitto, serving, until
from tests.sensing import every, iso, post
from tests.service.in_process import in_process
from tests.service.publishing.test_mqtt import subscriber
from tests.service.test_unattended import metric
from tests.training.inputs.feeds import campus as feeds
from tests.training.inputs.feeds.servers import PASSWORD, Server, TwentyFiveLive, reservation
from tests.training.inputs.importing.campus import Campus, sections
from training.cli.importing import sources
from training.cli.sensors import start_afresh
from training.inputs.feeds.sync import Syncer

ROOMS = """\
building,room,room_capacity,area_ft2,zone,space_type,design_outdoor_air_cfm
SCI,101,120,1900,AHU-1,lecture_classroom,
SCI,102,40,1000,AHU-1,lecture_classroom,
SCI,201,24,960,AHU-2,laboratory,2400
SCI,202,60,1000,AHU-3,classroom,2400
SCI,203,24,960,AHU-2,laboratory,
"""
CLASSES = [
    "2025-fall,BIO,101,1,MWF,09:00,09:50,SCI,101,9",
    "2025-fall,CHE,201,1,MWF,11:00,11:50,SCI,102,70",
    "2025-fall,GEO,310,1,TR,13:00,14:15,SCI,202,30",
]
SPRING = "2026-spring = { start = 2026-01-12, end = 2026-05-01 }"
DESIGN = {"valid": False, "design_headcount": 120, "safety_multiplier": 1, "outdoor_air_cfm": 1014}
CLOSED = {"building": "*", "closed": True, "start": "2025-09-08T00:00", "end": "2025-09-22T00:00"}


@pytest.fixture
def campus(tmp_path):
    made = Campus(tmp_path)
    made.load(sections(*CLASSES), ROOMS)
    return made


def events(*rows):
    """Each row is a room of SCI, a date, two times and a size."""
    lines = (f"Event {at},SCI,{row}" for at, row in enumerate(rows))
    return sections(*lines, header="title,building,room,date,start time,end time,expected")


def ask(api, room="SCI-101", at=None):
    path = f"zones/{room}" if room.startswith("AHU") else f"rooms/{room}"
    return api.get(f"/v1/{path}/forecast", params={"at": at} if at else {}).json()


def asked(campus, room, at):
    with in_process(campus.store.folder) as api:
        return ask(api, room, at)


def assert_design(answer, warning):
    assert {key: answer[key] for key in DESIGN} == DESIGN
    assert warning in answer["warnings"]


def put(api, name, **body):
    return api.put(f"/v1/overrides/{name}", json=body, headers=AS_WRITER)


@pytest.mark.parametrize(
    ("warning", "day", "complete", "classes"),
    [
        ("no_classes_in_term", "09-09", "true", CLASSES[1:]),
        ("timetable_incomplete", "09-09", "false", CLASSES),
        ("outside_term", "12-09", "true", CLASSES),
    ],
)
def test_a_small_booking_does_not_lower_a_doubtful_gap(tmp_path, warning, day, complete, classes):
    campus = Campus(tmp_path)
    campus.set("max_timetable_age_days = 400", complete=complete)
    campus.load(sections(*CLASSES).replace("2025", "2024"), ROOMS, as_of="2024-12-20")
    campus.load(sections(*classes), events=events(f"101,2025-{day},15:00,16:00,4"))
    assert_design(asked(campus, "SCI-101", f"2025-{day}T15:30"), warning)


def test_a_small_booking_does_not_lower_a_room_that_a_feed_hides(tmp_path, monkeypatch):
    monkeypatch.setenv("FEED_PASSWORD", PASSWORD)
    with TwentyFiveLive([reservation(1, "SCI 102", feeds.at(0, 9))], ["SCI 102"]) as live:
        campus = Campus(tmp_path)
        campus.set(tables=feeds.feed(live.url, "25live"))
        small = events("101,2025-10-20,15:00,16:00,4")
        campus.load(sections(*CLASSES), ROOMS, as_of="10-20", talks=small)
        asyncio.run(Syncer(campus.store, print, False, feeds.NOW.timestamp).once())
    assert_design(asked(campus, "SCI-101", "2025-10-20T15:30"), "hidden_from_feed")


@pytest.mark.parametrize("complete", ["true", "false"])
def test_an_event_in_a_term_that_is_not_loaded_gets_design_airflow(campus, complete):
    campus.set("max_timetable_age_days = 400", SPRING, complete)
    campus.load(events=events("101,2026-01-20,15:00,16:00,5"))
    answer = asked(campus, "SCI-101", "2026-01-20T15:30")
    assert_design(answer, "term_not_loaded")
    assert ("timetable_incomplete" in answer["warnings"]) == (complete == "false")


def test_a_class_gets_design_airflow_under_a_feed_that_has_never_synced(campus):
    campus.set(tables=feeds.feed("https://example.edu/rooms.ics"))
    campus.load()
    assert_design(asked(campus, "SCI-101", "2025-09-08T09:30"), "source_not_loaded")


def test_a_class_goes_under_design_airflow_if_its_one_doubt_is_an_incomplete_timetable(campus):
    campus.set(complete="false")
    campus.load()
    assert asked(campus, "SCI-101", "2025-09-08T09:30")["design_headcount"] == 13
    assert_design(asked(campus, "SCI-101", "2025-09-29T09:30"), "timetable_stale")


def test_an_overfull_class_keeps_its_air_and_stays_valid_under_a_doubt(campus):
    campus.load(sections(*CLASSES, "2025-fall,STA,7,1,,,,SCI,102,2"))
    answer = asked(campus, "SCI-102", "2025-09-08T11:30")
    assert (answer["valid"], answer["outdoor_air_cfm"]) == (True, 93 * 7.5 + 60)
    assert answer["warnings"] == ["unplaced_class"]


def test_a_rooms_own_design_airflow_is_given_in_a_laboratory_and_at_high_co2(campus):
    with in_process(campus.store.folder) as api:
        post(api, {"room_id": "SCI-202", "at": iso(api.clock()), "co2_ppm": 3500})
        laboratory, classroom = ask(api, "SCI-201"), ask(api, "SCI-202")
    assert (laboratory["valid"], laboratory["outdoor_air_cfm"]) == (False, 2400)
    assert (classroom["basis"], classroom["outdoor_air_cfm"]) == ("live_co2", 2400)


def test_a_building_with_laboratories_is_the_sum_of_its_rooms_on_a_saturday(campus):
    with in_process(campus.store.folder) as api:
        total = api.get("/v1/buildings/SCI/forecast?at=2025-09-13T12:00").json()
    vacant = (16 * 7.5 + 114) + (6 * 7.5 + 60) + (8 * 10 + 120)
    assert total["outdoor_air_cfm"] == pytest.approx(vacant + 2400 + (240 + 172.8))
    assert total["outdoor_air_cfm"] == pytest.approx(
        sum(room["outdoor_air_cfm"] for room in total["rooms"])
    )


@pytest.mark.parametrize(
    "files",
    [
        {"text": sections(*CLASSES, "2025-fall,STA,7,1,M,21:00,23:30,SCI,101,1OO")},
        {"text": sections(*CLASSES, "2025-fall,STA,7,1,M,21:00,23:3O,SCI,101,100")},
        {
            "events": events(
                "101,2025-09-08,21:00,23:30,~100", *["102,2025-09-09,10:00,11:00,5"] * 3
            )
        },
    ],
    ids=["enrolment", "time", "event"],
)
def test_a_broken_row_runs_its_zone_at_its_times(campus, files):
    campus.load(**files)
    with in_process(campus.store.folder) as api:
        assert ask(api, "AHU-1", "2025-09-08T22:30")["run"]
        assert not ask(api, "AHU-1", "2025-09-09T22:30")["run"]
        assert_design(ask(api, "SCI-101", "2025-09-08T22:30"), "unplaced_class")


def test_an_events_export_that_stops_late_in_a_term_is_stale_in_the_next(campus):
    campus.set(tables=SPRING)
    for day in ("11-20", "11-28"):
        campus.load(as_of=day, events=events("101,2025-12-03,18:00,20:00,50"))
    campus.load(sections(*CLASSES).replace("2025-fall", "2026-spring"), as_of="2026-01-19")
    with in_process(campus.store.folder, "2026-01-20T15:00-05:00") as api:
        assert_design(ask(api), "timetable_stale")
        assert (
            'roomcast_source_fresh_seconds{kind="file",source="events"} 0.0'
            in api.get("/metrics").text
        )


def test_a_file_for_one_exam_week_ends_with_it(campus):
    period = '[periods]\nfinals = { start = 2025-12-08, end = 2025-12-12, sources = ["finals"] }'
    campus.set(tables=f"{SPRING}\n{period}")
    for day in ("11-20", "12-07"):
        campus.load(as_of=day, finals=events("101,2025-12-09,18:00,20:00,50"))
    campus.load(sections(*CLASSES).replace("2025-fall", "2026-spring"), as_of="2026-01-19")
    assert asked(campus, "SCI-101", "2026-01-20T15:00")["basis"] == "vacant"


@pytest.mark.parametrize("day", ["09-09", "09-10", "12-09"], ids=["term", "closed", "period"])
def test_a_listed_room_that_no_source_has_named_is_in_doubt(tmp_path, day):
    campus = Campus(tmp_path)
    period = '[periods]\nbreak = { start = 2025-12-08, end = 2025-12-12, sources = ["events"] }'
    campus.set("max_timetable_age_days = 400\nclosed = [2025-09-10]", period)
    campus.load(sections(*CLASSES[1:]), ROOMS, events=events("102,2025-12-09,09:00,10:00,5"))
    assert_design(asked(campus, "SCI-101", f"2025-{day}T15:00"), "no_classes_in_term")
    assert asked(campus, "SCI-102", f"2025-{day}T15:00")["basis"] == "vacant"


def test_a_complete_calendar_does_not_make_vacant_a_room_that_it_has_never_named(tmp_path):
    with Server(feeds.calendar(feeds.event(1, "SCI 101", feeds.at(0, 19)))) as server:
        campus = feeds.Campus(tmp_path, feeds.feed(server.url))
        campus.sync()
    assert campus.people("SCI-101", feeds.at(0, 12)) == ("vacant", 20)
    assert campus.forecast("SCI-102", feeds.at(0, 12)).warnings == ("no_classes_in_term",)


FALL = "2025-fall = { start = 2025-10-27, end = 2025-12-19 }\n"


@pytest.mark.parametrize(
    ("hour", "next_term", "warnings"),
    [(9, FALL, ()), (19, FALL, ("term_not_loaded",)), (9, "", ()), (19, "", ("outside_term",))],
)
def test_a_complete_feed_stands_in_for_a_term_only_if_it_had_the_last_ones_classes(
    tmp_path, hour, next_term, warnings
):
    terms = "[terms]\n2025-summer = { start = 2025-08-01, end = 2025-10-22 }\n" + next_term
    meeting = Meeting(200, room_id="SCI-101", days="MT", start_time=540, end_time=590, enrollment=9)
    entry = Entry(meeting._replace(term="2025-summer"))
    elsewhere = (Entry(entry.what._replace(room_id=each)) for each in ("CASE-134", "COM-251"))
    term = Source("2025-summer", "term", feeds.NOW.date(), classes=(entry, *elsewhere))
    events = (feeds.event(day, "SCI 101", feeds.at(day, hour)) for day in (0, 1))
    with Server(feeds.calendar(*events)) as server:
        campus = feeds.Campus(
            tmp_path, terms + feeds.feed(server.url, more="complete = true\nmax_age_hours = 999")
        )
        campus.change(lambda stored: replace(stored, sources={term.name: term}))
        campus.sync()
    assert campus.forecast("SCI-101", feeds.at(8, 12)).warnings[: len(warnings)] == warnings
    assert campus.people("SCI-101", feeds.at(8, 12))[0] == ("fallback" if warnings else "vacant")


def damage_the_newest_timetable(campus):
    versions = campus.store.timetables
    (versions.folder / str(versions.served()) / "timetable.joblib").write_text("damaged")


def test_a_newer_timetable_that_will_not_load_is_a_doubt_in_old_and_new_processes(campus, tmp_path):
    with in_process(campus.store.folder) as api:
        versions = campus.store.timetables
        shutil.copytree(versions.folder / "1", tmp_path / "2")
        (tmp_path / "2/timetable.joblib").write_text("damaged")
        (tmp_path / "2").rename(versions.folder / "2")
        until(lambda: not ask(api)["valid"])
        assert_design(ask(api), "timetable_unavailable")
    assert_design(asked(campus, "SCI-101", "2025-09-08T15:30"), "timetable_unavailable")
    assert asked(campus, "SCI-102", "2025-09-08T11:30")["design_headcount"] == 93


@pytest.mark.parametrize("times", ["TBA,TBA", "16:00,16:50"])
@pytest.mark.parametrize(("room", "basis"), [("LIB,7", "fallback"), ("SCI,102", "vacant")])
def test_a_doubtful_row_leaves_its_room_only_for_one_that_was_known(campus, times, room, basis):
    campus.load(sections(*CLASSES, "2025-fall,LAW,1,1,MW,TBA,TBA,SCI,101,100"))
    for day in ("09-09", "09-10"):
        campus.load(sections(*CLASSES, f"2025-fall,LAW,1,1,MW,{times},{room},100"), as_of=day)
        assert campus.forecast("SCI-101", "09-10T16:20").basis == basis


@time_machine.travel(dt.datetime(2025, 9, 8, 12, tzinfo=dt.UTC))
def test_a_forced_import_over_a_damaged_timetable_keeps_the_other_sources_in_doubt(campus, capsys):
    gala = events("101,2025-09-08,15:00,16:00,110")
    campus.load(events=gala)
    campus.load(sections(*CLASSES[:2]), force=True)
    damage_the_newest_timetable(campus)
    with pytest.raises(StorageError, match="--force"):
        campus.load(sections(*CLASSES))
    campus.load(sections(*CLASSES), ROOMS, force=True)
    assert "The latest update of “events” is not in the store" in capsys.readouterr().out
    assert asked(campus, "SCI-101", "2025-09-08T15:30")["design_headcount"] == 143
    assert_design(asked(campus, "SCI-101", "2025-09-08T19:00"), "update_not_stored")
    campus.load(events=gala)
    assert asked(campus, "SCI-101", "2025-09-08T19:00")["basis"] == "vacant"


def test_a_lost_update_stays_a_doubt_past_its_terms_end_until_a_term_is_imported(campus):
    campus.set(tables=SPRING)
    gala, spring = (
        events("101,2026-01-20,15:00,16:00,110"),
        CLASSES[0].replace("5-fall", "6-spring"),
    )
    with time_machine.travel("2025-12-01T12:00Z") as clock:
        campus.load(sections(*CLASSES, spring), as_of="12-01")
        damage_the_newest_timetable(campus)
        campus.load(rooms=ROOMS, force=True, as_of="12-01", events=gala)
        clock.move_to("2026-01-12T12:00Z")
        campus.load(as_of="2026-01-12", events=gala)
        assert campus.store.unstored.names() == ["2025-fall"]
        campus.load(sections(spring), as_of="2026-01-12")
        assert campus.store.unstored.names() == []


def test_a_feeds_booking_in_a_misspelt_room_that_was_stored_doubts_the_real_one(tmp_path):
    with Server(feeds.calendar(feeds.event(1, "SCI 1O1", feeds.at(0, 19)))) as server:
        campus, misspelt = (
            feeds.Campus(tmp_path, feeds.feed(server.url)),
            Room("SCI-1O1", "SCI", "1O1", 9),
        )
        campus.change(lambda was: replace(was, rooms=was.rooms | {misspelt.room_id: misspelt}))
        campus.sync()
    at = feeds.at(0, 19, 30).isoformat()
    with in_process(campus.store.folder, feeds.NOW.isoformat()) as api:
        assert "unclear_room" in ask(api, "SCI-101", at)["warnings"]


def test_a_reply_that_a_full_disk_cannot_take_is_a_doubt_until_it_is_stored(tmp_path):
    first, new = (feeds.event(n, "SCI 101", feeds.at(0, hour)) for n, hour in ((1, 9), (2, 19)))
    with Server(feeds.calendar(first)) as server:
        campus = feeds.Campus(tmp_path, feeds.feed(server.url))
        campus.sync()
        server.body, limits = feeds.calendar(first, new), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            outcome = campus.sync(0.1)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert outcome.has_failed
        with in_process(campus.store.folder, feeds.at(0, 19, 30).isoformat()) as api:
            assert (ask(api)["basis"], ask(api)["warnings"][0]) == ("fallback", "update_not_stored")
            campus.sync(0.1)
            until(lambda: ask(api)["basis"] == "booking")
            until(lambda: "update_not_stored" not in ask(api)["warnings"])


@pytest.mark.parametrize("pointer", [None, "[1]", "damaged"])
def test_a_lost_or_outdated_pointer_drops_no_source(campus, pointer):
    campus.load(events=events("101,2025-09-08,15:00,16:00,110"))
    path = campus.store.timetables.folder / "served.json"
    path.write_text(pointer) if pointer else path.unlink()
    campus.load(sections(*CLASSES), as_of="09-09")
    assert asked(campus, "SCI-101", "2025-09-08T15:30")["design_headcount"] == 143


def test_an_older_database_is_in_doubt_until_an_operator_says_so(campus, tmp_path, caplog, capsys):
    folder = campus.store.folder
    afternoon = {"room_id": "SCI-101", "start": "2025-09-08T15:00", "end": "2025-09-08T16:00"}
    with in_process(folder) as api:
        put(api, "snow", **CLOSED)
        with closing(sqlite3.connect(folder / "roomcast.db")) as live:
            live.execute("VACUUM INTO ?", [str(tmp_path / "backup.db")])
        api.delete("/v1/overrides/snow", headers=AS_WRITER)
        put(api, "talk", **afternoon, headcount=110)
        (tmp_path / "backup.db").replace(folder / "roomcast.db")
        until(lambda: not ask(api)["valid"])
        assert_design(ask(api), "database_unavailable")
        assert ask(api, at="2025-09-08T15:30")["design_headcount"] == 143
        assert put(api, "more", **afternoon, headcount=5).status_code == 503
    assert any(
        "gone back" in getattr(each, "facts", {}).get("reason", "") for each in caplog.records
    )
    with in_process(folder) as api:
        assert_design(ask(api, at="2025-09-08T15:30"), "database_unavailable")
        with time_machine.travel(api.clock()):
            start_afresh(folder)
        until(lambda: ask(api)["valid"])
    assert "snow" in capsys.readouterr().out


def test_a_count_raises_the_air_while_the_database_is_down_by_http_and_by_mqtt(campus, tmp_path):
    today, port = dt.date.today(), free_port()
    campus.write(
        "campus.toml",
        f'timezone = "UTC"\ntimetable_complete = true\nmax_timetable_age_days = 36500\n'
        f"[terms]\n2025-fall = {{ start = 2025-08-25, end = {today + dt.timedelta(9)} }}",
    )
    campus.load(sections(*CLASSES).replace(",70", ",7"), force=True)
    with Postgres() as database, mosquitto(tmp_path, port), subscriber(port) as sensor:
        options = "--workers", 2, "--mqtt", f"mqtt://127.0.0.1:{port}"
        variables = {"ROOMCAST_DATABASE_URL": database.url, "ROOMCAST_MQTT_COUNTS": "true"}
        with serving(campus.store.folder, *options, **variables) as client:
            client.headers["Connection"] = "close"

            def everywhere(room):
                return {ask(client, room)["design_headcount"] for _ in range(20)}

            until(lambda: sensor.text("status") == "online")
            database.stop()
            now = dt.datetime.now(dt.UTC).isoformat()
            assert (
                post(client, {"room_id": "SCI-101", "at": now, "headcount": 55}).status_code == 503
            )
            sensor.publish("roomcast/counts/SCI-102", "55", qos=1)
            until(lambda: everywhere("SCI-101") == everywhere("SCI-102") == {72})
            until(lambda: sensor.text("rooms/SCI-101/design_headcount") == "72")
            database.start()
            until(lambda: not metric(client, "roomcast_source_failing", source="database"))
            assert everywhere("SCI-101") == {72}


@pytest.mark.parametrize(
    ("minutes", "status"), [(20, 200), (300, 200), (-60, 422), (25 * 365 * 24 * 60, 200)]
)
def test_a_sensor_with_a_wrong_clock_raises_the_air_and_is_reported(
    campus, caplog, minutes, status
):
    with in_process(campus.store.folder) as api, in_process(campus.store.folder) as other:
        reading = {"room_id": "SCI-101", "at": iso(api.clock() - 60 * minutes), "headcount": 55}
        response = post(api, reading)
        assert (response.status_code, "sensor's clock" in response.text) == (status, True)
        until(lambda: ask(other)["design_headcount"] == 72)
        assert ask(api)["warnings"] == ["sensor_clock"]
        assert metric(api, "roomcast_sensor_clock_seconds", room_id="SCI-101") == 60 * minutes
        api.clock.advance(minutes=15)
        post(api, reading)  # a repeat is no news
        assert ask(api)["basis"] != "live_count"
    assert [each.msg for each in caplog.records].count("sensor_clock") == 1


def test_a_closure_takes_at_most_14_days_of_a_term_and_spares_what_is_booked_later(campus):
    with in_process(campus.store.folder) as api:
        refused = put(api, "long", **CLOSED | {"end": "2025-10-09T00:00"})
        assert (refused.status_code, "31 days of 2025-fall" in refused.text) == (422, True)
        put(api, "snow", **CLOSED).raise_for_status()
        campus.load(
            sections(*CLASSES).replace(",9", ",10"), events=events("101,2025-09-09,21:00,23:00,110")
        )
        until(lambda: ask(api, at="2025-09-09T22:30")["design_headcount"] == 143)
        put(api, "snow", **api.get("/v1/overrides/snow").json()).raise_for_status()
        assert ask(api, at="2025-09-09T22:30")["design_headcount"] == 143
        assert ask(api, "AHU-1", "2025-09-09T22:30")["run"]
        assert ask(api, at="2025-09-10T09:30")["design_headcount"] == 0


@pytest.mark.parametrize("password", ["p@ss-tail", "p@ss/tail", "p@ss?tail", "p%40ss-tail"])
def test_a_database_password_with_an_at_sign_is_read_whole(tmp_path, password):
    url = f"postgresql://roomcast:{password}@127.0.0.1:{free_port()}/name?application_name=a@b"
    with pytest.raises(StorageError) as refusal:
        Database(tmp_path, url).open()
    assert ("127.0.0.1" in str(refusal.value), "tail" in str(refusal.value)) == (True, False)


@pytest.mark.parametrize(
    "path",
    [
        "rooms.ics?token=hunter2",
        "ical/rooms/private-5f3a/basic.ics",
        "owa/calendar/4a7c19e0b35d42f8a6c0@example.edu/calendar.ics",
        "ics/Zq8mW2xK5nRt/rooms.ics",
    ],
)
def test_a_feeds_address_with_a_token_is_refused_and_not_stored(campus, path):
    campus.set(tables=feeds.feed(f"https://example.edu/{path}"))
    with pytest.raises(BadInput, match="url_env") as refusal:
        campus.load()
    assert (path in str(refusal.value), campus.timetable.campus.feeds) == (False, {})


def test_a_feeds_plain_address_is_taken(campus):
    url = "https://example.edu/25live/data/example2025/run?space_query_id=123456"
    campus.set(tables=feeds.feed(url, "25live"))
    assert campus.load().timetable.campus.feeds["events"].url == url


def test_the_api_the_metrics_and_the_import_give_the_same_doubts(campus, capsys):
    campus.set(complete="false")
    campus.load(sections(*CLASSES, "2025-fall,STA,7,1,M,21:00,23:30,SCI,101,1OO"))
    printed = capsys.readouterr().out
    with in_process(campus.store.folder) as api:
        doubts = api.get("/v1/doubts?days=1").json()["doubts"]
        of_room = api.get("/v1/doubts?days=1&room_id=sci 101").json()["doubts"]
        assert set(ask(api)["warnings"]) == {each["warning"] for each in of_room}
        counted = [
            metric(api, "roomcast_doubts", cause=c) for c in ("unclear", "laboratory", "stale")
        ]
        assert (counted, metric(api, "roomcast_rooms_in_doubt")) == ([1, 2, 0], 5)
    assert all(each["evidence"] in printed for each in doubts)
    (timed,) = (each for each in doubts if each["has_times"])
    assert json.dumps(timed).count("STA 7, in row 5, is broken") == 1
    facts = [timed[key] for key in ("rooms", "cause", "source", "start", "end")]
    times = ["2025-09-08T20:45:00-04:00", "2025-09-08T23:40:00-04:00"]
    assert facts == [["SCI-101"], "unclear", "2025-fall", *times]


@pytest.mark.parametrize("place", [{"room_id": "SCI-101"}, {"zone": "ahu 1"}, {"building": "SCI"}])
def test_full_air_gives_design_airflow_and_runs_the_fans_even_in_a_closure(campus, place):
    night = {"start": "2025-09-08T23:00", "end": "2025-09-09T04:00"}
    with in_process(campus.store.folder) as api:
        put(api, "snow", **CLOSED)
        put(api, "air", **place, **night, full_air=True).raise_for_status()
        answer = ask(api, at="2025-09-09T03:00")
        assert {key: answer[key] for key in DESIGN} == DESIGN | {"valid": True}
        assert [ask(api, "AHU-1", f"2025-09-09T0{hour}:00")["run"] for hour in (3, 4)] == [
            True,
            False,
        ]


def test_a_closure_leaves_open_the_rooms_that_it_excepts(campus):
    with in_process(campus.store.folder) as api:
        assert put(api, "snow", **CLOSED, **{"except": ["SCI-999"]}).status_code == 404
        stored = put(api, "snow", **CLOSED, **{"except": ["sci 102"]}).json()
        found = [
            ask(api, room, "2025-09-08T11:30")["design_headcount"]
            for room in ("SCI-101", "SCI-102")
        ]
    assert (stored["except"], found) == (["SCI-102"], [0, 93])


def test_shortening_a_closure_sets_aside_no_later_booking(campus):
    with in_process(campus.store.folder) as api:
        assert put(api, "snow", **CLOSED).is_success
    campus.load(events=events("101,2025-09-09,18:00,22:00,30"))
    with in_process(campus.store.folder) as api:
        assert put(api, "snow", **CLOSED | {"end": "2025-09-11T00:00"}).is_success
        assert ask(api, at="2025-09-09T19:00")["upper_headcount"] == 30
        assert ask(api, at="2025-09-10T09:20")["upper_headcount"] == 0


def test_a_class_that_the_calendar_moves_into_a_closure_gets_its_air(campus):
    with in_process(campus.store.folder) as api:
        assert put(api, "snow", **CLOSED).is_success
    campus.set(tables='[follows]\n2025-09-09 = "M"')
    campus.load()
    assert asked(campus, "SCI-102", "2025-09-09T11:20")["upper_headcount"] == 71


def test_full_air_stays_with_its_rooms_when_their_zone_is_renamed(campus):
    span = {"start": "2025-09-09T18:00", "end": "2025-09-09T20:00"}
    with in_process(campus.store.folder) as api:
        assert put(api, "smoke", zone="AHU-1", full_air=True, **span).is_success
    campus.load(rooms=ROOMS.replace("AHU-1", "AHU-9"))
    assert asked(campus, "SCI-101", "2025-09-09T19:00")["outdoor_air_cfm"] == 1014


def test_without_a_time_zone_fans_run_and_an_override_needs_an_offset(campus):
    campus.write("campus.toml", "timetable_complete = true")
    campus.load()
    span = {"start": "2025-09-09T18:00", "end": "2025-09-09T20:00"}
    with in_process(campus.store.folder) as api:
        assert put(api, "talk", room_id="SCI-101", headcount=25, **span).status_code == 422
        assert ask(api, "AHU-1", "2025-09-08T22:30-04:00")["run"]


def test_accepting_holds_does_not_end_the_doubt_of_an_update_that_was_not_stored(campus):
    campus.store.unstored.mark(["2025-fall"])
    for names in (None, ["2025-fall"]):
        sources("accept", names, store=campus.store.folder)
    assert_design(asked(campus, "SCI-101", "2025-09-09T15:00"), "update_not_stored")
    campus.load(sections(*CLASSES))
    assert asked(campus, "SCI-101", "2025-09-09T15:00")["valid"]


def test_nor_does_withdrawing_its_terms_dates(campus):
    campus.load(sections("2026-spring,BIO,101,1,MWF,09:00,09:50,SCI,101,82"))
    campus.store.unstored.mark(["2025-fall"])
    campus.write("campus.toml", 'timezone = "America/New_York"')
    campus.load()
    assert campus.store.unstored.names() == ["2025-fall"]


@pytest.mark.parametrize("at", ["1970-01-01T00:03Z", "2021-03-01T00:03", "2106-02-07T06:28Z"])
def test_a_sensor_whose_clock_is_reset_raises_the_air(campus, at):
    with in_process(campus.store.folder) as api:
        assert "sensor's clock" in post(api, {"room_id": "SCI-101", "at": at, "headcount": 55}).text
        assert ask(api)["design_headcount"] == 72


def test_a_stretch_of_readings_from_the_future_is_no_history(campus):
    with in_process(campus.store.folder) as api:
        assert post(api, *every(10, "2026-09-01T09:00", 3, headcount=55)).status_code == 422
        assert ask(api)["design_headcount"] == 72


def test_a_stretch_of_old_readings_is_history(campus):
    with in_process(campus.store.folder) as api:
        post(api, *every(10, "2025-09-01T09:00", 3, headcount=55)).raise_for_status()
        assert ask(api)["basis"] != "live_count"


def test_readings_do_not_queue_behind_a_locked_database(campus, monkeypatch, caplog):
    monkeypatch.setattr("occupancy.storage.database.connection._SQLITE_WAIT_SECONDS", 1)
    monkeypatch.setattr("service.state.live._WAIT_SECONDS", 0.5)
    with in_process(campus.store.folder) as api:
        reading = {"room_id": "SCI-101", "at": iso(api.clock())}
        post(api, reading | {"headcount": 1}).raise_for_status()
        with closing(sqlite3.connect(campus.store.folder / "roomcast.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            replies = [post(api, reading | {"headcount": people}) for people in (2, 55)]
        reasons = [str(vars(each)) for each in caplog.records if each.msg == "storage_failed"]
        assert ["is locked" in each for each in reasons] == [True, False]
        assert (replies[1].status_code, ask(api)["design_headcount"]) == (503, 72)
