"""Every check that the timetable can fail. Each gives a doubt, and all of them are kept."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.laboratories import MAX_LAB_SHARE
from occupancy.bookings.source import Origin, Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, on_the_clock, span_of, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.booked import Booked
from occupancy.forecast.doubt import Doubt
from occupancy.meeting import MINUTES_A_DAY, minutes_between
from occupancy.ventilation.room import LABORATORY, Space
from occupancy.wording import full_day

_UNREAD = "source_not_loaded"


class _Finding(NamedTuple):
    """A doubt that lasts all day."""

    warning: str
    evidence: str
    source: str = ""


class Checks:
    def __init__(self, timetable: Timetable, coverage: Coverage) -> None:
        self._timetable, self._campus, self._coverage = timetable, timetable.campus, coverage
        self._policy_of = timetable.policies.of

    def doubts(
        self, room: Room, day: dt.date, space: Space, booked: Sequence[Booked]
    ) -> list[Doubt]:
        """A room's doubts on a day. `booked` has its classes and bookings on and beside it."""
        first, last = (start_of(each, self._campus.zone) for each in (day, day + ONE_DAY))
        findings = [*self._of_the_room(room, space)]
        if self._campus.is_design_day(room.building, day) and not self._timetable.is_replay:
            findings.append(_Finding("trial", f"The lot gave {room.building} to plain design."))
        if not self._timetable.needs_no_timetable(room):
            findings += [*self._of_its_sources(room, day), *self._of_the_date(room, day)]
        doubts = [Doubt(*each, (room.room_id,), first, last) for each in findings]
        doubts += self._of_stale_sources(room, day, booked, first, last)
        doubts += self._of_classes(room, booked)
        doubts += self._of_rows(room, day)
        doubts += (timed for each in findings for timed in self._at_unknown_places(each, room, day))
        return [each for each in doubts if each.start < last and first < each.end]

    def _of_the_room(self, room: Room, space: Space) -> Iterator[_Finding]:
        if not self._campus.timezone:
            evidence = "Without a time zone, no class can be placed on the clock."
            yield _Finding("timezone_not_set", evidence)
        if space.space_type == LABORATORY and not self._policy_of(room).set_back_labs:
            guess = f"No type is listed, and over {MAX_LAB_SHARE:.0%} of the hours here are labs."
            yield _Finding("laboratory", "Listed as a laboratory." if room.space_type else guess)
        if new_id := self._timetable.likely_renames.get(room.room_id):
            yield _Finding("room_renamed", f"It left the files just as {new_id} came in.")

    def _of_its_sources(self, room: Room, day: dt.date) -> Iterator[_Finding]:
        if not self._campus.is_complete(room.building):
            evidence = "campus.toml declares no building complete."
            if self._campus.timetable_complete:
                evidence = f"campus.toml does not declare {room.building or 'it'} complete."
            yield _Finding("timetable_incomplete", evidence)
        for name in self._coverage.missing_sources(room, day):
            evidence = f"{name} may book this room, and has not been read since the rooms changed."
            yield _Finding(_UNREAD, evidence, name)
        for feed in self._coverage.hiding(room):
            evidence = f"It is missing from the reply of {feed.label}."
            yield _Finding("hidden_from_feed", evidence, feed.label)

    def _of_the_date(self, room: Room, day: dt.date) -> Iterator[_Finding]:
        """Something must hold the date, and the sources must know the room."""
        campus, coverage = self._campus, self._coverage
        terms = () if (has_feed := coverage.has_complete_feed(room, day)) else campus.terms_on(day)
        if not (has_feed or terms):
            if undated := coverage.undated_term(room, day):
                yield _Finding("outside_term", _has_no_dates(undated.origin), undated.label)
            elif not (campus.is_closed(day) or campus.period_sources(day)):
                yield _Finding("outside_term", self._nearest_terms(day))
        in_session = () if campus.is_closed(day) else terms
        missing = [name for name in in_session if name not in self._timetable.sources]
        for name in missing:
            first = full_day(campus.terms[name].start)
            evidence = f"{name} runs from {first}, and none of its classes is imported."
            yield _Finding("term_not_loaded", evidence, name)
        is_taught = in_session and not missing and not campus.is_recess(day)
        if not coverage.is_named(room):
            yield _Finding("no_classes_in_term", "No source has ever named it.")
        elif is_taught and not coverage.is_scheduled(room, terms, day):
            yield _Finding("no_classes_in_term", f"No class is listed here in {', '.join(terms)}.")

    def _nearest_terms(self, day: dt.date) -> str:
        terms = self._campus.term_dates
        ended = [(last, name) for name, (_, last) in terms.items() if last < day]
        coming = [(first, name) for name, (first, _) in terms.items() if day < first]
        facts = [f"{name} ended on {full_day(last)}." for last, name in sorted(ended)[-1:]]
        facts += [f"{name} begins on {full_day(first)}." for first, name in sorted(coming)[:1]]
        return " ".join(facts) or "campus.toml gives no term's dates."

    def _of_stale_sources(
        self, room: Room, day: dt.date, booked: Sequence[Booked], first: int, last: int
    ) -> Iterator[Doubt]:
        """A source that covers the room casts doubt all day; any other, on its own bookings."""
        is_fixed = self._timetable.needs_no_timetable(room)
        covering = [] if is_fixed else self._coverage.covering(room, day)
        names = {source.name for source in covering}
        spans = [(source, first, last) for source in covering]
        others = (each for each in booked if each.source.name not in names)
        sources = self._timetable.sources
        spans += [(sources[e.source.name], *self._with_margins(room, *e.need[:2])) for e in others]
        for source, start, end in spans:
            if (stale_from := self._coverage.stale_from(source)) < end:
                facts = "timetable_stale", self._age(source, stale_from), source.label
                yield Doubt(*facts, (room.room_id,), max(start, stale_from), end)

    def _age(self, source: Source, stale_from: int) -> str:
        zone = self._campus.zone
        if source.last_sound:
            since = full_day(source.last_sound[0])
            return (
                f"“{source.label}” lost too much after {since}. No later update counts until one "
                "brings that back, or you run `roomcast sources accept`."
            )
        if source.kind == "feed":
            synced, until = (on_the_clock(each, zone) for each in (source.synced, stale_from))
            return (
                f"“{source.label}” last answered on {full_day(synced)}, {synced:%H:%M}, and is "
                f"trusted until {full_day(until)}, {until:%H:%M}."
            )
        return (
            f"“{source.label}” was exported on {full_day(source.exported)}, and is trusted up to "
            f"{full_day(on_the_clock(stale_from - 1, zone))}."
        )

    def _of_classes(self, room: Room, booked: Sequence[Booked]) -> Iterator[Doubt]:
        for each in booked:
            if each.warning:
                start, end = self._with_margins(room, *each.need[:2])
                facts = each.warning, _lack(each, self._campus), each.source.label
                yield Doubt(*facts, (room.room_id,), start, end, True, each.need.listed)

    def _of_rows(self, room: Room, day: dt.date) -> Iterator[Doubt]:
        calendar, zone = self._timetable.calendar, self._campus.zone
        for room_id in filter(calendar.doubts, self._timetable.directory.booked_as(room.room_id)):
            for date in (day - ONE_DAY, day, day + ONE_DAY):
                for source, row, _ in calendar.doubts_on(room_id, date):
                    if minutes := minutes_between(row.start_time, row.end_time):
                        times = (start_of(date, zone, row.start_time + n) for n in (0, minutes))
                        start, end = self._with_margins(room, *times)
                    else:
                        start, end = start_of(date, zone), start_of(date, zone, MINUTES_A_DAY)
                    facts = row.warning, _flaw(row, source), source.label
                    yield Doubt(*facts, (room.room_id,), start, end, bool(minutes), (row,))

    def _at_unknown_places(self, finding: _Finding, room: Room, day: dt.date) -> Iterator[Doubt]:
        """A file that may book a room under its new name runs its fans when it books any such."""
        source = self._timetable.sources.get(finding.source)
        for start, end in source.unknown_times if source and finding.warning == _UNREAD else ():
            if start.date() - ONE_DAY <= day <= end.date() + ONE_DAY:
                times = self._with_margins(room, *span_of(start, end, self._campus.zone))
                yield Doubt(*finding, (room.room_id,), *times, True)

    def _with_margins(self, room: Room, start: int, end: int) -> tuple[int, int]:
        policy = self._policy_of(room)
        return start - 60 * policy.lead_minutes, end + 60 * policy.linger_minutes


def _has_no_dates(term: Origin) -> str:
    return f"campus.toml gives no dates for {term.label}."


def _lack(booked: Booked, campus: CampusSettings) -> str:
    if booked.warning == "outside_term":
        lost = f"campus.toml has taken this day from {booked.source.label}."
        return lost if booked.source.name in campus.terms else _has_no_dates(booked.source)
    lack = "no settled enrolment" if booked.warning == "no_enrollment_model" else "no usable size"
    times = _clock_times(booked.need.start, booked.need.end, campus.zone)
    return f"In “{booked.source.label}”: {booked.what.label}, {times}, has {lack}."


@lru_cache(maxsize=1024)
def _clock_times(start: int, end: int, zone: dt.tzinfo) -> str:
    return f"{on_the_clock(start, zone):%H:%M}\N{EN DASH}{on_the_clock(end, zone):%H:%M}"


def _flaw(row: DoubtfulRow, source: Source) -> str:
    held = " It is no longer listed, and is held." if row.is_held else ""
    return f"In “{source.label}”: {row.description}.{held}"
