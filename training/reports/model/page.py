"""Fills in the report's template."""

import datetime as dt

from jinja2 import Environment, PackageLoader, StrictUndefined

from occupancy.bookings.set_up import set_up_digest
from occupancy.bookings.timetable import Timetable
from occupancy.campus.settings.campus import CampusSettings
from occupancy.ventilation.room import in_unit
from training.models.evaluation.air import ALL_BUILDINGS, TermAir, saved_share
from training.models.evaluation.printing import TextTable, score_tables
from training.models.train import Learned
from training.reports.model.headlines import CoveredShare, Guesses, air_headline, forecast_headline
from training.reports.model.plots import calibration_plots
from training.reports.model.regressions import RegressionsPart

_TEMPLATES = Environment(
    loader=PackageLoader("training.reports.model", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": "{:.1%}".format, "whole": "{:,.0f}".format}


def report_page(timetable: Timetable, learned: Learned, regressions: RegressionsPart) -> str:
    facts, campus = learned.facts, timetable.campus
    backtest, air = facts.backtest, facts.air
    guesses = Guesses.of(timetable.directory.separate_rooms)
    held_out = backtest.groups["trial"] if backtest else {}
    return _TEMPLATES.get_template("report.html").render(
        facts=facts,
        campus=campus,
        fitted=dt.datetime.now(campus.zone),
        set_up=set_up_digest(timetable),
        guesses=guesses,
        total=air and air["by_building"][ALL_BUILDINGS],
        air_headline=air_headline(air, guesses),
        air_table=air and _air_table(air, campus),
        in_unit=lambda cfm: in_unit(cfm, campus.airflow_unit),
        forecast_headline=forecast_headline(backtest, campus.quantile, guesses),
        covered_share=CoveredShare.of,
        is_out_of_term=any(name in timetable.terms for name in held_out),
        backtest=list(score_tables(backtest, "Roomcast beside the baselines")),
        calibration=backtest and calibration_plots(backtest.calibration, campus.quantile),
        shadow=list(score_tables(facts.shadow, "Against what was forecast beforehand")),
        doubted_counters=learned.model.doubted_counters,
        procedure=regressions.procedure,
        coefficients=regressions.coefficients,
    )


def _air_table(air: TermAir, campus: CampusSettings) -> TextTable:
    unit = campus.airflow_unit
    rows = [
        (
            name or "No building",
            f"{in_unit(mean['design_all_day'], unit):,.0f}",
            f"{in_unit(mean['roomcast'], unit):,.0f}",
            f"{round(100 * saved_share(mean))}%",
            f"{mean['fallback_share']:.0%}",
        )
        for name, mean in air["by_building"].items()
    ]
    header = ("Building", f"Design airflow, {unit}", f"Roomcast, {unit}", "Saved", "At full air")
    return TextTable("Each building's mean outdoor air", header, rows)
