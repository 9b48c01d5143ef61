"""The rules that make a room's answer from what is booked and counted in it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from occupancy.bookings.overrides import Override
from occupancy.forecast.period import Period, joined
from occupancy.meeting import Forecast, exactly


def _covering(periods: Iterable[Period], moment: int) -> list[Forecast]:
    return [period.forecast for period in periods if period.start <= moment < period.end]


def _largest(forecasts: Iterable[Forecast]) -> Forecast:
    return max(forecasts, key=lambda forecast: (forecast.upper, forecast.mean))


def _edges(periods: Iterable[Period]) -> set[int]:
    return {moment for period in periods for moment in (period.start, period.end)}


def _cut(start: int, end: int, edges: Iterable[int]) -> Iterable[tuple[int, int]]:
    return pairwise([start, *sorted(edge for edge in edges if start < edge < end), end])


def _together(classes: Sequence[Forecast]) -> Forecast:
    unknown = any(each.basis == "fallback" for each in classes)
    return Forecast(
        mean=sum(each.mean for each in classes),
        upper=sum(each.upper for each in classes),
        basis="fallback" if unknown else _largest(classes).basis,
        warnings=tuple(dict.fromkeys(code for each in classes for code in each.warnings)),
    )


def _raised(base: Forecast, people: Forecast) -> Forecast:
    """An answer once `people` are expected. Fewer than the seats leave a fallback as it is."""
    if people.upper > base.upper or base.basis == "vacant":
        return people.at_least(base)
    return base


def with_classes(idle: Sequence[Period], classes: Sequence[Period], lead: int) -> list[Period]:
    """Lay classes over the consecutive periods that a room would have without any.

    Classes in progress are summed. In the `lead` seconds before one, and in gaps shorter than
    that, the larger holds. Lead time only raises: where the timetable may be missing a class,
    that class may last until the next begins.
    """
    busy = [
        Period(start, end, _together(present))
        for start, end in pairwise(sorted(_edges(classes)))
        if (present := _covering(classes, start))
    ]
    leads = [Period(period.start - lead, period.start, period.forecast) for period in busy]
    bridges = [
        Period(before.end, after.start, before.forecast)
        for before, after in pairwise(busy)
        if 0 < after.start - before.end < lead
    ]
    known, held = busy + bridges, busy + bridges + leads

    def period(start: int, end: int) -> Period:
        (otherwise,) = _covering(idle, start)
        if not (expected := _covering(held, start)):
            return Period(start, end, otherwise, otherwise.basis != "vacant")
        if _covering(known, start):
            return Period(start, end, _largest(expected))
        return Period(start, end, _raised(otherwise, _largest(expected)))

    return joined(
        period(*span) for span in _cut(idle[0].start, idle[-1].end, _edges([*idle, *held]))
    )


def with_overrides(planned: Period, overrides: Sequence[Override], lead: int, at: int) -> Period:
    """The answer from a moment on, up to where it may next change.

    Only a closure lowers what was planned. Bookings raise it, with their lead time.
    """
    _, end, forecast, occupied = planned
    booked = 0
    for override in overrides:
        start = override.start - (0 if override.closed else lead)
        if at < start:
            end = min(end, start)
        elif at < override.end:
            end, booked = min(end, override.end), max(booked, override.headcount)
            if override.closed:
                forecast, occupied = exactly(0, "override"), False
    if booked:
        forecast, occupied = _raised(forecast, exactly(booked, "override")), True
    return Period(at, end, forecast, occupied)
