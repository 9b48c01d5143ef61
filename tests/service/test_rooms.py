import csv

import pytest

from tests.running import serving

MONDAY = "2025-09-08T09:10"


def test_a_room_is_answered_alike_by_post_get_and_any_spelling(small):
    found = small.post("/v1/forecast", json={"room_id": "SCI-101", "at": MONDAY}).json()
    expected = {"design_headcount": 52, "outdoor_air_cfm": 450, "occupied": True, "valid": True}
    assert found.items() >= (expected | {"valid_until": "2025-09-08T09:25:00-04:00"}).items()
    for name in ("SCI-101", "sci-0101", "Science Hall 101"):
        for at in (MONDAY, "2025-09-08T13:10Z", "2025-09-08T15:10+02:00"):
            assert small.get(f"/v1/rooms/{name}/forecast?at={at}").json() == found


def test_a_vacant_room_keeps_the_area_part_of_its_air(small):
    found = small.get("/v1/rooms/SCI-101/forecast?at=2025-09-08T03:00").json()
    assert (found["basis"], found["design_headcount"], found["outdoor_air_cfm"]) == (
        "vacant",
        0,
        60,
    )


def test_a_server_in_another_time_zone_gives_the_same_answers(small, store):
    days = ("2025-03-09", "2025-11-02", "2025-11-03")
    paths = [f"/v1/rooms/SCI-101/schedule?date={day}" for day in days]
    with serving(store, TZ="Pacific/Auckland") as far:
        assert [far.get(path).json() for path in paths] == [small.get(p).json() for p in paths]


def test_the_schedule_is_the_same_in_json_and_csv(small):
    path = "/v1/rooms/SCI-102/schedule?date=2025-09-09"
    periods = [(p["start"][11:16], p["upper_headcount"]) for p in small.get(path).json()["periods"]]
    assert periods == [("00:00", 0), ("07:00", 4), ("12:45", 15), ("14:25", 4), ("22:00", 0)]
    rows = csv.DictReader(small.get(path, headers={"Accept": "text/csv"}).text.splitlines())
    assert [(row["start"][11:16], int(row["upper_headcount"])) for row in rows] == periods


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/v1/rooms/SCI-103/forecast", 404, "Did you mean SCI-10"),
        ("/v1/zones/AHU-2/forecast", 404, "AHU-1"),
        ("/v1/rooms/SCI-101/forecast?at=2025-02-30T10:00", 422, "at: "),
        ("/v1/rooms/SCI-101/forecast?at=2025-03-09T02:30", 422, "clocks skip"),
        ("/v1/rooms/SCI-101/forecast?time=10:00", 422, "time"),
        ("/v1/rooms/SCI-101/schedule?date=9999-12-31", 422, "year"),
        ("/v1/predict", 405, "/docs"),
    ],
)
def test_an_error_names_the_cause_and_is_never_valid(small, path, status, words):
    response = small.get(path)
    assert (response.status_code, response.json()["valid"]) == (status, False)
    assert words in response.json()["detail"]
