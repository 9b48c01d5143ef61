"""Decides which of a feed's losses stand.

People delete bookings all day, so a loss stands. But a feed that is failing also loses bookings,
so they are held once a day's losses come to over a fifth of the feed, or to all of a building.
"""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.changes import Changes, compare
from occupancy.bookings.entry import Entry, as_served, booking_entry
from occupancy.bookings.source import Source
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.campus.rooms import Room
from training.sources.feeds.placing import Placement
from training.sources.feeds.strays import Strayed, find_strayed, lost_keys

MAX_LOST_SHARE = 0.2


class Now(NamedTuple):
    moment: int
    clock: dt.datetime
    """The same, on the campus's wall clock."""

    def is_to_come(self, booking: Booking) -> bool:
        return booking.end > self.clock


class Verdict(NamedTuple):
    entries: list[Entry[Booking]]
    """What the feed lists, and what is held."""
    deleted: tuple[tuple[int, Booking], ...]
    changes: Changes[Booking]
    let_go: int
    """The new losses that stand."""
    lost_much: bool
    """Whether over a fifth is missing."""
    lost_buildings: Counter[str]
    """The buildings that have lost all their bookings, and how many that was."""
    strayed: Strayed
    """The held bookings that are still listed, at a place that matches no room."""


def judge(
    old: Source,
    listed: Placement,
    rooms: Mapping[str, Room],
    now: Now,
    count_a_day_ago: int | None,
) -> Verdict:
    """Compare what a feed lists with what it held, and hold or let go of each loss.

    `count_a_day_ago` is the bookings that were to come then, if that is known.
    When the losses pass a limit, those that stood earlier in the day are held again too. So a
    feed that drains a little at each sync is caught.
    """
    before = [entry for entry in old.bookings if now.is_to_come(entry.what)]
    changes = compare(
        before,
        listed.entries,
        listed.cancellations,
        now.is_to_come,
        may_move=lambda _, entered: now.is_to_come(entered),
    )
    by_slot = {entry.what.slot: entry for entry in changes.entries}
    was_held = {entry.what.slot for entry in before if entry.hold}
    held = [entry for entry in changes.entries if entry.hold]
    recent = [
        (moment, booking)
        for moment, booking in old.deleted
        if now.moment - moment < SECONDS_A_DAY and _is_still_missing(booking, by_slot)
    ]
    lost = {booking.slot for _, booking in recent} | {entry.what.slot for entry in held}
    known = {entry.what.slot for entry in before} | lost
    base = min(len(known), count_a_day_ago or len(known))
    last_sync = now.clock - dt.timedelta(seconds=now.moment - old.synced)
    lost_much = len(lost) > MAX_LOST_SHARE * base

    def building(booking: Booking) -> str:
        room = rooms.get(booking.room_id)
        return room.building if room else ""

    gone = [entry.what for entry in held if entry.hold == "dropped"]
    gone += [booking for _, booking in recent if booking.slot not in by_slot]
    kept = {building(entry.what) for entry in listed.entries if entry.what.slot in known}
    lost_buildings = Counter(name for name in map(building, gone) if name not in kept)

    def is_past_a_limit(booking: Booking) -> bool:
        return lost_much or building(booking) in lost_buildings

    strayed = find_strayed(held, listed)
    still_listed = {booking.slot for booking, _ in strayed}

    def is_held(entry: Entry[Booking]) -> bool:
        booking, keys = entry.what, lost_keys(entry)
        if is_past_a_limit(booking) or booking.slot in still_listed:
            return True
        # Some feeds list only what has not begun, so a booking goes just as its room fills.
        has_just_begun = last_sync < booking.start <= now.clock
        is_elsewhere = keys and all(k and (k, booking.start) in listed.elsewhere for k in keys)
        return has_just_begun or (booking.slot in was_held and not is_elsewhere)

    standing = [entry for entry in held if not is_held(entry)]
    for entry in standing:
        _let_go(entry, by_slot)
    for _, booking in recent:
        if is_past_a_limit(booking) and now.is_to_come(booking):
            _hold_again(booking, by_slot)
    deleted = (
        *(each for each in recent if not is_past_a_limit(each[1])),
        *((now.moment, as_served(entry, 1)) for entry in standing),
    )
    entries = list(by_slot.values())
    return Verdict(entries, deleted, changes, len(standing), lost_much, lost_buildings, strayed)


def counts_with(
    counts: Sequence[tuple[int, int]], entries: Iterable[Entry[Booking]], now: Now
) -> tuple[tuple[int, int], ...]:
    """The last day's counts of bookings to come, one an hour at most. The first is a day old."""
    counts = [each for each in counts if each[0] <= now.moment]
    if not counts or now.moment - counts[-1][0] >= 3600:
        counts.append((now.moment, sum(now.is_to_come(entry.what) for entry in entries)))
    older = sum(now.moment - moment >= SECONDS_A_DAY for moment, _ in counts)
    return tuple(counts[max(older - 1, 0) :])


_BySlot = dict[tuple[object, ...], Entry[Booking]]


def _is_still_missing(booking: Booking, entries: _BySlot) -> bool:
    entry = entries.get(booking.slot)
    return entry is None or entry.what.people < booking.people


def _let_go(entry: Entry[Booking], entries: _BySlot) -> None:
    if entry.hold == "dropped":
        del entries[entry.what.slot]
    else:
        entries[entry.what.slot] = Entry(entry.what, entry.parts)


def _hold_again(booking: Booking, entries: _BySlot) -> None:
    lost = booking_entry(booking, "")
    if not (entry := entries.get(booking.slot)):
        entries[booking.slot] = lost._replace(hold="dropped")
    elif as_served(entry, 1).people < booking.people:
        entries[booking.slot] = entry._replace(peak=lost.parts, hold=entry.hold or "fallen")
