"""Why a room is at full air: the dates, sources and classes behind each cause, and its cure."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator

from occupancy.bookings.laboratories import MAX_LAB_SHARE
from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.warnings import WARNINGS
from service.dashboard.agenda import name_of
from service.dashboard.formats import Formats, full_day
from service.dashboard.words import listed

_Finder = Callable[[Room, dt.date, Planner], Iterator[str]]


def evidence(code: str, room: Room, day: dt.date, planner: Planner) -> tuple[str, ...]:
    """Sentences of plain text. Rooms that share a cause get the same words where they can."""
    if code in _SAME_EVERYWHERE:
        return (_SAME_EVERYWHERE[code],)
    found = [*_doubts(code, room, day, planner), *_classes(code, room, day, planner)]
    if finder := _FINDERS.get(code):
        found += finder(room, day, planner)
    return tuple(dict.fromkeys(found))


def cure_for(code: str, rooms: Iterable[Room]) -> str:
    """The warning's own cure, unless the page can be more exact."""
    if code == "laboratory" and all(room.space_type for room in rooms):
        return "Usually nothing. Set `set_back_labs` only if exhaust and pressure rules allow"
    if code == "timetable_incomplete":
        return "Once the sources hold every booking in a building, add it to `timetable_complete`"
    return WARNINGS[code].cure


def _doubts(code: str, room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    for room_id in planner.directory.booked_as(room.room_id):
        for each in (day - ONE_DAY, day, day + ONE_DAY):
            for source, doubt, _ in planner.timetable.calendar.doubts_on(room_id, each):
                if doubt.warning == code == "group_missing":
                    yield f"{source.label} has no classes of {doubt.evidence}."
                elif doubt.warning == code:
                    yield f"In “{source.label}”: {doubt.evidence.rstrip('.')}."


def _classes(code: str, room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    show = Formats.of(planner.campus)
    for booked in planner.bookings(room.room_id, day):
        start, end, forecast, _ = booked.period
        if forecast.basis == "fallback" and code in forecast.warnings:
            lack = "no settled enrolment" if code == "no_enrollment_model" else "no usable size"
            times = show.times(start, end, day)
            yield f"In “{booked.source.label}”: {name_of(booked.what)}, {times}, has {lack}."


def _incomplete(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    if not planner.campus.timetable_complete:
        yield "campus.toml declares no building complete."
    else:
        yield f"campus.toml does not declare {room.building or 'its building'} complete."


def _outside_term(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    terms = planner.campus.term_dates
    ended = [(last, name) for name, (_, last) in terms.items() if last < day]
    coming = [(first, name) for name, (first, _) in terms.items() if day < first]
    if not terms:
        yield "campus.toml gives no term's dates."
    if ended:
        yield f"{max(ended)[1]} ended on {full_day(max(ended)[0])}."
    if coming:
        yield f"{min(coming)[1]} begins on {full_day(min(coming)[0])}."


def _term_not_loaded(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    for name in planner.campus.terms_on(day):
        if name not in planner.timetable.sources:
            first = planner.campus.terms[name].start
            yield f"{name} runs from {full_day(first)}, and none of its classes is imported."


def _source_not_loaded(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    for name in planner.coverage.missing_sources(room, day):
        yield f"campus.toml expects {name}, and nothing has come from it for this room."


def _stale(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    show, coverage = Formats.of(planner.campus), planner.coverage
    booking = (
        booked.source
        for each in (day - ONE_DAY, day)
        for booked in planner.bookings(room.room_id, each)
    )
    for source in (*coverage.covering(room, day), *booking):
        if show.date(stale_from := coverage.stale_from(source)) <= day:
            if source.kind == "feed":
                last = f"last answered on {show.moment(source.synced)}"
                yield f"“{source.label}” {last}, and is trusted until {show.moment(stale_from)}."
            else:
                last_day = full_day(show.date(stale_from - 1))
                exported = f"was exported on {full_day(source.exported)}"
                yield f"“{source.label}” {exported}, and is trusted up to {last_day}."


def _hidden(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    for source in planner.timetable.sources.values():
        if room.room_id in source.unseen_rooms:
            yield f"It was missing from the reply of {source.label} on {full_day(source.exported)}."


def _renamed(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    if new_id := planner.timetable.likely_renames.get(room.room_id):
        yield f"It left the files just as {new_id} came in."


def _no_classes(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    if terms := planner.campus.terms_on(day):
        yield f"No class is listed here in {listed(list(terms))}."
    else:
        yield "No source books any room in the building."


def _laboratory(room: Room, day: dt.date, planner: Planner) -> Iterator[str]:
    if room.space_type:
        yield "Listed as a laboratory."
    else:
        yield f"No type is listed, and over {MAX_LAB_SHARE:.0%} of the hours taught here are labs."


_SAME_EVERYWHERE = {
    "timezone_not_set": "Without a time zone, no class can be placed on the clock.",
    "database_unavailable": "The service's log has the reason, under database_unavailable.",
    "fault": "The service's log has the reason, under forecast_failed.",
}
_FINDERS: dict[str, _Finder] = {
    "timetable_incomplete": _incomplete,
    "outside_term": _outside_term,
    "term_not_loaded": _term_not_loaded,
    "source_not_loaded": _source_not_loaded,
    "timetable_stale": _stale,
    "hidden_from_feed": _hidden,
    "room_renamed": _renamed,
    "no_classes_in_term": _no_classes,
    "laboratory": _laboratory,
}
