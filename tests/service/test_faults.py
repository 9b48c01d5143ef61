"""A fault of Roomcast's own gives a full room, since a BMS may keep its last value on an error."""

import pytest

from occupancy.forecast.planner import Planner
from occupancy.model.fitted import Model
from tests.service.in_process import in_process


def fail(*_):
    raise ZeroDivisionError("a secret of the code")


@pytest.fixture(params=[(Model, "forecast"), (Planner, "_day")], ids=["model", "planner"])
def faulty(request, store, monkeypatch):
    monkeypatch.setattr(*request.param, fail)
    with in_process(store) as client:
        yield client


def assert_full(answer, seats):
    assert (answer["basis"], answer["valid"]) == ("fallback", False)
    assert (answer["upper_headcount"], "fault" in answer["warnings"]) == (seats, True)


def test_a_room_is_answered_as_full_and_the_fault_is_logged(faulty, caplog):
    asked = faulty.post("/v1/forecast", json={"room_id": "SCI-101"})
    for response in (asked, faulty.get("/v1/rooms/SCI-101/forecast")):
        assert response.status_code == 200
        assert_full(response.json(), 60)
        assert response.json()["valid_until"] == "2025-09-08T09:31:00-04:00"
    assert "ZeroDivisionError" in caplog.text


def test_a_total_counts_each_room_as_full(faulty):
    total = faulty.get("/v1/zones/AHU-1/forecast").raise_for_status().json()
    assert (total["valid"], total["upper_headcount"]) == (False, 60 + 40)


def test_a_schedule_is_full_all_day(faulty):
    (period,) = faulty.get("/v1/rooms/SCI-101/schedule").raise_for_status().json()["periods"]
    assert_full(period, 60)
    assert (period["start"][:16], period["end"][:16]) == ("2025-09-08T00:00", "2025-09-09T00:00")


def test_a_class_is_answered_as_full_or_as_all_who_are_enrolled(api, monkeypatch):
    monkeypatch.setattr(Model, "forecast", fail)
    assert_full(api.post("/v1/predict", json={"room_capacity": 80}).json(), 80)
    classes = [{"room_capacity": 30, "enrollment": 10}, {"room_capacity": 30, "enrollment": 99}]
    results = api.post("/v1/predict/batch", json={"classes": classes}).json()["results"]
    assert_full(results[0], 30)
    assert [results[1][key] for key in ("valid", "design_headcount")] == [True, 130]
    assert "fault" in results[1]["warnings"]


def test_any_other_fault_is_a_503_that_is_counted_and_tells_nothing(api, monkeypatch):
    monkeypatch.setattr(api.live, "stored_overrides", fail)
    response = api.get("/v1/overrides", headers={"X-Request-Id": "bms-8"})
    assert (response.status_code, response.json()["valid"]) == (503, False)
    assert (response.headers["x-request-id"], "secret" in response.text) == ("bms-8", False)
    assert 'route="/v1/overrides",status="503"' in api.get("/metrics").text
