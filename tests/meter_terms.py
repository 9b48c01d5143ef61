"""Mock trials on real gas meters, with a saving laid on Roomcast's days."""

import datetime as dt
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.campus.settings.trial import TrialSettings
from tests.shared_data import shared
from training.reports.trial.effect import compare

STARTS = ("2017-01-09", "2017-09-04", "2018-01-08", "2018-09-03")
SAVING = 0.1


class Term(NamedTuple):
    building: str
    use: pd.Series
    """On the days of 16 weeks with a reading above 0."""
    year_before: pd.Series
    temperature: pd.Series


def terms():
    """Those in which a meter reads above 0 on 95% of the days."""
    table = pd.read_csv(shared("data/meters/cambridge_gas.csv"), index_col="date", parse_dates=True)
    temperature, found = table.pop("temperature_c"), []
    for start in STARTS:
        days = pd.date_range(start, periods=16 * 7)
        before = pd.date_range(end=days[0] - pd.Timedelta(days=1), periods=365)
        for building in table:
            own = [table[building].reindex(each) for each in (days, before)]
            if (own[0] > 0).mean() >= 0.95:
                found.append(Term(building, *(each[each > 0] for each in own), temperature))
    return found


def lots(building, first_day, seed, weeks=16):
    """By date, whether it is Roomcast's."""
    trial = TrialSettings(buildings=(building,), start=first_day, weeks=weeks, seed=seed)
    days = [not trial.draws_design(building, day) for day in trial.days]
    return pd.Series(days, pd.DatetimeIndex(trial.days))


def shares_saved(term, how):
    """By date, what Roomcast saves of the day's use."""
    if how == "by the weather":
        degrees = (15.5 - term.temperature[term.use.index]).clip(lower=0)
        return SAVING * degrees / degrees.mean()
    return pd.Series(0.0 if how == "none" else SAVING, term.use.index)


def mock_trial(term, how, seed, carried=0.0):
    """The true share saved, and the effect found. `carried` of a day's saving shows a day late."""
    first = term.use.index[0].date()
    lot = lots(term.building, first - dt.timedelta(first.weekday()), seed).reindex(term.use.index)
    could_save = term.use * shares_saved(term, how)
    saved = could_save * lot
    use = term.use - (1 - carried) * saved - carried * saved.shift(fill_value=0)
    return could_save.sum() / term.use.sum(), compare(use, lot, term.temperature).effect


class Scores(NamedTuple):
    median_error: float
    median_bias: float
    covered: float
    shown: float


def scores(every_term, how, seeds, carried=0.0):
    found = [mock_trial(term, how, seed, carried) for term in every_term for seed in range(seeds)]
    errors = np.array([effect.share - true for true, effect in found])
    return Scores(
        np.median(np.abs(errors)),
        np.median(errors),
        np.mean([effect.shares[0] <= true <= effect.shares[1] for true, effect in found]),
        np.mean([effect.is_shown for _, effect in found]),
    )
