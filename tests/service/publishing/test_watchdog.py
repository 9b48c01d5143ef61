"""The service with its publishers, as real processes."""

import csv
import datetime as dt
import json
import os
import signal
import sys
import time

from prometheus_client import CollectorRegistry

from service.monitoring.publisher_health import PublisherMetrics
from service.publishing import watchdog
from service.settings import Settings
from tests.running import AS_WRITER, free_port, mosquitto, serving, until
from tests.service.publishing.bacnet_peers import eventually, loopback, supervisor, udp_port
from tests.service.publishing.test_mqtt import subscriber


def publisher_pid(http, protocol):
    lines = [json.loads(line) for line in http.log().splitlines() if "publisher_started" in line]
    return [line["pid"] for line in lines if line["protocol"] == protocol][-1]


def has_metric(http, name, protocol, value):
    line = f'roomcast_publisher_{name}{{protocol="{protocol}"}} {value:.1f}'
    return line in http.get("/metrics").text


def book(http, headcount):
    now = dt.datetime.now(dt.UTC)
    booking = {"start": str(now), "end": str(now + dt.timedelta(hours=1)), "headcount": headcount}
    http.put(
        "/v1/overrides/a", json=booking | {"room_id": "SCI-101"}, headers=AS_WRITER
    ).raise_for_status()


async def test_2000_confirmed_subscriptions_get_their_change_even_after_a_kill(store, tmp_path):
    port, broker = udp_port(), free_port()
    options = ("--bacnet", f"127.0.0.1/32:{port}", "--mqtt", f"mqtt://127.0.0.1:{broker}")
    with mosquitto(tmp_path, broker), subscriber(broker) as listener:
        with serving(store, *options, "--workers", 2) as http:
            until(lambda: has_metric(http, "up", "bacnet", 1) and has_metric(http, "up", "mqtt", 1))
            rows = csv.DictReader(http.get("/v1/bacnet/points.csv").text.splitlines())
            row = next(row for row in rows if row["name"] == "SCI-101.design_headcount")
            async with supervisor() as client:

                def all_heard(value):
                    heard = client.heard
                    return eventually(lambda: [*heard.values()] == [value] * 2000, 120)

                point = (row["object_type"], int(row["instance"]))
                await client.subscribe_all(loopback(port), [point] * 2000)
                book(http, 100)
                await all_heard((130, False))
                os.kill(publisher_pid(http, "bacnet"), signal.SIGKILL)
                book(http, 200)
                await all_heard((260, False))
            until(lambda: has_metric(http, "restarts_total", "bacnet", 1))
            assert has_metric(http, "restarts_total", "mqtt", 0)
            assert listener.text("rooms/SCI-101/design_headcount") == "260"
            assert listener.text("status") == "online"
        assert http.process.returncode == 0
        until(lambda: listener.text("status") == "offline")


WINDOWS_LOOP = """
import asyncio

class Loop(asyncio.SelectorEventLoop):
    add_reader = add_writer = None

class Policy(asyncio.DefaultEventLoopPolicy):
    _loop_factory = Loop

asyncio.set_event_loop_policy(Policy())
"""


def test_mqtt_runs_where_the_default_loop_watches_no_socket_and_a_kill_sends_its_will(
    store, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(WINDOWS_LOOP)
    port, path = free_port(), os.pathsep.join([str(tmp_path), *sys.path])
    with (
        mosquitto(tmp_path, port),
        subscriber(port) as listener,
        serving(store, "--mqtt", f"mqtt://127.0.0.1:{port}", PYTHONPATH=path) as http,
    ):
        until(lambda: listener.text("status") == "online")
        http.process.kill()
        until(lambda: listener.text("status") == "offline")


def test_a_publisher_that_hangs_is_restarted_and_shows_in_the_metrics(store, monkeypatch, caplog):
    caplog.set_level("INFO", "roomcast")
    registry = CollectorRegistry()
    registry.register(PublisherMetrics())

    def metric(name):
        return registry.get_sample_value(f"roomcast_publisher_{name}", {"protocol": "bacnet"})

    assert metric("up") is None
    with watchdog.publishing(Settings(store=store, bacnet=f"127.0.0.1/32:{udp_port()}")):
        assert metric("up") == 0
        until(lambda: metric("up"), 60)
        monkeypatch.setattr(watchdog, "MAX_HANG_SECONDS", 1)
        time.sleep(1)  # its next report takes up the shorter limit
        started = next(each for each in caplog.records if each.msg == "publisher_started")
        os.kill(started.facts["pid"], signal.SIGSTOP)
        until(lambda: not metric("up"))
        monkeypatch.undo()
        until(lambda: metric("up") and metric("restarts_total"), 60)
    restarted = next(each for each in caplog.records if each.msg == "publisher_restarted")
    assert restarted.facts["reason"] == "It hung."
