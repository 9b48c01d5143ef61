"""Fills in the report's template."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from training.evaluation.printing import NOT_ENERGY, air_table, score_tables
from training.fitting.data import Evidence
from training.fitting.train import Learned
from training.regression.diagnostics import frequencies
from training.report import plots, study

_TEMPLATES = Environment(
    loader=PackageLoader("training.report", "."), autoescape=True, undefined=StrictUndefined
)


def report_page(evidence: Evidence, learned: Learned) -> str:
    facts, campus = learned.facts, evidence.timetable.campus
    backtest, shadow, air = facts["scores"].values()
    return _TEMPLATES.get_template("report.html").render(
        facts=facts,
        campus=campus,
        overall=backtest.get("overall"),
        backtest=list(score_tables(backtest, "Roomcast beside the baselines")),
        calibration=backtest and plots.calibration_plot(backtest["calibration"], campus.quantile),
        shadow=list(score_tables(shadow, "Against what was forecast beforehand")),
        air=air and air_table(air),
        not_energy=NOT_ENERGY,
        study=_study(learned),
        coefficients=[
            table
            for name, found in sorted(learned.fits.items())
            for table in study.coefficient_tables(name.upper(), found)
        ],
    )


def _study(learned: Learned) -> dict[str, Any] | None:
    if not (meetings := learned.study):
        return None
    rit = learned.fits["rit"]
    verdict, models = study.model_table(meetings, rit)
    residuals = study.residuals(rit)
    return {
        "verdict": verdict,
        "models": models,
        "clusters": study.cluster_table(meetings),
        "segments": study.segment_table(meetings),
        "frequencies": plots.frequency_plot(frequencies(rit)),
        "residuals": plots.residual_plot(rit.family.mean(rit.etas), residuals),
        "outliers": study.outlier_table(meetings, rit, residuals["Pearson"]),
    }
