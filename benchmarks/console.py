"""The console's pages on made-up campuses of 500 and 5,000 rooms, in term today."""

import datetime as dt
import random
import statistics
import time

from benchmarks.measure import show
from occupancy.spreadsheet import csv_text
from tests.running import AS_WRITER, run, serving

ROOMS_A_BUILDING = 25
_SECTIONS = "term subject course_number days start_time end_time building room enrollment"


def main(folder):
    for rooms in (500, 5000):
        with serving(imported_campus(folder / str(rooms), rooms)) as client:
            time.sleep(rooms / 200)  # the service plans its days when it starts
            tomorrow = dt.date.today() + dt.timedelta(1)
            _time(client, f"{rooms:,} rooms: first page", "/")
            for path in (f"/?date={tomorrow}", "/?q=BIO+7", "/rooms/B0-100", "/zones", "/audit"):
                _time(client, f"{rooms:,} rooms: {path}", path)
            post_readings(client, rooms, time.time())
            _time(client, f"{rooms:,} rooms: first page, with two sensors in each", "/")


def imported_campus(folder, rooms):
    """Each room has five classes a day. A fifth of the buildings are not declared complete."""
    chance, today = random.Random(0), dt.date.today()
    term = f"{today.year}-{'spring' if today.month < 7 else 'fall'}"
    listed = [(*_place(at), chance.randrange(20, 90), f"AHU-{at // 10}") for at in range(rooms)]
    sections = [
        (term, "BIO", chance.randrange(900), days, f"{hour}:00", f"{hour}:50", *place, seats - 9)
        for *place, seats, _ in listed
        for days in ("MWFS", "TRU")
        for hour in chance.sample(range(8, 20), 5)
    ]
    complete = [f"B{n}" for n in range(rooms // ROOMS_A_BUILDING) if n % 5]
    start, end = today - dt.timedelta(30), today + dt.timedelta(60)
    files = {
        "sections.csv": csv_text(_SECTIONS.split(), sections),
        "rooms.csv": csv_text(("building", "room", "room_capacity", "zone"), listed),
        "campus.toml": f'timezone = "America/New_York"\ntimetable_complete = {complete}\n'
        f"[terms]\n{term} = {{ start = {start}, end = {end} }}",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    options = ["--rooms", folder / "rooms.csv", "--campus", folder / "campus.toml"]
    done = run("import", folder / "sections.csv", *options, "--store", folder / "store")
    assert done.returncode == 0, done.stderr
    return folder / "store"


def post_readings(client, rooms, now):
    """An hour of counts and CO2, every five minutes."""
    for minutes_ago in range(55, -1, -5):
        at = dt.datetime.fromtimestamp(now - 60 * minutes_ago, dt.UTC).isoformat()
        readings = [
            {"room_id": "{}-{}".format(*_place(n)), "at": at, "headcount": n % 9, "co2_ppm": 700}
            for n in range(rooms)
        ]
        client.post("/v1/counts", json={"counts": readings}, headers=AS_WRITER).raise_for_status()


def _place(at):
    return f"B{at // ROOMS_A_BUILDING}", 100 + at % ROOMS_A_BUILDING


def _time(client, work, path):
    times = []
    for _ in range(2 if path == "/audit" else 12):
        began = time.perf_counter()
        client.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
    show(work, f"{statistics.median(times[1:]):,.0f} ms; the first view {times[0]:,.0f} ms")
