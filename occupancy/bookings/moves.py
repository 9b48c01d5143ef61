"""Tells a class or booking that has moved from one that has gone missing."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import is_far_from_its_term, meeting_dates
from occupancy.bookings.coming import Coming, Occurrence
from occupancy.bookings.entry import Slot
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import MINUTES_A_DAY, Meeting

MAX_DELAY = dt.timedelta(weeks=3)
"""A date that moves further may have its day and month swapped."""


class Move(NamedTuple):
    to: Slot
    frees: bool
    """False if it has meetings to come and the id still has them all, as when it is made longer."""


def moves_of_one_id(
    left: Sequence[Any],
    before: Sequence[Any],
    now: Sequence[Any],
    known_rooms: Container[str],
    coming: Coming,
) -> dict[Slot, Move]:
    """Where each class or booking that an id has `left` went, if the id gained as many meetings.

    `before` and `now` are all that was and is listed under the id. A meeting that is only shorter
    is no gain, and neither is one in a room that was not known.
    """
    slots_before = {what.slot for what in before}
    arrivals = [what for what in now if what.slot not in slots_before]
    if not arrivals:
        return {}
    had, has = _by_day(before, coming), _by_day(now, coming)
    gains = Counter[Slot]()
    for what in arrivals:
        is_misdated = isinstance(what, Meeting) and _is_misdated(what, before, coming.campus)
        if what.room_id in known_rooms and not is_misdated:
            gains[what.slot] = _not_within(what, had, coming)
    moves = {}
    for old in sorted(left, key=lambda old: min(_unlikeness(old, new) for new in arrivals)):
        nearest = sorted(arrivals, key=lambda new: _unlikeness(old, new))
        if not (lost := _not_within(old, has, coming)):
            moves[old.slot] = Move(nearest[0].slot, frees=not coming.occurrences(old))
            continue
        offered = [n for n in nearest if gains[n.slot] and _may_be(old, n, before, coming)]
        if offered and sum(gains[new.slot] for new in offered) + _slack(old, offered[0]) >= lost:
            moves[old.slot] = Move(offered[0].slot, frees=True)
            for new in offered:
                taken = min(lost, gains[new.slot])
                gains[new.slot], lost = gains[new.slot] - taken, lost - taken
    return moves


def _is_misdated(new: Meeting, before: Sequence[Meeting], campus: CampusSettings) -> bool:
    """Whether it is far from its term, or ends long after both its term and its earlier dates."""
    dates = [campus.term_dates.get(new.term), *(meeting_dates(each, campus) for each in before)]
    latest = max((each[1] for each in dates if each), default=None)
    overruns = bool(latest and new.end_date and new.end_date - latest > MAX_DELAY)
    return overruns or is_far_from_its_term(new, campus)


_ByDay = dict[tuple[str, int], list[Occurrence]]


def _by_day(listed: Iterable[Any], coming: Coming) -> _ByDay:
    days: _ByDay = defaultdict(list)
    for what in listed:
        for each in coming.occurrences(what):
            days[each.room_id, each.start // MINUTES_A_DAY].append(each)
    return days


def _not_within(what: Meeting | Booking, others: _ByDay, coming: Coming) -> int:
    """How many of its meetings lie within none of the others."""
    return sum(
        not any(
            other.start <= start and end <= other.end
            for other in others.get((room_id, start // MINUTES_A_DAY), ())
        )
        for room_id, start, end in coming.occurrences(what)
    )


def _slack(old: Meeting | Booking, new: Meeting | Booking) -> int:
    """A term need not have as many Tuesdays left as Mondays."""
    if isinstance(old, Meeting) and isinstance(new, Meeting):
        is_as_often = old.slot[-2:] == new.slot[-2:] and len(old.days) <= len(new.days)
        return len(set(old.days) - set(new.days)) * is_as_often
    return 0


def _may_be(
    old: Meeting | Booking, new: Meeting | Booking, before: Sequence[Any], coming: Coming
) -> bool:
    """Whether a new meeting may stand for an old one, rather than be another under the same id."""
    if isinstance(old, Booking) and isinstance(new, Booking):
        # Many events share a name, and a series goes on past its last date.
        is_alike = (old.people, old.end - old.start) == (new.people, new.end - new.start)
        goes_on = len(before) > 1 and all(each.start < new.start for each in before)
        is_near = abs(new.start - old.start) <= MAX_DELAY
        may_have_begun = old.start.date() <= coming.since.date()
        is_put_off = is_alike and is_near and not (goes_on or may_have_begun)
        return old.start.date() == new.start.date() or is_put_off
    is_cut_short = old.room_id.startswith(new.room_id) and old.slot[1:] == new.slot[1:]
    return not is_cut_short and (len(before) <= 1 or old.kind == new.kind)


def _unlikeness(old: Meeting | Booking, new: Meeting | Booking) -> int:
    return sum(before != now for before, now in zip(old.slot, new.slot, strict=True))
