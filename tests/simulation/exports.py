"""The files and feeds that the campus's systems make. A row is damaged before it is written."""

import csv
import datetime as dt
import io
import json
from dataclasses import dataclass

from tests.simulation.campus import DAY, REGISTRAR, SUBJECTS, ZONE, Gathering
from tests.training.inputs.feeds.campus import calendar, event
from tests.training.inputs.feeds.graph import meeting
from tests.training.inputs.feeds.servers import USERNAME, reservation


@dataclass
class Row:
    """One gathering as its source lists it. Times are minutes, or text if they are damaged."""

    truth: Gathering
    building: str
    room: str
    days: str
    date: dt.date | None
    start: int | str
    end: int | str
    people: int | str
    status: str
    tells: str = "all"
    """What a careful reader learns of the truth: `all`, `times`, `room` or nothing."""
    is_cut: bool = False
    """Whether it ends after its times."""
    has_title: bool = True
    moved_to: str = ""

    def damage(self, tells, **cells):
        order = ["", "room", "times", "all"]
        self.tells = min(self.tells, tells, key=order.index)
        vars(self).update(cells)


def rows_of(campus, source, today):
    """A registrar lists the running term, and the next one. Others list from yesterday on."""

    def is_listed(g):
        if source == REGISTRAR:
            return today <= campus.terms[g.term][1]
        return today - DAY <= g.date <= today + campus.days_exported[source] * DAY

    return [
        Row(g, *g.room[:2], g.days, g.date, g.start, g.end, g.people, _status(g))
        for g in campus.gatherings
        if g.source == source
        if is_listed(g)
    ]


def _status(gathering):
    return "Cancelled" if gathering.is_cancelled else "Active"


def sections_file(rows):
    header = "term,subject,course_number,section,days,start_time,end_time,building,room,enrollment"
    return _csv(
        f"{header},enrollment_cap,status",
        (
            (row.truth.term, SUBJECTS[row.truth.number % 4], row.truth.number, 1, row.days,
             *_times(row), row.building, row.room, row.people, row.truth.people + 3, row.status)
            [: 7 if row.is_cut else None]
            for row in rows
        ),
    )  # fmt: skip


def events_file(rows):
    has_moves = any(row.moved_to for row in rows)
    return _csv(
        "title,date,start_time,end_time,building,room,expected,status" + ",moved to" * has_moves,
        (
            (f"Event {row.truth.number}" * row.has_title, row.date, *_times(row), row.building,
             row.room, row.people, row.status, *[row.moved_to] * has_moves)
            [: 4 if row.is_cut else None]
            for row in rows
        ),
    )  # fmt: skip


def reservations(rows):
    return [
        reservation(
            row.truth.number,
            f"{row.building} {row.room}",
            *_start_and_minutes(row),
            state=99 if row.status == "Cancelled" else 1,
            expected_count=row.people,
        )
        for row in rows
    ]


def ics(rows):
    def listed(row):
        status = ["STATUS:CANCELLED"] * (row.status == "Cancelled")
        place = f"{row.building} {row.room}"
        return event(row.truth.number, place, *_start_and_minutes(row), *status)

    return calendar(*map(listed, rows))


def mailboxes(rows, rooms):
    calendars = {f"{room.building} {room.number}": [] for room in rooms}
    for row in rows:
        status = [{"isCancelled": True}, {"response": "declined"}][row.truth.number % 2]
        status = status if row.status == "Cancelled" else {}
        listed = meeting(row.truth.number, *_start_and_minutes(row), **status)
        calendars.setdefault(f"{row.building} {row.room}", []).append(listed)
    return calendars


def room_list(rooms):
    header = "building,room,room_capacity,area_ft2,zone,space_type,design_outdoor_air_cfm"
    return _csv(header, ((*room[:-1], room.design_cfm or "") for room in rooms))


def true_settings(campus, server):
    """As an engineer who has made no slip would write them."""
    zones = sorted({room.zone for room in campus.rooms})
    settings = {
        "timezone": str(ZONE),
        "timetable_complete": sorted({room.building for room in campus.rooms}),
        "max_timetable_age_days": campus.max_age_days,
        "closed": [campus.closed],
        "follows": dict(campus.follows),
        "terms": {name: {"start": a, "end": b} for name, (a, b) in campus.terms.items()},
        "periods": {
            "exams": {"start": campus.exams[0], "end": campus.exams[1], "sources": ["events"]}
        },
        # Nothing is sent to these controllers: only what they would be given is looked at.
        "zones": {
            zone: {"stop_when_vacant": campus.stop_when_vacant, "schedule": f"{at}:1@127.0.0.1"}
            for at, zone in enumerate(zones, 1)
        },
        "feeds": {},
    }
    if campus.trial_seed:
        buildings = settings["timetable_complete"]
        settings["trial"] = {
            "buildings": buildings,
            "start": campus.first_day,
            "seed": campus.trial_seed,
        }
    if campus.feed_kind:
        feed = {"kind": campus.feed_kind, "url": server.url, "complete": campus.feed_is_complete}
        if campus.feed_kind == "25live":
            feed |= {"username": USERNAME, "password_env": "FEED_PASSWORD"}
        settings["feeds"]["feed"] = feed | (server.settings() if "365" in campus.feed_kind else {})
    return settings


def toml(settings):
    def value(each):
        if isinstance(each, dict):
            return "{" + ", ".join(f'"{key}" = {value(v)}' for key, v in each.items()) + "}"
        if isinstance(each, list):
            return f"[{', '.join(map(value, each))}]"
        return str(each) if isinstance(each, dt.date) else json.dumps(each)

    return "".join(f"{key} = {value(each)}\n" for key, each in settings.items())


def _times(row):
    def clock(minutes):
        return minutes if isinstance(minutes, str) else f"{minutes // 60 % 24:02}:{minutes % 60:02}"

    return clock(row.start), clock(row.end)


def _start_and_minutes(row):
    midnight = dt.datetime.combine(row.date, dt.time(), ZONE)
    return midnight + dt.timedelta(minutes=row.start), row.end - row.start


def _csv(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()
