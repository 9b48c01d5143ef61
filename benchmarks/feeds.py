"""`roomcast sync` on 50,000 bookings of each kind, and a year on a complete feed."""

import datetime as dt
import os
from collections import defaultdict
from dataclasses import replace

from benchmarks.measure import show, show_command
from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry
from occupancy.spreadsheet import csv_text
from occupancy.storage.store import Store
from tests.running import run
from tests.training.inputs.feeds.campus import ZONE, calendar, event, feed, vevent
from tests.training.inputs.feeds.graph import Graph, error, meeting
from tests.training.inputs.feeds.servers import PASSWORD, Server, listing, reservation
from tests.training.inputs.feeds.year import fallback_share_of_a_year

ROOMS = [(f"B{n // 25}", str(100 + n % 25)) for n in range(500)]
HOURS = (8, 11, 14, 17)
DAYS = 25


def slots(days):
    today = dt.datetime.now(ZONE).replace(minute=0, second=0, microsecond=0)
    return [
        (" ".join(room), (today + dt.timedelta(1 + day)).replace(hour=hour))
        for day in days
        for hour in HOURS
        for room in ROOMS
    ]


def as_25live(left_out):
    found = [reservation(n, *slot, expected_count=30) for n, slot in enumerate(slots(range(DAYS)))]
    return listing("space_reservations", "space_reservation", found[left_out:])


def as_single_events(left_out):
    return calendar(*[event(n, *slot) for n, slot in enumerate(slots(range(DAYS)))][left_out:])


def as_series(left_out):
    """Each meets weekly, four times."""
    series = [
        vevent(
            f"UID:{n}",
            f"LOCATION:{place}",
            f"DTSTART;TZID={ZONE}:{start:%Y%m%dT%H%M%S}",
            "DURATION:PT1H",
            "RRULE:FREQ=WEEKLY;COUNT=4",
        )
        for n, (place, start) in enumerate(slots(range(7))[:12_500])
    ]
    return calendar(*series[left_out:])


def add_history(folder, days):
    store = Store(folder)
    timetable = store.timetable(store.timetables.served())
    starts = ((place, start.replace(tzinfo=None)) for place, start in slots(range(-days - 3, -3)))
    past = [
        Entry(Booking(place.replace(" ", "-"), start, start + dt.timedelta(hours=1), 30))
        for place, start in starts
    ]
    source = timetable.sources["events"]
    source = replace(source, bookings=(*past, *source.bookings))
    store.serve_timetable(replace(timetable, sources={"events": source}))


def imported(folder, feed_settings):
    """The options for a new store that has the rooms and a feed."""
    folder.mkdir()
    (folder / "campus.toml").write_text(f'timezone = "{ZONE}"\n{feed_settings}')
    rows = [(*room, 40) for room in ROOMS]
    (folder / "rooms.csv").write_text(csv_text(("building", "room", "room_capacity"), rows))
    files = "--rooms", folder / "rooms.csv", "--campus", folder / "campus.toml"
    run("import", *files, "--store", folder / "store").check_returncode()
    return "--store", folder / "store"


def graph_syncs(folder):
    """Each reply takes 200 ms."""
    calendars = defaultdict(list)
    for number, (place, start) in enumerate(slots(range(DAYS))):
        calendars[place].append(meeting(number, start))
    with Graph(calendars) as graph:
        graph.delay, store = 0.2, imported(folder, graph.feed())
        show_command("sync 50,000 bookings, Microsoft 365, in 500 rooms", "sync", *store)
        show(
            "  requests, and the most at once to a mailbox",
            f"{len(graph.requests)}, {graph.most_at_once}",
        )
        graph.page_size, graph.links_places, graph.uses_of_a_token = 50, True, 300
        for name in list(calendars)[::20]:
            graph.failing[name] = [error("TooManyRequests", 429, Retry_After="2")]
        show_command("  in pages of 50, throttled, with tokens that expire", "sync", *store)


def syncs(name, kind, reply, folder, days_of_history=0):
    with Server(reply(1)) as server:
        store = imported(folder, feed(server.url, kind, more=""))
        show_command(f"sync 50,000 bookings, {name}", "sync", *store)
        if days_of_history:
            add_history(folder / "store", days_of_history)
        show_command(f"  unchanged, with {days_of_history} days of history", "sync", *store)
        server.body = reply(0)
        show_command("  with one more booking", "sync", *store)


def main(folder):
    os.environ["FEED_PASSWORD"] = PASSWORD
    graph_syncs(folder / "graph")
    syncs("25Live", "25live", as_25live, folder / "25live", days_of_history=365)
    syncs("iCalendar, as 12,500 series", "icalendar", as_series, folder / "series")
    syncs("iCalendar, as single events", "icalendar", as_single_events, folder / "single")
    share = fallback_share_of_a_year(folder, every_days=1, buildings=1)
    show("fallback in a synthetic year on one complete feed", f"{share:.1%}")
