"""Did the air arrive? Sets a room's or a zone's measured outdoor air against the record."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.audit.lookup import UNSERVED, ServedLookup
from occupancy.campus.moments import on_the_clock
from occupancy.sensors.readings import Series
from occupancy.sensors.record import Timeline

Verdict = Literal["follows", "short", "ignores", "unknown"]

SETTLE_SECONDS = 10 * 60
"""A damper gets this long to follow a change."""
SHORT_SHARE = 0.8
"""A flow under this share of what was asked is short. Flow stations err by a tenth or two."""
MIN_DAYS_TO_IGNORE = 10
_NEAR_SHARE, _NOISE_MARGIN = 0.9, 4
"""A flow is short only if it is under this share of what was asked by so many standard errors."""
_MIN_READINGS, _MIN_LOW_HOURS = 3, 3
_SET_BACK_SHARE = 0.6
"""A room that is asked for more than this share of design airflow is not set back."""
_FOLLOWS, _IGNORES = 0.35, 0.6
"""How far the lowest flows lie from what was asked towards design airflow."""
_DAYTIME_HOURS = range(8, 18)


class ShortRun(NamedTuple):
    start: int
    end: int
    asked_cfm: int
    measured_cfm: int


class Airflow(NamedTuple):
    """The verdict on the airflow of a room or of a zone; the other's name is empty."""

    room_id: str
    zone: str
    verdict: Verdict
    reason: str
    short_runs: list[ShortRun]


class _Compared(NamedTuple):
    """The readings that were taken while a service ran."""

    at: Ints
    measured: Floats
    least: Floats
    most: Floats
    """These two are what was asked, then and `SETTLE_SECONDS` before."""
    is_in_use: Flags
    """Whether people were expected or sensed at both times. Otherwise the fan may be off."""


def judge_airflow(
    flows: Series, timelines: Sequence[Timeline], design_cfm: float, zone: dt.tzinfo
) -> tuple[Verdict, str, list[ShortRun]]:
    """The verdict on measured flows, its reason, and the runs that were short.

    `timelines` are those of the room, or of each room of the zone.
    """
    compared = _compared(flows, timelines)
    runs, was_checked = _short_runs(compared)
    if runs:
        worst = min(runs, key=lambda run: run.measured_cfm / max(run.asked_cfm, 1))
        share = worst.measured_cfm / max(worst.asked_cfm, 1)
        return "short", f"While in use, it got as little as {share:.0%} of what was asked.", runs
    days, excess = _low_hours(compared, design_cfm, zone)
    lowest = np.sort(excess)[:_MIN_LOW_HOURS].max() if len(excess) >= _MIN_LOW_HOURS else None
    if lowest is not None and lowest > _IGNORES and days >= MIN_DAYS_TO_IGNORE:
        return "ignores", f"On {days} days it was asked for little, and never came down.", []
    if not was_checked:
        return "unknown", "Too few readings were taken while it was in use and a service ran.", []
    if lowest is not None and lowest <= _FOLLOWS:
        return "follows", "It had its air while in use, and came down when asked to.", []
    if (compared.most > _SET_BACK_SHARE * design_cfm).all():
        return "follows", "It had its air while in use, and was never asked for much less.", []
    return "unknown", "It had its air while in use, but has not yet been seen to come down.", []


def judge_test(
    flows: Series, timelines: Sequence[Timeline], start: int, end: int
) -> tuple[Verdict, str]:
    """The verdict on a call for full air, from the readings in it and in as long a time before."""
    at, measured, least, most, _ = _compared(flows, timelines)
    during, before = (at >= start + SETTLE_SECONDS) & (at < end), at < start
    if not during.any():
        return "unknown", "No airflow was measured once the damper had had time to open."
    got, asked = float(np.median(measured[during])), float(np.median(least[during]))
    figures = f"It got {got / max(asked, 1):.0%} of what was asked"
    if got < SHORT_SHARE * asked:
        return "short", f"{figures}."
    if not before.any():
        return "unknown", f"{figures}, but no airflow was measured before the test."
    was, was_asked = float(np.median(measured[before])), float(np.median(most[before]))
    if was_asked > SHORT_SHARE * asked or got - was < (asked - was_asked) / 2:
        return "unknown", f"{figures}, but had about as much before. Test it while it is set back."
    return "follows", f"{figures}, up from {was / max(asked, 1):.0%}."


def _compared(flows: Series, timelines: Sequence[Timeline]) -> _Compared:
    shape = 2, len(flows.at)
    asked, is_in_use, is_served = np.zeros(shape), np.zeros(shape, bool), np.zeros(shape[1], bool)
    for timeline in timelines:
        served = ServedLookup(timeline)
        now, earlier = (served.positions(flows.at - lag) for lag in (0, SETTLE_SECONDS))
        positions = np.array([now, np.where(earlier == UNSERVED, now, earlier)])
        in_use = [each.occupied and (each.booked or each.valid) for each in timeline.answers]
        asked += served.column("outdoor_air_cfm", 0)[positions]
        is_in_use |= np.append(np.array(in_use, bool)[timeline.which], False)[positions]
        is_served |= now != UNSERVED
    flows, asked, is_in_use = flows.where(is_served), asked[:, is_served], is_in_use[:, is_served]
    measured = flows.values.astype(float)
    return _Compared(
        flows.at, measured, asked.min(axis=0), asked.max(axis=0), is_in_use[0] & is_in_use[1]
    )


def _short_runs(compared: _Compared) -> tuple[list[ShortRun], bool]:
    """The runs in use that were short, and whether there were enough readings to tell.

    An hour is short if that is plain beside the noise. So is every hour under the limit, if all
    the hours together are.
    """
    used = compared.is_in_use
    at, measured, asked = compared.at[used], compared.measured[used], compared.least[used]
    if len(at) < _MIN_READINGS:
        return [], False
    shares = measured / asked.clip(min=1)
    # The noise is told from the steps between readings, as a share and in cfm.
    of_share, of_cfm = (1.05 * np.median(np.abs(np.diff(e))) for e in (shares, measured - asked))

    def is_short(own: Ints) -> bool:
        noise = 1.25 * max(of_share, of_cfm / max(np.median(asked[own]), 1)) / np.sqrt(len(own))
        limit = min(SHORT_SHARE, _NEAR_SHARE - _NOISE_MARGIN * noise)
        return bool(len(own) >= _MIN_READINGS and np.median(shares[own]) < limit)

    is_all_short = is_short(every := np.arange(len(at)))
    runs: list[Ints] = []
    for own in _by_hour(every, at):
        if is_short(own) or (is_all_short and np.median(shares[own]) < SHORT_SHARE):
            goes_on = runs and runs[-1][-1] + 1 == own[0] and at[own[0]] - at[own[0] - 1] <= 3600
            runs.append(np.append(runs.pop(), own) if goes_on else own)
    found = [
        ShortRun(*at[own[[0, -1]]].tolist(), *(round(np.median(e[own])) for e in (asked, measured)))
        for own in runs
    ]
    return found, True


def _low_hours(compared: _Compared, design_cfm: float, zone: dt.tzinfo) -> tuple[int, list[float]]:
    """The days on which little was asked, and how far above that each such hour's flow was.

    Hours with less flow than was asked are left out, since the fan may have been off.
    """
    at, measured, _, most, _ = compared
    days, excess = set(), []
    for own in _by_hour(np.flatnonzero(most <= _SET_BACK_SHARE * design_cfm), at):
        clock = on_the_clock(int(at[own[0]]), zone)
        got, asked = np.median(measured[own]), np.median(most[own])
        if clock.hour in _DAYTIME_HOURS and got >= SHORT_SHARE * asked and len(own) > 1:
            days.add(clock.date())
            excess.append(float((got - asked) / (design_cfm - asked)))
    return len(days), excess


def _by_hour(positions: Ints, at: Ints) -> list[Ints]:
    """Positions in groups: of an hour at most, from the first reading after each longer gap."""
    times = at[positions]
    starts = np.maximum.accumulate(np.where(np.diff(times, prepend=0) > 3600, times, 0))
    groups = starts + (times - starts) // 3600
    return [own for own in np.split(positions, np.flatnonzero(np.diff(groups)) + 1) if len(own)]
