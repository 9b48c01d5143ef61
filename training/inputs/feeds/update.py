"""Makes a feed's next state from its stored one and its reply."""

import datetime as dt
import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.coming import Coming
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry
from occupancy.bookings.holds import accepted
from occupancy.bookings.losses import Listed, judge
from occupancy.bookings.source import KEPT_DAYS, Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.moments import ONE_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.campus.settings.feeds import FeedSettings
from occupancy.storage.feed_checks import FeedCheck, Validators
from training.inputs.events import FeedError, Window
from training.inputs.feeds.calendars import read_calendar
from training.inputs.feeds.client import Reply
from training.inputs.feeds.summary import holding_notes, summary_line
from training.inputs.feeds.twenty_five_live import read_reservations
from training.inputs.feeds.unseen_rooms import Spaces, with_hidden_rooms
from training.inputs.places.advice import advice_on_places
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.placing import Placement, place_events
from training.inputs.places.strays import Followed, follow_strays
from training.inputs.report import Outcome

DAYS_AHEAD = 30


class Fetched(NamedTuple):
    name: str
    settings: FeedSettings
    moment: int
    """When it was asked for."""
    reply: Reply
    spaces: Spaces | None = None
    """Only a complete 25Live feed is asked."""


class Update(NamedTuple):
    source: Source | None
    """None if the stored one is still right."""
    check: FeedCheck
    summary: str
    notes: tuple[str, ...] = ()
    held: int = 0
    needs_an_operator: bool = False


def window_at(moment: int, zone: dt.tzinfo) -> Window:
    """The days to fetch. They begin yesterday, since last night's booking may not be over."""
    today = on_the_clock(moment, zone).date()
    return Window((today - ONE_DAY, today + DAYS_AHEAD * ONE_DAY), zone)


def _context(source: Source, timetable: Timetable, window: Window) -> str:
    """A digest of all that makes a feed's source besides its reply."""
    facts = (
        window.days,
        os.environ.get(timetable.campus.feeds[source.name].url_env),
        timetable.campus.model_dump_json(),
        sorted((name, room.room_id) for name, room in timetable.directory.by_name.items()),
        [room.room_capacity for room in timetable.rooms.values()],
        sorted(source.digests),
        sorted(source.unseen_rooms),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def updated_feed(
    fetched: Fetched,
    timetable: Timetable,
    matcher: PlaceMatcher,
    force: bool,
) -> Update:
    """A feed's next state. `force` lets all its losses stand.

    Raises `FeedError` for a reply that must change nothing.
    """
    name, zone = fetched.name, timetable.campus.zone
    window = window_at(fetched.moment, zone)
    coming = Coming(timetable.campus, on_the_clock(fetched.moment, zone).replace(tzinfo=None))
    today = coming.since.date()
    old = timetable.sources.get(name) or Source(name, "feed", today)
    if old.kind != "feed":
        raise FeedError("a stored file has its name. Rename it, or run `roomcast sources drop`")
    if timetable.campus.feeds.get(name) != fetched.settings:
        raise FeedError("its settings changed while it was being fetched")
    check = FeedCheck(old.digests, fetched.moment, today, window.days[1])
    if (body := fetched.reply.body) is None:
        if fetched.reply.validators.context != _context(old, timetable, window):
            raise FeedError("the store changed while it was being fetched")
        return Update(None, replace(check, validators=fetched.reply.validators), "not modified")

    listed, places, strayed = _placement(name, body, window, timetable, matcher, old)
    last_sync = on_the_clock(old.synced, zone).replace(tzinfo=None)
    stray_ids = {each.key for each in listed.strays}

    def is_deleted(key: str, booking: Any) -> bool:
        """Some feeds list only what has not begun, so a booking goes just as its room fills."""
        if booking is None:
            return key not in stray_ids
        return booking not in strayed and not last_sync < booking.start <= coming.since

    facts = listed.entries, listed.doubts, listed.cancellations, timetable.rooms
    source, counts, _ = judge(old, Listed(*facts, coming, fetched.moment, is_deleted))
    source = replace(
        source,
        former_places=places,
        bookings=_with_past(source.bookings, old, coming),
        doubts=_with_past_doubts(source.doubts, old, window),
        unseen_rooms=source.unseen_rooms if fetched.settings.complete else frozenset(),
        not_rooms=timetable.campus.files.not_room_keys,
        matched_names=_names_in_reach(name, timetable),
    )
    if force:
        source = accepted(source, timetable)
    if fetched.spaces:
        source = with_hidden_rooms(source, fetched.spaces, listed, timetable, matcher)

    held = sum(coming.includes(entry.what) for entry in source.held)
    covered_from = old.days[0] if old.days and old.days[1] >= window.days[0] else None
    is_changed = not covered_from or _content(source) != _content(old)
    if is_changed:
        source = replace(
            _without_old_history(source, window),
            exported=check.today,
            synced=check.synced,
            days=(covered_from or window.days[0], window.days[1]),
            earlier_rooms=old.covered_rooms,
            digests=frozenset([hashlib.sha256(body).hexdigest()]),
        )
        check = replace(check, digests=source.digests)
    is_settled = not (
        held
        or source.is_over_budget
        or listed.doubts
        or (fetched.spaces and fetched.spaces.failure)
    )
    if is_settled:  # or else each sync reads it all, and says so again
        context = _context(source, timetable, window)
        check = replace(check, validators=replace(fetched.reply.validators, context=context))
    notes = (*holding_notes(source, held), *_notes(listed, timetable))
    summary = summary_line(listed, counts, window, is_changed)
    changed = source if is_changed else None
    return Update(changed, check, summary, notes, held, source.is_over_budget)


def known_validators(
    name: str, timetable: Timetable, window: Window, check: FeedCheck | None
) -> Validators | None:
    """Those of the last reply, if the same reply would still give the stored source."""
    source = timetable.sources.get(name)
    if source and check and check.validators.context == _context(source, timetable, window):
        return check.validators
    return None


def own_room(name: str, timetable: Timetable) -> Room | None:
    """The room of a feed that is one room's calendar."""
    wanted = timetable.campus.feeds[name].room
    room = timetable.directory.room(wanted) if wanted else None
    if wanted and not room:
        guess = did_you_mean(wanted, timetable.rooms) or " Add it to the room list"
        raise FeedError(f'its room, "{wanted}", is not known.{guess}')
    return room


def _names_in_reach(name: str, timetable: Timetable) -> frozenset[tuple[str, str]]:
    """The names of the rooms that a feed can book, each with its room's id."""
    room = own_room(name, timetable)
    room_ids = [room.room_id] if room else timetable.rooms
    return frozenset().union(*map(timetable.directory.names_booking, room_ids))


class NothingPlaced(FeedError):
    def __init__(self, notes: tuple[str, ...]) -> None:
        super().__init__("none of its bookings names a room. If it is one room's, set `room`")
        self.notes = notes


def _placement(
    name: str, body: bytes, window: Window, timetable: Timetable, matcher: PlaceMatcher, old: Source
) -> Followed:
    """A reply's bookings in their rooms. Only one room's calendar may have none in the window."""
    room = own_room(name, timetable)
    if timetable.campus.feeds[name].kind == "25live":
        events = [each._replace(row=at) for at, each in enumerate(read_reservations(body, window))]
        count = len(events)
    else:
        events, count = read_calendar(body, window)
    placed = place_events(events, window, timetable, matcher, room)
    listed = (followed := follow_strays(old, placed, window, timetable)).listed
    if listed.entries or listed.doubts or (room and count):
        return followed
    if set(listed.outcomes.values()) - {Outcome.CANCELLED}:
        raise NothingPlaced(_notes(listed, timetable))
    cancelled = {each.begins for each in listed.cancellations}
    if not any(entry.what.begins in cancelled for entry in old.bookings):
        raise FeedError(
            f"it lists no bookings from {window.days[0]} to {window.days[1]}, as happens when an "
            "account expires or a calendar is no longer kept up"
        )
    return followed


def _notes(listed: Placement, timetable: Timetable) -> tuple[str, ...]:
    return *listed.notes(), *advice_on_places(listed.unknown, timetable)


def _with_past(
    entries: Sequence[Entry[Booking]], old: Source, coming: Coming
) -> tuple[Entry[Booking], ...]:
    """With the bookings that are over, which feeds stop listing and replays still need."""
    listed = {entry.what.slot for entry in entries}
    past = [
        Entry(entry.what, entry.parts) if entry.hold else entry
        for entry in old.bookings
        if not coming.includes(entry.what) and entry.what.slot not in listed
    ]
    return tuple(
        sorted([*past, *entries], key=lambda e: (e.what.start, e.what.room_id, e.what.end))
    )


def _with_past_doubts(
    doubts: Sequence[DoubtfulRow], old: Source, window: Window
) -> tuple[DoubtfulRow, ...]:
    past = (each for each in old.doubts if each.last_day and each.last_day <= window.days[0])
    return tuple(dict.fromkeys([*past, *doubts]))


def _without_old_history(source: Source, window: Window) -> Source:
    """Past bookings lose their keys, and go altogether after `KEPT_DAYS`."""
    start, oldest = window.start, window.start - dt.timedelta(KEPT_DAYS)
    bookings = (
        Entry(entry.what) if entry.parts and entry.what.end <= start else entry
        for entry in source.bookings
        if entry.what.end > oldest
    )
    doubts = (each for each in source.doubts if not each.last_day or each.last_day > oldest.date())
    days = source.days and (max(source.days[0], oldest.date()), source.days[1])
    return replace(source, bookings=tuple(bookings), doubts=tuple(doubts), days=days)


def _content(source: Source) -> tuple[object, ...]:
    rooms = source.unseen_rooms, source.spaces_answered, source.shown_rooms
    names = source.matched_names, source.former_places, source.not_rooms
    return source.bookings, set(source.doubts), rooms, names, source.last_sound
