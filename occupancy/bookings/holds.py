"""Every hold, and every doubt that an operator can settle, each with an id."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.coming import Coming
from occupancy.bookings.doubtful_row import DoubtfulRow, may_mean_this_room
from occupancy.bookings.editing import find_source, without_rooms
from occupancy.bookings.entry import Entry, as_served, private_key
from occupancy.bookings.source import EMPTIED, Source
from occupancy.bookings.timetable import ROOM_LIST, Change, Timetable
from occupancy.campus.clock import format_clock
from occupancy.campus.rooms import Room, with_group_numbers
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from occupancy.names import match_key
from occupancy.ventilation.room import LABORATORY
from occupancy.wording import counted, full_day

_WEEKDAYS = dict(zip(DAYS, ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), strict=True))
_FACT_NAMES = {
    "room_capacity": "seats",
    "area_ft2": "square feet",
    "design_outdoor_air_cfm": "design cfm",
    "minimum_outdoor_air_cfm": "minimum cfm",
    "fixed_headcount": "fixed headcount",
    "space_type": "type",
    "zone": "zone",
}
_LOSSES = (EMPTIED, "group_missing")
"""The warnings of doubts that stand for something lost, and not for a row that is listed."""


class Hold(NamedTuple):
    id: str
    source: str
    room_ids: tuple[str, ...]
    what: str
    state: str
    """What its source says now."""
    people: int = 0
    """Those who get air while it is held; 0 if no size is known."""
    is_lost: bool = True
    """False for a doubt on a row that is still listed, or an unseen room. Only its id will do."""
    can_be_accepted: bool = True
    """False where only the source can end it."""

    @property
    def line(self) -> str:
        people = f", {counted(self.people, 'person', 'people')}" if self.people else ""
        more = f" and {len(self.room_ids) - 1:,} more" if self.room_ids[1:] else ""
        return f"{self.id}  {self.room_ids[0]}{more}: {self.what}{people}, {self.state}"


def holds_by_source(timetable: Timetable, today: dt.date | None = None) -> dict[str, list[Hold]]:
    """Those that are not over by a day, or else by their source's latest update, the largest first.

    A source that has none is left out.
    """
    sources = timetable.sources.values()
    found = {each.label: holds_of(each, timetable, today or each.exported) for each in sources}
    found[ROOM_LIST] = list(holds_of_rooms(timetable))
    return {name: holds for name, holds in found.items() if holds}


def holds_of(source: Source, timetable: Timetable, today: dt.date) -> list[Hold]:
    coming = Coming(timetable.campus, dt.datetime.combine(today, dt.time()))
    emptied = source.emptied_rooms
    holds = [_of_entry(e, source, emptied) for e in source.held if coming.includes(e.what)]
    rows = defaultdict(list)
    for dated in timetable.calendar.doubts_of(source):
        if today <= dated.dates[1]:
            rows[dated.doubt.id].append(dated.doubt)
    holds += (_of_rows(own, source) for own in rows.values())
    holds += (_of_unseen_room(room_id, source) for room_id in source.hidden_rooms)
    return sorted(holds, key=lambda hold: (not hold.is_lost, -hold.people, hold.room_ids, hold.id))


def freed_by(timetable: Timetable, before: Timetable) -> list[Hold]:
    """What gets less air than before an update. What only shrinks comes last."""
    return sorted(_freed(timetable, before), key=lambda hold: (not hold.is_lost, -hold.people))


def _freed(timetable: Timetable, before: Timetable) -> Iterator[Hold]:
    """Coming classes and bookings, doubts, and the facts of rooms."""
    for name, old in before.sources.items():
        if (new := timetable.sources.get(name, old)) is old:
            continue
        coming = Coming(timetable.campus, dt.datetime.combine(new.exported, dt.time()))
        margin = float(timetable.campus.safety_multiplier)
        now = {entry.what.slot: as_served(entry, margin).people for entry in new.entries()}
        for entry in (each for each in old.entries() if coming.includes(each.what)):
            was, people = as_served(entry, margin).people, now.get(entry.what.slot)
            if people is None or 0 < people < was:
                state = "moved or cancelled" if people is None else f"now listed with {people}"
                hold = _of_entry(entry, old, set())
                yield hold._replace(state=state, people=was, is_lost=people is None)
        gone = {row.id: row for row in old.doubts if row.id not in old.dismissed}
        for row_id in sorted(gone.keys() - {row.id for row in new.doubts}):
            yield _of_rows([gone[row_id]], old)._replace(state="no longer in doubt", is_lost=True)
    for room_id, old_room in before.rooms.items():
        room = timetable.rooms.get(room_id, old_room)
        for fact, words in _FACT_NAMES.items():
            was, value = getattr(old_room, fact), getattr(room, fact)
            if was and value != was and (isinstance(was, str) or (value or 0) < was):
                what, state = f"{words} {_shown(was)}", f"now listed with {_shown(value)}"
                yield Hold(_id((room_id, fact)), ROOM_LIST, (room_id,), what, state)
        if _is_a_lab(old_room) and not (_is_a_lab(room) or old_room.space_type):
            yield Hold(_id(room_id), ROOM_LIST, (room_id,), "a guessed laboratory", "no laboratory")


def _is_a_lab(room: Room) -> bool:
    return room.space_type == LABORATORY if room.space_type else room.hosts_labs


def source_label(timetable: Timetable, name: str) -> str:
    """The label of a source, or `ROOM_LIST`, however it is spelt."""
    is_taken = any(match_key(each) == match_key(name) for each in timetable.sources)
    if match_key(name) in (match_key(ROOM_LIST), "ROOMS") and not is_taken:
        return ROOM_LIST
    return find_source(timetable, name).label


def accept(timetable: Timetable, names: Iterable[str], only: Collection[str] = ()) -> Timetable:
    """Let go of all that some sources have lost; or of just the holds and doubts with some ids."""
    labels = [source_label(timetable, name) for name in names]
    holds = holds_by_source(timetable, dt.date.min) if only else {}
    named = [hold for label in labels for hold in holds.get(label, ()) if hold.id in only]
    if failing := next((hold for hold in named if not hold.can_be_accepted), None):
        raise BadInput(
            f"{failing.room_ids[0]} may have bookings that cannot be read. See `roomcast sync`."
        )
    known = {hold.id for hold in named}
    if unknown := [each for each in only if each not in known]:
        raise BadInput(
            f'Nothing is held as "{unknown[0][:80]}". `roomcast sources held` has the ids.'
        )
    for label in labels:
        if label == ROOM_LIST:
            timetable = _with_rooms_accepted(timetable, only)
        else:
            source = accepted(find_source(timetable, label), timetable, only)
            timetable = replace(timetable, sources=timetable.sources | {source.name: source})
    return timetable


def with_acceptance_noted(after: Timetable, before: Timetable, made: int, author: str) -> Timetable:
    """With lines of history for the holds that were let go, and the doubts that were dismissed."""
    was, now = (holds_by_source(each, dt.date.min) for each in (before, after))
    for label, holds in was.items():
        gone = [each for each in holds if each not in now.get(label, ())]
        lost = [each for each in gone if each.is_lost]
        for each in gone if len(lost) <= 1 else (each for each in gone if not each.is_lost):
            action = "Let go" if each.is_lost else "Dismissed a doubt"
            what = f"{action} in {label}: {each.room_ids[0]}, {each.what}."
            dismissal = None if each.is_lost else (label, each.id)
            after = after.noting(Change(made, author, what, dismissal=dismissal))
        if len(lost) > 1:
            after = after.noting(Change(made, author, f"Let go of {len(lost):,} holds in {label}."))
    return after


def undismissed(timetable: Timetable, label: str, doubt_id: str) -> Timetable:
    """With a doubt that was dismissed raised again. If none was, it is equal to the first."""
    sources = {
        name: replace(
            each,
            dismissed={key: people for key, people in each.dismissed.items() if key != doubt_id},
            dismissed_rooms=frozenset(i for i in each.dismissed_rooms if _id(i) != doubt_id),
        )
        for name, each in timetable.sources.items()
        if each.label == label
    }
    return replace(timetable, sources=timetable.sources | sources)


def accepted(source: Source, timetable: Timetable, only: Collection[str] = ()) -> Source:
    def is_let_go(name: str, is_lost: bool = True) -> bool:
        return name in only if only else is_lost

    def kept(entries: Iterable[Entry[Any]]) -> Iterator[Entry[Any]]:
        for entry in entries:
            if not (entry.hold and is_let_go(_id(entry.what.slot))):
                yield entry
            elif entry.hold == "fallen":
                yield Entry(entry.what, entry.parts)

    dated = timetable.calendar.doubts_of(source) if only else ()
    rows = [*source.doubts, *(each.doubt for each in dated)]
    settled = {row for row in rows if is_let_go(row.id, _is_lost(row))}
    gone = {row for row in settled if row.is_held or row.warning == EMPTIED}
    classes, bookings = tuple(kept(source.classes)), tuple(kept(source.bookings))
    left = source.room_ids - {entry.what.room_id for entry in (*classes, *bookings)}
    cast_by_those = set(map(may_mean_this_room, left))
    gone |= {row for row in source.doubts if not row.key and row.evidence in cast_by_those}
    unseen = {room_id for room_id in source.unseen_rooms if _id(room_id) in only}
    still_listed = unseen & source.repeated_rooms.keys()
    source = replace(
        source,
        classes=classes,
        bookings=bookings,
        doubts=tuple(row for row in source.doubts if row not in gone),
        dismissed=source.dismissed | {row.id: row.people for row in settled - gone},
        dismissed_rooms=source.dismissed_rooms | (unseen - still_listed),
        unseen_rooms=source.unseen_rooms - still_listed,
        repeated_rooms={i: n for i, n in source.repeated_rooms.items() if i not in unseen},
        earlier_rooms=source.covered_rooms,
        freed=source.freed if only else (),
    )
    if source.held or source.emptied_rooms:
        return source
    return replace(source, earlier=(), last_sound=None)


def _with_rooms_accepted(timetable: Timetable, only: Collection[str]) -> Timetable:
    taken = {i: new for i, new in timetable.held_rooms.items() if not only or _id(i) in only}
    rooms = {i: replace(room, **taken.get(i, {})) for i, room in timetable.rooms.items()}
    timetable = replace(
        timetable,
        rooms=rooms,
        numbers=with_group_numbers(rooms.values(), timetable.numbers),
        held_rooms={i: new for i, new in timetable.held_rooms.items() if i not in taken},
        room_peaks={i: peaks for i, peaks in timetable.room_peaks.items() if i not in taken},
        held_parts={i: p for i, p in timetable.held_parts.items() if only and _id(p) not in only},
    )
    return without_rooms(timetable, {room_id for room_id, new in taken.items() if not new})


def _id(what: object) -> str:
    return private_key(repr(what))[:8]


def _is_lost(row: DoubtfulRow) -> bool:
    return row.is_held or row.warning in _LOSSES


def _of_entry(entry: Entry[Any], source: Source, emptied: set[str]) -> Hold:
    what = as_served(entry, 1)
    is_over_budget = source.last_sound or what.room_id in emptied
    state = "missing, moved or cancelled" if is_over_budget else "no longer listed"
    if entry.hold == "fallen":
        state = f"now listed with {entry.what.people}"
    name = f"{what.label}, {_when(what)}"
    return Hold(_id(what.slot), source.label, (what.room_id,), name, state, what.people)


def _of_unseen_room(room_id: str, source: Source) -> Hold:
    state = "not shown by the feed"
    if is_unread := room_id in source.unread_rooms:
        state = "listed by the feed, but its calendar cannot be read"
    elif room_id in source.repeated_rooms:
        state = "shown by fewer of the feed's calendars than before"
    return Hold(_id(room_id), source.label, (room_id,), "the room", state, 0, False, not is_unread)


def _of_rows(rows: list[DoubtfulRow], source: Source) -> Hold:
    row, room_ids = rows[0], tuple(sorted({each.room_id for each in rows}))
    state = "no longer listed" if row.is_held else "in doubt"
    return Hold(row.id, source.label, room_ids, row.description, state, row.people, _is_lost(row))


def holds_of_rooms(timetable: Timetable) -> Iterator[Hold]:
    for room_id, facts in sorted(timetable.held_rooms.items()):
        room = timetable.rooms[room_id]
        names = (f"{_FACT_NAMES.get(name, name)} {_shown(getattr(room, name))}" for name in facts)
        was = ", ".join(names) or "the room"
        now = ", ".join(map(_shown, facts.values()))
        state = f"now listed with {now}" if facts else "no longer listed"
        yield Hold(_id(room_id), ROOM_LIST, (room_id,), was, state)
    for whole, parts in timetable.held_parts.items():
        was = f"made of {', '.join(parts)}"
        yield Hold(_id(parts), ROOM_LIST, (whole,), was, "no longer in `combined_rooms`")


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)


def _when(what: Meeting | Booking) -> str:
    if isinstance(what, Booking):
        return f"{full_day(what.start)} {what.start:%H:%M}-{what.end:%H:%M}"
    days = " ".join(_WEEKDAYS[letter] for letter in what.days)
    if what.start_date and (what.is_one_off or not days):
        days = full_day(what.start_date)
    return f"{days} {format_clock(what.start_time)}-{format_clock(what.end_time)}"
