"""Every route beside an empty FastAPI route and MLServer, on uconn and on 5,000 rooms."""

import datetime as dt
import json
import random
import resource
import socket
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx

from benchmarks import mlserver
from benchmarks.load import rate
from benchmarks.measure import best_seconds, resident_megabytes, show
from tests import campuses
from tests.running import AS_WRITER, free_port, serving, started, until

ROUNDS = 3


def main(folder):
    store = campuses.fitted(campuses.real("uconn", folder), folder / "uconn")
    classes = [row for row in campuses.rows(campuses.sections("uconn")) if "room_capacity" in row]
    classes = [row | {"enrollment": None} for row in classes]
    began = time.perf_counter()
    with serving(store) as client:
        show("uconn: ready", f"{time.perf_counter() - began:.2f} s")
        asked = _requests(client, classes, "2024-10-02")
        rates = _beside_an_empty_route(client, asked)
        show("uconn: a worker", f"{resident_megabytes(client.process.pid):.0f} MB")
        _batch(client, classes, rates["POST /v1/predict"])
        _counts(client, asked["POST /v1/forecast"])
        _pages(client, "uconn")
        _building(client)
        _hostile_bodies(client)
    if peer := mlserver.rate_of(classes, folder):
        times = ", ".join(
            f"{rates[f'POST /v1/{r}'] / peer:.0f}x on {r}" for r in ("predict", "forecast")
        )
        show("MLServer with a scikit-learn pipeline", f"{peer:,.0f}/s; Roomcast is {times}")
    with serving(store, "--bacnet", f"127.0.0.1/32:{free_port(socket.SOCK_DGRAM)}") as client:
        slowest = max(best_seconds(lambda: client.get("/healthz"), 1) for _ in range(10_000))
        show(
            "uconn: slowest of 10,000 probes as BACnet starts and refreshes",
            f"{slowest * 1e3:.0f} ms",
        )

    for buildings in (77, 770):
        store = campuses.fitted(
            campuses.synthetic(folder / "big", buildings, 1), folder / f"big{buildings}"
        )
        began = time.perf_counter()
        with serving(store) as client:
            name, ready = (
                f"{len(client.get('/v1/rooms').json()['rooms']):,} rooms",
                time.perf_counter() - began,
            )
            asked = _requests(client, classes, campuses.TODAY)["POST /v1/forecast"]
            found = max(rate(client.base_url, asked) for _ in range(3 * ROUNDS))  # plans come first
            megabytes = resident_megabytes(client.process.pid)
            show(
                f"{name}: ready, a worker, /v1/forecast",
                f"{ready:.2f} s, {megabytes:.0f} MB, {found:,.0f}/s",
            )
            _pages(client, name)


def _requests(client, classes, day):
    rooms, chance = client.get("/v1/rooms").json()["rooms"], random.Random(0)
    moments = [
        (
            chance.choice(rooms)["room_id"],
            f"{day}T{chance.randrange(7, 22):02}:{chance.randrange(60):02}",
        )
        for _ in range(20_000)
    ]
    profile = ("room_capacity", "subject", "level", "start_time", "building")
    return {
        "POST /v1/predict": [("/v1/predict", row) for row in classes],
        "POST /v1/predict, class profile": [
            ("/v1/predict", {k: row[k] for k in profile}) for row in classes
        ],
        "POST /v1/predict, rit": [
            ("/v1/predict", {k: row[k] for k in profile} | {"model": "rit"}) for row in classes
        ],
        "POST /v1/forecast": [("/v1/forecast", {"room_id": r, "at": at}) for r, at in moments],
        "GET a room's forecast": [(f"/v1/rooms/{r}/forecast?at={at}", None) for r, at in moments],
        "GET a room's schedule": [(f"/v1/rooms/{r}/schedule?date={day}", None) for r, _ in moments],
    }


def _beside_an_empty_route(client, asked):
    """Rounds take turns, since the machine's speed drifts. The median round counts."""
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.empty_route:app", "--port", port]
    same_server = ("--http", "h11", "--log-level", "warning", "--no-access-log")
    with started(*command, *same_server):
        url = f"http://127.0.0.1:{port}"
        until(lambda: httpx.post(f"{url}/empty", trust_env=False))
        empty = [("/empty", body) for _, body in asked["POST /v1/predict"]]
        rounds = [
            {"empty": rate(url, empty)}
            | {name: rate(client.base_url, r) for name, r in asked.items()}
            for _ in range(ROUNDS)
        ]
    rates = {name: median(each[name] for each in rounds) for name in rounds[0]}
    for name, found in rates.items():
        show(f"uconn: {name}", f"{found:,.0f}/s, {found / rates['empty']:.2f} of the empty route")
    return rates


def _batch(client, classes, single_rate):
    body = json.dumps({"classes": (classes * 2)[:10_000]})
    seconds = best_seconds(
        lambda: client.post("/v1/predict/batch", content=body).raise_for_status()
    )
    times = 10_000 / seconds / single_rate
    show("uconn: batch of 10,000", f"{seconds:.2f} s, {times:.1f}x the single route")
    with ThreadPoolExecutor() as pool:
        batch, waits = pool.submit(client.post, "/v1/predict/batch", content=body), []
        while not batch.done():
            waits.append(best_seconds(lambda: client.get("/healthz"), 1))
    show("uconn: slowest probe during that batch", f"{max(waits) * 1e3:.0f} ms")


def _building(client):
    """One request at a time, as a BMS asks."""
    rooms = client.get("/v1/rooms").json()["rooms"]
    sizes = Counter(room["building"] for room in rooms)
    name = min(sizes, key=lambda building: abs(sizes[building] - 50))
    room_id = next(room["room_id"] for room in rooms if room["building"] == name)
    paths = (f"/v1/rooms/{room_id}", f"/v1/buildings/{quote(name)}")
    times = [f"2024-10-02T{hour:02}:{minute:02}" for hour in range(24) for minute in range(60)]
    one, whole = (
        rate(client.base_url, [(f"{path}/forecast?at={at}", None) for at in times], connections=1)
        for path in paths
    )
    work = f"uconn: a building of {sizes[name]} rooms"
    show(work, f"{1e3 / whole:.2f} ms, {one / whole:.1f}x one room")


def _hostile_bodies(client):
    """The worker may take no more than 100 MB above what it holds."""
    pid = client.process.pid
    held = int(Path(f"/proc/{pid}/statm").read_text().split()[5]) * resource.getpagesize()
    resource.prlimit(pid, resource.RLIMIT_DATA, (held + 10**8,) * 2)
    bodies = {
        "100 MB": b" " * 10**8,
        "100 MB, chunked": iter([b" " * 10**6] * 100),
        "nested 300,000 deep": b"[" * 300_000,
        "nested 5 million deep": b'{"a":' * 10**6 + b"[" * 4 * 10**6,
    }
    for name, body in bodies.items():
        began = time.perf_counter()
        status = client.post("/v1/predict/batch", content=body).status_code
        show(f"a body of {name}", f"{status} in {time.perf_counter() - began:.2f} s")


def _counts(client, forecasts):
    """Forecasts with and without 5,000 readings a second arriving."""
    rooms = sorted({body["room_id"] for _, body in forecasts})[:500]
    start = dt.datetime.now(dt.UTC) - dt.timedelta(minutes=10)
    batches = [
        json.dumps(
            {
                "counts": [
                    {
                        "room_id": r,
                        "at": str(start + dt.timedelta(seconds=2 * n + k)),
                        "headcount": n % 9,
                    }
                    for r in rooms
                    for k in (0, 1)
                ]
            }
        )
        for n in range(50)
    ]

    def post(some, every):
        began = time.perf_counter()
        for n, batch in enumerate(some):
            time.sleep(max(began + n * every - time.perf_counter(), 0))
            client.post("/v1/counts", content=batch, headers=AS_WRITER).raise_for_status()
        return 1000 * len(some) / max(time.perf_counter() - began, len(some) * every)

    show("uconn: POST /v1/counts alone", f"{post(batches[:20], 0):,.0f} readings/s")
    quiet = rate(client.base_url, forecasts, seconds=5)
    with ThreadPoolExecutor() as pool:
        posting = pool.submit(post, batches[20:], 0.2)
        busy = rate(client.base_url, forecasts, seconds=5)
    show(
        "uconn: counts beside forecasts",
        f"{posting.result():,.0f} readings/s; forecasts keep {busy / quiet:.2f}",
    )


def _pages(client, name):
    room = client.get("/v1/rooms").json()["rooms"][0]["room_id"]
    paths = (
        "/",
        f"/rooms/{room}",
        "/report",
        "/v1/rooms",
        "/v1/model",
        "/metrics",
        "/v1/bacnet/points.csv",
    )
    for path in paths:
        seconds = best_seconds(lambda path=path: client.get(path).raise_for_status(), 3)
        show(f"{name}: GET {path}", f"{seconds * 1e3:.0f} ms")
