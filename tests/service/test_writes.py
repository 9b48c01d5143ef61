import datetime as dt

import pytest

from tests import campuses
from tests.running import AS_WRITER, run, serving

SATURDAY = {"room_id": "sci-101", "start": "2025-09-13T09:00", "end": "2025-09-13T17:00"}
AT_TEN = "/v1/rooms/SCI-101/forecast?at=2025-09-13T10:00"


def post_counts(client, *counts):
    batch = [dict(zip(("room_id", "at", "headcount"), each, strict=True)) for each in counts]
    return client.post("/v1/counts", json={"counts": batch}, headers=AS_WRITER)


def test_an_override_applies_at_once_outlasts_a_kill_and_can_be_deleted(store):
    with serving(store) as client:
        client.put("/v1/overrides/fair", json=SATURDAY | {"headcount": 80}, headers=AS_WRITER)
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
    "change",
    [
        {},
        {"headcount": -1},
        {"headcount": 5, "closed": True},
        {"closed": "yes"},
        {"closed": True, "end": "2025-09-13T08:00"},
        {"closed": True, "end": "2025-10-15T09:00"},
    ],
    ids=str,
)
def test_an_impossible_override_is_refused_and_not_stored(small, change):
    response = small.put("/v1/overrides/bad", json=SATURDAY | change, headers=AS_WRITER)
    assert response.status_code == 422
    assert small.get("/v1/overrides").json() == {"overrides": []}


def test_a_fresh_count_raises_the_answer_and_is_a_shortfall(small):
    now = dt.datetime.now(dt.UTC).isoformat()
    assert post_counts(small, ("SCI-102", now, 70)).json() == {"accepted": 1}
    found = small.get("/v1/rooms/SCI-102/forecast").json()
    assert (found["basis"], found["design_headcount"]) == ("live_count", 91)
    assert 'roomcast_shortfalls_total{above="design_headcount"} 1.0' in small.get("/metrics").text


def test_a_refused_batch_names_each_position_and_stores_nothing(small):
    at = "2025-09-13T10:00"
    wrong = [("NO-1", at, 5), ("SCI-101", "2199-01-01T10:00", 5), ("SCI-101", at, 5000)]
    errors = post_counts(small, ("SCI-101", at, 50), *wrong).json()["errors"]
    fields = [error["field"] for error in errors]
    assert fields == ["counts[1].room_id", "counts[2].at", "counts[3].headcount"]
    assert (
        post_counts(small, ("SCI-101", at, -1)).json()["errors"][0]["field"]
        == "counts[0].headcount"
    )
    assert small.get(AT_TEN).json()["basis"] == "vacant"


def test_fit_learns_from_posted_counts_each_once(store, tmp_path):
    counts = [("SCI-101", "2025-09-08T09:25", 31), ("SCI-101", "2025-09-08T12:00", 0)]
    with serving(store) as client:
        assert [post_counts(client, *counts).status_code for _ in "12"] == [200, 200]
    done = run("fit", *campuses.small(tmp_path), "--store", store)
    assert "Read 2 readings from the database" in done.stdout
    assert "1 counted classes" in done.stderr
