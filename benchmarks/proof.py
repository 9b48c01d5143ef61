"""The trial on real meters and in EnergyPlus, and the verdicts on simulated air handlers.

OPENDSM_PYTHON names a Python with `opendsm`. ENERGYPLUS_PYTHON is as for the part `energyplus`.
"""

import datetime as dt
import json
import os
import subprocess
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.energyplus import classrooms
from benchmarks.energyplus.simulation import simulate, weather_file
from benchmarks.measure import show
from tests import air_handlers, meter_terms
from training.reports.trial.effect import compare

_SEEDS = 20
_OPENDSM = """
import json, logging, sys
import pandas as pd
from opendsm import eemeter
logging.disable()
def series(values):
    return pd.Series(list(values.values()), pd.DatetimeIndex(list(values), tz="UTC")).asfreq("D")
for before, during, fahrenheit in json.load(sys.stdin):
    before, during, fahrenheit = map(series, (before, during, fahrenheit))
    baseline = eemeter.DailyBaselineData.from_series(before, fahrenheit, is_electricity_data=False)
    model = eemeter.DailyModel().fit(baseline, ignore_disqualification=True)
    later = eemeter.DailyReportingData.from_series(during, fahrenheit, is_electricity_data=False)
    days = model.predict(later, ignore_disqualification=True)[["observed", "predicted"]].dropna()
    print("saved", 1 - days["observed"].sum() / days["predicted"].sum())
"""


def main(folder):
    terms = meter_terms.terms()
    show("terms, and lots for each", f"{len(terms)}, {_SEEDS}")
    for how, carried in (("flat", 0), ("by the weather", 0), ("none", 0), ("flat", 0.2)):
        found = meter_terms.scores(terms, how, _SEEDS, carried)
        figures = ", ".join(f"{name} {value:.2%}" for name, value in found._asdict().items())
        show(f"saving: {how}, with {carried:.0%} carried over", figures)
    with_a_past = [term for term in terms if len(term.year_before) >= 0.95 * 365]
    for how in ("flat", "by the weather"):
        ours = meter_terms.scores(with_a_past, how, _SEEDS).median_error
        figures = f"{ours:.2%}, and OpenDSM's {_before_and_after(with_a_past, how)}"
        show(f"median error on {len(with_a_past)} terms with a past year: {how}", figures)
    for kind in air_handlers.RIGHT_VERDICTS:
        verdicts = Counter(air_handlers.verdict_on(kind, seed) for seed in range(500))
        show(f"air handler: {kind}", dict(verdicts))
    if weather := weather_file("Newark"):
        for system in ("outdoor_air_unit", "vav"):
            _in_energyplus(folder / system, weather, system)


def _before_and_after(terms, how):
    """Every day of the term has the saving, and the year before is the baseline."""
    if not (python := os.environ.get("OPENDSM_PYTHON")):
        return "skipped: OPENDSM_PYTHON is not set"
    used = [term.use * (1 - meter_terms.shares_saved(term, how)) for term in terms]
    given = [
        [
            each.dropna().rename(str).to_dict()
            for each in (t.year_before, use, 32 + 1.8 * t.temperature)
        ]
        for t, use in zip(terms, used, strict=True)
    ]
    printed = subprocess.run(
        [python, "-c", _OPENDSM],
        input=json.dumps(given),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    found = [float(line.split()[1]) for line in printed.splitlines() if line.startswith("saved ")]
    true = [1 - use.sum() / term.use.sum() for term, use in zip(terms, used, strict=True)]
    return f"{np.median(np.abs(np.subtract(found, true))):.2%}"


def _in_energyplus(folder, weather, system):
    """A year at design airflow and one of Roomcast give the truth. A seed runs three trials."""
    people, cfm = classrooms.people_and_cfm(classrooms.sections(5))
    dates = pd.date_range(dt.date(classrooms.YEAR, 1, 1), periods=365)
    hourly = pd.read_csv(weather, skiprows=8, header=None)[6].to_numpy()
    temperature = pd.Series(hourly.reshape(365, 24).mean(axis=1), dates)

    def meter(is_roomcast):
        air = np.where(np.repeat(is_roomcast, 24), cfm, classrooms.DESIGN_CFM)
        return pd.Series(simulate(folder, weather, system, 0, people, air).daily_kwh, dates)

    design, roomcast = (meter([each] * 365) for each in (False, True))
    for seed in range(3):
        trials = [meter_terms.lots("ROW", dates[7 * week].date(), seed) for week in (1, 18, 35)]
        use = meter(pd.concat(trials).reindex(dates, fill_value=False).to_numpy())
        for lot in trials:
            effect = compare(use, lot, temperature).effect
            true = 1 - roomcast[lot.index].sum() / design[lot.index].sum()
            figures = "{:.1%} ({:.1%} to {:.1%})".format(effect.share, *effect.shares)
            show(f"{system}, seed {seed}, from {lot.index[0]:%b}", f"{figures}; true {true:.1%}")
