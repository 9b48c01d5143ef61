"""Replays real Wi-Fi readings through a room's answers, for tests and benchmarks."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import pandas as pd

from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, period_from
from occupancy.model.fitted import Model
from occupancy.sensors.readings import Series
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from service.state.presence_judge import PresenceJudge
from service.state.snapshot_updates import with_readings
from tests.running import run
from tests.shared_data import shared

BUSY_PEOPLE = 10
_SETTINGS = """\
timezone = "{}"
timetable_complete = true
max_timetable_age_days = 36500
[terms]
{} = {{ start = {}, end = {} }}
"""


class Use(NamedTuple):
    """In open hours with nothing booked."""

    air: float
    """The drop-in air with Wi-Fi, over that of the flat allowance."""
    quiet: float
    """The share of the time in which the room got none."""
    unaired: float
    unaired_if_late: float
    unaired_if_flat: float
    """The shares of people's time for which there was no air: with each reading as it is taken,
    with each five minutes late, and with the flat allowance."""


def robod(folder, with_classes=True):
    """Each hour with ten people or more is a class. Without classes, one at night stands in."""
    table = pd.read_csv(shared("data/sensors/robod_wifi.csv"), parse_dates=["timestamp"])
    hours = table.groupby(table["timestamp"].dt.floor("h"))["people"].agg(["mean", "max"])
    busy = hours[hours["mean"] >= BUSY_PEOPLE] if with_classes else hours[:1].assign(max=1)
    classes = pd.DataFrame({"date": busy.index.date, "enrollment": busy["max"].to_numpy()}).assign(
        start_time=busy.index.strftime("%H:00"),
        end_time=(busy.index + pd.Timedelta(hours=1)).strftime("%H:00"),
        building="SDE4",
        room="1",
        room_capacity=40,
    )
    settings = _SETTINGS.format("Asia/Singapore", "2021-fall", "2021-08-30", "2021-12-31")
    store = _imported(folder, classes, table.assign(room="SDE4 1").drop(columns="people"), settings)
    seconds = table["timestamp"].dt.as_unit("s").astype("int64")
    return _replayed(store, "SDE4-1", dict(zip(seconds, table["people"], strict=True)))


def ucd(folder):
    """Each room's use. Nobody counted the people between its classes."""
    classes = pd.read_csv(shared("data/counts/ucd.csv")).drop(columns="headcount")
    settings = _SETTINGS.format("Europe/Dublin", "2015-fall", "2015-11-02", "2015-11-13")
    store = _imported(folder, classes, pd.read_csv(shared("data/sensors/ucd_wifi.csv")), settings)
    rooms = store.timetable(store.timetables.served()).rooms
    return {room_id: _replayed(store, room_id, {}) for room_id in rooms}


def _imported(folder, classes, readings, settings):
    folder.mkdir(exist_ok=True)
    classes.to_csv(folder / "classes.csv", index=False)
    readings.to_csv(folder / "wifi.csv", index=False)
    (folder / "campus.toml").write_text(settings)
    files = "--counts", folder / "wifi.csv", "--campus", folder / "campus.toml"
    done = run("import", folder / "classes.csv", *files, "--store", folder / "store")
    assert done.returncode == 0, done.stdout + done.stderr
    return Store(folder / "store")


def _replayed(store, room_id, people):
    planner = Planner(store.timetable(store.timetables.served()), Model(0.95))
    flat = known = Snapshot(planner)
    (database := Database(store.folder)).open()
    room, judge, rows = planner.timetable.rooms[room_id], PresenceJudge(database), []
    for _, at, devices, *_ in database.readings.of_room(room_id, "devices")[0].readings():
        planned, late = period_from(room, at, flat), period_from(room, at, known)
        fresh = [Series.of(room_id, "devices", [at], [devices])]
        known = replace(known, counts=with_readings(known.counts, fresh, (), planner.directory, at))
        judge.note(fresh, known)
        known = replace(known, presence={**known.presence, **judge.work(known, at, inf)})
        if not planned.occupied and planned.air.design_headcount:
            answers = period_from(room, at, known), late, planned
            rows.append([*(each.air.design_headcount for each in answers), people.get(at, 0)])
    table = pd.DataFrame(rows, columns=["wifi", "late", "flat", "people"])
    unaired = (
        (table["people"] - table[name]).clip(lower=0).sum() / max(table["people"].sum(), 1)
        for name in ("wifi", "late", "flat")
    )
    return Use(table["wifi"].sum() / table["flat"].sum(), (table["wifi"] == 0).mean(), *unaired)
