"""A room's answer. Everything that may take a room under its design airflow is in this file.

An answer is the largest of all needs: each class and booking with its lead and linger, drop-in
use, a fixed headcount, an operator's booking, and what sensors find. Under a doubt, design airflow
is one more need. So a room gets less than design airflow in only three cases.

1. Nothing is in doubt. That takes a declaration that the building's timetable is complete, and
   fresh sources that know the room and hold the date. `checks.py` gives a doubt wherever one of
   these is lacking.
2. A registrar's class is meeting, and its one doubt is `timetable_incomplete`: a room with a class
   in it is not booked for anything else.
3. An operator has closed the room. `RULES` says which doubts outlast that.

In the first two, the room gets air for its people plus the safety multiplier. A class's people are
everyone enrolled, or a forecast while registration is open. Only the counts of a counter that has
proved itself make them fewer, and that happens in a fit. Live readings lower only one thing: in
the first case, a vacant room that proven sensors find quiet gets no drop-in air. In all three,
no answer is under the room's own minimum.

A design day of the trial is a doubt too. It alone takes the margin from a class that fits its room.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from occupancy.bookings.overrides import Override
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.needs import Kind, Need, largest
from occupancy.forecast.period import Period
from occupancy.forecast.warnings import Cause
from occupancy.meeting import Forecast, exactly
from occupancy.ventilation.room import Space, air_for, design_air


class Rule(NamedTuple):
    """What a doubt does, besides making design airflow a need."""

    closed_by: Literal["any closure", "its own closure", "no closure"]
    """The closures that may take the room under design airflow all the same."""
    may_be_valid: bool
    """Whether the answer is valid once its people need more than design airflow."""
    fan_hours: Literal["own", "open", "all"]
    """When it runs the room's fans: in that day's open hours, in a weekday's too, or always.

    A doubt with times of its own adds those.
    """


RULES: dict[Cause, Rule] = {
    "not_set_up": Rule("any closure", may_be_valid=True, fan_hours="open"),
    "missing": Rule("any closure", may_be_valid=True, fan_hours="open"),
    "stale": Rule("any closure", may_be_valid=True, fan_hours="open"),
    "unclear": Rule("any closure", may_be_valid=True, fan_hours="open"),
    # Its exhaust and pressure rules hold whoever is in it, so a building's closure spares it.
    "laboratory": Rule("its own closure", may_be_valid=False, fan_hours="all"),
    # What could not be read may be a booking at any hour, or the undoing of the closure.
    "fault": Rule("no closure", may_be_valid=True, fan_hours="all"),
    # The building is to run as it did without Roomcast.
    "trial": Rule("no closure", may_be_valid=True, fan_hours="own"),
}

_NOBODY = exactly(0, "vacant")
_CLOSED = Need(0, 0, exactly(0, "override"), "idle")
_FROM_SOURCES = ("class", "booking", "margin")
_NEVER_SET_ASIDE = ("override", "full_air", "sensor")


def answer(
    start: int,
    end: int,
    needs: Sequence[Need],
    doubts: Sequence[Doubt],
    closures: Sequence[Override],
    space: Space,
    multiplier: Decimal,
    is_quiet: bool = False,
) -> Period:
    """The answer for a stretch of time, from all that holds throughout it."""
    needs, doubts = standing(needs, doubts, closures) if closures else (needs, doubts)
    kinds = {need.kind for need in needs}
    if "class" in kinds and all(each.warning == "timetable_incomplete" for each in doubts):
        doubts = ()

    forecast = _most_people(needs, kinds)
    if is_quiet and forecast.upper and not doubts and all(map(_is_drop_in, needs)):
        forecast = _NOBODY.warning("quiet")
    air, design = air_for(forecast.upper, space, multiplier), design_air(space)
    warnings = tuple(dict.fromkeys([*(each.warning for each in doubts), *forecast.warnings]))
    is_held_up = bool(doubts) or "full_air" in kinds
    is_design_day = any(each.warning == "trial" for each in doubts)
    if is_held_up and (air.cfm <= design.cfm or (is_design_day and _fits(forecast, space))):
        forecast, air = exactly(space.seats, "fallback" if doubts else "override"), design
    elif is_held_up or any(map(_may_be_full, needs)):
        air = air.at_least(design)
    if not all(RULES[each.cause].may_be_valid for each in doubts):
        forecast = forecast._replace(basis="fallback")
    is_in_use = bool(kinds - {"idle"}) or any(each.has_times for each in doubts)
    return Period(start, end, Forecast(*forecast[:3], warnings), air, is_in_use, tuple(doubts))


def standing(
    needs: Sequence[Need], doubts: Sequence[Doubt], closures: Sequence[Override]
) -> tuple[Sequence[Need], Sequence[Doubt]]:
    """What the closures leave. A closure sets aside only what was known when it was made."""
    if closures := binding_closures(closures, doubts):
        needs = [_CLOSED, *(each for each in needs if _outlasts(each, closures))]
        doubts = [each for each in doubts if not any(c.knew(each.listed) for c in closures)]
    return needs, doubts


def binding_closures(closures: Sequence[Override], doubts: Sequence[Doubt]) -> list[Override]:
    """The closures that none of the doubts outlasts."""
    allowed = {RULES[doubt.cause].closed_by for doubt in doubts}
    if "no closure" in allowed:
        return []
    return [each for each in closures if each.room_id or "its own closure" not in allowed]


def _fits(forecast: Forecast, space: Space) -> bool:
    """Whether design airflow has the standard's air for these people, if without a margin."""
    plain = air_for(forecast.upper, space._replace(area_multiplier=1), Decimal(1))
    return forecast.upper <= space.seats and plain.cfm <= design_air(space).cfm


def _is_drop_in(need: Need) -> bool:
    return need.kind == "idle" and need.forecast.basis == "vacant"


def _outlasts(need: Need, closures: Sequence[Override]) -> bool:
    return need.kind in _NEVER_SET_ASIDE or not any(each.knew(need.listed) for each in closures)


def _may_be_full(need: Need) -> bool:
    """High CO2, and a booking without a size, say that people are there but not how many."""
    return need.forecast.basis == "live_co2" or "class_size_unknown" in need.forecast.warnings


def _most_people(needs: Sequence[Need], kinds: set[Kind]) -> Forecast:
    """The largest of the needs, under the basis that best explains it.

    Two needs stand in for people of whom nothing else is known, and so give way: drop-in use to a
    class, and motion to anything that is booked.
    """
    if len(needs) == 1:
        return needs[0].forecast
    is_class_alone = "class" in kinds and "booking" not in kinds
    is_booked = bool(kinds - {"idle", "sensor"})
    forecasts = [each.forecast for each in needs if each.kind in ("idle", "fixed")]
    if booked := [each for each in needs if each.kind in _FROM_SOURCES]:
        forecasts.append(largest(booked))
    forecasts += [each.forecast for each in needs if each.kind in _NEVER_SET_ASIDE]

    most = _NOBODY
    for each in forecasts:
        if (each.basis == "vacant" and is_class_alone) or (
            each.basis == "live_motion" and is_booked
        ):
            continue
        is_empty = most.basis == "vacant" or not most.upper
        explains = (
            each.upper > most.upper
            or each.basis in ("live_co2", "live_motion")
            or (is_empty and each.basis not in ("live_count", "live_devices"))
        )
        most = Forecast(
            max(most.mean, each.mean),
            max(most.upper, each.upper),
            each.basis if explains else most.basis,
            most.warnings + each.warnings,
        )
    return most
