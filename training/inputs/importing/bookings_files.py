"""The listings of `--bookings` files, which are tables or calendar files."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from occupancy.bookings.timetable import Timetable
from occupancy.errors import BadInput
from training.inputs.exports import Export, find_export
from training.inputs.importing.doubts import RoomGuesser, stray_bookings
from training.inputs.importing.listings import Listing, bookings_listing
from training.inputs.places.advice import advice_on_places
from training.inputs.places.matching import PlaceMatcher, Unknown
from training.inputs.records import Records, named_file

_CALENDAR_ENDINGS = (".ics", ".ical", ".icalendar")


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
            paths.setdefault(name, []).append(path)
        else:
            raise BadInput(f"{path} cannot be read. Check its name and permissions.")
    exports = {name: find_export(name, own, as_of, stored) for name, own in paths.items()}
    return tables, [CalendarFiles(name, paths[name], exports[name]) for name in paths]


def bookings_listings(
    records: Records,
    calendars: Sequence[CalendarFiles],
    timetable: Timetable,
    taught_in: Iterable[str],
) -> list[Listing]:
    """`taught_in` has the rooms of the sections that are imported with them."""
    for calendar in calendars:
        if calendar.name in records.bookings:
            raise BadInput(
                f'A table and a calendar file are both called "{calendar.name}". Give each its '
                "own name, as in --bookings exams=FILE."
            )
    listings = [bookings_listing(name, table, records) for name, table in records.bookings.items()]
    for listing in listings:
        listing.doubts += stray_bookings(listing)
    if listings:
        _doubt_unknown_places(listings, timetable, taught_in)
    return listings + [_calendar_listing(calendar, timetable) for calendar in calendars]


def _doubt_unknown_places(
    listings: Sequence[Listing], timetable: Timetable, taught_in: Iterable[str]
) -> None:
    """A place that has no classes, and is in no room list, may be another name for a known room."""
    classrooms = set(taught_in).union(*(term.covered_rooms for term in timetable.terms.values()))
    known = {i: room for i, room in timetable.rooms.items() if room.listed or i in classrooms}
    matcher, parts = PlaceMatcher(replace(timetable, rooms=known)), timetable.directory.parts
    unknown = {}
    for room_id in timetable.rooms.keys() - known.keys() - parts.keys():
        name = f"{timetable.rooms[room_id].building} {timetable.rooms[room_id].room}".strip()
        match = matcher.match(name)
        near = (each for place in match.unknown for each in place.may_mean)
        unknown[room_id] = Unknown(name, (*match.room_ids, *near))
    guesser = RoomGuesser(timetable.rooms, classrooms)  # the registrar may misspell it too
    for listing in listings:
        listing.may_mean = lambda i: unknown[i].may_mean if i in unknown else guesser.may_mean(i)
    booked = (entry.what.room_id for listing in listings for entry in listing.entries)
    near_misses = Counter(unknown[i] for i in booked if i in unknown and unknown[i].may_mean)
    for line in advice_on_places(near_misses, timetable):
        print(line)


def _calendar_listing(calendar: CalendarFiles, timetable: Timetable) -> Listing:
    # icalendar is slow to load.
    from training.inputs.feeds.placing import file_window, read_calendar_files
    from training.inputs.feeds.strays import follow_strays

    listing = Listing(calendar.name, "file", calendar.export)
    window = file_window(calendar.export.date, timetable)
    placed = read_calendar_files(calendar.paths, timetable, window)
    if old := timetable.sources.get(calendar.name):
        placed, listing.former_places, _ = follow_strays(old, placed, window, timetable)
    paths = ", ".join(map(str, calendar.paths))
    print(
        f"Read {len(placed.entries):,} bookings from {paths}", *placed.notes(timetable), sep="\n  "
    )
    listing.entries, listing.doubts = list(placed.entries), placed.doubts
    listing.cancellations = placed.cancellations
    return listing
