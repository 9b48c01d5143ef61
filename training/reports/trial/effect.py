"""Compares a meter's Roomcast days with its design days, by one regression.

The lot makes the comparison fair. The weather, the weekday and a trend only narrow its interval.
"""

from collections.abc import Sequence
from math import ceil, hypot
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from occupancy.arrays import Floats

LEVEL = 0.9
POWER = 0.8
"""The chance of showing a true saving, for which a trial's length is worked out."""
MIN_DAYS_EACH_WAY = 5
_HEATING_BASE_C, _COOLING_BASE_C = 15.5, 18
_KNOT_DAYS = 21
_DAYS_A_PREDICTOR = 4
"""The regression takes predictors, the most telling first, for as long as each has so many days."""
_MAX_CORRELATION = 0.9


class MeterEffect(NamedTuple):
    """The saving over the days that have readings, had all been Roomcast's, in the meter's unit."""

    design: float
    """What they would have used at design airflow."""
    saved: float
    margin: float
    """Half the width of the interval of `saved`."""

    @property
    def share(self) -> float:
        return self.saved / self.design

    @property
    def shares(self) -> tuple[float, float]:
        return (self.saved - self.margin) / self.design, (self.saved + self.margin) / self.design

    @property
    def is_shown(self) -> bool:
        return self.saved > self.margin

    def times(self, factor: float) -> "MeterEffect":
        return MeterEffect(*(each * factor for each in self))


class Comparison(NamedTuple):
    effect: MeterEffect
    days: pd.DataFrame
    """By date: `use`, `is_roomcast`, and the use that was `expected` at design airflow."""


def compare(use: pd.Series, is_roomcast: pd.Series, temperature: pd.Series) -> Comparison | None:
    """Regress a meter's use on the lot. All is by date. None until each way has a few days."""
    days = pd.concat({"use": use, "is_roomcast": is_roomcast}, axis=1, join="inner").sort_index()
    lot, y = days["is_roomcast"].to_numpy(float), days["use"].to_numpy(float)
    if min(lot.sum(), len(lot) - lot.sum()) < MIN_DAYS_EACH_WAY:
        return None
    others, degrees = _predictors(pd.DatetimeIndex(days.index), temperature)
    # With the degrees centred, the lot's own coefficient is the mean saving, however it varies.
    varying = [lot * (each - each.mean()) for each in degrees if len(y) >= 8 * _DAYS_A_PREDICTOR]
    table = np.column_stack([lot, *varying, *others[: len(y) // _DAYS_A_PREDICTOR]])
    ways = 1 + len(varying)

    # A cold spell or a fault lasts for days, so each day's error is partly that of the day before.
    errors = y - table @ np.linalg.lstsq(table, y)[0]
    errors = errors.clip(*np.array([-2.2, 2.2]) * np.median(np.abs(errors)))
    carried = np.clip(errors[1:] @ errors[:-1] / (errors @ errors or 1), 0, _MAX_CORRELATION)
    both = np.column_stack([y, table])
    both = np.vstack([both[:1] * np.sqrt(1 - carried**2), both[1:] - carried * both[:-1]])
    fitted = OLS(both[:, 0], both[:, 1:]).fit()
    leverage = np.einsum("ij,ji->i", both[:, 1:], fitted.model.pinv_wexog).clip(max=0.9)
    error = np.linalg.norm(fitted.model.pinv_wexog[0] * fitted.resid / np.sqrt(1 - leverage))  # HC2

    design = (y - table[:, :ways] @ fitted.params[:ways]).sum()
    margin = stats.t.ppf((1 + LEVEL) / 2, fitted.df_resid) * error * len(y)
    effect = MeterEffect(float(design), float(-fitted.params[0] * len(y)), float(margin))
    return Comparison(effect, days.assign(expected=table[:, ways:] @ fitted.params[ways:]))


def together(effects: Sequence[MeterEffect]) -> MeterEffect:
    """The sum of buildings' effects. Each has lots of its own, so their errors are independent."""
    design, saved, margins = zip(*effects, strict=True)
    return MeterEffect(sum(design), sum(saved), hypot(*margins))


def weeks_needed(placebo: MeterEffect, weeks: float, saving: float) -> int:
    """The weeks needed to show a saving of this share, from a mock trial over some past weeks."""
    quantile, power = (float(stats.norm.ppf(each)) for each in ((1 + LEVEL) / 2, POWER))
    detectable = placebo.margin / placebo.design * (1 + power / quantile)
    return max(2 * ceil(weeks * (detectable / saving) ** 2 / 2), 4)


def misfit(use: pd.Series, temperature: pd.Series) -> float:
    """How badly each day's own weather and weekday explain its use, as minus twice a likelihood."""
    table = np.column_stack(_predictors(pd.DatetimeIndex(use.index), temperature, lags=False)[0])
    errors = use - table @ np.linalg.lstsq(table, use)[0]
    return float(len(use) * np.log(errors @ errors / len(use) + 1e-12))


def _predictors(
    dates: pd.DatetimeIndex, temperature: pd.Series, lags: bool = True
) -> tuple[list[Floats], list[Floats]]:
    """The predictors but the lot, the most telling first; and those that are degrees."""
    around = pd.date_range(dates[0] - pd.Timedelta(days=1), dates[-1])
    known = temperature.reindex(around).astype(float).interpolate(limit_direction="both")
    every = (_HEATING_BASE_C - known).clip(lower=0), (known - _COOLING_BASE_C).clip(lower=0)
    used = [each for each in every if (each[dates] > 0).sum() >= 2 * MIN_DAYS_EACH_WAY]
    degrees = [each[dates].to_numpy() for each in used]
    weekend, elapsed = dates.day_of_week >= 5, (dates - dates[0]).days.to_numpy()
    knots = range(0, elapsed[-1] - _KNOT_DAYS // 2, _KNOT_DAYS)
    terms = [np.ones(len(dates)), weekend, *degrees, *((elapsed - k).clip(0) for k in knots)]
    terms += [each.shift()[dates] for each in used if lags] + [weekend * each for each in degrees]
    terms += [dates.day_of_week == 0, dates.day_of_week == 6]
    return [np.asarray(each, float) for each in terms if np.any(each)], degrees
