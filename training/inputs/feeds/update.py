"""Makes a feed's next state from its stored one and its reply."""

import datetime as dt
import hashlib
import secrets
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
from training.inputs.events import DayWindow, FeedError
from training.inputs.feeds.kinds import feed_of
from training.inputs.feeds.protocol import Listing
from training.inputs.feeds.summary import holding_notes, summary_line, unread_line
from training.inputs.feeds.unseen_rooms import Sight, sight_of, with_sight
from training.inputs.importing.doubts import doubts_of_unclear_rooms, unclear_rooms
from training.inputs.outcome import Outcome
from training.inputs.places.advice import advice_on_places, misspelt_places
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.placing import Placement, place_events
from training.inputs.places.strays import follow_strays
from training.inputs.report import RowOutcome

DAYS_AHEAD = 30
NOT_MODIFIED_SECONDS = 30 * 60
"""For how long after a whole reply a server's "not modified" is believed."""


class Fetched(NamedTuple):
    name: str
    settings: FeedSettings
    moment: int
    """When it was asked for."""
    known: Validators | None
    listing: Listing | None
    """None if the `known` reply still holds."""


class FeedUpdate(NamedTuple):
    source: Source | None
    """None if the stored one is still right."""
    check: FeedCheck
    outcome: Outcome


def window_at(moment: int, zone: dt.tzinfo) -> DayWindow:
    """The days to fetch. They begin yesterday, since last night's booking may not be over."""
    today = on_the_clock(moment, zone).date()
    return DayWindow((today - ONE_DAY, today + DAYS_AHEAD * ONE_DAY), zone)


def _context(source: Source, timetable: Timetable, window: DayWindow) -> str:
    """A digest of all that makes a feed's source besides its reply."""
    facts = (
        window.days,
        timetable.campus.model_dump_json(),
        sorted((name, room.room_id) for name, room in timetable.directory.by_name.items()),
        [room.room_capacity for room in timetable.rooms.values()],
        sorted(source.digests),
        sorted(source.unseen_rooms),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def updated_feed(
    fetched: Fetched, timetable: Timetable, matcher: PlaceMatcher, force: bool
) -> FeedUpdate:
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
    if (listing := fetched.listing) is None:
        known = fetched.known
        if not (known and old.days and known.context == _context(old, timetable, window)):
            raise FeedError("the store changed while it was being fetched")
        check = FeedCheck(old.digests, fetched.moment, today, old.days[1], known)
        return FeedUpdate(None, check, Outcome(name, "not modified"))

    room = own_room(name, timetable)
    events = (event._replace(row=at) for at, event in enumerate(listing.events))
    placed = place_events(events, window, timetable, matcher, room)
    listed, places, strayed = follow_strays(old, placed, window, timetable)
    sight = sight_of(listing, listed.room_ids, old, timetable, matcher)
    listed.unknown.update(sight.near_misses)
    if not (listed.entries or listed.doubts or (listing.may_be_empty and (room or sight.shown))):
        _check_all_is_cancelled(listed, listing, old, window, timetable)
    stray_ids = {each.key for each in listed.strays}
    address = feed_of(fetched.settings).address().digest

    def is_deleted(key: str, booking: Any) -> bool:
        """Whether a missing booking is gone, and not just out of sight or hidden once begun."""
        if old.address not in ("", address):  # it may be another calendar's
            return False
        if booking is None:
            return key not in stray_ids
        is_in_sight = (
            booking.room_id not in sight.unseen and booking.start.date() <= listing.last_day
        )
        return is_in_sight and coming.since < booking.start and booking not in strayed

    entries, doubts = _with_unread_rooms(listed, sight, old, coming)
    doubts += doubts_of_unclear_rooms(listed.doubts, matcher.may_mean)
    facts = entries, doubts, listed.cancellations, timetable.rooms
    update = Listed(*facts, coming, fetched.moment, is_deleted, without_room=listed.without_room)
    source, counts, _ = judge(old, update)
    doubts = [*source.doubts, *unclear_rooms(source.bookings, matcher.may_mean)]
    source = replace(
        with_sight(source, sight, listing),
        address=address,
        former_places=places,
        misspelt_places=misspelt_places(listed.unknown, timetable),
        bookings=_with_past(source.bookings, old, coming),
        doubts=_with_past_doubts(doubts, old, window),
        not_rooms=timetable.campus.files.not_room_keys,
        matched_names=_names_in_reach(name, timetable),
    )
    if force:
        source = accepted(source, timetable)

    held = sum(coming.includes(entry.what) for entry in source.held)
    covered_from = old.days[0] if old.days and old.days[1] >= window.days[0] else None
    reaches_less_far = bool(old.days and listing.last_day < old.days[1])
    is_changed = not covered_from or reaches_less_far or _content(source) != _content(old)
    if is_changed:
        source = replace(
            _without_old_history(source, window),
            exported=today,
            synced=fetched.moment,
            days=(covered_from or window.days[0], listing.last_day),
            earlier_rooms=old.covered_rooms,
            digests=frozenset([secrets.token_hex(16)]),
        )
    check = FeedCheck(source.digests, fetched.moment, today, listing.last_day)
    failure = listing.rooms_failure or unread_line(sight)
    if not (held or source.is_over_budget or listed.doubts or failure):
        # Or else each sync reads it all, and says so again.
        context = _context(source, timetable, window)
        validators = replace(listing.validators, fetched=fetched.moment, context=context)
        check = replace(check, validators=validators)
    notes = (*holding_notes(source, held, sight), *_notes(listed, timetable))
    if listing.last_day < window.days[1]:
        notes += (f"Its own dates vouch for no day after {listing.last_day}, so none is vacant.",)
    summary = summary_line(listed, counts, listing.last_day, is_changed)
    if failure:
        summary = f"{failure} The other bookings were stored: {summary}."
    outcome = Outcome(name, summary, notes, held, source.is_over_budget, bool(failure))
    return FeedUpdate(source if is_changed else None, check, outcome)


def known_validators(
    name: str, timetable: Timetable, moment: int, check: FeedCheck | None
) -> Validators | None:
    """The validators of the last reply, if it is recent and would still give the stored source."""
    source, window = timetable.sources.get(name), window_at(moment, timetable.campus.zone)
    if not (source and check and 0 <= moment - check.validators.fetched < NOT_MODIFIED_SECONDS):
        return None
    still_holds = check.validators.context == _context(source, timetable, window)
    return check.validators if still_holds else None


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
        super().__init__("none of its bookings names a room. For one room's iCalendar, set `room`")
        self.notes = notes


def _check_all_is_cancelled(
    listed: Placement, listing: Listing, old: Source, window: DayWindow, timetable: Timetable
) -> None:
    """Refuse a listing that books no room, unless it cancels what was booked."""
    has_live_events = any(each != RowOutcome.CANCELLED for each in listed.outcomes.values())
    if has_live_events or (listing.may_be_empty and listing.rooms):
        raise NothingPlaced(_notes(listed, timetable))
    cancelled = {each.begins for each in listed.cancellations}
    if not any(entry.what.begins in cancelled for entry in old.bookings):
        raise FeedError(
            f"it lists no bookings from {window.days[0]} to {window.days[1]}, as happens when an "
            "account expires or a calendar is no longer kept up"
        )


def _with_unread_rooms(
    listed: Placement, sight: Sight, old: Source, coming: Coming
) -> tuple[list[Entry[Booking]], list[DoubtfulRow]]:
    """What is listed, and what was last listed in each room that could not be read."""
    unread = (e for e in old.bookings if e.what.room_id in sight.unread and not e.hold)
    kept = [entry for entry in unread if coming.includes(entry.what)]
    doubts = (row for row in old.doubts if row.room_id in sight.unread and row.key)
    slots = {entry.what.slot for entry in listed.entries} if kept else set()
    entries = [*listed.entries, *(entry for entry in kept if entry.what.slot not in slots)]
    return entries, [*listed.doubts, *(row for row in doubts if not row.is_held)]


def _notes(listed: Placement, timetable: Timetable) -> tuple[str, ...]:
    return *listed.notes(), *advice_on_places(listed.unknown, timetable)


def _with_past(
    entries: Sequence[Entry[Booking]], old: Source, coming: Coming
) -> tuple[Entry[Booking], ...]:
    """The entries with the stored ones that are over, which feeds stop listing and replays need."""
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
    doubts: Sequence[DoubtfulRow], old: Source, window: DayWindow
) -> tuple[DoubtfulRow, ...]:
    past = (each for each in old.doubts if each.last_day and each.last_day <= window.days[0])
    return tuple(dict.fromkeys([*past, *doubts]))


def _without_old_history(source: Source, window: DayWindow) -> Source:
    """The source without the keys of past bookings, and without any older than `KEPT_DAYS`."""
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
    rooms = source.unseen_rooms, source.has_listed_rooms, source.shown_rooms
    names = source.matched_names, source.former_places, source.not_rooms, source.misspelt_places
    places = source.unread_rooms, source.repeated_rooms
    return source.bookings, set(source.doubts), rooms, places, names, source.last_sound
