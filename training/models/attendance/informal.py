"""Learns each room's use outside classes, by hour, with the count family that fits best.

A *cell* is one hour of a weekday, or of a weekend day, in one room.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.model.informal import HOUR_CELLS, HourlyUse, InformalUse, hour_cell
from training.models.attendance.counts import IdleHours
from training.models.regression.comparison import best_fit
from training.models.regression.design import Design, Observations
from training.models.regression.families import family_named
from training.models.regression.fitting import Fit, fit
from training.models.regression.solver import LikelihoodProblem

FAMILIES = ("zinb", "hurdle_nb", "latent_poisson_2", "latent_poisson_3")
MIN_DAYS = 5
"""A cell that was counted on fewer is not forecast."""
FRESH_DAYS = 60
_MIN_LEARNED_HOURS, _MIN_TESTED_HOURS = 100, 34
_MAX_FITTED_HOURS = 4000
_PRIOR_DAYS = 4
_LEARNED_SHARE_OF_DAYS = 0.75
_WIDENINGS = (0, 0.2, 0.4, 0.6, 0.8, 0.9)
"""The levels that are tried, as shares of the way from the campus's quantile to 1."""
_HOUR_CELL = np.array([[hour_cell(day, hour) for hour in range(24)] for day in range(7)], np.int32)


class LearnedInformalUse(NamedTuple):
    model: InformalUse | None
    verdict: str
    """Whether it is served, and why, in words."""


class _Hours(NamedTuple):
    """Every room's idle hours."""

    cells: Ints
    """The room's position times `HOUR_CELLS`, plus the hour's own cell."""
    days: Ints
    headcounts: Ints

    def where(self, chosen: Flags | Ints) -> "_Hours":
        return _Hours._make(column[chosen] for column in self)


def learn_informal_use(rooms: Mapping[str, IdleHours], quantile: float) -> LearnedInformalUse:
    """Learns each room's use by hour. The last quarter of the days sets how wide it must be."""
    rooms = {room_id: own for room_id, own in rooms.items() if len(own.days)}
    too_few = LearnedInformalUse(None, "not served: too few hours outside classes were counted")
    if not rooms:
        return too_few
    hours = _stacked(rooms)
    is_later = hours.days > np.quantile(np.unique(hours.days), _LEARNED_SHARE_OF_DAYS)
    earlier = _Habits(hours.where(~is_later), len(rooms))
    tested = hours.where(is_later & np.isin(hours.cells, earlier.known_cells))
    if len(earlier.hours.days) < _MIN_LEARNED_HOURS or len(tested.days) < _MIN_TESTED_HOURS:
        return too_few
    if np.ptp(earlier.hours.headcounts) == 0:
        return too_few

    cases = earlier.cases()
    best = best_fit([fit(family_named(name), cases, starts=2) for name in FAMILIES])
    for share in _WIDENINGS:
        level = quantile + (1 - quantile) * share
        _, uppers = earlier.forecast(best, level)
        tested_uppers = uppers[earlier.known_cells.searchsorted(tested.cells)]
        cover = float(np.mean(tested.headcounts <= tested_uppers))
        if cover >= quantile:
            break
    else:
        why = f"at its widest it covered {cover:.1%} of later hours"
        return LearnedInformalUse(None, f"not served: {why}")

    newest = int(hours.days.max())
    use = _hourly_use(_Habits(hours, len(rooms)), best.name, level, list(rooms))
    fresh = {room: own for room, own in use.items() if newest - rooms[room].days[-1] < FRESH_DAYS}
    verdict = (
        f"served for {len(fresh):,} rooms by {best.name}; it covered {cover:.1%} of later hours"
    )
    return LearnedInformalUse(InformalUse(best.name, fresh, newest + FRESH_DAYS), verdict)


def _stacked(rooms: Mapping[str, IdleHours]) -> _Hours:
    cells = [
        at * HOUR_CELLS + _HOUR_CELL[(own.days - 1) % 7, own.hours]
        for at, own in enumerate(rooms.values())
    ]
    return _Hours(
        np.concatenate(cells),
        np.concatenate([own.days for own in rooms.values()]),
        np.concatenate([own.headcounts for own in rooms.values()]),
    )


def _hourly_use(
    habits: "_Habits", family: str, level: float, room_ids: list[str]
) -> dict[str, HourlyUse]:
    means, uppers = habits.forecast(fit(family_named(family), habits.cases(), starts=2), level)
    rooms: dict[str, HourlyUse] = {}
    for cell, mean, upper in zip(habits.known_cells.tolist(), means, uppers, strict=True):
        room, hour = divmod(cell, HOUR_CELLS)
        rooms.setdefault(room_ids[room], {})[hour] = (float(min(mean, upper)), int(upper))
    return rooms


class _Habits:
    """How often, and by how many, each cell is used. These are the count models' predictors."""

    def __init__(self, hours: _Hours, rooms: int) -> None:
        self.hours, self._size = hours, rooms * HOUR_CELLS
        self._days = np.bincount(hours.cells, minlength=self._size)
        self._times_used = self._with_prior(hours.headcounts > 0)
        self._people = self._with_prior(hours.headcounts)
        self.known_cells = np.flatnonzero(self._days >= MIN_DAYS)

    def cases(self) -> Observations:
        """A sample of the hours, each described by the other days of its cell."""
        chosen = np.random.default_rng(0).permutation(len(self.hours.days))[:_MAX_FITTED_HOURS]
        cells, _, headcounts = self.hours.where(chosen)
        return _observations(
            headcounts,
            self._times_used[cells] - (headcounts > 0),
            self._people[cells] - headcounts,
            self._days[cells] - 1,
        )

    def forecast(self, fitted: Fit, level: float) -> tuple[Floats, Floats]:
        """The mean and the upper headcount of each known cell."""
        cells = self.known_cells
        asked = _observations(
            np.zeros_like(cells), self._times_used[cells], self._people[cells], self._days[cells]
        )
        count = asked.count.only(fitted.data.count.names)
        zero = asked.zero.only(fitted.data.zero.names)
        problem = LikelihoodProblem(fitted.family, Observations.of(asked.y, count, zero=zero))
        etas = problem.etas(fitted.params)
        return fitted.family.mean(etas), fitted.family.quantile(level, etas)

    def _with_prior(self, values: Ints | Flags) -> Floats:
        """Each cell's sum, plus a few days of its room's mean times the campus's daily pattern."""
        sums = np.bincount(self.hours.cells, values, self._size).reshape(-1, HOUR_CELLS)
        days = self._days.reshape(-1, HOUR_CELLS)
        by_room = sums.sum(axis=1) / days.sum(axis=1).clip(min=1)
        by_hour = sums.sum(axis=0) / days.sum(axis=0).clip(min=1)
        overall = sums.sum() / days.sum()
        prior = np.outer(by_room, by_hour) / (overall + 1e-9)
        return np.ravel(sums + _PRIOR_DAYS * prior)


def _observations(headcounts: Ints, times_used: Floats, people: Floats, days: Ints) -> Observations:
    """Headcounts, each with how often its cell is used, and by how many when it is."""
    chance_used = (times_used / (days + _PRIOR_DAYS)).clip(0.01, 0.99)
    people_when_used = people / (days + _PRIOR_DAYS) / chance_used
    often, busy = np.log(chance_used / (1 - chance_used)), np.log1p(people_when_used)
    count = Design.of_numbers({"often": often, "busy": busy})
    return Observations.of(
        headcounts.astype(float), count, zero=Design.of_numbers({"often": often})
    )
