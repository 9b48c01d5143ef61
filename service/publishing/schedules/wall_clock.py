"""A day's runs on the wall clock, which is all that a controller's schedule knows."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

from occupancy.campus.clock import format_clock
from occupancy.campus.moments import start_of
from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.spans import Span, joined_spans

Hours = list[Span]
"""Runs in minutes after midnight."""


def on_the_wall_clock(runs: Sequence[Span], day: dt.date, zone: dt.tzinfo, min_off: int) -> Hours:
    """A day's runs as minutes on the clock.

    A minute is on if any moment that the clock shows as it lies in a run. So a run in the hour that
    a clock change repeats is held in both. The hour that is skipped has no switch in it, since a
    controller might never act on one.
    """
    day_start, day_end = start_of(day, zone), start_of(day, zone, MINUTES_A_DAY)
    near = [run for run in runs if run.end > day_start and run.start < day_end]
    minutes, is_on = [], False
    for minute in range(MINUTES_A_DAY):
        clock = dt.datetime.combine(day, dt.time(*divmod(minute, 60)), zone)
        first, second = clock.timestamp(), clock.replace(fold=1).timestamp()
        is_skipped = second < first
        if not is_skipped:
            is_on = any(
                start < at + 60 and at < end for at in (first, second) for start, end in near
            )
        if is_on:
            minutes.append(Span(minute, minute + 1))
    return joined_spans(minutes, min_off)


def with_fewer_switches(hours: Hours, max_switches: int) -> Hours:
    """Run through the shortest stops, until the day starts and stops at most so often."""
    while sum(0 < minute < MINUTES_A_DAY for run in hours for minute in run) > max_switches:
        stops = [Span(before.end, after.start) for before, after in pairwise(hours)]
        hours = joined_spans([*hours, min(stops, key=lambda stop: stop.end - stop.start)])
    return hours


def described(hours: Hours) -> str:
    return ", ".join(f"{format_clock(start)}-{format_clock(end)}" for start, end in hours) or "off"
