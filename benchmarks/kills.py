"""Kills `fit`, `import`, `sync` and `collect` at random points. A new service must then answer.

A trial is on throughout, and `collect` runs beside the others.
"""

import datetime as dt
import random
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

from benchmarks.endurance import GrowingFeed, RisingCo2, Trial
from benchmarks.measure import process_cost, show
from occupancy.storage.database import Database
from occupancy.storage.store import SQLITE_FILE
from tests import campuses
from tests.running import ROOMCAST, serving, started
from tests.training.inputs.feeds.campus import feed

KILLS_EACH = 17


def main(folder):
    store, chance, tally = folder / "store", random.Random(0), Counter()
    arguments, counts = campuses.small(folder), folder / "counts.csv"
    jobs = [
        (store / "models", ["fit", *arguments, "--force"]),
        (store / "timetables", ["import", *arguments, "--counts", counts]),
        (store / "timetables", ["sync"]),
    ]
    trial = Trial(campuses.rows(folder / "rooms.csv")[:2], dt.date(2025, 9, 15))

    def kill(process, written, usual_seconds):
        """Writing takes milliseconds, so in every other turn the kills wait for it to begin."""
        waits = tally["kills"] // (len(jobs) + 1) % 2
        if waits:
            _wait_for_a_write(process, written)
        time.sleep(chance.uniform(0, 0.005 if waits else usual_seconds))
        tally.update(kills=1, in_writing=int(waits and process.poll() is None))
        process.kill()
        process.wait()
        tally["served"] += _is_whole(store, trial, co2)

    with GrowingFeed() as events, RisingCo2(["SCI-101", "SCI-102"], folder / "collect.log") as co2:
        settings = feed(events.url, more="") + co2.settings + trial.settings
        _write_files(folder, settings, 0)
        seconds = [process_cost(ROOMCAST, *job, "--store", store).seconds for _, job in jobs]
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for _ in range(KILLS_EACH):
            with co2.collected_into(store) as collect:
                co2.wait_for_a_stored_round()
                for (written, job), usual in zip(jobs, seconds, strict=True):
                    _write_files(folder, settings, tally["kills"] + 1)
                    with started(ROOMCAST, *job, "--store", store, **quietly) as process:
                        kill(process, written, usual)
                assert collect.poll() is None, "`collect` ended by itself"
                kill(collect, store, co2.ROUND_SECONDS)  # SQLite's journal appears in the store
        for _, job in jobs:
            process_cost(ROOMCAST, *job, "--store", store)
        with co2.collected_into(store):
            co2.wait_for_a_stored_round()
        lost = co2.readings_lost(Database.of(store))
    show(
        f"{tally['kills']} kills, {tally['in_writing']} of them once writing had begun",
        f"{tally['served']} stores served",
    )
    show(f"{co2.readings_reported:,} collected readings, reported stored", f"{lost} lost")
    show(f"{trial.answers_checked:,} answers on days of the trial", f"{trial.answers_wrong} wrong")


def _write_files(folder, more_settings, number):
    """An export with a new enrolment, and a day of readings that no earlier file had."""
    campuses.small(folder, campuses.SMALL_SECTIONS.replace(",24\n", f",{24 + number}\n"))
    with (folder / "campus.toml").open("a") as settings:
        settings.write(more_settings)
    start = dt.datetime(2025, 9, 9) + dt.timedelta(number)
    rows = (f"{start + dt.timedelta(minutes=n)},SCI,102,{n % 30}\n" for n in range(1440))
    (folder / "counts.csv").write_text("timestamp,building,room,headcount\n" + "".join(rows))


def _wait_for_a_write(process, folder):
    before = folder.stat().st_mtime_ns
    while process.poll() is None and folder.stat().st_mtime_ns == before:
        pass


def _is_whole(store, trial, co2):
    """Whether the first class, the feed and the readings are still there, in a sound database."""
    with serving(store) as client:
        answer = client.get("/v1/rooms/SCI-101/forecast?at=2025-09-08T09:10").json()
        sources = client.get("/v1/model").json()["timetable"]["sources"]
        trial.check(client)
        is_well = answer["design_headcount"] == 52 and "unavailable" not in client.log()
    (database := Database.of(store)).open()
    (readings,) = database.readings.of_room("SCI-102", "headcount")
    has_readings = len(readings.at) >= 1440 and not co2.readings_lost(database)
    with closing(sqlite3.connect(store / SQLITE_FILE)) as file:
        is_sound = file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return is_well and len(sources) == 2 and has_readings and is_sound
