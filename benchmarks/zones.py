"""A made-up campus of 5,000 rooms and 500 zones, in term today: over HTTP, BACnet and MQTT."""

import asyncio
import csv
import datetime as dt
import os
import random
import signal
import time
from contextlib import AsyncExitStack
from pathlib import Path

from bacpypes3.primitivedata import Enumerated

from benchmarks.measure import best_seconds, resident_megabytes, show
from occupancy.spreadsheet import csv_text
from tests import campuses
from tests.running import AS_WRITER, free_port, mosquitto, run, serving, until
from tests.service.publishing import bacnet_peers as peers
from tests.service.publishing.test_mqtt import subscriber
from tests.service.publishing.test_watchdog import has_metric, publisher_pid

BUILDINGS, ZONES_A_BUILDING, ROOMS_A_ZONE = 100, 5, 10
SUBSCRIPTIONS, CONTROLLERS = 2000, 100


def main(folder):
    ports = set()
    while len(ports) < CONTROLLERS:
        ports.add(peers.udp_port())
    store = campuses.fitted(large_campus(folder, sorted(ports)), folder / "store")
    asyncio.run(_push(store, sorted(ports)))
    _http(store)
    asyncio.run(_bacnet(store))
    for topics in ("all", "json"):
        _mqtt(store, folder, topics)


def large_campus(folder, ports):
    chance, today = random.Random(0), dt.date.today()
    term = f"{today.year}-{'spring' if today.month < 7 else 'fall'}"
    rooms, sections = [], []
    for at in range(BUILDINGS * ZONES_A_BUILDING * ROOMS_A_ZONE):
        building, seats = f"B{at // (ZONES_A_BUILDING * ROOMS_A_ZONE)}", chance.randrange(20, 90)
        rooms.append((building, 100 + at, seats, f"AHU-{at // ROOMS_A_ZONE}"))
        for days in ("MWF", "TR"):
            for hour in chance.sample(range(8, 20), 5):
                times = f"{hour}:00", f"{hour}:50"
                enrolled = chance.randrange(5, seats)
                sections.append(
                    (term, "BIO", 101, len(sections), days, *times, building, 100 + at, enrolled)
                )
    header = "term subject course_number section days start_time end_time building room enrollment"
    start, end = today - dt.timedelta(30), today + dt.timedelta(60)
    settings = ['timezone = "America/New_York"', "timetable_complete = true", "[terms]"]
    settings.append(f"{term} = {{ start = {start}, end = {end} }}")
    for at, port in enumerate(ports):
        settings += [
            f"[zones.AHU-{at}]",
            "stop_when_vacant = true",
            f'schedule = "{at}:5@127.0.0.1:{port}"',
        ]
    (folder / "campus.toml").write_text("\n".join(settings))
    (folder / "sections.csv").write_text(csv_text(header.split(), sections))
    (folder / "rooms.csv").write_text(
        csv_text(("building", "room", "room_capacity", "zone"), rooms)
    )
    return [
        folder / "sections.csv",
        "--rooms",
        folder / "rooms.csv",
        "--campus",
        folder / "campus.toml",
    ]


async def _push(store, ports):
    async with AsyncExitStack() as stack:
        for at, port in enumerate(ports):
            held = peers.schedule(Enumerated(1), Enumerated(0))
            await stack.enter_async_context(peers.controller(port, held, device=at))
        start = time.perf_counter()
        done = await asyncio.to_thread(run, "schedules", "push", "--store", store)
        assert done.returncode == 0, done.stdout + done.stderr
        show(f"schedules push to {len(ports)} controllers", f"{time.perf_counter() - start:.1f} s")


def _http(store):
    with serving(store) as http:
        for url in (
            "/v1/rooms/forecast",
            "/v1/zones/AHU-7/forecast",
            "/v1/buildings/B7/forecast",
            "/v1/buildings/B7/schedule?days=14",
            "/v1/bacnet/points.csv",
        ):
            first, best = (
                best_seconds(lambda url=url: http.get(url).raise_for_status(), n) for n in (1, 15)
            )
            show(f"GET {url}", f"{best * 1000:,.1f} ms; the first, {first * 1000:,.0f} ms")


async def _bacnet(store):
    port = peers.udp_port()
    with serving(store, "--bacnet", f"127.0.0.1/32:{port}") as http:
        until(lambda: has_metric(http, "up", "bacnet", 1), 120)
        rows = csv.DictReader(http.get("/v1/bacnet/points.csv").text.splitlines())
        rows = [row for row in rows if row["key"] == "design_headcount"][:SUBSCRIPTIONS]
        points = [(row["object_type"], int(row["instance"])) for row in rows]
        async with peers.supervisor() as client:
            await client.subscribe_all(peers.loopback(port), points)
            await peers.eventually(lambda: len(client.heard) == len(points))
            for people, is_killed in ((100, False), (110, True)):
                start, client_used = time.perf_counter(), time.process_time()
                used = 0 if is_killed else _cpu_seconds(publisher_pid(http, "bacnet"))
                if is_killed:
                    os.kill(publisher_pid(http, "bacnet"), signal.SIGKILL)
                _count(http, [row["room_id"] for row in rows], people)
                wanted = {(people * 13 // 10, False)}
                await peers.eventually(
                    lambda wanted=wanted: {*client.heard.values()} == wanted, 120
                )
                work = f"{len(points):,} confirmed notifications" + ", from a kill" * is_killed
                used = _cpu_seconds(publisher_pid(http, "bacnet")) - used
                cpu = (
                    f"CPU: publisher {used:.1f} s, client {time.process_time() - client_used:.1f} s"
                )
                show(work, f"{time.perf_counter() - start:.1f} s; {cpu}")
        _show_cost("BACnet", publisher_pid(http, "bacnet"))


def _mqtt(store, folder, topics):
    port = free_port()
    options = ("--mqtt", f"mqtt://127.0.0.1:{port}")
    with (
        mosquitto(folder, port),
        subscriber(port, topics=["roomcast/status", "roomcast/rooms/B99-5099"]) as client,
        serving(store, *options, ROOMCAST_MQTT_TOPICS=topics) as http,
    ):
        start = time.perf_counter()
        until(lambda: client.text("status") == "online", 300)
        show(f"MQTT, {topics} topics: until online", f"{time.perf_counter() - start:.0f} s")
        start, people = time.perf_counter(), 120 + 10 * (topics == "json")
        _count(http, ["B99-5099"], people)
        until(lambda: f'"upper_headcount":{people}' in client.text("rooms/B99-5099"), 120)
        show(f"MQTT, {topics} topics: a count to its rise", f"{time.perf_counter() - start:.1f} s")
        _show_cost(f"MQTT, {topics} topics", publisher_pid(http, "mqtt"))


def _count(http, room_ids, people):
    now = dt.datetime.now(dt.UTC).isoformat()
    counts = [{"room_id": room_id, "at": now, "headcount": people} for room_id in room_ids]
    http.post("/v1/counts", json={"counts": counts}, headers=AS_WRITER).raise_for_status()


def _cpu_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _show_cost(name, pid, seconds=10):
    before = _cpu_seconds(pid)
    time.sleep(seconds)
    share = (_cpu_seconds(pid) - before) / seconds
    show(
        f"{name}: the publisher afterwards",
        f"{share:.0%} of a core, {resident_megabytes(pid):.0f} MB",
    )
