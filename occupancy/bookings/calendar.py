"""Places each source's classes, bookings and doubts on the dates on which they fall."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Generic, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.doubtful_row import DoubtfulRow, doubt_during_class
from occupancy.bookings.entry import Entry, What, as_served
from occupancy.bookings.source import DateRange, Origin, Source
from occupancy.caching import cache_of
from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import season_of
from occupancy.campus.weekdays import DAYS
from occupancy.meeting import MINUTES_A_DAY, Meeting

MAX_UNBROKEN_DAYS = 7
"""A row with dates and times but no weekdays runs without a break, if it is no longer than this."""
_SEASON_MONTHS = {"winter": (0, 3), "spring": (1, 6), "summer": (5, 9), "fall": (8, 12)}
"""The first and last month in which a term of each season may have classes.

Month 0 is the December before.
"""
_BEFORE_TERM, _AFTER_TERM = dt.timedelta(weeks=6), dt.timedelta(days=90)
"""How far from its term a class may begin, if it has no day within it."""
_MAKE_UP_DAYS = dt.timedelta(days=14)
"""A day that `follows` another also has the weekly classes that ended so recently."""


class Placed(NamedTuple, Generic[What]):
    """A class or a booking on one date, with the people that it is ventilated for."""

    source: Origin
    entry: Entry[What]
    what: What


class DatedDoubt(NamedTuple):
    source: Source
    doubt: DoubtfulRow
    dates: DateRange


_Classes = dict[DateRange, list[Placed[Meeting]]]
_Bookings = dict[dt.date, list[Placed[Booking]]]


def meeting_dates(meeting: Meeting, campus: CampusSettings) -> DateRange | None:
    """When a meeting runs, its own dates before its term's; None if it cannot be placed."""
    term_first, term_last = campus.term_dates.get(meeting.term, (None, None))
    first, last = meeting.start_date or term_first, meeting.end_date or term_last
    if first is None or last is None or last < first or not meeting.minutes:
        return None
    return (first, last) if meeting.days or (last - first).days < MAX_UNBROKEN_DAYS else None


def is_far_from_its_term(meeting: Meeting, campus: CampusSettings) -> bool:
    """Whether its own dates look mistyped, as with a wrong year or the last term's."""
    dates = meeting_dates(meeting, campus) if meeting.start_date or meeting.end_date else None
    term = campus.term_dates.get(meeting.term)
    if not (dates and term):
        return False
    is_too_early = dates[1] < term[0] and dates[0] < term[0] - _BEFORE_TERM
    return is_too_early or dates[0] > term[1] + _AFTER_TERM


class Calendar:
    def __init__(
        self,
        sources: Mapping[str, Source],
        campus: CampusSettings,
        multiplier_of: Callable[[str], float],
        earlier: CampusSettings | None = None,
    ) -> None:
        """`multiplier_of` gives a room's safety multiplier. `earlier` may have had longer terms."""
        self._earlier = earlier or campus
        self._sources, self._campus, self._multiplier_of = sources, campus, multiplier_of
        self._bookings_by_day: dict[str, _Bookings] = {}
        self._classes_by_dates: dict[str, _Classes] = {}
        self._is_meant_for_days_off = cache_of(self._runs_on_days_off)

    def classes_on(self, room_id: str, day: dt.date) -> list[Placed[Meeting]]:
        """The classes that start in a room on a date."""
        campus = self._campus
        weekday, closed, recess = campus.weekday(day), campus.is_closed(day), campus.is_recess(day)
        reach = day - _MAKE_UP_DAYS if day in campus.follows else day
        return [
            Placed(source, entry, todays)
            for dates, classes in self.class_ranges(room_id).items()
            if dates[0] <= day and reach <= dates[1]
            for source, entry, meeting in classes
            if day <= dates[1] or (meeting.days and not meeting.is_one_off)
            if (todays := _on_the_day(meeting, dates, day, weekday))
            if not (closed or (recess and meeting.days)) or self._is_meant_for_days_off(dates)
        ]

    def has_undated_classes(self) -> bool:
        return bool(self._undated)

    def undated_classes_on(self, room_id: str, day: dt.date) -> list[Placed[Meeting]]:
        """The classes that may start in a room on a date that their term lacks, or has lost."""
        if room_id not in self._undated:
            return []
        lost_from = self._campus.terms if self._campus.terms_on(day) else ()
        weekday = "" if self._campus.is_closed(day) else self._campus.weekday(day)
        return [
            Placed(source, entry, meeting._replace(date=day))
            for (first, last), classes in self._undated[room_id].items()
            if weekday and first <= day <= last
            for source, entry, meeting in classes
            if weekday in meeting.days and source.name not in lost_from
        ]

    def bookings_on(self, room_id: str, day: dt.date) -> list[Placed[Booking]]:
        """The bookings that start in a room on a date. A long one comes a day at a time."""
        return self.booking_days(room_id).get(day, [])

    def doubts_on(self, room_id: str, day: dt.date) -> list[DatedDoubt]:
        """The doubts that start in a room on a date. A term's rest on its closed days."""
        weekday, closed = self._campus.weekday(day), self._campus.is_closed(day)
        return [
            dated
            for dated in self.doubts(room_id)
            if dated.dates[0] <= day <= dated.dates[1]
            and weekday in (dated.doubt.days or weekday)
            and not (closed and dated.source.kind == "term" and not dated.doubt.first_day)
        ]

    def all_in(self, room_id: str) -> object:
        """All that the sources list in a room, to compare with another calendar's."""
        listed = [each.get(room_id) for each in (self._classes, self._undated, self._bookings)]
        return listed, self._multiplier_of(room_id)

    def class_ranges(self, room_id: str) -> _Classes:
        """A room's classes, by the dates between which they run."""
        if room_id not in self._classes_by_dates:
            ranges: _Classes = defaultdict(list)
            for source, entries in self._classes.get(room_id, ()):
                for entry in entries:
                    if dates := meeting_dates(entry.what, self._campus):
                        ranges[dates].append(Placed(source, entry, self._as_served(entry)))
            self._classes_by_dates[room_id] = dict(ranges)
        return self._classes_by_dates[room_id]

    def booking_days(self, room_id: str) -> _Bookings:
        """A room's bookings, by the date on which they start."""
        if room_id not in self._bookings_by_day:
            days: _Bookings = defaultdict(list)
            for source, entry, booking in self._bookings.get(room_id, ()):
                for piece in booking.by_day():
                    days[piece.start.date()].append(Placed(source, entry, piece))
            self._bookings_by_day[room_id] = dict(days)
        return self._bookings_by_day[room_id]

    def doubts(self, room_id: str) -> list[DatedDoubt]:
        return self._doubts.get(room_id, [])

    def days_of(self, source: Source) -> DateRange | None:
        """The days that a source speaks for. A term without dates has its meetings'."""
        if source.kind != "term":
            return source.days
        if dates := self._campus.term_dates.get(source.name):
            return dates
        days = [day for m in source.meetings for day in (m.start_date, m.end_date) if day]
        return (min(days), max(days)) if days else None

    def possible_days(self, source: Source) -> DateRange | None:
        """As `days_of`; or, for a term of which no date at all is known, its season."""
        return self.days_of(source) or (season_days(source.name) if source.kind == "term" else None)

    @cached_property
    def undated_terms(self) -> list[tuple[Source, DateRange]]:
        """The terms that campus.toml does not date, each with days that it may take."""
        terms = (source for source in self._sources.values() if source.kind == "term")
        undated = (term for term in terms if term.name not in self._campus.terms)
        return [(term, days) for term in undated for days in self._readings_of(term) if days]

    def _readings_of(self, term: Source) -> Iterator[DateRange | None]:
        """Its possible days. Some campuses name a winter after the year in which it begins."""
        yield self.possible_days(term)
        if term.name and season_of(term.name) == "winter" and not self.days_of(term):
            later = f"{(year := int(term.name[:4])) + 1}-winter"
            if later not in self._sources and term.exported >= dt.date(year, 10, 1):
                yield season_days(later)

    def _runs_on_days_off(self, dates: DateRange) -> bool:
        """A class is held on closed days, or in a recess, if it is short or they are half of it."""
        if _is_short(dates):
            return True
        campus, days = self._campus, list(days_from(*dates))
        return 2 * sum(campus.is_closed(day) or campus.is_recess(day) for day in days) >= len(days)

    def _as_served(self, entry: Entry[What]) -> What:
        what = entry.what
        return as_served(entry, self._multiplier_of(what.room_id)) if entry.peak else what

    @cached_property
    def _classes(self) -> dict[str, list[tuple[Origin, list[Entry[Meeting]]]]]:
        """What each source lists in each room."""
        rooms = defaultdict(list)
        for source in self._sources.values():
            own = defaultdict(list)
            for entry in source.classes:
                own[entry.what.room_id].append(entry)
            for room_id, entries in own.items():
                rooms[room_id].append((source.origin, entries))
        return rooms

    @cached_property
    def _undated(self) -> dict[str, _Classes]:
        rooms: dict[str, _Classes] = defaultdict(lambda: defaultdict(list))
        for term, days in self.undated_terms:
            for entry in term.classes:
                if entry.what.minutes and not meeting_dates(entry.what, self._campus):
                    placed = Placed(term.origin, entry, self._as_served(entry))
                    rooms[entry.what.room_id][days].append(placed)
        for room_id in self._classes if self._earlier is not self._campus else ():
            for dates, classes in self.class_ranges(room_id).items():
                for placed in classes:
                    for days in _outside(meeting_dates(placed.what, self._earlier), dates):
                        rooms[room_id][days].append(placed)
        return rooms

    @cached_property
    def _bookings(self) -> dict[str, list[Placed[Booking]]]:
        rooms = defaultdict(list)
        for source in self._sources.values():
            for entry in source.bookings:
                placed = Placed(source.origin, entry, self._as_served(entry))
                rooms[entry.what.room_id].append(placed)
        return rooms

    @cached_property
    def _doubts(self) -> dict[str, list[DatedDoubt]]:
        rooms: dict[str, list[DatedDoubt]] = defaultdict(list)
        for source in self._sources.values():
            for dated in self.doubts_of(source):
                rooms[dated.doubt.room_id].append(dated)
        return rooms

    def doubts_of(self, source: Source) -> Iterator[DatedDoubt]:
        """A source's doubtful rows, but for those that an operator has dismissed."""
        own_days = self.days_of(source)
        spans = [own_days] if own_days else []
        if source.kind == "term" and not source.name:  # its classes may be in any term
            spans += self._campus.term_dates.values()
        rows = (*source.doubts, *self._misdated(source, spans))
        spans = spans or list(filter(None, [self.possible_days(source)]))
        for row in rows:
            if not (source.dismissed and row.people <= source.dismissed.get(row.id, -1)):
                own = row.first_day and [(row.first_day, row.last_day or row.first_day)]
                yield from (DatedDoubt(source, row, each) for each in own or spans)

    def _misdated(self, source: Source, spans: list[DateRange]) -> Iterator[DoubtfulRow]:
        """Doubts for the classes that have no place on the calendar, or one far from their term."""
        for meeting in source.meetings if spans else ():
            if not (dates := meeting_dates(meeting, self._campus)):
                evidence = f"{meeting.label} has no days, times or dates"
                yield DoubtfulRow(meeting.room_id, "unplaced_class", evidence, meeting.enrollment)
                if meeting.minutes:
                    yield doubt_during_class(meeting, meeting.room_id, "unplaced_class", evidence)
            elif is_far_from_its_term(meeting, self._campus):
                evidence = f"{meeting.label} is dated {dates[0]}, far from its term"
                doubt = doubt_during_class(meeting, meeting.room_id, "unplaced_class", evidence)
                yield doubt._replace(days="") if dates[0] == dates[1] else doubt


def season_days(term: str) -> DateRange | None:
    if not term:
        return None
    year, (first, last) = int(term[:4]), _SEASON_MONTHS[season_of(term)]
    start = dt.date(year, first, 1) if first else dt.date(year - 1, 12, 1)
    return start, dt.date(year + last // 12, last % 12 + 1, 1) - ONE_DAY


def _outside(dates: DateRange | None, others: DateRange) -> list[DateRange]:
    """The parts of some dates that lie before and after some others."""
    if not dates:
        return []
    before = dates[0], min(dates[1], others[0] - ONE_DAY)
    after = max(dates[0], others[1] + ONE_DAY), dates[1]
    return [(first, last) for first, last in (before, after) if first <= last]


def _is_short(dates: DateRange) -> bool:
    """Whether a class runs for so few days that it may keep to them, whatever the campus does."""
    return dates[1] - dates[0] <= _MAKE_UP_DAYS


def _on_the_day(meeting: Meeting, dates: DateRange, day: dt.date, weekday: str) -> Meeting | None:
    """The part of a meeting that starts on a day within its dates, if any does."""
    first, last = dates
    is_overnight = meeting.end_time <= meeting.start_time and last == first + ONE_DAY
    is_own_day = _is_short(dates) and day <= last and DAYS[day.weekday()] in meeting.days
    if first == last or weekday in meeting.days or is_own_day or (is_overnight and day == first):
        return meeting._replace(date=day)
    if meeting.days or is_overnight:
        return None
    start = meeting.start_time if day == first else 0
    end = meeting.end_time if day == last else MINUTES_A_DAY
    return meeting._replace(date=day, start_time=start, end_time=end) if start < end else None
