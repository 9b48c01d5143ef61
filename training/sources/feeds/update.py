"""Makes a feed's next state from its stored one and its reply."""

import datetime as dt
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.changes import accepted
from occupancy.bookings.doubt import Doubt
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import KEPT_DAYS, Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.moments import ONE_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.campus.settings.feeds import FeedSettings
from occupancy.storage.feed_checks import FeedCheck, Validators
from occupancy.terminal import some_names
from training.sources.feeds.calendars import read_calendar
from training.sources.feeds.client import Reply
from training.sources.feeds.events import FeedError, Window
from training.sources.feeds.gate import Now, Verdict, counts_with, judge
from training.sources.feeds.placing import Placement, place_events
from training.sources.feeds.twenty_five_live import read_reservations
from training.sources.places.matching import PlaceMatcher

DAYS_AHEAD = 30
MAX_DELETED_WITH_A_BUILDING = 5
"""A building that loses more bookings than this, and has none left, may have been hidden."""


class Fetched(NamedTuple):
    name: str
    settings: FeedSettings
    moment: int
    """When it was asked for."""
    reply: Reply
    spaces: list[tuple[str, str]] | None = None
    """The names of the rooms that a complete 25Live feed can see, if it said."""


class Update(NamedTuple):
    source: Source | None
    """None if the stored one is still right."""
    check: FeedCheck
    summary: str
    notes: tuple[str, ...] = ()
    held: int = 0


def window_at(moment: int, zone: dt.tzinfo) -> Window:
    """From yesterday, since last night's booking may still be going on."""
    today = on_the_clock(moment, zone).date()
    return Window((today - ONE_DAY, today + DAYS_AHEAD * ONE_DAY), zone)


def context_of(name: str, timetable: Timetable, window: Window) -> str:
    """A digest of all that makes a feed's source besides its reply."""
    source = timetable.sources.get(name)
    facts = (
        window.days,
        timetable.campus.model_dump_json(),
        sorted(timetable.directory.by_name),
        [room.room_capacity for room in timetable.rooms.values()],
        source and (sorted(source.digests), sorted(source.unseen_rooms)),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def updated_feed(
    fetched: Fetched,
    timetable: Timetable,
    matcher: PlaceMatcher,
    last_check: FeedCheck | None,
    force: bool,
) -> Update:
    """Raises `FeedError` for a reply that must change nothing. `force` lets all losses stand."""
    name, zone = fetched.name, timetable.campus.zone
    window = window_at(fetched.moment, zone)
    now = Now(fetched.moment, on_the_clock(fetched.moment, zone).replace(tzinfo=None))
    old = timetable.sources.get(name) or Source(name, "feed", now.clock.date())
    if old.kind != "feed":
        raise FeedError("a stored file has its name. Rename it, or run `roomcast sources drop`")
    if timetable.campus.feeds.get(name) != fetched.settings:
        raise FeedError("its settings changed while it was being fetched")
    counts = last_check.counts if last_check and last_check.digests == old.digests else ()
    counts = counts_with(counts, old.bookings, now) if old.bookings else ()
    check = FeedCheck(old.digests, now.moment, now.clock.date(), window.days[1], counts=counts)
    if (body := fetched.reply.body) is None:
        if fetched.reply.validators.context != context_of(name, timetable, window):
            raise FeedError("the store changed while it was being fetched")
        return Update(None, replace(check, validators=fetched.reply.validators), "not modified")

    listed = _placement(name, body, window, timetable, matcher)
    verdict = judge(old, listed, timetable.rooms, now, counts[0][1] if counts else None)
    source = replace(
        old,
        bookings=_with_past(verdict.entries, old, now),
        doubts=_with_past_doubts(listed.doubts, old, window),
        deleted=verdict.deleted,
        unseen_rooms=_vanished_rooms(old, listed, verdict, timetable),
    )
    if force:
        source, check = accepted(source), replace(check, counts=())
    if fetched.settings.complete:
        hidden = _hidden_rooms(fetched, old, timetable, matcher) - source.room_ids
        source = replace(source, unseen_rooms=source.unseen_rooms | hidden)

    held = sum(now.is_to_come(entry.what) for entry in source.held)
    # A feed that hides a fifth of its bookings may be hiding new ones too, so it is left to age.
    ages = verdict.lost_much and held > 1 and not fetched.settings.room
    if ages:
        check = replace(check, synced=old.synced, today=old.exported)
    has_gap = not old.days or old.days[1] < window.days[0]
    is_changed = has_gap or _content(source) != _content(old)
    if is_changed:
        source = replace(
            _without_old_history(source, window),
            exported=check.today,
            synced=check.synced,
            days=(window.days[0] if has_gap or not old.days else old.days[0], window.days[1]),
            earlier_rooms=old.covered_rooms,
            digests=frozenset([hashlib.sha256(body).hexdigest()]),
        )
        check = replace(check, digests=source.digests)
    if not (held or listed.doubts):  # or else each sync reads it all, and says so again
        after = replace(timetable, sources={name: source})
        context = context_of(name, after, window)
        check = replace(check, validators=replace(fetched.reply.validators, context=context))
    notes = (*_holding_notes(source, verdict, held, ages), *listed.notes(timetable))
    summary = _summary(listed, verdict, window, is_changed, force)
    return Update(source if is_changed else None, check, summary, notes, held)


def known_validators(
    name: str, timetable: Timetable, window: Window, check: FeedCheck | None
) -> Validators | None:
    """Those of the last reply, if the same reply would still give the stored source."""
    is_valid = check and check.validators.context == context_of(name, timetable, window)
    return check.validators if check and is_valid else None


def own_room(name: str, timetable: Timetable) -> Room | None:
    """The room of a feed that is one room's calendar."""
    wanted = timetable.campus.feeds[name].room
    room = timetable.directory.room(wanted) if wanted else None
    if wanted and not room:
        guess = did_you_mean(wanted, timetable.rooms) or " Add it to the room list"
        raise FeedError(f'its room, "{wanted}", is not known.{guess}')
    return room


class NothingPlaced(FeedError):
    def __init__(self, notes: tuple[str, ...]) -> None:
        super().__init__("none of its bookings names a room. If it is one room's, set `room`")
        self.notes = notes


def _placement(
    name: str, body: bytes, window: Window, timetable: Timetable, matcher: PlaceMatcher
) -> Placement:
    """An empty reply is refused. Only one room's calendar may have a month with nothing in it."""
    room = own_room(name, timetable)
    if timetable.campus.feeds[name].kind == "25live":
        events = read_reservations(body, window)
        is_blank = not events
    else:
        events, is_blank = read_calendar(body, window)
    listed = place_events(events, window, timetable, matcher, room)
    if listed.entries or listed.doubts or (room and not is_blank):
        return listed
    if listed.unknown or listed.placeless:
        raise NothingPlaced(tuple(listed.notes(timetable)))
    stored = timetable.sources.get(name)
    cancelled = {each.begins for each in listed.cancellations}
    if not (stored and any(entry.what.begins in cancelled for entry in stored.bookings)):
        raise FeedError(
            f"it lists no bookings from {window.days[0]} to {window.days[1]}, as happens when an "
            "account expires or a calendar is no longer kept up"
        )
    return listed


def _with_past(entries: list[Entry[Booking]], old: Source, now: Now) -> tuple[Entry[Booking], ...]:
    """With the bookings that are over, which feeds stop listing and replays still need."""
    listed = {entry.what.slot for entry in entries}
    past = [
        Entry(entry.what, entry.parts) if entry.hold else entry
        for entry in old.bookings
        if not now.is_to_come(entry.what) and entry.what.slot not in listed
    ]
    return tuple(sorted(past + entries, key=lambda e: (e.what.start, e.what.room_id, e.what.end)))


def _with_past_doubts(doubts: list[Doubt], old: Source, window: Window) -> tuple[Doubt, ...]:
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
    return source.bookings, set(source.doubts), source.unseen_rooms


def _vanished_rooms(
    old: Source, listed: Placement, verdict: Verdict, timetable: Timetable
) -> frozenset[str]:
    """The rooms of buildings that have left the feed. That outlasts their held bookings."""
    rooms = timetable.rooms
    present = {rooms[entry.what.room_id].building for entry in listed.entries}
    lost = {name for name, n in verdict.lost_buildings.items() if n > MAX_DELETED_WITH_A_BUILDING}
    if timetable.campus.feeds[old.name].room:
        return frozenset()
    return frozenset(
        room_id
        for room_id, room in rooms.items()
        if room.building not in present and (room.building in lost or room_id in old.unseen_rooms)
    )


def _hidden_rooms(
    fetched: Fetched, old: Source, timetable: Timetable, matcher: PlaceMatcher
) -> frozenset[str]:
    """The rooms that 25Live does not show to this account. Without its word, those as before."""
    if fetched.settings.kind != "25live":
        return frozenset()
    if not fetched.spaces:
        return old.unseen_rooms
    seen = {room_id for names in fetched.spaces for room_id in matcher.match(*names).room_ids}
    return frozenset(
        room.room_id
        for room in timetable.directory.separate_rooms
        if room.room_id not in seen and room.fixed_headcount is None
    )


def _summary(
    listed: Placement, verdict: Verdict, window: Window, is_changed: bool, force: bool
) -> str:
    changes, rooms = verdict.changes, {entry.what.room_id for entry in listed.entries}
    counts = {
        "moved": changes.moved,
        "cancelled": changes.cancelled,
        "deleted": sum(bool(each.hold) for each in changes.entries) if force else verdict.let_go,
    }
    news = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    return (
        f"{_counted(len(listed.entries), 'booking')} in {_counted(len(rooms), 'room')}, to "
        f"{window.days[1]}{news}" + ("" if is_changed else ", unchanged")
    )


def _holding_notes(source: Source, verdict: Verdict, held: int, ages: bool) -> Iterator[str]:
    if held:
        why = "they vanished with many others, or just as they began"
        if verdict.lost_much:
            why = "over a fifth of the feed vanished within a day"
        elif verdict.lost_buildings:
            why = f"all of those in {some_names(sorted(verdict.lost_buildings))} vanished"
        yield f"{_counted(held, 'booking')} held, since {why}."
        yield "If they were really deleted, run `roomcast sources accept`."
    if ages:
        yield "Until then the feed ages, since it may be hiding new bookings too."
    if unseen := sorted(source.unseen_rooms):
        yield f"These rooms are never vacant, since it does not show them: {some_names(unseen)}."


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
