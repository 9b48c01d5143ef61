"""Against a real Mosquitto on loopback."""

import asyncio
import json
import ssl
import subprocess
import time
from contextlib import asynccontextmanager, contextmanager

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

from occupancy.sensors.readings import AIRFLOW
from service.answers.rooms import room_forecast
from service.publishing.mqtt import publisher as mqtt
from tests import campuses
from tests.running import certificate, free_port, mosquitto, program, run
from tests.service.publishing.bacnet_peers import eventually
from tests.service.publishing.in_process import IN_CLASS, begin_a_design_day, loaded, publisher

DESIGN = "rooms/SCI-101/design_headcount"
UNPACED = {"mqtt_max_rate": 5000}


@contextmanager
def subscriber(port, prepare=lambda client: None, topics=("roomcast/#",)):
    """A client with every message in `heard`. `text(topic)` is the last of a topic."""
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    client.heard, latest = [], {}

    def on_message(_, __, message):
        client.heard.append(message)
        latest[message.topic.removeprefix("roomcast/")] = message.payload.decode()

    client.text, client.on_message = latest.get, on_message
    prepare(client)
    client.connect("127.0.0.1", port)
    client.subscribe([(topic, 0) for topic in topics])
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


@asynccontextmanager
async def connected(live, folder, *broker_settings, **settings):
    port = free_port()
    with mosquitto(folder, port, *broker_settings), subscriber(port) as client:
        async with publisher(mqtt, live, mqtt=f"mqtt://127.0.0.1:{port}", **settings) as running:
            client.health, client.task = running.health, running.task
            yield client


def is_online(client):
    return eventually(lambda: client.text("status") == "online")


def logged(caplog, event):
    return next((each.facts["reason"] for each in caplog.records if each.msg == event), None)


async def test_values_arrive_before_online_and_follow_a_class_and_a_design_day(store, tmp_path):
    live = loaded(store, "2025-09-08T06:00-04:00")
    async with connected(live, tmp_path, **UNPACED) as client:
        await is_online(client)
        room = live.snapshot.planner.directory.room("SCI-101")
        expected = room_forecast(room, int(live.clock()), live.snapshot)
        assert json.loads(client.text("rooms/SCI-101")) == json.loads(json.dumps(expected))
        assert (client.text(DESIGN), client.text("rooms/SCI-101/valid")) == ("0", "true")
        assert client.text("zones/AHU-1/run") == "false"
        assert client.text("zones/AHU-1/minutes_to_next_run") == "60"
        assert client.text("buildings/SCI/rooms_at_full_air") == "1"
        assert all(0 < each.properties.MessageExpiryInterval <= 150 for each in client.heard)
        live.clock.set(IN_CLASS)
        await eventually(lambda: client.text(DESIGN) == "52")
        await eventually(lambda: client.text("zones/AHU-1/run") == "true")
        await eventually(lambda: client.text("heartbeat") == str(int(live.clock())))
        assert json.loads(client.text("zones/AHU-1"))["design_headcount"] == 52 + 6
        assert client.health.is_up

        begin_a_design_day(live)
        await eventually(lambda: client.text("rooms/SCI-101/valid") == "false")
        await eventually(lambda: client.text("zones/AHU-1/valid") == "false")
        assert (client.text(DESIGN), client.text("rooms/SCI-101/basis")) == ("60", "fallback")
        assert client.text("rooms/SCI-101/outdoor_air_cfm") == str(7.5 * 60 + 0.06 * 1000)
        assert "trial" in json.loads(client.text("rooms/SCI-101"))["warnings"]
        zone = json.loads(client.text("zones/AHU-1"))
        assert (zone["basis"], zone["design_headcount"], zone["run"]) == ("fallback", 60 + 40, True)


async def test_the_topics_of_a_renamed_room_stay_live_and_those_of_a_lost_zone_go_full(
    store, tmp_path
):
    live = loaded(store)
    rooms = campuses.SMALL_ROOMS.replace("AHU-1", "AHU-9")
    async with connected(live, tmp_path, **UNPACED) as client:
        await is_online(client)
        run("import", *campuses.small(tmp_path, rooms=rooms), "--store", store).check_returncode()
        run("rooms", "rename", "SCI-101", "SCI-201", "--store", store).check_returncode()
        live.follow_store()
        live.clock.set(IN_CLASS)
        await eventually(lambda: client.text(DESIGN) == "52")
        await eventually(lambda: client.text("rooms/SCI-201/design_headcount") == "52")
        await eventually(lambda: client.text("zones/AHU-1/valid") == "false")
    async with connected(loaded(store, IN_CLASS), tmp_path, **UNPACED) as restarted:
        await is_online(restarted)
    for each in (client, restarted):
        assert (each.text(DESIGN), each.text("rooms/SCI-101/valid")) == ("52", "true")
        lost = json.loads(each.text("zones/AHU-1"))
        assert (lost["name"], lost["valid"], lost["run"]) == ("AHU-1", False, True)
        assert lost["design_headcount"] >= 60 + 40


async def test_messages_are_paced_and_json_alone_is_one_for_each_subject(store, tmp_path):
    async with connected(loaded(store), tmp_path, mqtt_topics="json", mqtt_max_rate=1000) as client:
        await is_online(client)
        assert len({each.topic for each in client.heard}) == 4 + 2 + 2 + len(
            ["heartbeat", "status"]
        )
    started = time.monotonic()
    async with connected(loaded(store), tmp_path) as client:
        await is_online(client)
        allowed = mqtt.DEFAULT_RATE * (time.monotonic() - started) + 20
        assert 100 < len(client.heard) <= allowed


async def test_a_publisher_that_fails_says_offline(store, tmp_path):
    live = loaded(store)
    with pytest.raises(ExceptionGroup):
        async with connected(live, tmp_path, **UNPACED) as client:
            await is_online(client)
            live.clock = None
            await eventually(lambda: client.text("status") == "offline")
            live.said_offline = True
            await asyncio.wait([client.task], timeout=30)
    assert live.said_offline


async def test_a_rate_too_low_for_the_campus_is_reported(store, tmp_path, caplog):
    async with connected(loaded(store), tmp_path, mqtt_max_rate=1):
        reason = await eventually(lambda: logged(caplog, "mqtt_rate_too_low"))
    assert "ROOMCAST_MQTT_TOPICS=json" in reason


@pytest.mark.parametrize("allowed", ["elsewhere", "roomcast/status"])
async def test_a_broker_that_denies_publishing_is_reported(store, tmp_path, caplog, allowed):
    (tmp_path / "rules").write_text(f"topic read #\ntopic write {allowed}\n")
    rules = ("allow_anonymous true", f"acl_file {tmp_path / 'rules'}")
    async with connected(loaded(store), tmp_path, *rules, **UNPACED) as client:
        reason = await eventually(lambda: logged(caplog, "mqtt_publish_refused"))
        await asyncio.sleep(0.5)
        assert (client.text("status"), client.health.is_up) == (None, False)
    assert "Not authorized" in reason


async def test_the_will_of_a_dropped_connection_never_follows_online(store, tmp_path):
    """A relay drops the publisher's side and keeps the broker's, as a failing network does."""
    port, accepted, kept = free_port(), [], []

    async def copy(reader, writer):
        while data := await reader.read(65_536):
            writer.write(data)

    async def relay(reader, writer):
        from_broker, to_broker = await asyncio.open_connection("127.0.0.1", port)
        accepted.append(writer)
        kept.append(to_broker)
        await asyncio.gather(
            copy(reader, to_broker), copy(from_broker, writer), return_exceptions=True
        )

    def statuses():
        return [each.payload for each in client.heard if each.topic == "roomcast/status"]

    with mosquitto(tmp_path, port), subscriber(port) as client:
        server = await asyncio.start_server(relay, "127.0.0.1", 0)
        url = f"mqtt://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with publisher(mqtt, loaded(store), mqtt=url, **UNPACED):
            await is_online(client)
            accepted[0].close()
            await eventually(lambda: statuses().count(b"online") == 2)
            kept[0].close()
            await asyncio.sleep(0.5)
            assert statuses()[-1] == b"online"
        server.close()


async def test_publishing_starts_without_a_broker_and_resumes_after_its_restart(
    store, tmp_path, caplog
):
    port = free_port()
    async with publisher(
        mqtt, loaded(store), mqtt=f"mqtt://127.0.0.1:{port}", **UNPACED
    ) as running:
        await eventually(lambda: logged(caplog, "mqtt_unavailable"))
        for _ in range(2):
            await eventually(lambda: not running.health.is_up)
            with mosquitto(tmp_path, port), subscriber(port) as client:
                await is_online(client)
                assert client.text(DESIGN) == "8"


async def test_readings_arrive_over_tls_with_a_password(store, tmp_path, caplog):
    port, (public, private), passwords = free_port(), certificate(tmp_path), tmp_path / "passwords"
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "bms", "p@ss"], check=True)
    broker = (f"certfile {public}", f"keyfile {private}", f"password_file {passwords}")
    settings = {"mqtt": f"mqtts://bms:p%40ss@127.0.0.1:{port}", "mqtt_ca_file": public}
    live = loaded(store, "2025-09-08T23:00-04:00")

    def log_in(client):
        client.tls_set(str(public))
        client.username_pw_set("bms", "p@ss")

    batch = {
        "counts": [
            {"room_id": "SCI-LAB1", "at": "2025-09-08T23:00", "headcount": n} for n in (-1, 30)
        ]
    }
    with mosquitto(tmp_path, port, *broker), subscriber(port, log_in) as client:
        async with publisher(mqtt, live, mqtt_counts=True, **settings, **UNPACED):
            await is_online(client)
            client.publish("roomcast/counts/SCI-101", "many", qos=1)
            client.publish("roomcast/counts/SCI-101/lux", "300", qos=1)
            client.publish("roomcast/counts/SCI-101", "100", qos=1)
            client.publish("roomcast/counts/SCI-102/motion", "true", qos=1)
            client.publish("roomcast/counts/SCI-102/co2_ppm", "2400.5", qos=1)
            client.publish("roomcast/counts/SCI-102/outdoor_air_cfm", "410.4", qos=1)
            client.publish("roomcast/counts/zone:AHU-1/outdoor_air_ls/intake", "472", qos=1)
            client.publish("roomcast/counts", json.dumps(batch), qos=1)
            await eventually(lambda: client.text(DESIGN) == "130")
            await eventually(lambda: client.text("zones/AHU-1/run") == "true")
            await eventually(lambda: client.text("rooms/SCI-LAB1/design_headcount") == "39")
            assert {each.kind for each in live.snapshot.counts["SCI-102"]} == {"motion", "co2_ppm"}
            await eventually(
                lambda: [each.msg for each in caplog.records].count("mqtt_count_refused") == 3
            )
    measured = "SCI-102", "zone:AHU-1"
    (room,), (zone,) = (live.database.readings.of_room(each, AIRFLOW) for each in measured)
    assert room.values.tolist() == [410]
    assert (zone.values.tolist(), zone.sensor) == ([1000], "intake")  # a cfm is 0.472 L/s
    assert "p@ss" not in repr([getattr(each, "facts", "") for each in caplog.records])


@pytest.mark.parametrize(("is_trusted", "cure"), [(True, "keyUsage=critical"), (False, "CA_FILE")])
async def test_a_refused_certificate_comes_with_its_cure(
    store, tmp_path, caplog, monkeypatch, is_trusted, cure
):
    """The CA is made as most guides make one, and checked as strictly as Python 3.13 checks."""
    ca, ca_key = certificate(tmp_path)
    public, private = tmp_path / "broker.pem", tmp_path / "broker.key"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=broker"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-CA", ca, "-CAkey", ca_key]
    request += ["-addext", "basicConstraints=CA:FALSE", "-out", public, "-keyout", private]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    default_context = ssl.create_default_context

    def strict_context(**options):
        context = default_context(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    port = free_port()
    settings = {"mqtt": f"mqtts://127.0.0.1:{port}", "mqtt_ca_file": ca if is_trusted else None}
    with mosquitto(tmp_path, port, f"certfile {public}", f"keyfile {private}"):
        async with publisher(mqtt, loaded(store), **settings):
            assert cure in await eventually(lambda: logged(caplog, "mqtt_unavailable"))
