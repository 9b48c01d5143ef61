"""Zones, buildings and the whole campus over HTTP, on the small campus."""

import datetime as dt
import subprocess
from pathlib import Path

import pytest

from occupancy.forecast.planner import Planner
from tests.running import AS_WRITER, free_port, program, serving

NIGHT = "2025-09-08T03:00"


def test_a_total_counts_a_doubtful_room_as_full_and_stays_valid(api):
    building = api.get("/v1/buildings/science hall/forecast").json()
    assert (building["name"], building["valid"], building["rooms_at_full_air"]) == ("SCI", True, 1)
    assert building["design_headcount"] == 52 + 6 + 24
    assert building["outdoor_air_cfm"] == pytest.approx(
        sum(room["outdoor_air_cfm"] for room in building["rooms"]), abs=0.2
    )
    assert (building["run"], building["minutes_to_next_run"]) == (True, 0)


def test_a_laboratorys_zone_runs_all_night(api):
    zone = api.get("/v1/zones/=AHU<b>2/forecast", params={"at": NIGHT}).json()
    assert (zone["valid"], zone["occupied"], zone["run"]) == (False, True, True)
    assert zone["minutes_to_next_run"] == 0


@pytest.mark.parametrize("path", ["zones/ahu 1", "buildings/L/L CM"])
def test_run_times_keep_the_campus_clock_across_a_clock_change(api, path):
    found = api.get(f"/v1/{path}/schedule", params={"date": "2025-11-01", "days": 2}).json()
    assert found["runs"] == [
        {"start": "2025-11-01T07:00:00-04:00", "end": "2025-11-01T22:00:00-04:00"},
        {"start": "2025-11-02T07:00:00-05:00", "end": "2025-11-02T22:00:00-05:00"},
    ]


@pytest.mark.parametrize(
    "asked", [{"params": {"format": "csv"}}, {"headers": {"Accept": "text/csv"}}]
)
def test_run_times_come_as_csv_in_which_a_name_stays_text(api, asked):
    assert api.get("/v1/zones/=AHU<b>2/schedule", **asked).text.splitlines() == [
        "name,start,end",
        "'=AHU<b>2,2025-09-08T00:00:00-04:00,2025-09-09T00:00:00-04:00",
    ]


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("zones/AHU-1/schedule?days=14", 200),
        ("zones/AHU-1/schedule?days=15", 422),
        ("zones/AHU-1/schedule?days=0", 422),
        ("zones/AHU-1/schedule?date=9999-12-31", 422),
        ("zones/AHU-1/schedule?day=2025-09-08", 422),
        ("zones/AHU-9/schedule", 404),
        ("buildings/ART/schedule", 404),
        ("rooms/forecast?at=noon", 422),
    ],
)
def test_questions_have_limits(api, url, status):
    assert api.get(f"/v1/{url}").status_code == status


def test_one_request_gives_each_room_its_own_answer(api):
    found = api.get("/v1/rooms/forecast", params={"at": NIGHT}).json()
    room_ids = [room["room_id"] for room in api.get("/v1/rooms").json()["rooms"]]
    each = [api.get(f"/v1/rooms/{one}/forecast", params={"at": NIGHT}).json() for one in room_ids]
    assert found == {"at": "2025-09-08T03:00:00-04:00", "rooms": each}


def test_a_fault_of_ours_keeps_the_fan_running(api, monkeypatch):
    monkeypatch.setattr(Planner, "_idle", lambda *_: 1 / 0)
    zone = api.get("/v1/zones/AHU-1/forecast", params={"at": "2025-10-08T03:00"}).json()
    assert (zone["valid"], zone["run"], zone["design_headcount"]) == (False, True, 60 + 40)
    assert api.get("/v1/zones/AHU-1/schedule", params={"date": "2025-10-08"}).json()["runs"] == [
        {"start": "2025-10-08T00:00:00-04:00", "end": "2025-10-09T00:00:00-04:00"}
    ]


def test_the_fan_recipe_leaves_it_to_the_time_clock_on_any_failure(store):
    program("jq")

    def printed(url, zone):
        recipe = Path(__file__).parents[2] / "docs/recipes/run.sh"
        return subprocess.run([recipe, url, zone], capture_output=True, text=True).stdout.strip()

    with serving(store) as http:
        url, now = str(http.base_url), dt.datetime.now(dt.UTC)
        assert (printed(url, "AHU-B-2"), printed(url, "AHU-9")) == ("true", "clock")  # a laboratory
        times = {"start": str(now), "end": str(now + dt.timedelta(hours=1))}
        booking = times | {"room_id": "SCI-101", "headcount": 100}
        http.put("/v1/overrides/a", json=booking, headers=AS_WRITER)
        assert printed(url, "AHU-1") == "true"
    assert printed(f"http://127.0.0.1:{free_port()}", "AHU-1") == "clock"
