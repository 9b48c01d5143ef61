"""The audit of the small campus. SCI is declared complete, and L/L CM is on trial."""

import csv
import json
import shutil

import pytest

from tests import campuses
from tests.running import AS_WRITER
from tests.sensing import every, post, sense, serve_for
from tests.service.in_process import in_process
from training.cli.sensors import audit

MONDAY = {"from": "2025-09-08", "to": "2025-09-08"}


def audited(api, **query):
    return api.get("/v1/audit", params=MONDAY | query).raise_for_status().json()


def brief(findings, *keys):
    return [(f["room_id"], f["start"][11:16], f["end"][11:16], *map(f.get, keys)) for f in findings]


@pytest.fixture(scope="module")
def monday(small_store, tmp_path_factory):
    """Served from 08:00 to 21:00, with the day's readings sent only the next morning."""
    store = shutil.copytree(small_store, tmp_path_factory.mktemp("audited") / "store")
    with in_process(store, "2025-09-08T08:00-04:00") as api:
        serve_for(api, minutes=13 * 60)
    with in_process(store, "2025-09-09T06:00-04:00") as api:
        post(
            api,
            *every(10, "2025-09-08T09:00", 5, headcount=58),
            *every(10, "2025-09-08T09:50", 1, headcount=0),
            *every(10, "2025-09-08T19:00", 6, headcount=110),
            *every(10, "2025-09-08T20:00", 1, headcount=2),
            *every(10, "2025-09-08T22:00", 1, headcount=99),
            *every(10, "2025-09-08T15:00", 3, "SCI-102", co2_ppm=1700),
            *every(10, "2025-09-08T15:30", 1, "SCI-102", co2_ppm=1600),
            *every(10, "2025-09-08T18:00", 3, "SCI-102", motion=True),
            *every(10, "2025-09-08T18:00", 3, "L-L-CM-115", headcount=25),
        ).raise_for_status()
        api.store = store
        yield api


def test_shortfalls_are_found_in_class_and_out_of_it(monday):
    assert brief(audited(monday)["shortfalls"], "design_headcount", "headcount", "booked") == [
        ("SCI-101", "09:00", "09:50", 52, 58, True),
        ("SCI-101", "19:00", "20:00", 8, 110, False),
    ]


def test_use_with_no_booking_is_found_by_each_kind_of_sensor(monday):
    assert brief(audited(monday)["unbooked_use"], "sensor", "headcount") == [
        ("L-L-CM-115", "18:00", "18:35", "headcount", 25),
        ("SCI-101", "19:00", "20:00", "headcount", 110),
        ("SCI-102", "15:00", "15:30", "co2_ppm", 0),
        ("SCI-102", "18:00", "18:35", "motion", 0),
    ]


def test_every_hour_is_counted(monday):
    found = audited(monday)
    assert sum(found["hours_by_basis"].values()) == pytest.approx(4 * 24, abs=0.001)
    assert found["hours_by_basis"]["no_service"] == 4 * 11
    measured_minutes = (65 + 75 + 15) + 45 + 35
    assert found["unmeasured_hours"] == pytest.approx(96 - measured_minutes / 60, abs=0.001)
    assert brief(found["co2_exceedances"], "peak_ppm", "limit_ppm", "readings") == [
        ("SCI-102", "15:00", "15:30", 1700, 1600, 3)
    ]


def test_a_building_on_trial_shows_what_would_have_happened(monday):
    found = audited(monday, building="l/l cm")
    (trial,) = found["on_trial"]
    assert (found["rooms"], found["shortfalls"], trial["hours"]) == (1, [], 13)
    assert brief(trial["shortfalls"], "design_headcount", "headcount") == [
        ("L-L-CM-115", "18:00", "18:35", 4, 25)
    ]
    assert trial["watched_hours"] == pytest.approx(35 / 60, abs=0.001)
    assert audited(monday, building="Science Hall")["on_trial"] == []


@pytest.mark.parametrize(
    ("query", "status"),
    [({"building": "SC1"}, 404), ({"from": "2030-01-01"}, 422), ({"bulding": "SCI"}, 422)],
    ids=str,
)
def test_a_mistyped_question_is_not_answered_with_an_empty_audit(monday, query, status):
    assert monday.get("/v1/audit", params=query).status_code == status


def test_the_command_gives_the_same_as_json_csv_and_a_page(monday, tmp_path, capsys):
    days = {"first": MONDAY["from"], "last": MONDAY["to"], "store": monday.store}
    audit(as_json=True, out=tmp_path / "a.csv", **days)
    assert json.loads(capsys.readouterr().out) == audited(monday)
    with (tmp_path / "a.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["headcount"] for row in rows if row["finding"] == "shortfall"] == ["58", "110"]
    audit(out=tmp_path / "a.html", **days)
    for text in (capsys.readouterr().out, (tmp_path / "a.html").read_text()):
        assert "1 in a class or booking, and 1 outside one" in text
        assert "verified" not in text.lower()


def test_past_days_are_the_same_after_a_refit_an_import_and_a_restart(monday, tmp_path):
    store = shutil.copytree(monday.store, tmp_path / "store")
    sections = campuses.SMALL_SECTIONS.replace(",50,39", ",70,69")
    sections += "2025-fall,PHY,1,1,M,19:00,20:00,SCI,101,120,110\n"
    sections += "2025-fall,PHY,2,1,M,19:00,20:00,NEW,1,20,10\n"
    rooms = campuses.SMALL_ROOMS.replace("40,AHU-1,lecture_classroom", "90,AHU-1,classroom")
    campuses.fitted(campuses.small(tmp_path, sections, rooms), store)
    with in_process(store, "2025-09-10T06:00-04:00") as restarted:
        serve_for(restarted, minutes=10)
        assert "NEW-1" in restarted.live.snapshot.planner.timetable.rooms
        assert audited(restarted) == audited(monday)


def test_a_live_count_is_held_against_what_was_served_before_it(api):
    serve_for(api, minutes=1)
    sense(api, "SCI-102", headcount=70)
    assert len(audited(api)["shortfalls"]) == 1


def test_an_operators_booking_explains_a_crowd(api):
    booking = {"room_id": "SCI-102", "start": "2025-09-08T09:30", "end": "2025-09-08T11:00"}
    api.put("/v1/overrides/a", json=booking | {"headcount": 30}, headers=AS_WRITER)
    serve_for(api, minutes=20)
    post(api, *every(5, "2025-09-08T09:35", 2, "SCI-102", headcount=35))
    found = audited(api)
    assert (found["shortfalls"], found["unbooked_use"]) == ([], [])
