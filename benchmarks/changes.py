"""On 5,000 rooms: the first poll after a start, and polls while one booking changes."""

import datetime as dt
import threading
import time
from functools import partial
from statistics import median

from benchmarks.measure import best_seconds, show
from benchmarks.zones import large_campus
from tests import campuses
from tests.running import run, serving, until

EVERY_ROOM, ONE_ROOM = "/v1/rooms/forecast", "/v1/rooms/B7-450/forecast"
ROUNDS = 4


def main(folder):
    store = campuses.fitted(large_campus(folder, []), folder / "store")
    began = time.perf_counter()
    with serving(store) as client:
        show("5,000 rooms: ready", f"{time.perf_counter() - began:.2f} s")
        first = best_seconds(lambda: client.get(EVERY_ROOM).raise_for_status(), 1)
        show("the first poll of every room", f"{first * 1e3:.0f} ms")
        time.sleep(5)
        for name, change in (("an event", _change_an_event), ("a class", _change_a_class)):
            for step, (polled, path) in enumerate((("one", ONE_ROOM), ("every", EVERY_ROOM))):
                usual = median(best_seconds(partial(client.get, path), 1) for _ in range(9))
                sizes = range(100 + step * ROUNDS, 100 + (step + 1) * ROUNDS)
                rounds = [_round(client, path, store, *change(folder, n), n) for n in sizes]
                written, ended, slowest = map(max, zip(*rounds, strict=True))
                show(
                    f"{name} changes {ROUNDS} times while {polled} room is polled",
                    f"served {written:.2f} s after it is stored, and {ended:.2f} s after `import` "
                    f"ends; a poll waits {(slowest - usual) * 1e3:.0f} ms more",
                )


def _change_an_event(folder, people):
    day = dt.date.today() + dt.timedelta(1)
    (folder / "events.csv").write_text(
        f"room,date,start,end,size\nB0 100,{day},22:00,23:00,{people}\n"
    )
    return ["--bookings", folder / "events.csv"], f"{day}T22:30", 0


def _change_a_class(folder, people):
    header, first, *others = (folder / "sections.csv").read_text().splitlines()
    cells = first.split(",")
    rows = [header, ",".join([*cells[:-1], str(people)]), *others]
    (folder / "sections.csv").write_text("\n".join(rows))
    monday = dt.date.today() + dt.timedelta(7 - dt.date.today().weekday())
    return [folder / "sections.csv"], f"{monday}T{cells[5]:0>5}", 1


def _round(client, path, store, files, at, teachers, people):
    """Seconds until a change is served, from its storing and its import's end; and of any poll."""
    stop, waits = threading.Event(), []

    def poll():
        while not stop.wait(0.2):
            waits.append(best_seconds(lambda: client.get(path).raise_for_status(), 1))

    def is_served():
        answer = client.get("/v1/rooms/B0-100/forecast", params={"at": at}).json()
        return answer["upper_headcount"] >= people + teachers

    (polling := threading.Thread(target=poll)).start()
    run("import", *files, "--store", store).check_returncode()
    ended, written = time.time(), (store / "timetables/served.json").stat().st_mtime
    until(is_served)
    served = time.time()
    time.sleep(3)
    stop.set()
    polling.join()
    return served - written, served - ended, max(waits)
