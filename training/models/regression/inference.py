"""Standard errors, intervals and tests of a fit's terms, and tests between fits."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from training.models.regression.design import INTERCEPT
from training.models.regression.families import Part
from training.models.regression.fitting import Fit


class Coefficient(NamedTuple):
    part: str
    name: str
    estimate: float
    se: float
    p: float
    low: float
    high: float


class ChiSquareTest(NamedTuple):
    statistic: float
    df: int
    p: float


class Vuong(NamedTuple):
    """Above 1.96 favours the first model, and below -1.96 the second."""

    raw: float
    aic: float
    bic: float


def _results(fit: Fit) -> Any:
    # statsmodels takes a second to import, and a fit that tests nothing never needs it.
    from training.models.regression.statsmodels_model import as_results

    return as_results(fit)


def _part_names(fit: Fit) -> list[str]:
    """The names of a fit's parts. A mixture's are numbered, and its first has no share."""
    parts = fit.family.parts
    if "share" not in parts:
        return list(parts)
    segments = range(1, parts.count("count") + 1)
    return [*(f"count {n}" for n in segments), *(f"share {n}" for n in segments[1:])]


@np.errstate(all="ignore")
def coefficients(fit: Fit) -> list[Coefficient]:
    """Each parameter, with its test and 95% interval. Theta is given as its logarithm."""
    results = _results(fit)
    designs = zip(_part_names(fit), fit.problem.designs, strict=True)
    labels = [(part, name) for part, design in designs for name in design.names]
    numbers = np.column_stack([fit.params, results.bse, results.pvalues, results.conf_int()])
    return [Coefficient(*label, *row) for label, row in zip(labels, numbers.tolist(), strict=True)]


def theta_se(fit: Fit) -> float | None:
    """The standard error of theta, by the delta method from that of its logarithm."""
    if fit.theta is None:
        return None
    at = fit.span("theta").start
    return fit.theta * float(np.sqrt(abs(fit.covariance[at, at])))


def wald_tests(fit: Fit, part: Part = "count") -> dict[str, ChiSquareTest]:
    """Tests each term and interaction, for whether all its coefficients are zero."""
    results, span = _results(fit), fit.span(part)
    terms = np.array(fit.problem.designs[fit.family.parts.index(part)].terms)
    tests = {}
    for term in dict.fromkeys(terms[terms != INTERCEPT].tolist()):
        picks = np.eye(len(fit.params))[span][terms == term]
        inverse = np.linalg.pinv(picks @ fit.covariance @ picks.T, hermitian=True)
        found = results.wald_test(picks, invcov=inverse, use_f=False, scalar=True)
        tests[term] = ChiSquareTest(float(found.statistic), len(picks), float(found.pvalue))
    return tests


def likelihood_ratio(small: Fit, large: Fit, on_boundary: bool = False) -> ChiSquareTest:
    """The likelihood-ratio test of a model against a larger one that contains it.

    Where the small model fixes one parameter on its boundary, the null is an even mixture of
    chi-squares, which for one parameter halves the p-value.
    """
    statistic, df = max(2 * (large.loglik - small.loglik), 0), large.n_params - small.n_params
    tails = [float(special.chdtrc(n, statistic)) if n > 0 else 0.0 for n in (df, df - on_boundary)]
    p = float(np.mean(tails)) if df > 0 else 1.0
    return ChiSquareTest(statistic, df, p)


def vuong(first: Fit, second: Fit) -> Vuong | None:
    """Vuong's test between two fits of the same rows; None where they are in effect one."""
    one, other = (fit.problem.log_probability(fit.params).value for fit in (first, second))
    gain, n = first.loglik - second.loglik, first.n
    spread = np.sqrt(first.data.weights @ (one - other - gain / n) ** 2 / max(n - 1, 1))
    if spread < 1e-4:
        return None
    extra = first.n_params - second.n_params
    costs = (0, extra, extra * np.log(n) / 2)
    return Vuong(*(float((gain - cost) / (spread * np.sqrt(n))) for cost in costs))
