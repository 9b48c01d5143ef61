from dataclasses import replace

import pytest

from occupancy.campus.settings.campus import CampusSettings
from tests.running import AS_WRITER, serving

SATURDAY = {"room_id": "sci-101", "start": "2025-09-13T09:00", "end": "2025-09-13T17:00"}
AT_TEN = "/v1/rooms/SCI-101/forecast?at=2025-09-13T10:00"
SNOW_DAY = {"start": "2025-09-08T00:00", "end": "2025-09-09T00:00", "closed": True}


def put(client, body, name="fair"):
    return client.put(f"/v1/overrides/{name}", json=body, headers=AS_WRITER)


def people_now(client):
    rooms = ("SCI-101", "L-L-CM-115")
    return [client.get(f"/v1/rooms/{room}/forecast").json()["upper_headcount"] for room in rooms]


def test_an_override_applies_at_once_outlasts_a_kill_and_can_be_deleted(store):
    with serving(store) as client:
        put(client, SATURDAY | {"headcount": 80})
        assert client.get(AT_TEN).json()["upper_headcount"] == 80
        assert '"event": "override_put"' in client.log()
        client.process.kill()
    with serving(store) as client:
        assert client.get(AT_TEN).json()["basis"] == "override"
        assert client.get("/v1/overrides/fair").json()["start"] == "2025-09-13T09:00:00-04:00"
        statuses = [
            client.delete("/v1/overrides/fair", headers=AS_WRITER).status_code for _ in "12"
        ]
        assert (statuses, client.get(AT_TEN).json()["basis"]) == ([204, 404], "vacant")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({}, "headcount"),
        ({"headcount": -1}, "headcount"),
        ({"headcount": 5, "closed": True}, "headcount"),
        ({"room_id": "SCI-LAB1", "headcount": 8000}, "headcount"),
        ({"closed": "yes"}, "closed"),
        ({"closed": True, "end": "2025-09-13T08:00"}, "end"),
        ({"closed": True, "end": "2025-10-15T09:00"}, "end"),
        ({"closed": True, "building": "SCI"}, "room_id"),
        ({"closed": True, "room_id": ""}, "room_id"),
        ({"headcount": 80, "room_id": None, "building": "SCI"}, "building"),
        ({"closed": True, "id": "another"}, "id"),
    ],
    ids=str,
)
def test_an_impossible_override_is_refused_and_not_stored(api, change, field):
    response = put(api, SATURDAY | change)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, field)
    assert api.get("/v1/overrides").json() == {"overrides": []}


def test_a_booking_may_be_as_large_as_a_count_may(api):
    lab = SATURDAY | {"room_id": "SCI-LAB1"}
    assert [put(api, lab | {"headcount": n}).status_code for n in (340, 341)] == [200, 422]


@pytest.mark.parametrize(
    ("building", "stored", "people"), [("science hall", "SCI", [0, 25]), ("*", "*", [0, 0])]
)
def test_a_closure_may_name_a_building_or_all_of_them(api, building, stored, people):
    assert put(api, SNOW_DAY | {"building": building}).json()["building"] == stored
    assert people_now(api) == people
    api.delete("/v1/overrides/fair", headers=AS_WRITER)
    assert people_now(api) == [40, 25]


def test_a_booking_in_a_closed_building_keeps_its_air(api):
    put(api, SNOW_DAY | {"room_id": "SCI-101", "closed": False, "headcount": 12}, "a-shelter")
    put(api, SNOW_DAY | {"building": "*"}, "snow")
    assert people_now(api) == [12, 0]


@pytest.mark.parametrize("name", ["SCII", "**", "-"])
def test_a_mistyped_building_closes_nothing(api, name):
    assert put(api, SNOW_DAY | {"building": name}).status_code == 404
    assert people_now(api) == [40, 25]


def test_overrides_are_listed_by_start_and_can_be_sent_back_as_they_are(api):
    put(api, SATURDAY | {"headcount": 80}, "a")
    put(api, SNOW_DAY | {"building": "SCI"}, "b")
    listed = api.get("/v1/overrides").json()["overrides"]
    assert [each["id"] for each in listed] == ["b", "a"]
    assert [put(api, each, each["id"]).json() for each in listed] == listed


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (SATURDAY | {"closed": True}, 422),
        ({"building": "*", "start": "2025-09-13T09:00Z", "end": "2025-09-13T17:00Z"}, 422),
        (SATURDAY | {"start": "2025-09-13T09:00Z", "end": "2025-09-13T17:00Z"}, 200),
        (SATURDAY | {"closed": False, "headcount": 80}, 422),
    ],
    ids=["no offset", "campus", "offsets", "booking"],
)
def test_without_a_time_zone_only_a_rooms_closure_with_offsets_is_taken(api, body, status):
    store, timetable = api.live.store, api.live.snapshot.planner.timetable
    with store.locked():
        store.serve_timetable(replace(timetable, campus=CampusSettings()))
    api.live.follow_store()
    response = put(api, {"closed": True} | body)
    if body.get("building"):
        laboratory = api.get("/v1/rooms/SCI-LAB1/forecast?at=2025-09-13T10:00Z").json()
        assert laboratory["basis"] == "fallback"
    assert response.status_code == status
