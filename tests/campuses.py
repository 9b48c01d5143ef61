"""The campuses that tests and benchmarks run on, each as the arguments that fit it."""

import csv
import datetime as dt

from tests.running import run
from tests.shared_data import shared
from training.sample.files import write_sample

TODAY = dt.date(2025, 11, 12)
_TERMS = {
    "uconn": "2024-fall = { start = 2024-08-26, end = 2024-12-06 }",
    "uvm": "2025-fall = { start = 2025-08-25, end = 2025-12-05 }",
}


SMALL_SECTIONS = """\
term,subject,course_number,section,days,start_time,end_time,building,room,enrollment_cap,enrollment
2025-fall,BIO,101,1,MWF,09:00,09:50,SCI,101,50,39
2025-fall,CHE,201,1,MWF,10:00,10:50,SCI,101,30,19
2025-fall,BIO,310,1,TR,13:00,14:15,SCI,102,25,11
2025-fall,GEO,310,1,TR,13:00,14:15,SCI,102,5,3
2025-fall,CHE,102,1,W,14:00,17:00,SCI,LAB1,20,18
2025-fall,ART,110,1,MW,09:00,10:15,L/L CM,115,30,24
"""
SMALL_ROOMS = """\
building,room,room_capacity,zone,space_type,area_ft2
SCI,101,60,AHU-1,lecture_classroom,1000
SCI,102,40,AHU-1,lecture_classroom,800
SCI,LAB1,24,=AHU<b>2,LAB,1200
L/L CM,115,30,,,
"""
SMALL_SETTINGS = """\
timezone = "America/New_York"
timetable_complete = ["SCI"]
max_timetable_age_days = 120
[terms]
2025-fall = { start = 2025-08-25, end = 2025-12-05 }
[aliases]
SCI = ["Science Hall"]
"""


def small(folder, sections=SMALL_SECTIONS, rooms=SMALL_ROOMS):
    """Four rooms, few enough for their answers to be worked out by hand."""
    files = {"sections.csv": sections, "rooms.csv": rooms, "campus.toml": SMALL_SETTINGS}
    for name, text in files.items():
        (folder / name).write_text(text)
    others = ["--rooms", folder / "rooms.csv", "--campus", folder / "campus.toml"]
    return [folder / "sections.csv", *others, "--as-of", "2025-09-08"]


def sections(name):
    return shared(f"data/sections/{name}.csv")


def rows(path):
    with path.open(newline="") as file:
        return [{k: v for k, v in row.items() if v} for row in csv.DictReader(file)]


def real(name, folder):
    """Its timetable is taken to be complete and fresh."""
    settings = ['timezone = "America/New_York"', "timetable_complete = true"]
    settings += ["max_timetable_age_days = 36500", "[terms]", _TERMS[name]]
    (folder / f"{name}.toml").write_text("\n".join(settings))
    rooms = ["--rooms", shared("data/rooms/uconn_rooms.csv")] * (name == "uconn")
    return [sections(name), *rooms, "--campus", folder / f"{name}.toml"]


def uvm_pilot(folder):
    """Its listed rooms through 2025. One made-up booking stands for each exam and event source."""
    (folder / "pilot.toml").write_text(
        "only_listed_rooms = true\n" + shared("data/uvm_2025.toml").read_text()
    )
    files = [sections("uvm"), "--rooms", shared("exports/uvm/rooms.csv")]
    for name, day in (("events", "01-08"), ("exams-spring", "05-05"), ("exams-fall", "12-08")):
        booking = f"date,start,end,room,size\n2025-{day},10:00,12:00,AIKEN 102,60\n"
        (folder / f"{name}.csv").write_text(booking)
        files += ["--bookings", folder / f"{name}.csv"]
    return [*files, "--campus", folder / "pilot.toml"]


def synthetic(folder, buildings, terms, counted_rooms=0):
    """Four buildings have 26 rooms."""
    write_sample(folder, TODAY, buildings, terms, counted_rooms, seed=1)
    files = ["--rooms", folder / "rooms.csv", "--campus", folder / "campus.toml"]
    files += ["--counts", folder / "counts.csv"] * bool(counted_rooms)
    return [folder / "sections.csv", *files, "--as-of", TODAY]


def fitted(arguments, store):
    done = run("fit", *arguments, "--store", store)
    assert done.returncode == 0, done.stdout + done.stderr
    return store
