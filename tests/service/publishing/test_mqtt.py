"""Against a real Mosquitto on loopback."""

import json
import subprocess
from contextlib import contextmanager

from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

from tests.running import certificate, free_port, mosquitto, program, serving, until

DESIGN = "roomcast/rooms/SCI-101/design_headcount"


@contextmanager
def subscriber(port, prepare=lambda client: None):
    """A client whose `latest` holds the last message of each topic."""
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
    client.latest = {}
    client.text = lambda topic: topic in client.latest and client.latest[topic].payload.decode()
    client.on_message = lambda _, __, message: client.latest.update({message.topic: message})
    prepare(client)
    client.connect("127.0.0.1", port)
    client.subscribe("roomcast/#")
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def test_values_arrive_with_an_expiry_and_the_will_fires_on_a_kill(store, tmp_path):
    port = free_port()
    with (
        mosquitto(tmp_path, port),
        subscriber(port) as heard,
        serving(store, "--mqtt", f"mqtt://127.0.0.1:{port}") as http,
    ):
        until(lambda: heard.text("roomcast/status") == "online")
        whole = json.loads(heard.text("roomcast/rooms/SCI-101"))
        expected = http.get("/v1/rooms/SCI-101/forecast").json()
        assert whole | {"valid_until": ""} == expected | {"valid_until": ""}
        assert (heard.text(DESIGN), heard.text("roomcast/rooms/SCI-101/valid")) == ("78", "false")
        assert 0 < heard.latest[DESIGN].properties.MessageExpiryInterval <= 150
        http.process.kill()
        until(lambda: heard.text("roomcast/status") == "offline")


def test_a_clean_stop_also_says_offline(store, tmp_path):
    port = free_port()
    with mosquitto(tmp_path, port), subscriber(port) as heard:
        with serving(store, "--mqtt", f"mqtt://127.0.0.1:{port}") as http:
            until(lambda: heard.text("roomcast/status") == "online")
        assert http.process.returncode == 0
        until(lambda: heard.text("roomcast/status") == "offline")


def test_publishing_starts_without_a_broker_and_resumes_after_its_restart(store, tmp_path):
    port = free_port()
    with serving(store, "--mqtt", f"mqtt://127.0.0.1:{port}") as http:
        until(lambda: "mqtt_unavailable" in http.log())
        for _ in range(2):
            with mosquitto(tmp_path, port), subscriber(port) as heard:
                assert until(lambda heard=heard: heard.text(DESIGN)) == "78"


def test_counts_arrive_over_tls_with_a_password(store, tmp_path):
    port, (public, private), passwords = free_port(), certificate(tmp_path), tmp_path / "passwords"
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "bms", "p@ss"], check=True)
    settings = (f"certfile {public}", f"keyfile {private}", f"password_file {passwords}")
    variables = {"ROOMCAST_MQTT_CA_FILE": public, "ROOMCAST_MQTT_COUNTS": "true"}

    def log_in(client):
        client.tls_set(str(public))
        client.username_pw_set("bms", "p@ss")

    with (
        mosquitto(tmp_path, port, *settings),
        subscriber(port, log_in) as heard,
        serving(store, "--mqtt", f"mqtts://bms:p%40ss@127.0.0.1:{port}", **variables) as http,
    ):
        until(lambda: heard.text("roomcast/status"))
        for count in ("many", "100"):
            heard.publish("roomcast/counts/SCI-101", count, qos=1)
        until(lambda: heard.text(DESIGN) == "130")
        until(lambda: http.get("/v1/rooms/SCI-101/forecast").json()["basis"] == "live_count")
        assert "mqtt_count_refused" in http.log()
        assert "p@ss" not in http.log()
        assert "p%40ss" not in http.log()
