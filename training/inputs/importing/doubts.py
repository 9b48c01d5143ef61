"""Finds the rooms that a whole import, rather than one of its rows, leaves in doubt."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

from dateutil.relativedelta import relativedelta

from occupancy.bookings.booking import Booking
from occupancy.bookings.doubtful_row import (
    ANY_ROOM,
    DoubtfulRow,
    doubt_during_booking,
    doubt_during_class,
    may_mean_this_room,
)
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.vocabulary import season_of, term_order
from occupancy.meeting import Meeting
from occupancy.names import match_key
from training.inputs.importing.listings import FileListing
from training.inputs.places.matching import MayMean

MIN_GROUP_SHARE = 0.02
_STRAY_GAP = dt.timedelta(days=200)
_MAX_YEARS_AHEAD = 5
_SHORT_SEASONS = ("winter", "summer")


def unclear_rooms(entries: Sequence[Entry[Any]], may_mean: MayMean) -> Iterator[DoubtfulRow]:
    """Doubts on the rooms that a room of unclear name may be, while something meets in it."""
    for what, *_ in entries:
        for room_id in may_mean(what.room_id):
            evidence = may_mean_this_room(what.room_id)
            if isinstance(what, Booking):
                yield doubt_during_booking(what, room_id, "unclear_room", evidence)
            else:
                doubt = doubt_during_class(what, room_id, "unclear_room", evidence)
                yield doubt._replace(first_day=what.start_date, last_day=what.end_date)


def doubts_of_unclear_rooms(
    rows: Iterable[DoubtfulRow], may_mean: MayMean
) -> Iterator[DoubtfulRow]:
    """The doubts on a room of unclear name, repeated for each room that it may be."""
    for row in rows:
        for room_id in () if row.key == ANY_ROOM else may_mean(row.room_id):
            evidence = may_mean_this_room(row.room_id)
            yield row._replace(room_id=room_id, warning="unclear_room", evidence=evidence)


def stray_terms(listing: FileListing, listings: Sequence[FileListing]) -> Iterator[DoubtfulRow]:
    """Doubts for a few classes dated in this season of another year, which may be this term's."""
    for other in listings:
        is_same_season = other.kind == "term" and season_of(other.name) == season_of(listing.name)
        is_few = 4 * len(other.entries) <= len(listing.entries)
        if is_same_season and is_few and other.export.files == listing.export.files:
            for meeting in (entry.what for entry in other.entries if entry.what.start_date):
                evidence = f"{meeting.label} is dated {meeting.start_date}, in another year"
                yield doubt_during_class(meeting, meeting.room_id, "unplaced_class", evidence)


def stray_bookings(listing: FileListing) -> Iterator[DoubtfulRow]:
    """Doubts for bookings whose year may be mistyped, on the dates that may be meant.

    A few that lie months before all the others may be meant for a year later. One that lies many
    years ahead may be meant for this year or the next.
    """
    bookings = sorted((entry.what for entry in listing.entries), key=attrgetter("start"))
    exported, year = listing.export.date, relativedelta(years=1)

    def doubt(booking: Booking, shift: relativedelta, why: str) -> DoubtfulRow:
        meant = booking._replace(start=booking.start + shift, end=booking.end + shift)
        evidence = f"a booking is dated {booking.start.date()}, perhaps {why}"
        return doubt_during_booking(meant, meant.room_id, "unplaced_class", evidence)

    for booking in bookings:
        if (ahead := booking.start.year - exported.year) > _MAX_YEARS_AHEAD:
            yield from (doubt(booking, year * -n, "in a wrong year") for n in (ahead, ahead - 1))
    for at, (last, following) in enumerate(pairwise(bookings), 1):
        if 2 * at <= len(bookings) and following.start - last.start > _STRAY_GAP:
            for booking in bookings[:at]:
                if booking.end.date() < exported <= (booking.end + year).date():
                    yield doubt(booking, year, "a year early")


def missing_groups(term: Source, terms: Mapping[str, Source]) -> Iterator[DoubtfulRow]:
    """The usual rooms of each large academic group that the last such term had, and this lacks.

    A doubt's evidence is the group's name, from which its id is made.
    """
    earlier = [name for name in terms if name and term_order(name) < term_order(term.name)]
    alike = [name for name in earlier if season_of(name) == season_of(term.name)]
    if not alike and season_of(term.name) not in _SHORT_SEASONS:
        alike = [name for name in earlier if season_of(name) not in _SHORT_SEASONS]
    if not alike:
        return
    last = terms[max(alike, key=term_order)].meetings
    has_groups = all(any(m.acad_group for m in each) for each in (last, term.meetings))

    def group(meeting: Meeting) -> str:
        return match_key(meeting.acad_group if has_groups else meeting.subject)

    known = {*map(group, term.meetings), ""}
    sizes = Counter(map(group, last))
    missing = {g for g, n in sizes.items() if g not in known and n > MIN_GROUP_SHARE * len(last)}
    usual = {(m.room_id, group(m)) for m in last if m.room_id and group(m) in missing}
    for room_id, name in sorted(usual):
        yield DoubtfulRow(room_id, "group_missing", name)


def likely_renames(before: Timetable, after: Timetable) -> dict[str, str]:
    """Old and new ids, where a building left the latest term as a new one with its numbers came.

    A room list that has both rooms shows that they are two.
    """
    was_used, used = _used_buildings(before), _used_buildings(after)
    known = _by_building(before.rooms.values())
    in_use = {room_id for numbers in used.values() for room_id in numbers.values()}
    renames = {old: new for old, new in before.likely_renames.items() if old not in in_use}
    for new in (used[building] for building in used.keys() - known.keys()):
        for old in (known[building] for building in was_used.keys() - used.keys()):
            shared = old.keys() & new.keys()
            if 2 * len(shared) > len(new):
                renames |= {old[number]: new[number] for number in shared}
    rooms = after.rooms
    return {
        old: new for old, new in renames.items() if not (rooms[old].listed and rooms[new].listed)
    }


def _used_buildings(timetable: Timetable) -> dict[str, dict[str, str]]:
    """The rooms that the latest term lists classes in."""
    latest = next(reversed(timetable.terms.values()), None)
    listed = (entry.what for entry in (latest.classes if latest else ()) if entry.hold != "dropped")
    return _by_building(timetable.rooms[each.room_id] for each in listed if each.room_id)


def _by_building(rooms: Iterable[Room]) -> dict[str, dict[str, str]]:
    """Each building's room ids, by room number."""
    buildings: dict[str, dict[str, str]] = defaultdict(dict)
    for room in rooms:
        buildings[match_key(room.building)][match_key(room.room)] = room.room_id
    return buildings
