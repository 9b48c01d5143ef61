"""The listings of `--bookings` files, which are tables or calendar files."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from occupancy.bookings.changes import Cancellation
from occupancy.bookings.doubtful_row import ANY_ROOM, NO_ID, DoubtfulRow, at_likely_times
from occupancy.bookings.entry import private_key
from occupancy.bookings.timetable import Timetable
from occupancy.errors import BadInput
from training.inputs.bookings import occurrences
from training.inputs.events import FOR_EVER, LONG_AGO, MAX_BYTES, DayWindow, Event, FeedError
from training.inputs.export_dates import Export, find_export
from training.inputs.importing.doubts import stray_bookings
from training.inputs.importing.listings import FileListing, section_keys
from training.inputs.places.advice import misspelt_places
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.placing import Placement, file_window, place_events
from training.inputs.places.strays import follow_strays
from training.inputs.records import Records, named_file
from training.inputs.report import FileReport, Report, RowOutcome
from training.inputs.tables.limits import check_limit

_CALENDAR_ENDINGS = (".ics", ".ical", ".icalendar")
_NEAR_DAYS = (-6, 120)


class CalendarFiles(NamedTuple):
    """The calendar files of one source."""

    name: str
    paths: list[Path]
    export: Export


def split_calendars(
    options: Iterable[str], as_of: dt.date | None, stored: Timetable
) -> tuple[list[str], list[CalendarFiles]]:
    """The `--bookings` options that name tables, and the calendar files."""
    tables, paths = [], dict[str, list[Path]]()
    for option in dict.fromkeys(options):
        name, path = named_file(option)
        if path.suffix.lower() not in _CALENDAR_ENDINGS:
            tables.append(option)
        elif path.is_file():
            check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
            paths.setdefault(name, []).append(path)
        else:
            raise BadInput(f"{path} cannot be read. Check its name and permissions.")
    exports = {name: find_export(name, own, as_of, stored) for name, own in paths.items()}
    return tables, [CalendarFiles(name, paths[name], exports[name]) for name in paths]


def bookings_listings(
    records: Records, calendars: Sequence[CalendarFiles], timetable: Timetable
) -> list[FileListing]:
    """Places every booking, and adds what became of each to the records' report."""
    matcher, listings, report = PlaceMatcher(timetable), [], records.report
    for name, table in records.bookings.items():
        window = DayWindow((LONG_AGO.date(), FOR_EVER.date()), timetable.campus.zone)
        placed = _placed_rows(name, table, window, timetable, matcher)
        listing = _listing(name, records.booking_exports[name], placed, window, timetable, report)
        listing.doubts += stray_bookings(listing)
        roomless = table[table["is_broken"] & table["lacks_its_place"] & ~table["has_shifted"]]
        listing.roomless_ids = frozenset(map(private_key, section_keys(roomless))) - {""}
        listings.append(listing)
        for at in table["source"].unique().tolist():
            placed.account(report.files[at], at)
    for name, paths, export in calendars:
        if name in records.bookings:
            raise BadInput(
                f'A table and a calendar file are both called "{name}". Give each its own name, '
                "as in --bookings exams=FILE."
            )
        window = file_window(export.date, timetable)
        read = [_events(path, window, timetable, matcher) for path in paths]
        events = (e._replace(file=at) for at, (own, *_) in enumerate(read) for e in own)
        placed = place_events(events, window, timetable, matcher)
        listing = _listing(name, export, placed, window, timetable, report)
        listing.last_day = max(min(last for *_, last in read), window.days[0])
        listings.append(listing)
        for at, (_, count, _) in enumerate(read):
            report.files.append(own := FileReport(str(paths[at]), "events"))
            placed.account(own, at)
            own.rows = own.placed + sum((own.elsewhere | own.doubted).values())
            if count > own.rows:
                own.skipped["outside the days that are read"] = count - own.rows
    return listings


def _listing(
    name: str,
    export: Export,
    placed: Placement,
    window: DayWindow,
    known: Timetable,
    report: Report,
) -> FileListing:
    """The listing of one source's placed bookings. Its unknown places go into the report."""
    listing = FileListing(name, "file", export)
    if old := known.sources.get(name):
        placed, listing.former_places, _ = follow_strays(old, placed, window, known)
    listing.entries, listing.doubts = list(placed.entries), placed.doubts
    listing.cancellations, listing.without_room = placed.cancellations, placed.without_room
    listing.misspelt_places = misspelt_places(placed.unknown, known)
    strays = (s.event.booking for s in placed.strays if s.place and not s.event.flaw)
    unknown = (*strays, *placed.not_ours)
    listing.unknown_times = sorted({(each.start, each.end) for each in unknown})
    report.unknown_places.update(placed.unknown)
    report.notes += placed.notes()
    return listing


def _placed_rows(
    name: str, table: pd.DataFrame, window: DayWindow, timetable: Timetable, matcher: PlaceMatcher
) -> Placement:
    """Place a table's bookings, and doubt its broken rows. A repeat under one id counts once."""
    events, seen, others = [], set[Event](), Placement()
    rows: Iterable[Any] = table.itertuples()
    for key, row in zip(section_keys(table), rows, strict=True):
        names_more = not row.room_id or row.room_id in matcher.match(row.place).room_ids
        place = row.place if names_more else row.room_id
        outcome = RowOutcome.CANCELLED if row.is_cancelled else RowOutcome.NO_ROOM
        if row.is_broken:
            outcome = RowOutcome.BROKEN
            room_ids: Iterable[str] = (
                timetable.rooms if row.lacks_its_place else matcher.match(place).all_ids
            )
            others.doubts += _doubts_of_a_broken_row(row, private_key(key), room_ids)
        elif row.is_cancelled and not row.start_date:
            room_ids = matcher.match(place).room_ids or [""]
            others.cancellations += (Cancellation(private_key(key), each) for each in room_ids)
        elif row.is_readable or row.is_cancelled:
            if row.other_days and not row.is_cancelled:
                room_ids = matcher.match(place).all_ids
                others.doubts += _doubts_on_other_days(row, private_key(key), room_ids)
            kind = "exam" if "exam" in f"{name} {row.component}".lower() else "event"
            for booking in occurrences(row, kind):
                event = Event(place, booking, key, is_cancelled=row.is_cancelled, is_sized=True)
                is_repeat = (row.section or row.class_id) and event in seen
                seen.add(event)
                events.append(
                    event._replace(file=row.source, row=row.row, is_repeat=bool(is_repeat))
                )
        others.add_outcome(row.source, row.row, outcome)
    placed = place_events(events, window, timetable, matcher)
    placed.doubts += dict.fromkeys(others.doubts)
    placed.cancellations += others.cancellations
    for origin, outcome in others.outcomes.items():
        placed.add_outcome(*origin, outcome)
    return placed


def _doubts_of_a_broken_row(row: Any, key: str, room_ids: Iterable[str]) -> Iterator[DoubtfulRow]:
    """A broken row's doubts on each room. One whose cells have shifted may be on any date."""
    doubt = DoubtfulRow("", "unplaced_class", f"row {row.row} is broken", key=ANY_ROOM)
    if not row.lacks_its_place:
        doubt = doubt._replace(people=max(row.enrollment, 0), key=key or NO_ID)
    if 0 < row.start_date <= row.end_date and not row.has_shifted:
        first, last = map(dt.date.fromordinal, (row.start_date, row.end_date))
        doubt = doubt._replace(first_day=first, last_day=last)
    is_timed = not row.has_shifted or row.start_time >= 0
    doubts = [doubt, *at_likely_times(doubt, "", row.start_time, row.end_time) * is_timed]
    return (each._replace(room_id=room_id) for room_id in room_ids for each in doubts)


def _doubts_on_other_days(row: Any, key: str, room_ids: Iterable[str]) -> Iterator[DoubtfulRow]:
    """Doubts for a term on the weekdays of a row whose one date is on another day."""
    first, last = (dt.date.fromordinal(row.start_date + days) for days in _NEAR_DAYS)
    evidence, people = f"row {row.row} has other days than its date's", max(row.enrollment, 0)
    doubt = DoubtfulRow("", "unplaced_class", evidence, people, row.other_days, key=key or NO_ID)
    doubt = doubt._replace(start_time=row.start_time, end_time=row.end_time)
    return (doubt._replace(room_id=each, first_day=first, last_day=last) for each in room_ids)


def _events(
    path: Path, window: DayWindow, timetable: Timetable, matcher: PlaceMatcher
) -> tuple[list[Event], int, dt.date]:
    """A calendar file's occurrences, how many events it has, and the last day it vouches for."""
    from training.inputs.feeds.calendars import read_calendar  # icalendar is slow to load
    from training.inputs.feeds.date_limit import published_days

    try:
        if not timetable.campus.timezone:
            raise FeedError("its times need `timezone` in campus.toml")
        events, count = read_calendar(body := path.read_bytes(), window)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except FeedError as error:
        raise BadInput(f"{path} cannot be read: {error}.") from None
    _, last_day = published_days(body)
    if len(matcher.match(path.stem).room_ids) == 1:
        events = [event._replace(place=event.place or path.stem) for event in events]
    elif events and not any(event.place for event in events):
        raise BadInput(
            f"{path}: no event has a LOCATION. If it is one room's calendar, name the file after "
            "the room, as in SCI-101.ics."
        )
    return events, count, last_day
