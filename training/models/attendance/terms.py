"""Groups counted classes by term. Turnout and a counter's proof both start afresh in each."""

from collections.abc import Sequence
from typing import NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from training.models.attendance.counts import CountedClass

MAX_BREAK_DAYS = 14
"""Without term dates, a longer pause in the counts may be the end of a term."""


class CountedTerm(NamedTuple):
    name: str
    start: int
    """An ordinal: the term's first day or, without term dates, that of its counts."""
    end: int | None
    """None without term dates."""
    classes: list[CountedClass]
    """In order of time."""
    proven_by_hand: tuple[str, ...] = ()
    """The rooms whose counters agree with hand counts."""

    @property
    def last_day(self) -> int:
        """An ordinal. Without term dates, that of its last count."""
        return self.end or self.classes[-1].day.toordinal()


def counted_terms(classes: Sequence[CountedClass], campus: CampusSettings) -> list[CountedTerm]:
    """The terms, oldest first, with their classes that have a settled enrolment.

    Where any class lies in a dated term, those outside dated terms are left out.
    """
    enrolled = [each for each in classes if each.meeting.enrollment and each.meeting.settled]
    return _dated_terms(enrolled, campus) or _undated_terms(enrolled)


def _dated_terms(classes: Sequence[CountedClass], campus: CampusSettings) -> list[CountedTerm]:
    names = {day: campus.term_on(day) for day in {each.day for each in classes}}
    terms = [
        CountedTerm(name, dates.start.toordinal(), dates.end.toordinal(), own)
        for name, dates in campus.terms.items()
        if (own := [each for each in classes if names[each.day] == name])
    ]
    return sorted(terms, key=lambda term: term.start)


def _undated_terms(classes: Sequence[CountedClass]) -> list[CountedTerm]:
    terms: list[CountedTerm] = []
    for counted in classes:
        if not (terms and _continues(terms[-1], counted)):
            terms.append(CountedTerm(counted.meeting.term, counted.day.toordinal(), None, []))
        terms[-1].classes.append(counted)
    return terms


def _continues(term: CountedTerm, counted: CountedClass) -> bool:
    pause = (counted.day - term.classes[-1].day).days
    return pause <= MAX_BREAK_DAYS and counted.meeting.term == term.name
