"""Lays a source's new entries over its old ones. Whatever is missing, and not freed, is held."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import Entry, Parts, Slot, What, people_in
from occupancy.meeting import MAX_PEOPLE, Meeting

Piece = tuple[str, Slot]
"""One id in one slot."""
BySlot = dict[Slot, Entry[Any]]


class Cancellation(NamedTuple):
    """A row that says that a part no longer meets. What it leaves out may be anything."""

    key: str
    room_id: str = ""
    begins: tuple[object, ...] = ()

    @property
    def id(self) -> tuple[str, str]:
        return self.key, repr(self.begins)

    def applies_to(self, what: Meeting | Booking) -> bool:
        is_specific = self.key or (self.room_id and self.begins)
        same_room, same_time = self.room_id in ("", what.room_id), self.begins in ((), what.begins)
        return bool(is_specific and same_room and same_time)


def by_slot(entries: Iterable[Entry[What]]) -> list[Entry[What]]:
    """One entry for each slot, with the sum of its parts."""
    slots: dict[object, Entry[What]] = {}
    for at, entry in enumerate(entries):
        slot = entry.what.slot if has_a_slot(entry) else at
        if first := slots.get(slot):
            entry = Entry(_summed(first.what, entry.what), first.parts + entry.parts)
        slots[slot] = entry
    return list(slots.values())


def has_a_slot(entry: Entry[Any]) -> bool:
    """A meeting without a room or a time is only history to learn from."""
    what = entry.what
    return bool(what.room_id and (not isinstance(what, Meeting) or what.minutes))


def ids_of(entry: Entry[Any]) -> set[str]:
    """Those that it lists or holds."""
    return {key for key, _ in entry.parts + entry.peak} or {""}


def listed_ids(entry: Entry[Any] | None) -> set[str]:
    if entry is None or entry.hold == "dropped":
        return set()
    return {key for key, _ in entry.parts} or {""}


def piece_of(entry: Entry[What], key: str) -> Entry[What]:
    """An entry of one id alone, with its most people."""
    parts = _largest_parts(entry, lambda each: each == key)
    return Entry(entry.what.with_people(people_in(parts)), parts)


def without(entry: Entry[What], keys: set[str]) -> Entry[What] | None:
    """An entry without some ids; None if it has no other."""
    if not (parts := _largest_parts(entry, lambda each: each not in keys)):
        return None
    return Entry(entry.what.with_people(people_in(parts)), parts, (), entry.hold)


def add_piece(entries: BySlot, piece: Entry[Any]) -> None:
    if there := entries.get(piece.what.slot):
        parts = _largest_parts(there, lambda key: not key or key not in ids_of(piece)) + piece.parts
        piece = Entry(there.what.with_people(people_in(parts)), parts, (), there.hold)
    entries[piece.what.slot] = piece


def laid_over(
    before: BySlot,
    now: Sequence[Entry[What]],
    freed: Mapping[Piece, Slot | None],
    has_fallen: Callable[[int, int], bool],
) -> list[Entry[What]]:
    """The new entries with their peaks and holds, followed by the dropped ones.

    `freed` gives the slot to which a piece has moved, if any. Its peak goes with it.
    """
    gone: dict[Slot, set[str]] = defaultdict(set)
    moved: dict[Piece, Parts] = {}
    for (key, slot), target in freed.items():
        gone[slot].add(key)
        if target and not (target in before and key in ids_of(before[target])):
            parts = piece_of(before[slot], key).parts
            moved[key, target] = max(parts, moved.get((key, target), ()), key=people_in)
    expected = {
        slot: _largest_parts(entry, lambda key: key not in gone.get(slot, ()))  # noqa: B023
        for slot, entry in before.items()
    }
    for (_, target), parts in moved.items():
        expected[target] = expected.get(target, ()) + parts

    lasting = _keys(before.values()) & _keys(now)
    entries = []
    for entry in now:
        peak = expected.pop(entry.what.slot, ()) if has_a_slot(entry) else ()
        entries.append(_with_peak(entry, peak, has_fallen, lasting) if peak else entry)
    dropped = [(before[slot].what, parts) for slot, parts in expected.items() if parts]
    sections = [_largest_sections(each if dropped else ()) for each in (before.values(), now)]
    return entries + [_held(what, parts, *sections) for what, parts in dropped]


class _Section(NamedTuple):
    people: int
    is_settled: bool


def _largest_sections(entries: Iterable[Entry[Any]]) -> dict[str, _Section]:
    """The largest part that each id of a class has."""
    parts = (
        (key, _Section(people, entry.what.settled))
        for entry in entries
        if isinstance(entry.what, Meeting)
        for key, people in entry.parts
        if key
    )
    return dict(sorted(parts))


def _held(
    what: What, parts: Parts, was: Mapping[str, _Section], now: Mapping[str, _Section]
) -> Entry[What]:
    """A dropped entry. A section that is still listed elsewhere grows and settles here too."""
    listed = {
        key: now[key] for key, n in parts if key in now and n >= was.get(key, now[key]).people
    }
    parts = tuple((k, max(n, listed[k].people or n) if k in listed else n) for k, n in parts)
    if isinstance(what, Meeting) and all(k in listed and listed[k].is_settled for k, _ in parts):
        what = what._replace(settled=True)
    return Entry(what.with_people(people_in(parts)), parts, (), "dropped")


def _keys(entries: Iterable[Entry[Any]]) -> set[str]:
    return {key for entry in entries for key, _ in entry.parts + entry.peak}


def _largest_parts(entry: Entry[Any], is_wanted: Callable[[str], bool]) -> Parts:
    """Those of some ids: at the peak, unless they are more now."""
    listed = entry.parts or (("", entry.what.people),)
    choices = [tuple(part for part in each if is_wanted(part[0])) for each in (entry.peak, listed)]
    return max(choices, key=people_in) if choices[0] else choices[1]


def _summed(first: What, second: What) -> What:
    total = first.with_people(min(first.people + second.people, MAX_PEOPLE))
    if isinstance(total, Meeting):
        return total._replace(enrollment_cap=total.enrollment_cap + second.enrollment_cap)
    return total._replace(registered=total.registered + second.registered)


def _with_peak(
    entry: Entry[What], peak: Parts, has_fallen: Callable[[int, int], bool], lasting: set[str]
) -> Entry[What]:
    """A listed entry, which is held if it has lost a part or has fallen far from its peak.

    `lasting` are the ids that the source had and still has. None of them is a mere new number.
    """
    if peak == entry.parts:
        return entry
    listed, earlier = listed_ids(entry), {key for key, _ in peak}
    lost = tuple(part for part in peak if all(part) and part[0] not in listed)
    is_renumbered = not listed <= earlier and lasting.isdisjoint(listed ^ earlier)
    if lost and not is_renumbered:
        others = tuple(part for part in peak if part not in lost)
        return entry._replace(peak=max(others, entry.parts, key=people_in) + lost, hold="fallen")
    fall = people_in(peak) - entry.what.people
    if has_fallen(people_in(peak), entry.what.people):
        return entry._replace(peak=peak, hold="fallen")
    if fall <= 0:
        return entry
    if entry.parts and not earlier <= listed:  # the peak passes to the parts that are listed
        (key, people), *others = entry.parts
        peak = ((key, max(people, 0) + fall), *others)
    return entry._replace(peak=peak)
