"""The one policy for losses in files, feeds and the room list: judge an update by what it frees.

1. A coming meeting is freed only by a cancellation in words; by its own id gaining as many
   meetings, in rooms that were known before; by a feed's deleting it; or by an operator. Anything
   else is held. So is a doubtful row that vanishes, and a size that falls too far. A lab that is
   relabelled still counts as one. A cancellation must be news: one that stood beside the meeting
   before, as a hybrid class's online row does, frees nothing.
2. Those reasons have a budget. A source that loses more in a day has all that it freed held, and
   frees nothing more. So has a room that loses several classes and keeps none, and that room is in
   doubt.
3. When what was lost comes back, whatever stood in its place is forgotten.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import gt
from typing import Any, NamedTuple

from occupancy.bookings import changes
from occupancy.bookings.booking import Booking
from occupancy.bookings.changes import BySlot, Cancellation, Piece, ids_of, listed_ids, piece_of
from occupancy.bookings.coming import Coming
from occupancy.bookings.doubtful_row import ANY_ROOM, NO_ID, DoubtfulRow
from occupancy.bookings.entry import Entry, Slot
from occupancy.bookings.laboratories import former_labs
from occupancy.bookings.moves import moves_of_one_id
from occupancy.bookings.source import EMPTIED, DateRange, Source
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting

BUDGET_SHARE, BUDGET_CLASSES = 0.05, 3
"""The budget is broken by losing over both: this share of the meetings, and this many classes."""
MIN_LOST_TO_EMPTY_A_ROOM = 3
MAX_FALL_SHARE, MAX_FALL_PEOPLE = 1 / 3, 5
"""A fall from the peak is held when it is over both of these."""


def has_fallen(before: float, now: float) -> bool:
    return before - now > max(MAX_FALL_PEOPLE, MAX_FALL_SHARE * before)


def is_over_budget(lost: float, total: float, classes: int) -> bool:
    return lost > BUDGET_SHARE * total and classes > BUDGET_CLASSES


@dataclass(frozen=True)
class Listed:
    """What an export or a feed's reply lists."""

    entries: Sequence[Entry[Any]]
    doubts: Sequence[DoubtfulRow]
    cancellations: Sequence[Cancellation]
    known_rooms: Mapping[str, Room]
    """The rooms that there were before it."""
    coming: Coming
    moment: int
    """Its time in seconds, for the budget's day."""
    is_deleted: Callable[[str, Meeting | Booking | None], bool] = lambda _, __: False
    """For a feed: whether an id that is missing, from a booking or a doubt, was deleted."""
    may_free: bool = True
    roomless_ids: frozenset[str] = frozenset()
    without_room: Container[tuple[str, object]] = ()
    """Each id that is listed at some time but in no room, with when it `begins`."""
    days: DateRange = (dt.date.min, dt.date.max)
    """For a bookings file: from its first booking to its last."""

    def may_have_moved(self, key: str, what: Meeting | Booking) -> bool:
        """Not if it is still listed without a room, or is on a day that a file does not reach."""
        if (key, what.begins) in self.without_room:
            return False
        return isinstance(what, Meeting) or self.days[0] <= what.start.date() <= self.days[1]


class Verdict(NamedTuple):
    source: Source
    """With what is listed and what is held, but with nothing else that is over."""
    counts: Counter[str]
    """The slots that were `added`, `moved`, `cancelled` and `deleted`."""
    abandoned_rooms: set[str]
    """Those of what had stood in the place of meetings that are now back."""


def judge(old: Source, listed: Listed) -> Verdict:
    """A source's next entries and doubts."""
    coming, idle = listed.coming, old.idle_cancellations | _idle_cancellations(listed)
    news = [each for each in listed.cancellations if each.id not in old.idle_cancellations]
    listed = replace(listed, cancellations=news)
    slotted = filter(changes.has_a_slot, old.entries())
    stored = {e.what.slot: e for e in changes.by_slot(slotted) if coming.includes(e.what)}
    new = {entry.what.slot: entry for entry in listed.entries if changes.has_a_slot(entry)}
    before, is_frozen = _with_returns(old, stored, new, listed)
    recent = [
        (moment, piece)
        for moment, piece in old.freed
        if listed.moment - moment < SECONDS_A_DAY and coming.includes(piece.what)
        if not ids_of(piece) <= listed_ids(new.get(piece.what.slot))
    ]

    emptied = _still_emptied(old, before, new, listed)
    reasons = {} if is_frozen else _reasons(before, new, listed, emptied)
    entries = _laid_over(before, listed, reasons, is_frozen)
    lost = [piece for _, piece in recent] + _lost(before, entries, reasons)
    is_broken = is_frozen or _is_too_much(lost, before.values(), coming)
    if is_broken:  # all is in question, so a room keeps whatever it now lists
        kept = {each.what.room_id for each in new.values() if coming.includes(each.what)}
    else:
        kept = _keeping_their_own(before, entries, reasons) if lost else set()
    newly_emptied = _emptied(lost, kept, listed.known_rooms, by_building=old.kind == "feed")
    earlier = old.earlier if is_frozen or emptied else ()
    if is_broken or newly_emptied:

        def is_held(what: Meeting | Booking) -> bool:
            return is_broken or what.room_id in newly_emptied

        before = dict(before)
        for piece in (piece for _, piece in recent if is_held(piece.what)):
            changes.add_piece(before, piece)
        recent = [each for each in recent if not is_held(each[1].what)]
        reasons = {
            piece: reason
            for piece, reason in reasons.items()
            if not (reason.frees and is_held(before[piece[1]].what))
        }
        entries = _laid_over(before, listed, reasons, is_broken)
        earlier += () if is_frozen else _as_they_were(before, earlier, is_held)
        earlier += tuple(_additions_of_a_part(earlier, new))

    freed = [piece_of(before[slot], key) for (key, slot), why in reasons.items() if why.frees]
    vanished, awaited_ids = _vanished_doubts(old, stored, new, listed, is_broken)
    doubts = [*listed.doubts, *vanished]
    doubts += (DoubtfulRow(i, EMPTIED, _LOST_ALL) for i in sorted(emptied | newly_emptied))
    if idle:
        keys = {row.key for row in doubts}.union(*map(ids_of, entries))
        idle = frozenset(each for each in idle if each[0] in keys)
    entries = _with_arrivals(entries, old)
    source = replace(
        old,
        arrivals=max([old.arrivals, *(each.arrival for each in entries)]),
        classes=tuple(entries) if old.kind == "term" else (),
        bookings=() if old.kind == "term" else tuple(entries),
        doubts=tuple(dict.fromkeys(doubts)),
        roomless_ids=listed.roomless_ids | awaited_ids,
        freed=(*recent, *((listed.moment, piece) for piece in freed)),
        earlier=earlier,
        idle_cancellations=idle,
        former_labs=former_labs(old, entries),
        last_sound=(old.last_sound or (old.exported, old.synced)) if is_broken else None,
    )
    counts = _counts({each.what.slot for each in old.entries()}, new, reasons)
    return Verdict(source, counts, _abandoned(stored, before, reasons))


_LOST_ALL = "this room lost all its bookings at once, and may have a new name"


def _with_arrivals(entries: Iterable[Entry[Any]], old: Source) -> list[Entry[Any]]:
    """Number each entry by the update that filled its slot, so a closure can tell what is later."""
    known = {each.what.slot: each.arrival for each in old.entries()}
    latest = old.arrivals + bool(known or old.digests)
    numbered = ((each, known.get(each.what.slot, latest)) for each in entries)
    return [each if each.arrival == n else each._replace(arrival=n) for each, n in numbered]


# What frees a meeting


class _Reason(NamedTuple):
    name: str
    to: Slot | None = None
    frees: bool = True


def _idle_cancellations(listed: Listed) -> set[tuple[str, str]]:
    """The ids of those that stand beside a meeting or a doubt which is listed all the same."""
    keys = {each.key for each in listed.cancellations}
    meetings, doubted = _by_id(listed.entries, keys), {row.key for row in listed.doubts}
    return {
        each.id
        for each in listed.cancellations
        if each.key in doubted or any(map(each.applies_to, meetings[each.key]))
    }


def _reasons(
    before: BySlot, new: BySlot, listed: Listed, frozen_rooms: set[str]
) -> dict[Piece, _Reason]:
    """Why each piece that is no longer listed may go. One without a reason is left out."""
    left = defaultdict(list)
    for slot, entry in before.items():
        if slot not in new or entry.parts != new[slot].parts or entry.hold:
            for key in ids_of(entry) - listed_ids(new.get(slot)):
                if key or slot not in new:
                    left[key].append(entry.what)
    was, now = (_by_id(each.values(), left) for each in (before, new))
    cancellations = defaultdict(list)
    for cancellation in listed.cancellations:
        cancellations[cancellation.key].append(cancellation)

    reasons: dict[Piece, _Reason] = {}
    for key, missing in left.items():
        cancelled = [w for w in missing if any(c.applies_to(w) for c in cancellations[key])]
        others = [what for what in missing if what not in cancelled] if cancelled else missing
        movable = [what for what in others if listed.may_have_moved(key, what)]
        moves = key and moves_of_one_id(
            movable, was[key], now[key], listed.known_rooms, listed.coming
        )
        reasons |= {(key, what.slot): _Reason("cancelled") for what in cancelled}
        for what in others:
            if moves and (move := moves.get(what.slot)):
                reasons[key, what.slot] = _Reason("moved", *move)
            elif _is_deleted(key, before[what.slot], new.get(what.slot), listed):
                reasons[key, what.slot] = _Reason("deleted")
    return {
        piece: reason
        for piece, reason in reasons.items()
        if not reason.frees or (listed.may_free and piece[1][0] not in frozen_rooms)
    }


def _is_deleted(key: str, was: Entry[Any], now: Entry[Any] | None, listed: Listed) -> bool:
    """One that was held is not, nor one whose slot is now listed under a new id."""
    is_renumbered = bool(listed_ids(now) - ids_of(was))
    return key in listed_ids(was) and not is_renumbered and listed.is_deleted(key, was.what)


def _by_id(entries: Iterable[Entry[Any]], keys: Container[str]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for entry in entries if keys else ():
        for key in listed_ids(entry):
            if key in keys:
                found[key].append(entry.what)
    return found


def _laid_over(
    before: BySlot, listed: Listed, reasons: Mapping[Piece, _Reason], holds_any_fall: bool = False
) -> list[Entry[Any]]:
    freed = {piece: reason.to for piece, reason in reasons.items()}
    return changes.laid_over(before, listed.entries, freed, gt if holds_any_fall else has_fallen)


def _vanished_doubts(
    old: Source, stored: BySlot, new: BySlot, listed: Listed, is_frozen: bool
) -> tuple[list[DoubtfulRow], frozenset[str]]:
    """The doubtful rows that are gone, unless they are now placed, cancelled or deleted.

    Like a meeting, one may move only to a room that was known before. With them come the ids of
    the rows without a room that are still awaited.
    """
    today = listed.coming.since.date()
    rows = [row for row in old.doubts if row.key and (row.last_day or today) >= today]
    rows = [row for row in rows if row.id not in old.dismissed] if old.dismissed else rows
    if not rows:
        return [], frozenset()
    unchanged = {row._replace(evidence="") for row in listed.doubts}  # it has the row's number
    was_in = {(row.key, row.room_id) for row in old.doubts if not row.is_held}
    now_in = defaultdict(set)
    for row in listed.doubts:
        for day in (row.first_day, None):
            now_in[row.key, day].add(row.room_id)
    unnamed = {(row.room_id, row.first_day) for row in listed.doubts}
    gained, gained_in = defaultdict(list), defaultdict(list)
    for slot, entry in new.items():
        for key in listed_ids(entry) - listed_ids(stored.get(slot)):
            gained[key].append(entry.what)
            gained_in[entry.what.room_id].append(entry.what)
    cancelled = {each.key for each in listed.cancellations}
    roomless = old.roomless_ids if any(row.key == ANY_ROOM for row in rows) else frozenset()
    awaited = roomless if is_frozen else roomless.difference(gained, cancelled)
    arrivals = [what for each in gained.values() for what in each]

    def is_found(row: DoubtfulRow, room_ids: set[str]) -> bool:
        return any(each == row.room_id or each in listed.known_rooms for each in room_ids)

    def is_answered(row: DoubtfulRow) -> bool:
        if row.key == NO_ID:
            is_placed = any(map(row.may_be, gained_in[row.room_id]))
            return is_placed or (row.room_id, row.first_day) in unnamed
        is_unchanged = row._replace(evidence="", is_held=False) in unchanged
        if is_frozen or is_unchanged:
            return is_unchanged
        if row.key == ANY_ROOM:
            went_to = {what.room_id for what in arrivals if row.may_be(what)}
            return awaited <= listed.roomless_ids and is_found(row, went_to)
        still_in = now_in[row.key, row.first_day]
        went_to = {room_id for room_id in still_in if (row.key, room_id) not in was_in}
        went_to |= {what.room_id for what in gained[row.key] if row.shares_a_date(what)}
        is_placed = row.room_id in still_in or is_found(row, went_to)
        is_deleted = not row.is_held and listed.is_deleted(row.key, None)
        return is_placed or row.key in cancelled or is_deleted

    return [row._replace(is_held=True) for row in rows if not is_answered(row)], awaited


# The budget


def _lost(
    before: BySlot, entries: Iterable[Entry[Any]], reasons: Mapping[Piece, _Reason]
) -> list[Entry[Any]]:
    """What an update frees, and what it newly holds. The return of a held meeting is no loss."""
    freed = [
        piece_of(before[slot], key)
        for (key, slot), reason in reasons.items()
        if reason.frees and not _is_a_return(key, reason, before)
    ]
    held = ((each, before.get(each.what.slot)) for each in entries if each.hold)
    return freed + [each for each, was in held if not (was and was.hold)]


def _is_a_return(key: str, reason: _Reason, before: BySlot) -> bool:
    return reason.to in before and key in ids_of(before[reason.to])


def _is_too_much(lost: Sequence[Entry[Any]], whole: Iterable[Entry[Any]], coming: Coming) -> bool:
    slots = {each.what.slot: each.what for each in lost}
    ids = {min(ids_of(each)) or each.what.slot for each in lost}
    classes = min(len(ids), len(slots))
    total = sum(coming.meetings(each.what) for each in whole) if classes > BUDGET_CLASSES else 0
    return is_over_budget(sum(map(coming.meetings, slots.values())), total, classes)


def _keeping_their_own(
    before: BySlot, entries: Iterable[Entry[Any]], reasons: Mapping[Piece, _Reason]
) -> set[str]:
    """The rooms that keep a class or booking that they had."""
    still_listed = {each.what.slot for each in entries if each.hold != "dropped"}
    return {
        entry.what.room_id
        for slot, entry in before.items()
        for key in listed_ids(entry)
        if (not reason.frees if (reason := reasons.get((key, slot))) else slot in still_listed)
    }


def _emptied(
    lost: Iterable[Entry[Any]], kept: set[str], rooms: Mapping[str, Room], by_building: bool
) -> set[str]:
    """The rooms that lose several classes or bookings, and keep none.

    A feed's account may lose sight of a whole building, so there a building counts as one too.
    """

    def places(room_id: str) -> set[tuple[str, str]]:
        building = rooms[room_id].building if by_building and room_id in rooms else ""
        return {("room", room_id), ("building", building)} - {("building", "")}

    room_ids = {each.what.slot: each.what.room_id for each in lost}.values()
    losses = Counter(place for room_id in room_ids for place in places(room_id))
    emptied = {place for place, count in losses.items() if count >= MIN_LOST_TO_EMPTY_A_ROOM}
    emptied -= {place for room_id in kept if emptied for place in places(room_id)}
    return {room_id for room_id in rooms if emptied and emptied & places(room_id)}


def _still_emptied(old: Source, before: BySlot, new: BySlot, listed: Listed) -> set[str]:
    """A room stays so until a booking of its own is back; or, once they are over, it has any.

    One that only went with its building is back when the building is.
    """
    emptied, coming, rooms = old.emptied_rooms, listed.coming, listed.known_rooms
    if not emptied:
        return set()
    own = [each for each in old.earlier if coming.includes(each.what) and each.hold != "dropped"]
    awaited = {each.what.room_id for each in own if each.what.slot in before}
    back = {e.what.room_id for e in own if ids_of(e) <= listed_ids(new.get(e.what.slot))}
    back |= {each.what.room_id for each in new.values() if coming.includes(each.what)} - awaited
    buildings = {rooms[room_id].building for room_id in back & emptied & rooms.keys()}
    in_them = {i for i in emptied & rooms.keys() if rooms[i].building in buildings}
    return emptied - back - (in_them - old.room_ids)


# When what was lost comes back


def _as_they_were(
    before: BySlot, noted: Iterable[Entry[Any]], is_held: Callable[[Meeting | Booking], bool]
) -> tuple[Entry[Any], ...]:
    """Every piece of each id that is now in question, unless the id is `noted` already."""
    keys = {key for entry in before.values() if is_held(entry.what) for key in ids_of(entry)}
    keys -= {key for piece in noted for key in ids_of(piece)}
    return tuple(
        piece_of(entry, key)._replace(hold=entry.hold if key in listed_ids(entry) else "dropped")
        for entry in before.values()
        for key in ids_of(entry) & keys
    )


def _additions_of_a_part(earlier: Sequence[Entry[Any]], new: BySlot) -> Iterator[Entry[Any]]:
    """What an update that lacks most ids adds to the others, as held.

    It is only a part of its source, so its rows stand beside the earlier ones, not in their place.
    """
    known = {(key, piece.what.slot) for piece in earlier for key in ids_of(piece)}
    keys = {key for key, _ in known}
    pieces = [(key, slot) for slot, entry in new.items() for key in ids_of(entry) if key in keys]
    if 2 * len({key for key, _ in pieces}) < len(keys):
        added = (each for each in pieces if each not in known)
        yield from (piece_of(new[slot], key)._replace(hold="dropped") for key, slot in added)


def _with_returns(old: Source, stored: BySlot, new: BySlot, listed: Listed) -> tuple[BySlot, bool]:
    """The entries to judge an update against, and whether the budget is still broken.

    It is mended once most of what it held is back, and the rest is within it; or once all that is
    over. Each id that is back is then taken as it was.
    """
    pieces = defaultdict(list)
    for piece in old.earlier:
        if listed.coming.includes(piece.what):
            pieces[min(ids_of(piece))].append(piece)
    restored = dict(stored)
    slots = defaultdict(set)
    for slot, entry in stored.items() if pieces else ():
        for key in ids_of(entry):
            slots[key].add(slot)
    for key, own in pieces.items():
        awaited = (each.what.slot for each in own if each.hold != "dropped")
        missing = [slot for slot in awaited if key not in listed_ids(new.get(slot))]
        if len(missing) > (0 if key else BUDGET_SHARE * len(own)):
            continue
        for slot in slots[key]:
            if slot in restored and (rest := changes.without(restored.pop(slot), {key})):
                restored[slot] = rest
        for piece in own:
            changes.add_piece(restored, piece)
    if not old.last_sound:
        return restored, False

    sound = {each.what.slot for own in pieces.values() for each in own}
    sound -= {each.what.slot for each in old.earlier if each.hold}

    def still_held(entries: Iterable[Entry[Any]]) -> list[Entry[Any]]:
        return [each for each in entries if each.hold and each.what.slot in sound]

    was_held, is_held = still_held(stored.values()), still_held(_laid_over(restored, listed, {}))
    is_mended = 2 * len(is_held) <= len(was_held)
    is_mended &= not _is_too_much(is_held, restored.values(), listed.coming)
    return (restored, False) if is_mended else (stored, True)


def _abandoned(stored: BySlot, before: BySlot, reasons: Mapping[Piece, _Reason]) -> set[str]:
    left = {slot for (key, slot), why in reasons.items() if _is_a_return(key, why, before)}
    return {
        stored[slot].what.room_id for slot in (stored.keys() - before.keys()) | left & stored.keys()
    }


def _counts(known: set[Slot], new: BySlot, reasons: Mapping[Piece, _Reason]) -> Counter[str]:
    slots = {(reason.name, reason.to or slot) for (_, slot), reason in reasons.items()}
    targets = {slot for name, slot in slots if name == "moved"}
    return Counter(name for name, _ in slots) + Counter(added=len(new.keys() - known - targets))
