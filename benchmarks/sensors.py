"""500 rooms for a term, with 20 million counts: importing, fitting, auditing and posting."""

import datetime as dt
import time

import numpy as np
import pandas as pd
import sqlalchemy as sql

from benchmarks.measure import best_seconds, process_cost, show
from occupancy.bookings.overrides import Override
from occupancy.campus.moments import days_from, start_of
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import VALID_SECONDS, Snapshot
from occupancy.sensors.readings import Series
from occupancy.storage.database import Database
from occupancy.storage.database.overrides import as_row
from occupancy.storage.database.tables import OVERRIDES
from occupancy.storage.store import SQLITE_FILE, Store
from service.state.recorder import Recorder
from tests import campuses
from tests.running import AS_WRITER, ROOMCAST, run, serving

BUILDINGS, DAYS = 77, 105
COUNT_SECONDS, CO2_SECONDS = 225, 900


def main(folder):
    store = Store(folder / "store")
    arguments = campuses.synthetic(folder, BUILDINGS, 2)
    assert run("import", *arguments, "--store", store.folder).returncode == 0
    timetable = store.timetable(store.timetables.served()).as_if_fresh()
    planner = Planner(timetable, store.served_model(timetable))
    last = campuses.TODAY - dt.timedelta(1)
    days = list(days_from(last - dt.timedelta(DAYS - 1), last))
    start, end = (start_of(day, planner.campus.zone) for day in (days[0], campuses.TODAY))
    database = Database(store.folder)
    database.open()

    _record(database, planner, start, end)
    audit = ["audit", "--from", days[0], "--to", last, "--store", store.folder]
    _run(f"audit {len(timetable.rooms)} rooms for {DAYS} days, with no readings", *audit, "--json")
    began = time.process_time()
    stored = database.readings.add(_readings(planner, days, start, end))
    show(f"make and store {stored:,} readings", f"{time.process_time() - began:.0f} s")
    _run("audit them as JSON", *audit, "--json")
    _run("audit them as a page", *audit, "--out", folder / "audit.html")
    _run("fit on them", "fit", "--store", store.folder)
    _importing(folder, database, arguments)
    _writing(store, list(timetable.rooms))


def _run(work, *arguments):
    show(work, "{:.1f} s, {:.0f} MB".format(*process_cost(ROOMCAST, *arguments)))


def _record(database, planner, start, end):
    """As a service would have kept it."""
    recorder, snapshot, began = Recorder(database.record), Snapshot(planner), time.process_time()
    for now in range(start, end + 1, VALID_SECONDS):
        recorder.follow(lambda now=now: (snapshot, now))
        if (now - start) % 43_200 == 0 or now == end:
            recorder.write(now)
    show("keep a day's record", f"{(time.process_time() - began) / DAYS:.2f} s")


def _readings(planner, days, start, end):
    """Most of those enrolled come, a few people drift in, and CO2 follows them."""
    random, at = np.random.default_rng(1), np.arange(start, end, COUNT_SECONDS)
    is_daytime = np.isin((at - start) % 86_400 // 3600, range(8, 21))
    for room_id, room in planner.timetable.rooms.items():
        people = random.poisson(0.1, len(at)) * is_daytime
        for booked in (each for day in days for each in planner.bookings(room_id, day)):
            during = slice(*at.searchsorted(booked.need[:2]))
            people[during] += random.binomial(booked.need.forecast.upper, 0.8)
        yield Series.of(room_id, "headcount", at, people)
        ppm = 420 + np.convolve(people, 170 * 0.9 ** np.arange(40))[: len(at)] / room.room_capacity
        step = CO2_SECONDS // COUNT_SECONDS
        yield Series.of(room_id, "co2_ppm", at[::step], ppm[::step])


def _importing(folder, database, arguments):
    rooms = (
        database.readings.of_room(i, "headcount")[0]
        for i in database.readings.room_ids("headcount")[:25]
    )
    table = pd.concat(
        pd.DataFrame({"timestamp": pd.to_datetime(at, unit="s", utc=True), "room": i, "count": n})
        for i, _, at, n, _ in rooms
    )
    for rows in (1000, 1_000_000):
        table.head(rows).to_csv(folder / "trend.csv", index=False)
        counts = ["--counts", folder / "trend.csv", "--store", folder / f"store-{rows}"]
        _run(f"import the timetable and {rows:,} readings", "import", *arguments, *counts)


def _writing(store, room_ids):
    booking = {"room_id": room_ids[0], "start": "2025-11-12T09:00", "end": "2025-11-12T10:00"}

    def put(client):
        body = booking | {"headcount": 9}
        client.put("/v1/overrides/a", json=body, headers=AS_WRITER).raise_for_status()

    def post(client, rooms, minutes):
        now = dt.datetime.now(dt.UTC)
        times = [(now - dt.timedelta(minutes=n)).isoformat() for n in range(minutes)]
        counts = [{"room_id": i, "at": at, "headcount": 3} for i in rooms for at in times]
        client.post("/v1/counts", json={"counts": counts}, headers=AS_WRITER).raise_for_status()

    with serving(store.folder) as client:
        for rooms, minutes in ((room_ids[:1], 1), (room_ids[:500], 20)):
            seconds = best_seconds(lambda r=rooms, m=minutes: post(client, r, m))
            show(f"POST a batch of {len(rooms) * minutes:,}", f"{1000 * seconds:.0f} ms")
        listing = best_seconds(lambda: client.get(f"/v1/counts?room_id={room_ids[0]}"), 3)
        show("GET a room's readings of a term", f"{1000 * listing:.0f} ms")
        show("PUT an override", f"{1000 * best_seconds(lambda: put(client), 20):.0f} ms")
    expired = [
        as_row(Override(str(n), room_ids[n % len(room_ids)], 600 * n, 600 * n + 60, 5, False))
        for n in range(50_000)
    ]
    with sql.create_engine(f"sqlite:///{store.folder / SQLITE_FILE}").begin() as connection:
        connection.execute(OVERRIDES.insert(), expired)
    with serving(store.folder) as client:
        seconds = best_seconds(lambda: put(client), 20)
        show("PUT an override beside 50,000 expired ones", f"{1000 * seconds:.0f} ms")
