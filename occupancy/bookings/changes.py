"""Lays a source's new entries over its old ones. What vanishes without a reason is held."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry, Parts, What, people_in
from occupancy.bookings.moves import Departure, MoveTest, Slot, pair_moves
from occupancy.bookings.source import Source
from occupancy.meeting import MAX_PEOPLE, Meeting

MAX_FALL_SHARE = 1 / 3
MAX_FALL_PEOPLE = 5
"""A fall from the peak is held when it is over both of these."""
MAX_NEWLY_HELD_SHARE = 0.02


class Cancellation(NamedTuple):
    """A row that says that a part no longer meets. What it leaves out may be anything."""

    key: str
    room_id: str = ""
    begins: tuple[object, ...] = ()

    def applies_to(self, what: Meeting | Booking) -> bool:
        is_specific = self.key or (self.room_id and self.begins)
        same_room, same_time = self.room_id in ("", what.room_id), self.begins in ((), what.begins)
        return bool(is_specific and same_room and same_time)


@dataclass(frozen=True)
class Changes(Generic[What]):
    entries: tuple[Entry[What], ...]
    before: int = 0
    added: int = 0
    moved: int = 0
    cancelled: int = 0
    newly_held: int = 0

    @property
    def holds_much(self) -> bool:
        return self.newly_held > MAX_NEWLY_HELD_SHARE * self.before


def by_slot(entries: Iterable[Entry[What]]) -> list[Entry[What]]:
    """One entry for each slot, with the sum of its parts."""
    slots: dict[object, Entry[What]] = {}
    for at, entry in enumerate(entries):
        slot = entry.what.slot if _has_a_slot(entry) else at
        if first := slots.get(slot):
            entry = Entry(_summed(first.what, entry.what), first.parts + entry.parts)
        slots[slot] = entry
    return list(slots.values())


def compare(
    before: Sequence[Entry[What]],
    now: Sequence[Entry[What]],
    cancellations: Iterable[Cancellation],
    is_to_come: Callable[[What], bool],
    may_move: MoveTest,
) -> Changes[What]:
    """The new entries with their peaks and holds, followed by the dropped ones."""
    old = {entry.what.slot: entry for entry in _one_to_a_slot(before)}
    new = {entry.what.slot: entry for entry in now if _has_a_slot(entry)}
    coming = {slot: entry for slot, entry in old.items() if is_to_come(entry.what)}
    departures = [
        Departure(key, entry.what)
        for slot, entry in coming.items()
        for key in _keys(_peak(entry))
        if slot not in new or (key and key not in _keys(new[slot].parts))
    ]
    cancelled = _cancelled(departures, cancellations)
    moves = pair_moves([each for each in departures if each not in cancelled], old, new, may_move)

    expected: dict[Slot, Parts] = defaultdict(tuple)
    for slot, entry in coming.items():
        for part in _peak(entry):
            departure = Departure(part[0], entry.what)
            if departure not in cancelled:
                expected[moves.get(departure, slot)] += (part,)

    entries = [_with_peak(entry, expected, old) if _has_a_slot(entry) else entry for entry in now]
    for slot, parts in expected.items():
        if slot not in new and any(people for _, people in parts):
            entries.append(
                Entry(old[slot].what.with_people(people_in(parts)), parts, (), "dropped")
            )
    was_held = {slot for slot, entry in old.items() if entry.hold}
    return Changes(
        tuple(entries),
        before=len(old),
        added=len(new.keys() - old.keys() - set(moves.values())),
        moved=len(set(moves.values())),
        cancelled=len({each.what.slot for each in cancelled}),
        newly_held=sum(1 for each in entries if each.hold and each.what.slot not in was_held),
    )


def accepted(source: Source) -> Source:
    """With all that it holds let go, and its missing groups taken as rightly missing."""
    missing = {doubt.evidence for doubt in source.doubts if doubt.warning == "group_missing"}
    return replace(
        source,
        classes=_let_go(source.classes),
        bookings=_let_go(source.bookings),
        doubts=tuple(doubt for doubt in source.doubts if doubt.warning != "group_missing"),
        earlier_rooms=source.covered_rooms,
        accepted_groups=source.accepted_groups | missing,
        deleted=(),
        unseen_rooms=frozenset(),
    )


def _let_go(entries: Iterable[Entry[What]]) -> tuple[Entry[What], ...]:
    return tuple(Entry(entry.what, entry.parts) for entry in entries if entry.hold != "dropped")


def _summed(first: What, second: What) -> What:
    total = first.with_people(min(first.people + second.people, MAX_PEOPLE))
    if isinstance(total, Meeting):
        return total._replace(enrollment_cap=total.enrollment_cap + second.enrollment_cap)
    return total._replace(registered=total.registered + second.registered)


def _has_a_slot(entry: Entry[Any]) -> bool:
    """A meeting without a room or a time is only history to learn from."""
    what = entry.what
    return bool(what.room_id and (not isinstance(what, Meeting) or what.minutes))


def _one_to_a_slot(entries: Sequence[Entry[What]]) -> list[Entry[What]]:
    """A stored source may have two entries in a slot, as when two rooms were made one."""
    return by_slot(filter(_has_a_slot, entries))


def _keys(parts: Parts) -> set[str]:
    return {key for key, _ in parts}


def _peak(entry: Entry[Any]) -> Parts:
    return entry.peak or entry.parts or (("", entry.what.people),)


def _cancelled(
    departures: Iterable[Departure], cancellations: Iterable[Cancellation]
) -> set[Departure]:
    by_key = defaultdict(list)
    for cancellation in cancellations:
        by_key[cancellation.key].append(cancellation)
    return {
        departure
        for departure in departures
        if any(each.applies_to(departure.what) for each in by_key.get(departure.key, ()))
    }


def _with_peak(
    entry: Entry[What], expected: dict[Slot, Parts], old: dict[Slot, Entry[What]]
) -> Entry[What]:
    """A listed entry, which is held if it has lost a part or has fallen far from its peak."""
    slot, listed = entry.what.slot, _keys(entry.parts)
    if not (peak := expected.get(slot)):
        return entry
    lost = [people for key, people in peak if key and people and key not in listed]
    earlier = _keys(peak) | _keys(old[slot].parts if slot in old else ())
    has_lost_a_part = bool(lost) and listed <= earlier  # or else its parts were renumbered
    fall = people_in(peak) - entry.what.people
    has_fallen = fall > max(MAX_FALL_PEOPLE, MAX_FALL_SHARE * people_in(peak))
    if has_fallen or (has_lost_a_part and (fall > 0 or min(lost) < 0)):
        return entry._replace(peak=peak, hold="fallen")
    if fall <= 0:
        return entry
    if entry.parts and not _keys(peak) <= listed:  # the peak passes to the parts that are listed
        (key, people), *others = entry.parts
        peak = ((key, max(people, 0) + fall), *others)
    return entry._replace(peak=peak)
