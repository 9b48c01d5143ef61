"""Finds the two values that mean on and off in a schedule.

Makers disagree: a multi-state schedule may call 1 off or occupied, and some enumerate occupied as
0. A wrong guess would stop a fan for every class, so what the schedule does not show is asked for.
"""

from statistics import mode
from typing import Any, NamedTuple

from bacpypes3.primitivedata import Boolean, Double, Enumerated, Integer, Null, Real, Unsigned

from occupancy.campus.settings.plant import ZoneSettings
from occupancy.errors import BadInput

_NUMBERS = (Enumerated, Unsigned, Integer, Real, Double)
_WEEKDAYS = 5
_DAY_HOURS, _NIGHT_HOURS = range(9, 16), range(1, 4)


class States(NamedTuple):
    """The values for on and off, in the schedule's own type."""

    on: Any
    off: Any


def find_states(default: Any, week: list[Any], settings: ZoneSettings) -> States:
    """Find on and off in `Schedule_Default` and `Weekly_Schedule`, unless the settings say."""
    weekly = [each.value.get_value() for day in week for each in day.daySchedule]
    used = [value for value in (default, *weekly) if not isinstance(value, Null)]
    if not used:
        raise BadInput("The schedule has no default and no weekly values, so its type is unknown.")
    kind = type(used[0])
    if kind is not Boolean and kind not in _NUMBERS:
        raise BadInput(f"The schedule holds {kind.__name__} values, and not on and off.")
    if settings.on_value is not None and settings.off_value is not None:
        return States(_as(kind, settings.on_value), _as(kind, settings.off_value))
    by_day, by_night = (_usual(default, week, hours) for hours in (_DAY_HOURS, _NIGHT_HOURS))
    # A default of the day's value may be a fail-safe, or mean that the zone runs by night.
    may_run_by_night = not isinstance(default, Null) and default == by_day
    is_binary = kind is not Unsigned and set(used) <= {0, 1}
    if is_binary:
        is_inverted = (by_day, by_night) == (0, 1)
        if not is_inverted and (kind is Boolean or by_night == 0 or by_night is None):
            return States(_as(kind, 1), _as(kind, 0))
    elif by_day != by_night and None not in (by_day, by_night) and not may_run_by_night:
        return States(by_day, by_night)
    seen = " and ".join(f"{value:g}" for value in sorted(set(map(float, used))))
    raise BadInput(
        f"Its weekly schedule does not show which value means on; it uses {seen}. "
        "Give the zone `on_value` and `off_value` in campus.toml."
    )


def _as(kind: Any, number: int) -> Any:
    if kind is Boolean:
        if number > 1:
            raise BadInput("The schedule is Boolean, so on_value and off_value are 0 and 1.")
        return Boolean(bool(number))
    return kind(float(number) if kind in (Real, Double) else number)


def _usual(default: Any, week: list[Any], hours: range) -> Any:
    """The value that the weekly schedule mostly gives in these hours of a weekday, or None."""
    values = []
    for day in week[:_WEEKDAYS]:
        switches = sorted(day.daySchedule, key=lambda each: tuple(each.time))
        for hour in hours:
            earlier = [each for each in switches if tuple(each.time) <= (hour, 0, 0, 0)]
            value = earlier[-1].value.get_value() if earlier else default
            values.append(default if isinstance(value, Null) else value)
    return mode(None if isinstance(value, Null) else value for value in values or [default])
