"""Fills in the report's template."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from occupancy.bookings.set_up import set_up_digest
from occupancy.campus.settings.campus import CampusSettings
from occupancy.ventilation.room import in_unit
from training.models.data import TrainingData
from training.models.evaluation.printing import Table, score_tables
from training.models.regression.diagnostics import frequencies
from training.models.train import Learned
from training.reports.model import plots, study
from training.reports.model.coefficients import coefficients
from training.reports.model.verdict import Coverage, Guesses, air_verdict, forecast_verdict

_TEMPLATES = Environment(
    loader=PackageLoader("training.reports.model", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": "{:.1%}".format, "whole": "{:,.0f}".format}


class _Procedure(NamedTuple):
    """The published study's tables and plots, for this campus."""

    verdict: str
    tables: tuple[Table, ...]
    frequencies: str
    pearson: str
    deviance: str
    outliers: Table
    outlier_share: float


def report_page(evidence: TrainingData, learned: Learned) -> str:
    timetable, facts, model = evidence.timetable, learned.facts, learned.model
    backtest, shadow, air = (facts["scores"][key] for key in ("backtest", "shadow", "air"))
    campus, guesses = timetable.campus, Guesses.of(timetable.directory.separate_rooms)
    regressions = {"rit": model.rit, "suny": model.suny}
    return _TEMPLATES.get_template("report.html").render(
        facts=facts,
        campus=campus,
        fitted=dt.datetime.now(campus.zone),
        set_up=set_up_digest(timetable),
        guesses=guesses,
        air=air,
        air_verdict=air_verdict(air, guesses),
        air_table=air and _air_table(air, campus),
        in_unit=lambda cfm: in_unit(cfm, campus.airflow_unit),
        forecast_verdict=forecast_verdict(backtest.get("overall"), campus.quantile, guesses),
        coverage_of=Coverage.of,
        is_out_of_term=any(name in timetable.terms for name in backtest.get("by_trial", ())),
        backtest=list(score_tables(backtest, "Roomcast beside the baselines")),
        calibration=backtest and plots.calibration_plots(backtest["calibration"], campus.quantile),
        shadow=list(score_tables(shadow, "Against what was forecast beforehand")),
        doubted_counters=model.doubted_counters,
        procedure=_procedure(learned),
        coefficients={
            name: coefficients(regression, learned.fits[name])
            for name, regression in regressions.items()
            if regression
        },
    )


def _air_table(air: Mapping[str, Any], campus: CampusSettings) -> Table:
    unit = campus.airflow_unit
    rows = [
        (
            name or "No building",
            *(f"{in_unit(ways[way], unit):,.0f}" for way in ("design_all_day", "roomcast")),
            f"{round(100 * (1 - ways['roomcast'] / ways['design_all_day']))}%",
            f"{ways['fallback_share']:.0%}",
        )
        for name, ways in air["by_building"].items()
    ]
    header = ("Building", f"Design airflow, {unit}", f"Roomcast, {unit}", "Saved", "At full air")
    return Table("Each building's mean outdoor air", header, list(rows))


def _procedure(learned: Learned) -> _Procedure | None:
    if not (meetings := learned.study):
        return None
    rit = learned.fits["rit"]
    verdict, models = study.model_table(meetings, rit)
    residuals = study.Residuals.of(rit)
    means, is_outlier = residuals.means, residuals.is_outlier
    return _Procedure(
        verdict=verdict,
        tables=(models, study.cluster_table(meetings), study.segment_table(meetings)),
        frequencies=plots.frequency_plot(frequencies(rit)),
        pearson=plots.residual_plot(means, residuals.pearson, is_outlier, "Pearson"),
        deviance=plots.residual_plot(means, residuals.deviance, is_outlier, "Deviance"),
        outliers=study.outlier_table(meetings, residuals),
        outlier_share=float(is_outlier.mean()),
    )
