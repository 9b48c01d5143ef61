"""How well one fit describes its data."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import special

from occupancy.arrays import Floats
from training.models.regression.families import Hurdle, Poisson, Truncated
from training.models.regression.fitting import Fit

_MAX_CELLS = 400
_SHAPIRO_ROWS = 5000


class Dispersion(NamedTuple):
    ratio: float | None
    p: float | None
    """Of overdispersion. Only a Poisson fit has one."""


class GoodnessOfFit(NamedTuple):
    statistic: float
    df: int
    p: float | None
    valid: bool
    """At least 80% of the cells expect more than 5."""


class Frequencies(NamedTuple):
    """How often each count from `first` up occurs. The last cell holds the whole tail."""

    first: int
    observed: Floats
    expected: Floats


def pearson_residuals(fit: Fit) -> Floats:
    """Each count less its fitted mean, over the model's standard deviation."""
    variance = fit.family.variance(fit.etas).clip(min=1e-12)
    return np.asarray((fit.data.y - fit.family.mean(fit.etas)) / np.sqrt(variance))


def deviance_residuals(fit: Fit) -> Floats:
    """The signed root of each row's deviance, for a Poisson or NB fit."""
    y, saturated = fit.data.y, fit.etas.copy()
    saturated[0] = np.log(y.clip(min=1e-12))
    gap = fit.family.log_pmf(y, saturated).value - fit.family.log_pmf(y, fit.etas).value
    return np.asarray(np.sign(y - fit.family.mean(fit.etas)) * np.sqrt(2 * gap.clip(min=0)))


def leverages(fit: Fit) -> Floats:
    """The diagonal of the hat matrix, for a Poisson or NB fit."""
    design, span = fit.data.count, fit.span("count")
    weights = fit.family.mean(fit.etas) ** 2 / fit.family.variance(fit.etas)
    inverse = np.linalg.pinv(design.cross(weights, design)[span, span], hermitian=True)
    chunks = (design.matrix[at : at + 5000] for at in range(0, len(weights), 5000))
    spread = np.concatenate([(chunk * (chunk @ inverse)).sum(axis=1) for chunk in chunks])
    return np.asarray(weights * spread).clip(0, 1 - 1e-9)


def dispersion(fit: Fit) -> Dispersion:
    """Pearson's chi-square over its degrees of freedom, and a Poisson fit's test of it.

    The test has Farrington's correction, which holds its level at low means.
    """
    data, freedom = fit.data, fit.n - fit.n_params
    if freedom <= 0 or data.censored.any():
        return Dispersion(None, None)
    pearson = float(data.weights @ pearson_residuals(fit) ** 2)
    if fit.name != Poisson.name:
        return Dispersion(pearson / freedom, None)
    correction = data.weights @ (data.y / fit.family.mean(fit.etas).clip(min=1e-12) - 1)
    return Dispersion(
        pearson / freedom, float(special.chdtrc(freedom, max(pearson - correction, 0)))
    )


def frequencies(fit: Fit) -> Frequencies:
    """The observed and the expected frequency of each count.

    The tail starts at the first censored count, or else where five rows are left.
    """
    data, first = fit.data, int(isinstance(fit.family, Truncated))
    counts = np.bincount(data.y.clip(max=_MAX_CELLS).astype(int), data.weights)
    rows_at_or_above = counts[::-1].cumsum()
    last = max(int((rows_at_or_above >= 5).sum()) - 1, first + 1)
    if data.censored.any():
        last = int(min(data.y[data.censored].min(), _MAX_CELLS))
    chances = islice(fit.family.probabilities(fit.etas), first, last)
    observed, expected = counts[first:last], np.array([data.weights @ each for each in chances])
    with_tails = (np.append(cells, fit.n - cells.sum()) for cells in (observed, expected))
    return Frequencies(first, *with_tails)


def chi_square(fit: Fit) -> GoodnessOfFit:
    """The goodness-of-fit test of `frequencies`."""
    _, observed, expected = frequencies(fit)
    statistic = float(((observed - expected) ** 2 / expected.clip(min=1e-12)).sum())
    df = len(observed) - fit.n_params - 1
    p = float(special.chdtrc(df, statistic)) if df > 0 else None
    return GoodnessOfFit(statistic, df, p, bool(df > 0 and (expected > 5).mean() >= 0.8))


def quantile_residuals(fit: Fit, seed: int = 0) -> Floats:
    """Dunn and Smyth's randomised residuals, which are normal if the model is right.

    They are for a sample of at most `_SHAPIRO_ROWS` cases.
    """
    random, data = np.random.default_rng(seed), fit.data
    cases = int(fit.n)
    chosen = random.choice(cases, min(cases, _SHAPIRO_ROWS), replace=False)
    rows = np.searchsorted(data.weights.cumsum(), np.sort(chosen), side="right")
    y, etas = data.y[rows], fit.etas[:, rows]
    low = np.where(y > 0, fit.family.cdf((y - 1).clip(min=0), etas), 0)
    high = np.where(data.censored[rows], 1, fit.family.cdf(y, etas))
    drawn = low + random.random(len(y)) * (high - low)
    return np.asarray(special.ndtri(drawn.clip(1e-15, 1 - 1e-15)))


def normality(fit: Fit) -> float | None:
    """The Shapiro-Wilk p of the quantile residuals."""
    from scipy.stats import shapiro

    return float(shapiro(quantile_residuals(fit)).pvalue) if fit.n >= 3 else None


def zero_deflated_share(fit: Fit) -> float | None:
    """The share of rows where a hurdle gives fewer zeros than its count part would alone."""
    if not isinstance(fit.family, Hurdle):
        return None
    own, plain = (next(f.probabilities(fit.etas)) for f in (fit.family, fit.family.base))
    return float(np.average(own < plain, weights=fit.data.weights))
