"""Learns each room's use outside classes, by hour, with the count family that fits best."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from occupancy.model.informal import InformalUse, hour_cell
from training.regression.comparison import best_fit
from training.regression.design import Design, Observations
from training.regression.families import family_named
from training.regression.fitting import Fit, fit
from training.regression.solver import Problem

FAMILIES = ("zinb", "hurdle_nb", "latent_poisson_2", "latent_poisson_3")
MIN_DAYS = 5
FRESH_DAYS = 60
_MIN_HOURS = 100
_MAX_FITTED = 4000
_PRIOR_DAYS = 4
_CELL = ["room_id", "cell"]


class Informal(NamedTuple):
    model: InformalUse | None
    verdict: str


def learn_informal(hours: pd.DataFrame, quantile: float) -> Informal:
    """From hourly peaks. The last quarter of the days sets how wide the quantile must be."""
    weekdays = ((hours["day"] - 1) % 7).tolist()
    hours = hours.assign(cell=list(map(hour_cell, weekdays, hours["hour"].tolist())))
    is_later = hours["day"] > hours["day"].drop_duplicates().quantile(0.75)
    earlier, later = hours[~is_later], hours[is_later]
    cells = _cells(earlier)
    tested = later.merge(cells.reset_index(), on=_CELL)
    if min(len(earlier), 3 * len(tested)) < _MIN_HOURS or earlier["headcount"].nunique() < 2:
        return Informal(None, "not served: too few hours outside classes were counted")

    cases = _cases(earlier)
    found = best_fit([fit(family_named(name), cases, starts=2) for name in FAMILIES])
    for step in (0, 0.2, 0.4, 0.6, 0.8, 0.9):
        level = quantile + (1 - quantile) * step
        upper = _forecast(found, cells, level)[1][tested["row"]]
        if (cover := float(np.mean(tested["headcount"] <= upper))) >= quantile:
            break
    else:
        return Informal(None, f"not served: at its widest it covered {cover:.1%} of later hours")

    cells, newest = _cells(hours), int(hours["day"].max())
    seen = hours.groupby("room_id", observed=True)["day"].max()
    means, uppers = _forecast(fit(family_named(found.name), _cases(hours), starts=2), cells, level)
    rooms: dict[str, dict[int, tuple[float, int]]] = {}
    for (room_id, cell), mean, upper in zip(cells.index.tolist(), means, uppers, strict=True):
        if newest - seen[room_id] < FRESH_DAYS:
            rooms.setdefault(room_id, {})[cell] = (float(min(mean, upper)), int(upper))
    verdict = (
        f"served for {len(rooms):,} rooms by {found.name}; it covered {cover:.1%} of later hours"
    )
    return Informal(InformalUse(found.name, rooms, newest + FRESH_DAYS), verdict)


def _described(hours: pd.DataFrame, leave_own_out: bool) -> pd.DataFrame:
    """How often, and by how many, each hour's room is used at that hour.

    Both are shrunk towards the room's use overall times the campus's pattern through the day.
    """
    values = pd.DataFrame(
        {"often": hours["headcount"] > 0, "busy": hours["headcount"]}, dtype=float
    )

    def grouped(how: Literal["mean", "sum", "count"], *keys: str) -> pd.DataFrame:
        return values.groupby([hours[key] for key in keys], observed=True).transform(how)

    prior = grouped("mean", "room_id") * grouped("mean", "cell") / (values.mean() + 1e-9)
    days, sums = grouped("count", *_CELL), grouped("sum", *_CELL) - leave_own_out * values
    shrunk = (sums + _PRIOR_DAYS * prior) / (days - leave_own_out + _PRIOR_DAYS)
    often = shrunk["often"].clip(0.01, 0.99)
    return hours[_CELL].assign(
        often=np.log(often / (1 - often)), busy=np.log1p(shrunk["busy"] / often), days=days["often"]
    )


def _cells(hours: pd.DataFrame) -> pd.DataFrame:
    cells = _described(hours, False).drop_duplicates(_CELL).set_index(_CELL)
    cells = cells[cells["days"] >= MIN_DAYS]
    return cells.assign(row=np.arange(len(cells)))


def _observations(described: pd.DataFrame, people: np.ndarray) -> Observations:
    often, busy = (described[name].to_numpy() for name in ("often", "busy"))
    count = Design.of_numbers({"often": often, "busy": busy})
    return Observations.of(people, count, zero=Design.of_numbers({"often": often}))


def _cases(hours: pd.DataFrame) -> Observations:
    every = _observations(_described(hours, True), hours["headcount"].to_numpy())
    return every.take(np.random.default_rng(0).permutation(len(hours))[:_MAX_FITTED])


def _forecast(found: Fit, cells: pd.DataFrame, level: float) -> tuple[np.ndarray, np.ndarray]:
    asked = _observations(cells, np.zeros(len(cells)))
    count, zero = asked.count.only(found.data.count.names), asked.zero.only(found.data.zero.names)
    etas = Problem(found.family, Observations.of(asked.y, count, zero=zero)).etas(found.params)
    return found.family.mean(etas), found.family.quantile(level, etas)
