"""The people whom a room must be ventilated for, each for a stretch of time."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from occupancy.bookings.overrides import Listed, Override
from occupancy.meeting import Forecast, exactly

Kind = Literal["idle", "fixed", "class", "booking", "margin", "override", "full_air", "sensor"]
"""`class` is one that a sound export lists. `margin` is a lead or linger. `idle` runs no fan."""


class Need(NamedTuple):
    """People in a room from `start` up to `end`, in seconds since 1970."""

    start: int
    end: int
    forecast: Forecast
    kind: Kind
    listed: tuple[Listed, ...] = ()
    """The classes, bookings or rows that it comes from."""


def needs_of_bookings(groups: Iterable[Sequence[Need]], lead: int, linger: int) -> list[Need]:
    """What bookings need, with `lead` seconds before them and `linger` seconds after.

    Those in one group are summed where they overlap. A gap shorter than the lead is bridged.
    """
    busy = [need for group in groups for need in _summed_by_moment(group)]
    margins = [
        Need(each.start - lead, each.end + linger, each.forecast, "margin", each.listed)
        for each in busy
    ]
    bridges = []
    for before in busy:
        following = min((each.start for each in busy if each.end > before.end), default=0)
        if 0 < following - before.end < lead:
            bridges.append(before._replace(start=before.end, end=following))
    return busy + bridges + margins


def need_of_override(override: Override, lead: int) -> Need:
    """What an operator's booking or call for full air needs."""
    people = exactly(override.headcount, "override")
    if override.full_air:
        return Need(override.start, override.end, people, "full_air")
    return Need(override.start - lead, override.end, people, "override")


def largest(needs: Sequence[Need]) -> Forecast:
    """The forecast of the largest booking. It says so if any that is under way is held."""
    most = _largest(need.forecast for need in needs)
    is_held = any("withdrawn" in n.forecast.warnings for n in needs if n.kind != "margin")
    return most.warning("withdrawn") if is_held else most


def _summed_by_moment(needs: Sequence[Need]) -> Sequence[Need]:
    if all(first.end <= second.start for first, second in pairwise(needs)):
        return needs
    edges = sorted({edge for need in needs for edge in need[:2]})
    return [
        _summed(start, end, present)
        for start, end in pairwise(edges)
        if (present := [need for need in needs if need.start <= start < need.end])
    ]


def _summed(start: int, end: int, needs: Sequence[Need]) -> Need:
    """Bookings without a size each fill the seats, which they can do only once between them."""
    forecasts = [need.forecast for need in needs]
    unsized = [each for each in forecasts if "class_size_unknown" in each.warnings]
    sized = [each for each in forecasts if "class_size_unknown" not in each.warnings]
    total = Forecast(
        mean=sum(each.mean for each in sized),
        upper=sum(each.upper for each in sized),
        basis=_largest(forecasts).basis,
        warnings=tuple(dict.fromkeys(code for each in forecasts for code in each.warnings)),
    )
    return Need(
        start,
        end,
        total.at_least(_largest(unsized)) if unsized else total,
        "class" if any(need.kind == "class" for need in needs) else "booking",
        tuple(each for need in needs for each in need.listed),
    )


def _largest(forecasts: Iterable[Forecast]) -> Forecast:
    return max(forecasts, key=lambda forecast: (forecast.upper, forecast.mean))
