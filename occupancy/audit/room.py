"""Audits one room: each reading is compared with what was being served when it was taken."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Ints
from occupancy.audit.findings import NO_SERVICE, Finding, RoomAudit, Shortfall, UnbookedUse
from occupancy.audit.lookup import UNSERVED, ServedLookup
from occupancy.forecast.sensed import DEVICES_A_STUDENT
from occupancy.sensors.co2 import Exceedance, exceedances
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, FOREVER, Kind, Series
from occupancy.sensors.record import ServedAnswer, Timeline
from occupancy.sensors.runs import Stretches, reading_ends, records, runs, seconds_within, stretches
from occupancy.sensors.window import Window

_MIN_UNBOOKED_PEOPLE = 3
"""Fewer are a cleaner or a guard, even in a small room."""


class RoomToday(NamedTuple):
    """A room as it is now, for the hours whose record does not say."""

    co2_limit_ppm: int
    seats: int


def audit_room(
    found: RoomAudit,
    timeline: Timeline,
    measured: Mapping[Kind, Series],
    today: RoomToday,
    window: Window,
) -> RoomAudit:
    """Fill in a room's findings. Only the CO2 that is `measured` may reach beyond the window."""
    answers = [_as_given(each, today.seats) for each in timeline.answers]
    served, length = ServedLookup(timeline._replace(answers=answers)), window.end - window.start
    co2, measured = measured["co2_ppm"], {k: s.between(*window) for k, s in measured.items()}
    ends = {kind: _ends(series, window) for kind, series in measured.items()}
    counts = measured["headcount"]

    found.seconds_by_basis = served.seconds_by_basis()
    found.seconds_by_basis[NO_SERVICE] = length - found.seconds_by_basis.total()
    covered = stretches((measured[kind].at, ends[kind]) for kind in ("headcount", "co2_ppm"))
    found.unmeasured_seconds = length - int((covered[1] - covered[0]).sum())

    design = served.column("design_headcount", FOREVER)
    found.shortfalls = _shortfalls(counts, ends["headcount"], served, design)
    limits = served.column("co2_limit_ppm", today.co2_limit_ppm)[served.positions(co2.at)]
    high_co2 = [
        e for e in exceedances(co2, limits) if window.start < e.end and e.start < window.end
    ]
    found.co2_exceedances = [
        each._replace(start=max(each.start, window.start), end=min(each.end, window.end))
        for each in high_co2
    ]
    found.compared = {
        kind for kind, series in measured.items() if (served.positions(series.at) != UNSERVED).any()
    }
    found.has_co2 = bool(len(measured["co2_ppm"].at))
    found.unbooked_use = [
        each._replace(end=min(each.end, window.end))
        for each in _unbooked_use(measured, ends, high_co2, served)
    ]

    trial = served.column("trial_headcount", FOREVER)
    is_on_trial, is_lower = (trial < FOREVER)[:-1], (trial < design)[:-1]
    if is_on_trial.any():
        watched = stretches((series.at, ends[kind]) for kind, series in measured.items())
        found.trial_seconds = int((served.ends - served.starts)[is_on_trial].sum())
        found.trial_lower_seconds = int((served.ends - served.starts)[is_lower].sum())
        lowered = served.starts[is_lower], served.ends[is_lower]
        found.trial_watched_seconds = int(seconds_within(watched, lowered).sum())
        found.trial_shortfalls = _shortfalls(counts, ends["headcount"], served, trial)
    return found


def _as_given(answer: ServedAnswer, seats: int) -> ServedAnswer:
    """An answer as the room may have got it: if it was not valid, air for just its seats."""
    seats = answer.seats or seats or answer.design_headcount
    return answer if answer.valid else answer._replace(design_headcount=seats)


def _ends(series: Series, window: Window) -> Ints:
    return reading_ends(series.at, COUNT_FRESH_SECONDS, COUNT_FRESH_SECONDS).clip(max=window.end)


def _shortfalls(counts: Series, ends: Ints, served: ServedLookup, design: Ints) -> list[Shortfall]:
    """Find the counts above the design headcount.

    A shortfall lasts until a count is back within it, or it is raised to the count.
    """
    positions = served.positions(counts.at)
    is_short = counts.values > design[positions]
    if not is_short.any():
        return []
    counts, ends, positions = counts.where(is_short), ends[is_short], positions[is_short]
    is_met_next = design[positions + 1] >= counts.values
    ends = np.where(is_met_next, ends.clip(max=served.ends[positions]), ends)
    ends = ends.clip(min=counts.at + 1)
    excess = counts.values - design[positions]
    found = runs(counts.at, ends, excess > 0, excess)
    worst = positions[found.worst]
    people = design[worst], counts.values[found.worst]
    why = served.bases(worst), served.column("booked", 0)[worst] > 0
    return records(Shortfall, counts.room_id, found.starts, found.ends, *people, *why)


def _unbooked_use(
    measured: Mapping[Kind, Series],
    ends: Mapping[Kind, Ints],
    high_co2: list[Exceedance],
    served: ServedLookup,
) -> list[UnbookedUse]:
    """Find use with no booking: by a counter if there is one, else by CO2, Wi-Fi or motion."""
    counts, devices, motion = measured["headcount"], measured["devices"], measured["motion"]
    is_unbooked = served.column("booked", 1) == 0
    design = served.column("design_headcount", 0)

    def uses(series: Series, positions: Ints, is_use: Flags) -> list[UnbookedUse]:
        found = runs(series.at, ends[series.kind], is_use & is_unbooked[positions], series.values)
        sensor = np.full(len(found.starts), series.kind)
        people = series.values[found.worst] * (series.kind == "headcount")
        facts = sensor, people, design[positions[found.first]]
        return records(UnbookedUse, series.room_id, found.starts, found.ends, *facts)

    positions = served.positions(counts.at)
    allowed = served.column("informal_headcount", 0).clip(min=_MIN_UNBOOKED_PEOPLE - 1)
    counted = uses(counts, positions, counts.values > allowed[positions])

    # CO2 lingers after a class, so it shows new people only where it first passes the limit.
    rises = served.positions(_times(high_co2)[0])
    is_counted = seconds_within(_times(counted), _times(high_co2)) > 0
    by_co2 = [
        UnbookedUse(each.room_id, each.start, each.end, "co2_ppm", 0, int(design[position]))
        for each, position, is_known in zip(high_co2, rises, is_counted, strict=True)
        if is_unbooked[position] and not (each.is_stuck or is_known)
    ]

    # A counter that sees a few people explains the rest. One that sees nobody does not.
    anyone, others = counts.values > 0, by_co2
    for series, least in ((devices, DEVICES_A_STUDENT * allowed), (motion, 0 * allowed)):
        explained = stretches([(counts.at[anyone], ends["headcount"][anyone]), _times(others)])
        is_explained = seconds_within(explained, (series.at, series.at + 1)) > 0
        positions = served.positions(series.at)
        sensed = uses(series, positions, (series.values > least[positions]) & ~is_explained)
        others = others + [each for each in sensed if each.end - each.start >= COUNT_FRESH_SECONDS]
    return sorted([*counted, *others])


def _times(findings: Sequence[Finding]) -> Stretches:
    starts, ends = np.array([(f.start, f.end) for f in findings], np.int64).reshape(-1, 2).T
    return starts, ends
