"""Puts events in rooms: as bookings where that is sure, and as doubts where not."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from occupancy.bookings.booking import MAX_BOOKING_DAYS, Booking
from occupancy.bookings.changes import Cancellation, by_slot
from occupancy.bookings.doubtful_row import NO_ID, DoubtfulRow, doubt_during_booking
from occupancy.bookings.entry import Entry, booking_entry, private_key
from occupancy.bookings.source import KEPT_DAYS
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.wording import counted
from training.inputs.events import DayWindow, Event
from training.inputs.places.matching import PlaceMatch, PlaceMatcher
from training.inputs.report import FileReport, RowOutcome, UnknownPlace

PLACEHOLDER_SIZE = 1
"""What organisers type when a form demands a size."""
_LONGEST = dt.timedelta(MAX_BOOKING_DAYS)
_UNDECIDED = re.compile(r"^\W*$|\b(TB[ACD]|to be|pending|unassigned|not assigned)\b", re.IGNORECASE)
_NEAR_MISS = (
    "a booking's place may mean this room. The console's Sources page, `roomcast sync` or the "
    "import gives its name"
)


class Stray(NamedTuple):
    """A listed event whose place is no room, and is not plainly somewhere else."""

    key: str
    event: Event
    place: UnknownPlace | None
    """None if it is blank or undecided, or stands beside the name of a room."""


@dataclass
class Placement:
    """What some events come to once their places are matched."""

    entries: list[Entry[Booking]] = field(default_factory=list)
    """One for each room and slot."""
    cancellations: list[Cancellation] = field(default_factory=list)
    """One for each event that is cancelled, online or in one of `not_rooms`."""
    doubts: list[DoubtfulRow] = field(default_factory=list)
    unknown: Counter[UnknownPlace] = field(default_factory=Counter)
    """The places that name no room, with their bookings. They are printed, and never stored."""
    placeless: int = 0
    """Events that have no place, or an undecided one."""
    outcomes: dict[tuple[int, int], RowOutcome] = field(default_factory=dict)
    """What became of each event, by its file and row."""
    flaws: set[tuple[str, str]] = field(default_factory=set)
    """Each as a room's id, and the flaw of an event there."""
    strays: list[Stray] = field(default_factory=list)
    not_ours: list[Booking] = field(default_factory=list)
    """The bookings that `not_rooms` may have left out."""

    @property
    def room_ids(self) -> set[str]:
        return {entry.what.room_id for entry in self.entries}

    @property
    def without_room(self) -> set[tuple[str, object]]:
        return {(each.key, each.event.booking.begins) for each in self.strays}

    def add_outcome(self, file: int, row: int, outcome: RowOutcome) -> None:
        self.outcomes[file, row] = max(outcome, self.outcomes.get((file, row), outcome))

    def account(self, report: FileReport, file: int) -> None:
        """Count what became of one file's rows in its report."""
        outcomes = {row: outcome for (at, row), outcome in self.outcomes.items() if at == file}
        report.account(list(outcomes), list(outcomes.values()))

    def notes(self) -> Iterator[str]:
        if self.placeless:
            yield f"Left out {counted(self.placeless, 'booking')} with no place, or one undecided."
        for room_id, flaw in sorted(self.flaws):
            yield f"{room_id} has full air on some days, since a booking there {flaw}."


def place_events(
    events: Iterable[Event],
    window: DayWindow,
    timetable: Timetable,
    matcher: PlaceMatcher,
    only_room: Room | None = None,
) -> Placement:
    """Put the window's events in their rooms. `only_room` takes them all, whatever their place."""
    placement = Placement()
    for event in events:
        booking = event.booking
        if booking.end <= window.start or booking.start >= window.end:
            continue
        if only_room:
            match = PlaceMatch((only_room.room_id,))
        else:
            match = matcher.match(event.place, event.other_name)
        if not (only_room or matcher.is_not_ours(event.place)):
            match = _with_mentions(event, match, matcher)
        if timetable.campus.files.not_rooms and not (match.room_ids or event.flaw):
            placement.not_ours.append(booking)
        placement.add_outcome(event.file, event.row, _outcome(event, match))
        if not event.is_repeat:
            event = event._replace(booking=_within_reach(booking, window))
            _place(event, match, placement, timetable.rooms, window)
    placement.entries = by_slot(placement.entries)
    placement.doubts = list(dict.fromkeys(placement.doubts))
    return placement


def _with_mentions(event: Event, match: PlaceMatch, matcher: PlaceMatcher) -> PlaceMatch:
    """The match with the rooms that an event's resources name; with no room, any of its text."""
    text = event.resources if match.room_ids else event.mentions()
    named = [each for each in matcher.named_in(text) if each not in match.room_ids] if text else []
    if not named:
        return match
    if match.room_ids:
        return match._replace(unknown=(*match.unknown, UnknownPlace("", tuple(named))))
    name, near, _ = match.unknown[0] if match.unknown else UnknownPlace("", ())
    return PlaceMatch(unknown=(UnknownPlace(name, tuple(dict.fromkeys([*named, *near]))),))


def _outcome(event: Event, match: PlaceMatch) -> RowOutcome:
    if event.is_cancelled:
        return RowOutcome.CANCELLED
    if not (match.room_ids or match.unknown):
        return RowOutcome.NO_ROOM
    if event.flaw:
        return RowOutcome.BROKEN
    return RowOutcome.UNKNOWN_PLACE if match.unknown else RowOutcome.PLACED


def _place(
    event: Event,
    match: PlaceMatch,
    placement: Placement,
    rooms: Mapping[str, Room],
    window: DayWindow,
) -> None:
    key, begins = private_key(event.key), event.booking.begins
    if event.is_cancelled:
        # Some calendars replace a cancelled event's place with a word, so its id is enough.
        room_ids = () if event.flaw else match.room_ids or ("",)
        placement.cancellations += (Cancellation(key, room_id, begins) for room_id in room_ids)
        return
    is_placeless = not match.room_ids and not any(each.name for each in match.unknown)
    if is_placeless and not _UNDECIDED.search(event.place or event.other_name):
        placement.cancellations.append(Cancellation(key, "", begins))
    elif is_placeless or match.has_other_part:
        placement.placeless += is_placeless
        placement.strays.append(Stray(key, event, None))
    for room_id in match.room_ids:
        if event.flaw:
            placement.flaws.add((room_id, event.flaw))
            placement.doubts += (
                _keyed(event, d) for d in _doubts_of_a_flaw(event, room_id, window)
            )
        else:
            placement.entries.append(
                booking_entry(_in_room(event, event.booking, rooms[room_id]), key)
            )
    for unknown in match.unknown:
        if unknown.name:
            placement.unknown[unknown] += 1
            placement.strays.append(Stray(key, event, unknown))
        for room_id in unknown.may_mean:
            placement.doubts += doubts_of_a_place(event, rooms[room_id], window)


def file_window(today: dt.date, timetable: Timetable) -> DayWindow:
    """The days that are read of an .ics file: from `KEPT_DAYS` before a date to a year after it."""
    return DayWindow((today - dt.timedelta(KEPT_DAYS), today + _LONGEST), timetable.campus.zone)


def _in_room(event: Event, booking: Booking, room: Room) -> Booking:
    """A booking with its room, and the size that can be believed; or 0, which fills the seats.

    More may come to an event than have signed up. For a class or an exam, sign-ups are its size.
    """
    if event.is_sized and booking.people > PLACEHOLDER_SIZE:
        return booking._replace(room_id=room.room_id)
    expected = booking.people if PLACEHOLDER_SIZE < booking.people <= room.max_people else 0
    registered = booking.registered if booking.registered <= room.max_people else 0
    is_roll = booking.kind != "event" and registered > PLACEHOLDER_SIZE
    is_known = expected or is_roll or registered >= room.room_capacity
    people = max(expected, registered) if is_known else 0
    return booking._replace(room_id=room.room_id, people=people, registered=registered)


def _within_reach(booking: Booking, window: DayWindow) -> Booking:
    """The booking, cut down to the years around the window if it lasts longer than any may."""
    if booking.end - booking.start <= _LONGEST:
        return booking
    start = max(booking.start, dt.datetime(window.start.year, 1, 1))
    return booking._replace(
        start=start, end=min(booking.end, dt.datetime(window.end.year + 1, 1, 1))
    )


def doubts_of_a_place(event: Event, room: Room, window: DayWindow) -> Iterator[DoubtfulRow]:
    """The doubts that an event casts on a room which its place may mean."""
    has_place = event.place or event.other_name
    evidence = _NEAR_MISS if has_place else "a booking without a place mentions this room"
    for booking in (event.booking, *_at_likely_times(event, window)):
        sized = _in_room(event, booking, room)
        yield _keyed(event, doubt_during_booking(sized, room.room_id, "unclear_room", evidence))


def _keyed(event: Event, doubt: DoubtfulRow) -> DoubtfulRow:
    return doubt._replace(key=private_key(event.key) or NO_ID)


def _doubts_of_a_flaw(event: Event, room_id: str, window: DayWindow) -> Iterator[DoubtfulRow]:
    """A doubt for all of a flawed event's days, and one at its likely times, which runs fans."""
    first, last = event.booking.start.date(), event.booking.end.date()
    evidence = f"a booking {event.flaw}"
    yield DoubtfulRow(room_id, "unplaced_class", evidence, first_day=first, last_day=last)
    for booking in _at_likely_times(event, window):
        yield doubt_during_booking(booking.with_people(0), room_id, "unplaced_class", evidence)


def _at_likely_times(event: Event, window: DayWindow) -> Iterator[Booking]:
    if event.likely:
        start, end = max(event.likely[0], window.start), min(event.likely[1], window.end)
        if start < end:
            yield from event.booking._replace(start=start, end=end).by_day()
