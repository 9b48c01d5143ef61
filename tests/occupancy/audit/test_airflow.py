"""Measured outdoor air against the record. AHU-1 serves SCI-101 and SCI-102."""

from collections import Counter

import pytest

from occupancy.sensors.readings import AIRFLOW
from occupancy.storage.database import Database
from tests import air_handlers
from tests.campuses import SMALL_SETTINGS
from tests.running import AS_WRITER
from tests.sensing import iso, now_in, post, serve_for
from tests.service.in_process import in_process
from training.cli.importing import import_files


@pytest.mark.parametrize(("kind", "right"), air_handlers.RIGHT_VERDICTS.items())
def test_each_air_handler_gets_its_verdict(kind, right):
    verdicts = Counter(air_handlers.verdict_on(kind, seed) for seed in range(40))
    assert verdicts[right] >= 38
    assert right != "follows" or not verdicts["short"]


def measure(api, minutes, cfm_of, **place):
    """Every five minutes, a reading that depends on what is asked."""
    path = f"zones/{place['zone']}" if "zone" in place else f"rooms/{place['room_id']}"
    for _ in range(minutes // 5):
        serve_for(api, minutes=5)
        cfm = cfm_of(api.get(f"/v1/{path}/forecast").json()["outdoor_air_cfm"])
        post(api, {**place, "at": iso(api.clock()), "outdoor_air_cfm": cfm}).raise_for_status()


def test_a_room_that_is_short_is_in_the_audit_and_comes_first(store):
    with in_process(store, "2025-09-08T08:50-04:00") as api:
        before = api.get("/v1/rooms/SCI-101/schedule").json()["periods"]
        measure(api, 60, lambda asked: 0.3 * asked, room_id="SCI-101")
        assert api.get("/v1/rooms/SCI-101/schedule").json()["periods"] == before
        (found,) = api.get("/v1/audit").json()["airflow"]
        assert (found["room_id"], found["verdict"], len(found["short_runs"])) == (
            "SCI-101",
            "short",
            1,
        )
        overview = api.get("/").text
        assert 0 < overview.find("Short of air") < overview.find("Not set up") % len(overview)
        assert "Measured outdoor air" in api.get("/rooms/SCI-101").text
        assert "SCI-101: <b>short</b>" in api.get("/commissioning").text


@pytest.mark.parametrize(
    ("cfm_of", "verdict"),
    [(lambda asked: asked, "follows"), (lambda _: 200, "short"), (lambda _: 900, "unknown")],
)
def test_a_zones_test_gives_full_air_for_half_an_hour_and_then_a_verdict(store, cfm_of, verdict):
    with in_process(store, "2025-09-08T14:00-04:00") as api:
        measure(api, 20, cfm_of, zone="AHU-1")
        assert api.post("/zones/AHU-1").status_code == 401
        assert "The test runs until" in api.post("/zones/AHU-1", headers=AS_WRITER).text
        assert now_in(api)["outdoor_air_cfm"] == 510
        measure(api, 35, cfm_of, zone="AHU-1")
        assert now_in(api)["basis"] == "vacant"
        page = api.get("/zones/AHU-1").text
        assert f"Verdict: {verdict}." in page and "Measured outdoor air" in page
        assert f"<b>{verdict}</b>. It got" in api.get("/commissioning").text


def test_a_zone_has_only_airflow_and_must_be_known(store):
    with in_process(store) as api:
        at = {"at": iso(api.clock())}
        bad = ({"zone": "AHU-1", "headcount": 3}, {"zone": "AHU-9", "outdoor_air_ls": 5})
        replies = [post(api, at | each) for each in (*bad, {"outdoor_air_cfm": 5})]
        assert [each.status_code for each in replies] == [422] * 3
        assert "AHU-1" in replies[1].text


@pytest.mark.parametrize(
    ("text", "settings", "place"),
    [
        ("timestamp,zone,outdoor_air_cfm\n{},ahu 1,212\n", "", "zone:AHU-1"),
        ("timestamp,building,room,outdoor_air_ls\n{},SCI,101,100\n", "", "SCI-101"),
        (
            "timestamp,AHU1.OA\n{},100 L/s\n",
            '[points]\n"AHU1.OA" = { zone = "AHU-1", kind = "outdoor_air_ls" }',
            "zone:AHU-1",
        ),
    ],
)
def test_airflow_is_read_from_files_in_either_unit(store, text, settings, place):
    (path := store.with_name("trend.csv")).write_text(text.format("2025-09-08 09:20"))
    (campus := store.with_name("campus.toml")).write_text(SMALL_SETTINGS + settings)
    import_files(counts=[str(path)], campus=campus, store=store)
    (stored,) = Database(store).readings.of_room(place, AIRFLOW)
    assert stored.values.tolist() == [212]
