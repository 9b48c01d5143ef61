"""A small campus with a store of its own, whose feeds are synced on a clock that tests set."""

import asyncio
import datetime as dt
import tomllib
from dataclasses import replace
from zoneinfo import ZoneInfo

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, answer_room
from occupancy.names import slug
from occupancy.storage.store import Store
from tests.training.inputs.feeds.servers import PERSONAL, USERNAME
from training.inputs.feeds.sync import Syncer

ZONE = ZoneInfo("America/New_York")
NOW = dt.datetime(2025, 10, 20, 8, tzinfo=ZONE)
"""A Monday. The clocks go back on 2 November."""
SEATS = {
    ("SCI", "101"): 200,
    ("SCI", "102"): 40,
    ("SCI", "103"): 40,
    ("COM", "251"): 30,
    ("CASE", "134"): 37,
    ("CASE", "221A"): 20,
    ("L/L CM", "115"): 30,
    ("FCS", "Michigan East"): 80,
}


def at(days, hour, minute=0):
    """A time of day, some days after `NOW`."""
    return (NOW + dt.timedelta(days)).replace(hour=hour, minute=minute)


def timetable(settings=""):
    rooms = [
        Room(slug(*name), *name, seats, space_type="lecture_classroom", listed=True)
        for name, seats in SEATS.items()
    ]
    text = f'timezone = "{ZONE}"\ntimetable_complete = true\n{settings}'
    campus = CampusSettings.model_validate(tomllib.loads(text))
    return Timetable(campus, {room.room_id: room for room in rooms})


def feed(url, kind="icalendar", name="events", more="complete = true"):
    account = f'username = "{USERNAME}"\npassword_env = "FEED_PASSWORD"\n' * (kind == "25live")
    return f'[feeds.{name}]\nkind = "{kind}"\nurl = "{url}"\n{account}{more}\n'


def event(uid, place, start, minutes=60, *lines):
    times = (start, start + dt.timedelta(minutes=minutes))
    start, end = (f"{time.astimezone(dt.UTC):%Y%m%dT%H%M%SZ}" for time in times)
    return vevent(f"UID:{uid}", f"LOCATION:{place}", f"DTSTART:{start}", f"DTEND:{end}", *lines)


def vevent(*lines):
    personal = f"SUMMARY:Party for {PERSONAL}", f"ATTENDEE;CN={PERSONAL}:mailto:a@example.edu"
    return "\r\n".join(
        ["BEGIN:VEVENT", "DTSTAMP:20250101T000000Z", *personal, *lines, "END:VEVENT"]
    )


def calendar(*events):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//tests//EN", *events, "END:VCALENDAR", ""]
    return "\r\n".join(lines).encode()


class Campus:
    def __init__(self, folder, settings=""):
        self.store, self.now = Store(folder / "store"), NOW
        self.change(lambda _: timetable(settings))

    @property
    def timetable(self):
        return self.store.timetable(self.store.timetables.served())

    def change(self, change):
        with self.store.locked():
            self.store.serve_timetable(change(self.timetable))

    def set(self, settings):
        self.change(lambda stored: replace(stored, campus=timetable(settings).campus))

    def sync(self, after_hours=0.0, force=False):
        """The outcome for the feed `events`. Every feed's is in `outcomes`, in order."""
        self.now += dt.timedelta(hours=after_hours)
        self.outcomes = []
        asyncio.run(Syncer(self.store, self.outcomes.append, force, self.now.timestamp).once())
        return next(each for each in self.outcomes if each.name == "events")

    def forecast(self, room_id, time):
        stored = self.timetable
        snapshot = Snapshot(Planner(stored, self.store.served_model(stored)))
        return answer_room(stored.rooms[room_id], int(time.timestamp()), snapshot).period.forecast

    def people(self, room_id, time):
        """The basis, and the people before the safety multiplier."""
        forecast = self.forecast(room_id, time)
        return forecast.basis, forecast.upper

    def stored_text(self):
        """All that the store holds, with its compressed parts unpacked."""
        files = [path.read_bytes() for path in self.store.folder.rglob("*") if path.is_file()]
        versions = [self.store.timetable(each) for each in self.store.timetables.numbers()]
        return repr((files, versions))
