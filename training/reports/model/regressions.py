"""The report's part on the published regressions, which needs none of the rest of the model."""

from typing import NamedTuple

from training.models.enrollment.regressions import Study
from training.models.evaluation.printing import TextTable
from training.models.published import PublishedFits
from training.models.regression.diagnostics import frequencies
from training.models.regression.fitting import Fit
from training.reports.model import plots, procedure
from training.reports.model.coefficients import Coefficients, coefficients


class Procedure(NamedTuple):
    """The published study's tables and plots, for this campus."""

    finding: str
    tables: tuple[TextTable, ...]
    frequencies: str
    pearson: str
    deviance: str
    outliers: TextTable
    outlier_share: float


class RegressionsPart(NamedTuple):
    procedure: Procedure | None
    coefficients: dict[str, Coefficients]
    """By the regression's name."""


def regressions_part(published: PublishedFits) -> RegressionsPart:
    study, fitted = published.study, published.fitted
    return RegressionsPart(
        _procedure(study, fitted["rit"].fit) if study else None,
        {name: coefficients(*fitted[name]) for name in sorted(fitted)},
    )


def _procedure(study: Study, rit: Fit) -> Procedure:
    finding, models = procedure.model_table(study, rit)
    residuals = procedure.Residuals.of(rit)
    means, is_outlier = residuals.means, residuals.is_outlier
    return Procedure(
        finding=finding,
        tables=(models, procedure.cluster_table(study), procedure.segment_table(study)),
        frequencies=plots.frequency_plot(frequencies(rit)),
        pearson=plots.residual_plot(means, residuals.pearson, is_outlier, "Pearson"),
        deviance=plots.residual_plot(means, residuals.deviance, is_outlier, "Deviance"),
        outliers=procedure.outlier_table(study, residuals),
        outlier_share=float(is_outlier.mean()),
    )
