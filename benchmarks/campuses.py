"""The campuses that benchmarks run on."""

import csv
import datetime as dt

from tests.running import run
from tests.shared_data import SHARED
from training.sample.files import write_sample

TODAY = dt.date(2025, 11, 12)
_TERMS = {
    "uconn": "2024-fall = { start = 2024-08-26, end = 2024-12-06 }",
    "uvm": "2025-fall = { start = 2025-08-25, end = 2025-12-05 }",
}


def sections(name):
    return SHARED / f"data/sections/{name}.csv"


def rows(path):
    with path.open(newline="") as file:
        return [{k: v for k, v in row.items() if v} for row in csv.DictReader(file)]


def real(name, folder):
    """The arguments that fit a real campus, with its timetable taken to be complete and fresh."""
    settings = ['timezone = "America/New_York"', "timetable_complete = true"]
    settings += ["max_timetable_age_days = 36500", "[terms]", _TERMS[name]]
    (folder / f"{name}.toml").write_text("\n".join(settings))
    rooms = ["--rooms", SHARED / "data/rooms/uconn_rooms.csv"] * (name == "uconn")
    return [sections(name), *rooms, "--campus", folder / f"{name}.toml"]


def synthetic(folder, buildings, terms, counted_rooms=0):
    """The arguments that fit a synthetic campus. Four buildings have 26 rooms."""
    write_sample(folder, TODAY, buildings, terms, counted_rooms, seed=1)
    files = ["--rooms", folder / "rooms.csv", "--campus", folder / "campus.toml"]
    files += ["--counts", folder / "counts.csv"] * bool(counted_rooms)
    return [folder / "sections.csv", *files, "--as-of", TODAY]


def fitted(arguments, store):
    done = run("fit", *arguments, "--store", store)
    if done.returncode:
        raise SystemExit(done.stderr)
    return store
