"""Readings over HTTP. On Monday at 09:30, SCI-101 has a class of 40 and SCI-102 is vacant."""

import json

import pytest

from service.changes import reading_schemas as schemas
from service.changes.readings import take_readings
from tests.running import AS_WRITER
from tests.sensing import every, now_in, post, sense

AT = "2025-09-08T09:25"


def listed(api, **query):
    return api.get("/v1/counts", params={"room_id": "SCI-101"} | query).json()["counts"]


def delete(api, **query):
    return api.delete("/v1/counts", params={"room_id": "SCI-101"} | query, headers=AS_WRITER)


@pytest.mark.parametrize(
    ("reading", "basis", "design_headcount"),
    [
        ({"headcount": 70}, "live_count", 91),
        ({"co2_ppm": 1650.4}, "live_co2", 52),
        ({"motion": True}, "live_motion", 6),
        ({"motion": 1, "co2_ppm": 900, "headcount": None}, "live_motion", 6),
    ],
)
def test_each_kind_of_reading_raises_a_vacant_room(api, reading, basis, design_headcount):
    sense(api, "sci 102", **reading)
    found = now_in(api, "SCI-102")
    assert (found["basis"], found["design_headcount"]) == (basis, design_headcount)
    assert found["occupied"] and found["valid"]


def test_quiet_sensors_lower_nothing(api):
    before = now_in(api)
    sense(api, headcount=0, co2_ppm=410, motion=False)
    assert now_in(api) == before


def test_a_batchs_good_readings_are_stored_and_its_bad_ones_named(api):
    good = {"room_id": "SCI-101", "at": AT, "headcount": 70}
    changes = [
        {"room_id": "SCI-102", "headcount": -1},
        {"room_id": "NO-1"},
        {"at": "2199-01-01T10:00"},
        {"at": "Monday"},
        {"headcount": 5000},
        {"headcount": None},
        {"headcount": None, "co2_ppm": 0.2},
        {"headcount": None, "motion": "perhaps"},
    ]
    response = post(api, *(good | change for change in changes), 7, good)
    fields = ["headcount", "room_id", "at", "at", "headcount", "headcount", "co2_ppm", "motion"]
    expected = [f"counts[{index}].{field}" for index, field in enumerate(fields)] + ["counts[8]"]
    assert response.status_code == 422
    assert [error["field"] for error in response.json()["errors"]] == expected
    assert "Stored 1 of 10" in response.json()["detail"]
    assert (now_in(api)["upper_headcount"], len(listed(api))) == (70, 1)


@pytest.mark.parametrize(
    "fault", [{"co2_ppm": 0}, {"co2_ppm": "x"}, {"temperature": 21}, {"outdoor_air_ls": 1.7e308}]
)
def test_one_failed_sensor_does_not_lose_the_count_beside_it(api, fault):
    assert post(api, {"room_id": "SCI-101", "at": AT, "headcount": 70} | fault).status_code == 422
    assert now_in(api)["upper_headcount"] == 70


def test_a_body_from_mqtt_is_taken_the_same_way(api):
    body = json.dumps({"counts": [{"room_id": "SCI-101", "at": AT, "co2_ppm": 1700}, {"at": 1}]})
    intake = take_readings(body.encode(), api.live)
    assert (intake.accepted, intake.refused[0].field) == (1, "counts[1].at")
    assert now_in(api)["basis"] == "live_co2"


def test_a_dry_run_shows_the_effect_and_stores_nothing(api):
    reply = post(api, {"room_id": "SCI-101", "at": AT, "headcount": 70}, dry_run=True).json()
    (effect,) = reply["effects"]
    assert (effect["design_headcount_before"], effect["design_headcount"]) == (52, 91)
    assert (listed(api), now_in(api)["design_headcount"]) == ([], 52)


def test_readings_are_listed_as_they_can_be_posted(api, monkeypatch):
    post(
        api, *every(5, "2025-09-08T09:00", 3, headcount=9), *every(5, AT, 1, motion=1, co2_ppm=600)
    )
    found = listed(api)
    last = {"room_id": "SCI-101", "at": f"{AT}:00-04:00", "co2_ppm": 600, "motion": True}
    assert (len(found), found[-1]) == (4, last)
    assert post(api, *found).json() == {"accepted": 4}
    assert listed(api, **{"from": "2025-09-08T09:05", "to": "2025-09-08T09:10"}) == found[1:3]
    assert listed(api, to="2025-09-08", kind="headcount") == found[:3]

    monkeypatch.setattr(schemas, "MAX_LISTED", 3)
    page = api.get("/v1/counts?room_id=SCI-101").json()
    assert page["counts"] + listed(api, **{"from": page["next_from"]}) == found


def test_a_deleted_count_stops_raising_at_once(api):
    post(api, *every(5, "2025-09-08T09:20", 1, headcount=60), *every(5, AT, 1, headcount=200))
    assert delete(api, **{"from": AT}, dry_run=True).json() == {"deleted": 1}
    assert now_in(api)["upper_headcount"] == 200
    assert delete(api, **{"from": AT}).json() == {"deleted": 1}
    assert now_in(api)["upper_headcount"] == 60


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"form": "2025-09-09"}, 422),
        ({"from": ""}, 422),
        ({"from": "2025-09-09", "to": "2025-09-08"}, 422),
        ({"from": "2025-09-011"}, 422),
        ({"from": "2025-09-08-04:00"}, 422),
        ({"room_id": "SCI-1O1"}, 404),
    ],
    ids=str,
)
def test_a_mistyped_deletion_deletes_nothing(api, query, status):
    sense(api, headcount=5)
    assert (delete(api, **query).status_code, len(listed(api))) == (status, 1)


def test_deleting_needs_the_write_key(api):
    assert api.delete("/v1/counts?room_id=SCI-101").status_code == 401


def test_a_co2_sensor_that_is_stuck_high_is_reported_until_it_recovers(api):
    post(api, *every(15, "2025-09-08T00:00", 39, co2_ppm=1900))
    assert "co2_stuck" not in now_in(api)["warnings"]
    post(api, *every(15, "2025-09-07T21:00", 12, co2_ppm=1900))
    found = now_in(api)
    assert (found["basis"], "co2_stuck" in found["warnings"]) == ("live_co2", True)
    assert [each["room_id"] for each in api.get("/v1/audit").json()["stuck_co2"]] == ["SCI-101"]
    api.clock.advance(minutes=1)
    sense(api, co2_ppm=500)
    assert api.live.snapshot.stuck_co2 == set()


@pytest.mark.parametrize(
    ("path", "batch"), [("/v1/counts", "counts"), ("/v1/predict/batch", "classes")]
)
def test_an_item_sent_without_its_batch_is_told_how_to_wrap_it(api, path, batch):
    errors = api.post(path, json={"room_id": "SCI-101"}, headers=AS_WRITER).json()["errors"]
    messages = {each["field"]: each["message"] for each in errors}
    assert messages["room_id"].endswith(f'Send {{"{batch}": [{{"room_id": ...}}]}}.')
