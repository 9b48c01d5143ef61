"""The true campus: its rooms, its calendar, and who really meets where. It knows no Roomcast."""

import datetime as dt
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")
DAY = dt.timedelta(1)
DAYS = 13
OPEN_MINUTES = range(7 * 60, 22 * 60)
WEEKDAYS = "MTWRFSU"
SUBJECTS = ("BIO", "ART", "GEO", "LAW")
REGISTRAR, EVENTS, FEED, OPERATOR, NOBODY = "registrar", "events", "feed", "operator", "nobody"


class Room(NamedTuple):
    building: str
    number: str
    seats: int
    area_ft2: int
    zone: str
    space_type: str = "lecture_classroom"
    design_cfm: int = 0

    @property
    def id(self):
        return f"{self.building}-{self.number}"


ROOM_TO_COME = Room("SCI", "400", 90, 1600, "AHU-1")
"""One that a mishap adds to the room list."""


@dataclass(eq=False)
class Gathering:
    """A weekly class in a term, or people in a room on one date. Times are minutes of the day."""

    number: int
    source: str
    room: Room
    people: int
    start: int
    end: int
    date: dt.date | None = None
    days: str = ""
    term: str = ""
    is_cancelled: bool = False
    told: int = 0
    """The people that Roomcast has been told of, at this place and time, in a form that it kept."""
    hint: str = ""
    """Of a damaged listing that has reached it: `times` if it has times, or else `room`."""
    was_lost: bool = False
    """Whether its latest listing reached Roomcast, but was not kept."""
    called_off_by: set = field(default_factory=set)

    def span(self, day):
        midnight = dt.datetime.combine(day, dt.time(), ZONE)
        return tuple(midnight + dt.timedelta(minutes=m) for m in (self.start, self.end))


class Closure(NamedTuple):
    id: str
    rooms: tuple
    day: dt.date


class Campus:
    """Two terms with an exam week and a closed day between them, and seven rooms."""

    def __init__(self, random, trial_seed=0):
        self.random, self._numbers, self.trial_seed = random, count(100), trial_seed
        # The clocks go forward on 8 March 2026.
        names, self.first_day = random.choice(
            [
                (("2026-winter", "2026-spring"), dt.date(2026, 2, 26)),
                (("2025-summer", "2025-fall"), dt.date(2025, 8, 9)),
            ]
        )
        self.first_day += random.randrange(7) * DAY
        last = self.first_day + random.randint(4, 6) * DAY
        self.exams, self.closed = (last + DAY, last + 2 * DAY), last + 3 * DAY
        self.terms = {
            names[0]: (last - 50 * DAY, last),
            names[1]: (last + 4 * DAY, last + 80 * DAY),
        }
        self.follows = {}
        self.feed_kind = random.choice(["", "25live", "microsoft365", "icalendar"])
        self.feed_is_complete = bool(self.feed_kind) and random.random() < 0.4
        self.max_age_days = random.choice([3, 4, 14])
        self.stop_when_vacant = random.random() < 0.7
        self.rooms = [
            Room("SCI", "101", 120, 1900, "AHU-1"),
            Room("SCI", "102", 40, 1000, "AHU-1"),
            Room("SCI", "210", 24, 960, "AHU-2", "laboratory", random.choice([0, 2400])),
            Room("HUM", "101", 60, 1100, "AHU-3"),
            Room("HUM", "115", 30, 900, "AHU-3", "classroom", random.choice([0, 250, 2400])),
            Room("HUM", "120", random.choice([20, 200]), 2000, "AHU-4"),
            Room("LIB", "310", 80, 1500, "AHU-5"),
        ]
        self.gatherings, self.closures, self.full_air = [], [], []
        for term in self.terms:
            for room in self.rooms * random.choice([2, 4]):
                self.add_class(term, room)
        for source in self.event_sources:
            for offset in range(-1, DAYS + 4):
                room = self.rooms[offset % len(self.rooms)]
                self.add_event(source, self.first_day + offset * DAY, room)
        for room in self.rooms:
            self.add_event(EVENTS, self.first_day, room)
        self.days_exported = {EVENTS: random.choice([3, 30, 30]), FEED: 30}

    @property
    def event_sources(self):
        return [EVENTS, FEED] if self.feed_kind else [EVENTS]

    def add_class(self, term, room=None, days=""):
        room = room or self.random.choice(self.rooms)
        gathering = self._gathering(REGISTRAR, room, days=days or self._days(), term=term)
        return self._added(gathering)

    def add_event(self, source, date, room=None):
        gathering = self._gathering(source, room or self.random.choice(self.rooms), date=date)
        if source == NOBODY or (source == FEED and self.feed_kind != "25live"):
            gathering.people = min(gathering.people, gathering.room.seats)  # no size is given
        return self._added(gathering)

    def move(self, gathering):
        """To another room and time, where nobody has yet been told of it."""
        room = self.random.choice(self.rooms)
        gathering.room, gathering.people = room, min(gathering.people, room.seats)
        gathering.told, gathering.hint, gathering.called_off_by = 0, "", set()
        self.gatherings.remove(gathering)
        self._added(gathering)

    def term_on(self, day):
        """The term that is running, or else the next."""
        return next(name for name, (_, last) in self.terms.items() if day <= last)

    def on(self, day):
        """The gatherings that really start on a day."""
        closed = {closure.id for closure in self.closures if closure.day == day}
        return [g for g in self.gatherings if self.meets(g, day) and not closed & g.called_off_by]

    def meets(self, gathering, day):
        if gathering.is_cancelled or gathering.date:
            return not gathering.is_cancelled and gathering.date == day
        first, last = self.terms[gathering.term]
        if day in self.follows:
            return first <= day <= last + 2 * DAY and self.follows[day] in gathering.days
        return first <= day <= last and WEEKDAYS[day.weekday()] in gathering.days

    def _gathering(self, source, room, **when):
        share = self.random.choice([0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 1, 1.7])
        people = max(round(share * room.seats), 3)
        return Gathering(next(self._numbers), source, room, people, 0, 0, **when)

    def _days(self):
        return self.random.choice(["MWF", "TR", "MW", "F", "MTWRF", "S"])

    def _added(self, new):
        """At a time when its room is free, often late in the evening."""
        for _ in range(200):
            is_late = self.random.random() < 0.3
            new.start = 30 * self.random.randint(*((42, 45) if is_late else (18, 40)))
            new.end = min(new.start + self.random.choice([50, 75, 150]), 24 * 60 - 5)
            if not any(self._clashes(new, other) for other in self.gatherings):
                break
        else:
            new.is_cancelled = True
        self.gatherings.append(new)
        return new

    def _clashes(self, new, other):
        if new.room != other.room or new.end <= other.start or other.end <= new.start:
            return False
        if new.date or other.date:
            return self.meets(other, new.date) if new.date else self.meets(new, other.date)
        return new.term == other.term and bool(set(new.days) & set(other.days))
