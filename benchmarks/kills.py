"""Kills `fit`, `import` and `sync` at random points. After each, a new service must answer."""

import datetime as dt
import random
import subprocess
import time

from benchmarks.measure import process_cost, show
from benchmarks.soak import GrowingFeed
from occupancy.storage.database import Database
from tests import campuses
from tests.running import ROOMCAST, serving, started
from tests.training.inputs.feeds.campus import feed

KILLS = 51


def main(folder):
    store, chance = folder / "store", random.Random(0)
    arguments, counts = campuses.small(folder), folder / "counts.csv"
    jobs = [
        ("models", ["fit", *arguments, "--force"]),
        ("timetables", ["import", *arguments, "--counts", counts]),
        ("timetables", ["sync"]),
    ]
    with GrowingFeed() as events:
        _write_files(folder, events, 0)
        seconds = [process_cost(ROOMCAST, *job, "--store", store).seconds for _, job in jobs]
        served = in_writing = 0
        for kill in range(KILLS):
            (written, job), usual = jobs[kill % 3], seconds[kill % 3]
            _write_files(folder, events, kill + 1)
            command = [ROOMCAST, *job, "--store", store]
            with started(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                if kill % 2:  # writing takes milliseconds, so half the kills wait for it to begin
                    _wait_for_a_write(process, store / written)
                time.sleep(chance.uniform(0, 0.005 if kill % 2 else usual))
                in_writing += kill % 2 and process.poll() is None
                process.kill()
            served += _is_whole(store)
        for _, job in jobs:
            process_cost(ROOMCAST, *job, "--store", store)
    show(f"{KILLS} kills, {in_writing} of them once writing had begun", f"{served} stores served")


def _write_files(folder, events, number):
    """An export with a new enrolment, and a day of readings that no earlier file had."""
    campuses.small(folder, campuses.SMALL_SECTIONS.replace(",24\n", f",{24 + number}\n"))
    with (folder / "campus.toml").open("a") as settings:
        settings.write(feed(events.url, more=""))
    start = dt.datetime(2025, 9, 9) + dt.timedelta(number)
    rows = (f"{start + dt.timedelta(minutes=n)},SCI,102,{n % 30}\n" for n in range(1440))
    (folder / "counts.csv").write_text("timestamp,building,room,headcount\n" + "".join(rows))


def _wait_for_a_write(process, folder):
    before = folder.stat().st_mtime_ns
    while process.poll() is None and folder.stat().st_mtime_ns == before:
        pass


def _is_whole(store):
    """Whether the first class, the first readings and the feed are all still there."""
    with serving(store) as client:
        answer = client.get("/v1/rooms/SCI-101/forecast?at=2025-09-08T09:10").json()
        sources = client.get("/v1/model").json()["timetable"]["sources"]
        is_well = answer["design_headcount"] == 52 and "unavailable" not in client.log()
    (database := Database.of(store)).open()
    (readings,) = database.readings.of_room("SCI-102", "headcount")
    return is_well and len(sources) == 2 and len(readings.at) >= 1440
