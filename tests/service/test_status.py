"""What /v1/rooms, /v1/model and the metrics say of the sources and the counters."""

import datetime as dt
import re
from dataclasses import replace
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from occupancy.model.counters import CounterDoubt
from occupancy.storage.store import Store
from tests import campuses
from tests.running import run
from tests.service.in_process import in_process

ROOT = Path(__file__).resolve().parents[2]
DAY = 86_400


def series(client, name):
    """A metric's values, by the values of its labels in alphabetical order of their names."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return {tuple(v for _, v in sorted(each.labels.items())): each.value for each in samples}


def test_a_source_ages_goes_stale_and_stops_alarming_when_its_term_is_over(api):
    def source():
        return api.get("/v1/model").json()["timetable"]["sources"][0]

    term, age = ("term", "2025-fall"), 9.5 * 3600
    assert source().items() >= {"name": "2025-fall", "stale": False, "age_seconds": age}.items()
    assert series(api, "roomcast_source_age_seconds") == {term: age}
    # 120 whole days after the export's, in which the clocks go back an hour.
    assert series(api, "roomcast_source_fresh_seconds") == {term: 121 * DAY + 3600 - age}
    api.clock.advance(days=122)
    assert (source()["stale"], source()["current"]) == (True, False)
    assert series(api, "roomcast_source_fresh_seconds") == {}
    assert series(api, "roomcast_timetable_age_seconds") == {(): age + 122 * DAY}


def test_held_bookings_are_counted(api, store, tmp_path):
    lines = campuses.SMALL_SECTIONS.splitlines(keepends=True)
    without_a_class = "".join(line for line in lines if ",CHE,201," not in line)
    assert (
        run("import", *campuses.small(tmp_path, without_a_class), "--store", store).returncode == 0
    )
    api.live.follow_store()
    assert series(api, "roomcast_source_held_bookings") == {("term", "2025-fall"): 1}
    assert api.get("/v1/model").json()["timetable"]["sources"][0]["held"] == 1


def test_a_doubted_counter_is_named_with_its_reason(store):
    stored = Store(store)
    doubt = CounterDoubt("stuck", dt.date(2025, 9, 1), "It has read 2 since noon.")
    model = replace(stored.model(1), doubted_counters={"SCI-101": doubt})
    stored.models.promote(stored.add_model(model, {}, {}))
    with in_process(store) as client:
        assert series(client, "roomcast_counter_doubted") == {("stuck", "SCI-101"): 1}
        (listed,) = client.get("/v1/model").json()["doubted_counters"]
        assert (listed["room_id"], listed["cure"]) == ("SCI-101", doubt.cure)


def test_a_stuck_co2_sensor_is_named(api):
    api.live.snapshot = replace(api.live.snapshot, stuck_co2=frozenset({"SCI-102"}))
    assert series(api, "roomcast_co2_stuck") == {("SCI-102",): 1}
    assert api.get("/v1/model").json()["stuck_co2"] == ["SCI-102"]


def test_a_store_that_was_only_imported_is_ready_and_answers(tmp_path):
    assert run("import", *campuses.small(tmp_path), "--store", tmp_path / "store").returncode == 0
    with in_process(tmp_path / "store") as client:
        assert client.get("/readyz").json() == {"status": "ready", "model_version": ""}
        assert client.get("/v1/model").json()["timetable"]["rooms"] == 4
        enrolled = client.post("/v1/predict", json={"room_capacity": 60, "enrollment": 39}).json()
        unknown = client.post("/v1/predict", json={"room_capacity": 60}).json()
        assert (enrolled["valid"], enrolled["upper_headcount"]) == (True, 40)
        assert (unknown["valid"], unknown["upper_headcount"]) == (False, 60)


def test_a_room_is_listed_with_its_design_air_and_its_sources(api):
    rooms = {room["room_id"]: room for room in api.get("/v1/rooms").json()["rooms"]}
    assert rooms["SCI-101"]["design_outdoor_air_cfm"] == 7.5 * 60 + 0.06 * 1000
    assert rooms["SCI-101"]["sources"] == ["2025-fall"]
    assert None not in [value for room in rooms.values() for value in room.values()]


def test_every_metric_is_in_the_manual_and_every_alert_names_one_that_exists(api):
    api.get("/healthz")
    names = set(re.findall(r"^# TYPE roomcast_(\w+)", api.get("/metrics").text, re.MULTILINE))
    names = {name for name in names if not name.endswith("_created")}
    names |= {"publisher_up", "publisher_backlog", "publisher_restarts_total"}
    manual = (ROOT / "docs/operations.md").read_text()
    assert {name for name in names if f"`{name}`" not in manual} == set()
    (group,) = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_text())["groups"]
    alerted = re.findall(r"roomcast_(\w+)", " ".join(rule["expr"] for rule in group["rules"]))
    assert set(alerted) - names == set()
