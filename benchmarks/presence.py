"""What following Wi-Fi saves and risks in real rooms, and what hand counts add to a forecast."""

import datetime as dt
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.measure import show
from occupancy.storage.store import Store
from occupancy.ventilation.room import DEFAULT_SPACE_TYPE
from tests import campuses, counted_terms, wifi_replay
from tests.running import run
from tests.shared_data import shared
from training.reports.savings.from_store import estimate_store
from training.reports.savings.saving import total
from training.reports.savings.weather import read_weather


def main(folder):
    uses = {
        "robod": wifi_replay.robod(folder / "robod"),
        "robod without classes": wifi_replay.robod(folder / "no classes", with_classes=False),
        **wifi_replay.ucd(folder / "ucd"),
    }
    for name, use in uses.items():
        show(name, ", ".join(f"{key} {value:.1%}" for key, value in use._asdict().items()))
    _uvm(folder)
    _hand_counts()


def _uvm(folder):
    assert run("import", *campuses.uvm_pilot(folder), "--store", folder / "uvm").returncode == 0
    store = Store(folder / "uvm")
    timetable = store.timetable(store.timetables.served())
    typed = {i: replace(r, space_type=DEFAULT_SPACE_TYPE) for i, r in timetable.rooms.items()}
    store.serve_timetable(replace(timetable, rooms=typed))
    weather = read_weather(shared("reference/energy/chicago.epw.gz"))
    case = estimate_store(store, weather, dt.date(2025, 1, 1))
    show("uvm's listed rooms in 2025, typed as classrooms", f"{case.campus.outdoor_air_share:.1%}")
    sensed = next(each for each in case.opportunities if each.step.key == "sense_presence")
    rows = (case.campus._replace(saving=total([case.campus.saving, s])) for s in sensed[1:3])
    show("with presence sensed", " to ".join(f"{row.outdoor_air_share:.1%}" for row in rows))
    for each in case.alternatives:
        show(each.key, f"{each.row.outdoor_air_share:.1%}")


def _hand_counts():
    rows = counted_terms.unsw()
    turnout = sum(row.headcount for row in rows) / sum(row.meeting.enrollment for row in rows)
    for name, share in (("unsw", 1), ("at a turnout of 20%", 0.2 / turnout), ("a fifth", 0.2)):
        cut = [row._replace(headcount=round(share * row.headcount)) for row in rows]
        for when, chosen in (("latest", slice(-3, None)), ("first", slice(3))):
            by_hand = partial(counted_terms.hand_counts, chosen=chosen)
            replayed = counted_terms.replay(cut, by_hand=by_hand)
            over = np.array([row.headcount - forecast.upper for row, forecast in replayed])
            loss = np.maximum(0.95 * over, -0.05 * over).mean()
            figures = f"loss {loss:.3f}, covered {np.mean(over <= 0):.1%}"
            show(f"{name}, with each room's {when} three counted by hand", figures)
