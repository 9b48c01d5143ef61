"""When an air handler must run. Moments are seconds since 1970.

It runs for every booking, with its lead time, and while a sensor finds people. It also runs in
open hours, unless all its rooms are closed or, with `stop_when_vacant`, validly vacant. A doubt
adds the hours that its rule gives, and any times of its own. A room without a zone may
be on any air handler of its building, so it runs them all while it is in use.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence

from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, days_from, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.planner import DAYS_AHEAD
from occupancy.forecast.snapshot import VALID_SECONDS, Snapshot
from occupancy.names import match_key
from occupancy.ventilation.fans import FanHours, planned_fan_hours, sensed_spans
from occupancy.ventilation.spans import Span, joined_spans, parts_within

MAX_DAYS = 14
NEEDS_TIMEZONE = "Run times need the campus's clock. Set `timezone` in campus.toml."
LOOK_AHEAD_SECONDS = DAYS_AHEAD * SECONDS_A_DAY
_STEP_SECONDS = 12 * 3600


def as_runs(hours: Iterable[FanHours], settings: ZoneSettings) -> list[Span]:
    """Join fan hours into runs, each started early by the warm-up. Short stops are run through."""
    spans: set[Span] = set()
    for always, while_open in hours:
        spans.update(always, () if settings.stop_when_vacant else while_open)
    warm_up = 60 * settings.warm_up_minutes
    warmed = (Span(start - warm_up, end) for start, end in spans)
    return joined_spans(warmed, 60 * settings.min_off_minutes)


def runs_on(rooms: Sequence[Room], first: dt.date, days: int, snapshot: Snapshot) -> list[Span]:
    """The runs on some days, cut at the first and the last midnight."""
    zone = snapshot.planner.campus.zone
    window = Span(start_of(first, zone), start_of(first + days * ONE_DAY, zone))
    return runs_within(rooms, window, snapshot)


def next_run(rooms: Sequence[Room], at: int, snapshot: Snapshot) -> Span | None:
    """The run under way, from `at` on, or else the next within a week.

    Its end is exact only if it comes within the time that an answer lasts.
    """
    start, end = at, at + VALID_SECONDS
    while start < end:
        if runs := runs_within(rooms, Span(start, end), snapshot):
            return runs[0]
        start, end = end, min(end + _STEP_SECONDS, at + LOOK_AHEAD_SECONDS)
    return None


def runs_within(rooms: Sequence[Room], window: Span, snapshot: Snapshot) -> list[Span]:
    """The runs of a zone's rooms, in order. A building runs while any of its zones does."""
    zones = defaultdict(list)
    for room in rooms:
        zones[match_key(room.zone)].append(room)
    settings = {name: snapshot.planner.campus.zone_settings(name) for name in zones}
    min_off = 60 * min(each.min_off_minutes for each in settings.values())
    wider = Span(window.start - min_off - 1, window.end + min_off + 1)
    runs = [
        run for name in zones for run in _runs_of_zone(zones[name], settings[name], wider, snapshot)
    ]
    return parts_within(joined_spans(runs, min_off), window)


def _runs_of_zone(
    rooms: list[Room], settings: ZoneSettings, window: Span, snapshot: Snapshot
) -> list[Span]:
    # What lies just outside the window can join a run inside it, or start one early.
    min_off, warm_up = 60 * settings.min_off_minutes, 60 * settings.warm_up_minutes
    near = Span(window.start - min_off, window.end + min_off + warm_up)
    first, last = (on_the_clock(moment, snapshot.planner.campus.zone).date() for moment in near)
    hours = planned_fan_hours(rooms, list(days_from(first, last)), snapshot)
    runs = parts_within(as_runs(hours, settings), window)
    if runs == [window] or not snapshot.counts:
        return runs
    served = (*rooms, *snapshot.planner.directory.may_also_serve(rooms))
    sensed = [FanHours(sensed_spans(room, near, snapshot), []) for room in served]
    return parts_within(as_runs(hours + sensed, settings), window)
