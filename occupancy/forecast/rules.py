"""The rules that make a room's answer from what is booked in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from occupancy.bookings.overrides import Override
from occupancy.forecast.booked import Booked
from occupancy.forecast.period import Period, joined
from occupancy.meeting import Forecast, exactly

Enough = Callable[[int], bool]
"""Whether an upper headcount gets a room at least its design airflow."""

_CLASSES_MAY_BE_MISSING = {"term_not_loaded", "source_not_loaded"}


def with_bookings(
    idle: Sequence[Period], booked: Sequence[Booked], lead: int, linger: int, is_enough: Enough
) -> list[Period]:
    """Lay classes and bookings over the consecutive periods that a room would have without any.

    In the `lead` seconds before one, the `linger` seconds after, and gaps shorter than the lead,
    the larger holds. Lead and linger only raise: where the timetable may be missing a class, that
    class may fill the gap.
    """
    if not booked:
        return list(idle)
    busy = [
        Period(start, end, _present(present))
        for start, end in pairwise(sorted(_edges(each.period for each in booked)))
        if (present := [each for each in booked if each.period.start <= start < each.period.end])
    ]
    bridges = [
        Period(before.end, after.start, before.forecast)
        for before, after in pairwise(busy)
        if 0 < after.start - before.end < lead
    ]
    margins = [Period(each.start - lead, each.end + linger, each.forecast) for each in busy]
    known, held = busy + bridges, bridges + margins

    def period(start: int, end: int) -> Period:
        otherwise = next(each for each in idle if start < each.end)
        if not (expected := _covering(held, start)):
            return Period(start, end, *otherwise[2:])
        people = _largest(expected)
        if _covering(known, start) and _may_lower(people, otherwise.forecast):
            return Period(start, end, people)
        return Period(start, end, _raised(otherwise.forecast, people, is_enough))

    spans = _cut(idle[0].start, idle[-1].end, _edges([*idle, *known, *margins]))
    return joined(period(*span) for span in spans)


def with_doubts(periods: Sequence[Period], doubts: Sequence[Period]) -> list[Period]:
    """Doubt outranks a class: while one lasts, the answer is its full room, or more."""
    if not doubts:
        return list(periods)

    def period(start: int, end: int) -> Period:
        planned = next(each for each in periods if start < each.end)
        if not (full := _covering(doubts, start)):
            return Period(start, end, *planned[2:])
        forecast = _largest(full).at_least(planned.forecast)
        return Period(start, end, forecast._replace(warnings=_warnings([*full, planned.forecast])))

    spans = _cut(periods[0].start, periods[-1].end, _edges([*periods, *doubts]))
    return joined(period(*span) for span in spans)


def with_overrides(
    planned: Period, overrides: Sequence[Override], lead: int, at: int, is_enough: Enough
) -> Period:
    """The answer from a moment on, up to where it may next change.

    Only a closure lowers what was planned, and one of a whole building spares its laboratories.
    Bookings raise it, with their lead time.
    """
    _, end, forecast, occupied = planned
    may_be_a_laboratory = not {"laboratory", "timezone_not_set"}.isdisjoint(forecast.warnings)
    booked = 0
    for override in overrides:
        start = override.start - (0 if override.closed else lead)
        if at < start:
            end = min(end, start)
        elif at < override.end:
            end, booked = min(end, override.end), max(booked, override.headcount)
            if override.closed and not (override.building and may_be_a_laboratory):
                forecast, occupied = exactly(0, "override"), False
    if booked:
        forecast, occupied = _raised(forecast, exactly(booked, "override"), is_enough), True
    return Period(at, end, forecast, occupied)


def _present(booked: Sequence[Booked]) -> Forecast:
    """What one source lists at one time is summed. Across sources, the larger holds."""
    if len(booked) == 1:
        return booked[0].period.forecast
    by_source = defaultdict(list)
    for each in booked:
        by_source[each.source.name, each.is_superseded].append(each.period.forecast)
    sums = [_summed(forecasts) for forecasts in by_source.values()]
    largest = _largest(sums)
    return largest.warning("withdrawn") if "withdrawn" in _warnings(sums) else largest


def _summed(forecasts: Sequence[Forecast]) -> Forecast:
    """Bookings without a size each fill the seats, which they can do only once between them."""
    unsized = [each for each in forecasts if _fills_the_seats(each)]
    sized = [each for each in forecasts if not _fills_the_seats(each)]
    is_unknown = any(each.basis == "fallback" for each in forecasts)
    total = Forecast(
        mean=sum(each.mean for each in sized),
        upper=sum(each.upper for each in sized),
        basis="fallback" if is_unknown else _largest(forecasts).basis,
        warnings=_warnings(forecasts),
    )
    return total.at_least(_largest(unsized)) if unsized else total


def _fills_the_seats(forecast: Forecast) -> bool:
    return forecast.basis == "booking" and "class_size_unknown" in forecast.warnings


def _may_lower(people: Forecast, otherwise: Forecast) -> bool:
    """Whether a booking says who is in the room, or only adds to those who may be there."""
    if otherwise.basis == "fixed":
        return False
    if people.basis != "booking" or _fills_the_seats(people):
        return True
    return otherwise.basis == "fallback" and _CLASSES_MAY_BE_MISSING.isdisjoint(otherwise.warnings)


def _raised(base: Forecast, people: Forecast, is_enough: Enough) -> Forecast:
    """An answer once `people` are expected. A fallback stays one unless they need more air."""
    if base.basis == "fallback" and not is_enough(people.upper):
        return base.at_least(people)
    if people.upper > base.upper or base.basis == "vacant":
        return people.at_least(base)
    return base


def _warnings(forecasts: Iterable[Forecast]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(code for each in forecasts for code in each.warnings))


def _covering(periods: Iterable[Period], moment: int) -> list[Forecast]:
    return [period.forecast for period in periods if period.start <= moment < period.end]


def _largest(forecasts: Iterable[Forecast]) -> Forecast:
    return max(forecasts, key=lambda forecast: (forecast.upper, forecast.mean))


def _edges(periods: Iterable[Period]) -> set[int]:
    return {moment for period in periods for moment in (period.start, period.end)}


def _cut(start: int, end: int, edges: Iterable[int]) -> Iterable[tuple[int, int]]:
    return pairwise([start, *sorted(edge for edge in edges if start < edge < end), end])
