"""Promotions, damage and outages, while the service answers."""

import json
import resource
import shutil
import socket

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests import campuses
from tests.running import AS_WRITER, Postgres, run, serving, until

MONDAY = "/v1/rooms/SCI-101/forecast?at=2025-09-08T09:10"
BOOKING = {"room_id": "SCI-101", "start": "2025-09-08T09:00", "end": "2025-09-08T12:00"}


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(each.value for each in samples if each.labels.items() >= labels.items())


def everywhere(client, key):
    """The values that new connections get, whichever worker takes them. None may fail."""
    responses = (client.get(MONDAY, headers={"Connection": "close"}) for _ in range(30))
    return {response.raise_for_status().json()[key] for response in responses}


def book(client, headcount):
    return client.put("/v1/overrides/a", json=BOOKING | {"headcount": headcount}, headers=AS_WRITER)


def test_an_empty_store_is_alive_but_not_ready_until_a_fit(small_store, tmp_path):
    with serving(tmp_path / "store", probe="/healthz") as client:
        assert client.get("/readyz").status_code == 503
        assert client.post("/v1/predict", json={"room_capacity": 9}).json()["valid"] is False
        shutil.copytree(small_store, tmp_path / "store", dirs_exist_ok=True)
        until(lambda: client.get("/readyz").is_success)
        until(lambda: client.get("/v1/rooms/SCI-101/forecast?at=2025-09-09T03:00").json()["valid"])


def test_every_worker_follows_fits_rollbacks_and_writes(store, tmp_path):
    with serving(store, "--workers", 2) as client:
        changed = campuses.SMALL_SECTIONS.replace(",50,39", ",50,44")
        campuses.fitted(campuses.small(tmp_path, changed), store)
        until(lambda: everywhere(client, "model_version") == {"2"})
        assert run("models", "rollback", "--store", store).returncode == 0
        until(lambda: everywhere(client, "model_version") == {"1"})
        assert everywhere(client, "upper_headcount") == {45}  # the timetable is not rolled back
        book(client, 77)
        until(lambda: everywhere(client, "upper_headcount") == {77})

        before = metric(client, "roomcast_answers_total", basis="override")
        everywhere(client, "valid")
        assert metric(client, "roomcast_answers_total", basis="override") == before + 30


def test_a_corrupt_or_missing_version_leaves_the_last_good_one_serving(store):
    with serving(store) as client:
        shutil.copytree(store / "models/1", store / "models/2")
        (store / "models/2/model.joblib").write_text("damaged")
        (store / "models/served.json").write_text("[1, 2]")
        until(lambda: metric(client, "roomcast_source_failing", source="model"))
        assert everywhere(client, "model_version") == {"1"}
        assert "model_unavailable" in client.log()
        with serving(store) as restarted:
            assert everywhere(restarted, "model_version") == {"1"}
        shutil.rmtree(store)
        for part in ("timetable", "database"):
            until(lambda part=part: metric(client, "roomcast_source_failing", source=part))
        assert everywhere(client, "model_version") == {"1"}
        # A read that the deletion cuts short is only a failure. The next finds the database lost.
        both = ["timetable_unavailable", "database_unavailable"]
        until(lambda: client.get(MONDAY).json()["warnings"] == both)
        assert book(client, 77).status_code == 503


def test_a_full_disk_refuses_writes_and_goes_on_answering(store):
    with serving(store) as client:
        resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (3000, -1))
        assert book(client, 77).status_code == 503
        assert everywhere(client, "upper_headcount") == {40}
        assert metric(client, "roomcast_requests_total", status="503") == 1
        assert "storage_failed" in client.log()
        resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        assert book(client, 77).status_code == 200


def test_two_replicas_on_one_postgresql_agree_and_outlast_its_loss(store):
    with (
        Postgres() as database,
        serving(store, ROOMCAST_DATABASE_URL=database.url) as one,
        serving(store, ROOMCAST_DATABASE_URL=database.url) as other,
    ):
        for writer, people in ((one, 70), (other, 80)):
            book(writer, people).raise_for_status()
            until(lambda: one.get(MONDAY).json() == other.get(MONDAY).json())
            assert everywhere(one, "upper_headcount") == {people}

        database.stop()
        until(lambda: metric(one, "roomcast_source_failing", source="database"))
        assert book(one, 90).status_code == 503
        assert everywhere(other, "upper_headcount") == {80}

        database.start()
        until(lambda: book(one, 90).is_success)
        until(lambda: everywhere(other, "upper_headcount") == {90})


def test_logs_are_json_lines_with_the_requests_id(small):
    response = small.get("/v1/rooms/NO-1/forecast", headers={"X-Request-Id": "bms-7"})
    assert response.headers["x-request-id"] == "bms-7"
    until(lambda: "bms-7" in small.log())
    (line,) = [
        x for x in map(json.loads, small.log().splitlines()) if x.get("request_id") == "bms-7"
    ]
    assert (line["route"], line["status"]) == ("/v1/rooms/{room_id}/forecast", 404)
    assert metric(small, "roomcast_timetable_age_seconds") > metric(
        small, "roomcast_model_age_seconds"
    )


def test_sigterm_lets_a_request_under_way_finish(store):
    body = b'{"room_capacity": 9}'
    head = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body)
    with (
        serving(store) as client,
        socket.create_connection(("127.0.0.1", client.base_url.port)) as slow,
    ):
        slow.sendall(head)
        httpx.get(client.base_url.join("/healthz"), trust_env=False)  # the head has been read
        client.process.terminate()
        until(lambda: "Shutting down" in client.log())
        slow.sendall(body)
        assert slow.recv(99).startswith(b"HTTP/1.1 200")
        assert client.process.wait(30) == 0
