"""What a restored timetable keeps of the later one that it replaces, so that no air is lowered."""

from dataclasses import replace
from operator import gt
from typing import Any

from occupancy.bookings.changes import BySlot, by_slot, has_a_slot, ids_of, laid_over, listed_ids
from occupancy.bookings.coming import Coming
from occupancy.bookings.deciding import decide, undecide
from occupancy.bookings.editing import rename_room
from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source, in_order
from occupancy.bookings.timetable import Timetable


def with_choices_of(timetable: Timetable, later: Timetable) -> Timetable:
    """With a later timetable's decisions, and its rooms' new ids."""
    for each in timetable.decisions:
        if each not in later.decisions:
            timetable = undecide(timetable, each.id)
    if new := [each for each in later.decisions if each not in timetable.decisions]:
        timetable = decide(timetable, new)
    for old_id, new_id in later.former_ids.items():
        if old_id in timetable.rooms:
            timetable = rename_room(timetable, old_id, new_id)
    return timetable


def holding_all_of(timetable: Timetable, later: Timetable, coming: Coming) -> Timetable:
    """With a later timetable's rooms and sources added, and what else it lists held."""
    both = later.sources.keys() & timetable.sources.keys()
    held = {name: _holding(timetable.sources[name], later.sources[name], coming) for name in both}
    earlier = later.kept_settings or later.campus
    return replace(
        timetable,
        rooms=timetable.rooms | {i: r for i, r in later.rooms.items() if i not in timetable.rooms},
        numbers=timetable.numbers | later.numbers,
        sources=in_order(later.sources | timetable.sources | held),
        kept_settings=timetable.kept_settings if earlier == timetable.campus else earlier,
    )


def _holding(source: Source, later: Source, coming: Coming) -> Source:
    """A dismissal that has since been undone does not come back, and a broken budget stays so."""
    if later.is_over_budget:
        return later
    source = replace(
        source,
        dismissed={key: n for key, n in source.dismissed.items() if key in later.dismissed},
        dismissed_rooms=source.dismissed_rooms & later.dismissed_rooms,
    )
    if source.digests == later.digests:
        return source
    to_come = (each for each in later.entries() if has_a_slot(each) and coming.includes(each.what))
    before = {each.what.slot: each for each in by_slot(to_come)}
    entries = tuple(laid_over(before, [*source.entries(), *_stand_ins(source, before)], {}, gt))
    doubts = (row._replace(is_held=True) for row in later.doubts if row not in source.doubts)
    return replace(
        source,
        classes=entries if source.kind == "term" else (),
        bookings=() if source.kind == "term" else entries,
        doubts=(*source.doubts, *(row for row in doubts if row.key)),
        roomless_ids=source.roomless_ids | later.roomless_ids,
    )


def _stand_ins(source: Source, later: BySlot) -> list[Entry[Any]]:
    """What was later listed in place of something held.

    It stays listed, or else the same wrong export would pass for its return, and free the other.
    """
    held = {key for each in later.values() for key in ids_of(each) - listed_ids(each)}
    slots = {each.what.slot for each in source.entries()}
    return [each for slot, each in later.items() if slot not in slots and listed_ids(each) & held]
