"""A million requests on two workers, through promotions, a corrupt version and a database crash.

Meanwhile a feed that keeps changing is synced, sensors post, `collect` runs, a trial is on,
and the service keeps its record.
"""

import itertools
import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.endurance import GrowingFeed, RisingCo2, Trial
from benchmarks.load import load
from benchmarks.measure import resident_megabytes, show
from occupancy.forecast.warnings import BASES
from occupancy.sensors.readings import KINDS
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from tests import campuses
from tests.running import AS_WRITER, ROOMCAST, Postgres, environment, serving, started, until
from tests.training.inputs.feeds.campus import feed

REQUESTS, PROMOTIONS = 1_000_000, 20


@contextmanager
def _syncing(arguments, more_settings, store, database):
    """Fits the campus with these settings added, and then syncs every six seconds."""
    settings = store.folder.parent / "campus.toml"
    settings.write_text(f"{settings.read_text()}\n{more_settings}")
    campuses.fitted(arguments, store.folder)
    command = [ROOMCAST, "sync", "--every", 0.1, "--store", store.folder]
    variables = environment(ROOMCAST_DATABASE_URL=database.url)
    with started(*command, env=variables, stdout=subprocess.DEVNULL) as process:
        yield process


def main(folder):
    arguments = campuses.synthetic(folder, 16, 3)
    store = Store(folder / "store")
    listed = campuses.rows(folder / "rooms.csv")
    first_rooms = list({room["building"]: room for room in reversed(listed)}.values())
    trial = Trial(first_rooms[::2], campuses.TODAY)
    collected = [f"{room['building']}-{room['room']}" for room in listed[1::5]]
    with (
        Postgres() as database,
        GrowingFeed() as events,
        RisingCo2(collected, folder / "collect.log") as co2,
        _syncing(
            arguments, feed(events.url) + co2.settings + trial.settings, store, database
        ) as sync,
        co2.collected_into(store.folder, ROOMCAST_DATABASE_URL=database.url),
        serving(store.folder, "--workers", 2, ROOMCAST_DATABASE_URL=database.url) as client,
        ThreadPoolExecutor() as pool,
    ):
        began = time.time()
        rooms = [room["room_id"] for room in client.get("/v1/rooms").json()["rooms"]]
        asked, stop = _requests(rooms), threading.Event()
        writing = pool.submit(_write, client, rooms[0], stop)
        loads, memory, delays = [], [], []
        try:
            while len(loads) <= PROMOTIONS or sum(each.requests for each in loads) < REQUESTS:
                running = pool.submit(load, client.base_url, asked, 8)
                if len(loads) <= PROMOTIONS:
                    delays += _promote(store, client, is_corrupt=len(loads) == 7)
                if len(loads) == 12:
                    database.stop()
                    time.sleep(co2.ROUND_SECONDS + 1)
                    trial.check(client)
                    database.start()
                trial.check(client)
                loads.append(running.result())
                memory.append(_megabytes(client.process.pid))
        finally:
            stop.set()
        acknowledged, refused = writing.result()
        stored = Database(store.folder, database.url)
        stored.open()
        kept = {each.id for each in stored.overrides.all()}
        kept |= {
            at
            for kind in KINDS
            for each in stored.readings.of_room(rooms[0], kind)
            for at in each.at
        }
        co2.wait_for_a_stored_round()
        collected_lost, doubts_left = co2.readings_lost(stored), store.unstored.names()
        has_synced = sync.poll() is None and until(lambda: events.are_served(client))
        hours = client.get("/v1/audit").raise_for_status().json()["hours_by_basis"]
        recorded = 3600 * sum(n for basis, n in hours.items() if basis in BASES) / len(rooms)
        ran = time.time() - began
        faults = client.log().count("forecast_failed")
    requests, failed = (sum(getattr(each, n) for each in loads) for n in ("requests", "failed"))
    show(f"{requests:,} forecasts", f"{failed + faults} failed")
    show(f"{len(delays)} promotions", f"the slowest reached every worker in {max(delays):.2f} s")
    lost = len(acknowledged - kept)
    show(f"{len(acknowledged):,} acknowledged writes", f"{lost} lost; {refused} others got a 503")
    show(
        f"{co2.readings_reported:,} collected readings, reported stored",
        f"{collected_lost} lost; {len(doubts_left)} updates are still marked as not stored",
    )
    show(f"{trial.answers_checked:,} answers on days of the trial", f"{trial.answers_wrong} wrong")
    show(
        f"{len(events.starts):,} feed bookings, one more at each sync", f"all served: {has_synced}"
    )
    show("the record of what was served", f"{recorded:.0f} s a room, in a run of {ran:.0f} s")
    quarters = (max(memory[n * len(memory) // 4 : (n + 1) * len(memory) // 4]) for n in range(4))
    show("the workers' memory, highest in each quarter", ", ".join(f"{m:.0f} MB" for m in quarters))


def _requests(rooms):
    chance, asked = random.Random(0), []
    for _ in range(5000):
        room, at = chance.choice(rooms), f"{campuses.TODAY}T{chance.randrange(24):02}:30"
        asked.append(("/v1/forecast", {"room_id": room, "at": at}))
        asked.append(("/v1/predict", {"room_id": room, "enrollment_cap": chance.randrange(99)}))
    return asked


def _promote(store, client, is_corrupt):
    """The seconds until 12 new connections in a row had the new version, if it is whole."""
    version = max(store.models.numbers()) + 1
    copy = shutil.copytree(store.models.folder / "1", store.models.folder / str(version))
    if is_corrupt:
        (copy / "model.joblib").write_text("damaged")
    store.models.promote(version)
    began = time.perf_counter()

    def has_arrived():
        answers = (client.get("/readyz", headers={"Connection": "close"}) for _ in range(12))
        return all(each.json()["model_version"] == str(version) for each in answers)

    return [] if is_corrupt else [until(has_arrived) and time.perf_counter() - began]


def _write(client, room_id, stop):
    acknowledged, refused = set(), 0
    booking = {"room_id": room_id, "start": "2025-01-01T09:00", "end": "2025-01-01T10:00"}
    for at in itertools.count(int(time.time()) - 86_400):
        if stop.wait(0.1):
            break
        if at % 10:
            when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
            value = [{"headcount": 3}, {"co2_ppm": 700}, {"motion": True}][at % 3]
            body = {"counts": [{"room_id": room_id, "at": when, **value}]}
            key, response = at, client.post("/v1/counts", json=body, headers=AS_WRITER)
        else:
            body = booking | {"headcount": 9}
            key, response = str(at), client.put(f"/v1/overrides/{at}", json=body, headers=AS_WRITER)
        if response.status_code == 503:
            refused += 1
        else:
            response.raise_for_status()
            acknowledged.add(key)
    return acknowledged, refused


def _megabytes(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(map(resident_megabytes, children))
