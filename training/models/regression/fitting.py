"""Fits one family to some observations, by maximum likelihood."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg, special

from occupancy.arrays import Floats
from occupancy.errors import BadInput
from training.models.regression.design import Design, Observations
from training.models.regression.families import (
    Family,
    Hurdle,
    LatentPoisson,
    Part,
    Truncated,
    ZeroInflated,
    without_theta,
)
from training.models.regression.solver import MAX_LOG_THETA, LikelihoodProblem, Maximum, maximise

STARTS = 24
"""Random starts for a mixture, whose likelihood can have several peaks."""
_SAMPLE_ROWS = 2000
_VANISHING = 1e-6


@dataclass(frozen=True)
class Fit:
    """A family at the maximum of its likelihood."""

    name: str
    problem: LikelihoodProblem
    """Its family is the Poisson twin of the named one where theta is infinite."""
    params: Floats
    loglik: float
    n_params: int
    converged: bool

    @property
    def family(self) -> Family:
        return self.problem.family

    @property
    def data(self) -> Observations:
        return self.problem.data

    @property
    def n(self) -> float:
        return float(self.data.weights.sum())

    @property
    def aic(self) -> float:
        return 2 * (self.n_params - self.loglik)

    @property
    def bic(self) -> float:
        return float(np.log(self.n) * self.n_params - 2 * self.loglik)

    @cached_property
    def etas(self) -> Floats:
        return self.problem.etas(self.params)

    def span(self, part: Part) -> slice:
        """Where a part's parameters lie."""
        return self.problem.slices[self.family.parts.index(part)]

    @property
    def theta(self) -> float | None:
        """The NB's theta, or None where it is absent or infinite."""
        return float(np.exp(self.etas[1, 0])) if "theta" in self.family.parts else None

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the observed information, theta included."""
        information = self.problem.information(self.problem.log_probability(self.params))
        roots = np.sqrt(np.abs(np.diag(information))) + 1e-100
        scale, unit = np.outer(roots, roots), np.eye(len(roots))
        try:
            return np.asarray(
                linalg.cho_solve(linalg.cho_factor(information / scale), unit) / scale
            )
        except linalg.LinAlgError:  # on a boundary, the likelihood is flat in some direction
            return np.asarray(linalg.pinvh(information / scale) / scale)

    @property
    def boundaries(self) -> list[str]:
        """The ways in which the maximum lies on the edge of what the family can do."""
        family, etas = self.family, self.etas
        found = {
            "theta is infinite, so this is the Poisson fit": self.name != family.name,
            "theta is 0": (self.theta or 1) < _VANISHING,
        }
        if "zero" in family.parts:
            chances = special.expit(etas[-1])
            is_idle = isinstance(family, ZeroInflated) and chances.max() < _VANISHING
            found["zero inflation is 0"] = is_idle
            found["some rows are certain to be zero or not"] = not is_idle and (
                np.minimum(chances, 1 - chances).min() < _VANISHING**1.5
            )
        if isinstance(family, LatentPoisson):
            rates = np.sort(np.exp(etas[: family.segments]).mean(axis=1))
            found["a segment's rate is 0"] = rates[0] < _VANISHING
            found["a segment is empty or repeats another"] = bool(
                family.shares(etas).min() < _VANISHING or (np.diff(rates) < 1e-3 * rates[1:]).any()
            )
        else:
            found["the mean of some rows is 0"] = bool(family.mean(etas).min() < _VANISHING**1.5)
        return [text for text, holds in found.items() if holds]


def fit(family: Family, data: Observations, starts: int = STARTS) -> Fit:
    """Fit a family, leaving out aliased columns. A truncated one takes only the positive rows."""
    used = (data.weights > 0) & ((data.y > 0) | (not isinstance(family, Truncated)))
    data = data if used.all() else data.take(used)
    if not data.y.any():
        raise BadInput("Every count is zero, so there is nothing to fit.")
    every = np.ones(len(data.y))
    counted = every * (data.y > 0) if isinstance(family, Hurdle) else every
    data = replace(data, count=data.count.independent(counted), zero=data.zero.independent(every))
    problem = LikelihoodProblem(family, data)
    best = _highest(problem, starts)
    n_params = len(best.params)
    if "theta" in family.parts:
        problem, best = _poisson_if_as_good(problem, best)
    return Fit(family.name, problem, best.params, best.loglik, n_params, best.converged)


def _poisson_if_as_good(
    problem: LikelihoodProblem, best: Maximum
) -> tuple[LikelihoodProblem, Maximum]:
    """Where theta runs off towards infinity, the fit of the family's Poisson twin."""
    theta = problem.slices[1]
    log_theta = best.params[theta.start]
    if log_theta > MAX_LOG_THETA - 4:
        twin = LikelihoodProblem(without_theta(problem.family), problem.data)
        limit = maximise(twin, np.delete(best.params, theta))
        if limit.loglik > best.loglik - 1e-6 or log_theta > MAX_LOG_THETA:
            return twin, limit
    return problem, best


def _highest(problem: LikelihoodProblem, starts: int) -> Maximum:
    """The highest peak that is found. A large table's peaks are first sought on a sample."""
    family, data = problem.family, problem.data
    is_mixture = "share" in family.parts or isinstance(family, ZeroInflated)
    if not is_mixture:
        return maximise(problem, _start(problem))
    random = np.random.default_rng(0)
    if len(data.y) <= _SAMPLE_ROWS:
        plain, best = _peaks(problem, starts, random)
        return best if best.loglik > plain.loglik + 1e-7 else plain
    sample = LikelihoodProblem(family, data.take(random.permutation(len(data.y))[:_SAMPLE_ROWS]))
    plain, best = _peaks(sample, 1 + starts // 5, random)
    origins = [_start(problem)]
    if best.loglik > plain.loglik + 1e-4:
        origins.append(best.params)
    return max((maximise(problem, start) for start in origins), key=lambda peak: peak.loglik)


def _peaks(
    problem: LikelihoodProblem, starts: int, random: np.random.Generator
) -> tuple[Maximum, Maximum]:
    """The peak that the plain start leads to, and the highest that any random start does."""
    peaks = [maximise(problem, _start(problem, random)) for _ in range(starts)]
    return maximise(problem, _start(problem)), max(peaks, key=lambda peak: peak.loglik)


def _start(problem: LikelihoodProblem, random: np.random.Generator | None = None) -> Floats:
    """Starting parameters: one weighted least-squares step from the counts, as for any GLM.

    With `random`, all but a lone count part are scattered.
    """
    family, data = problem.family, problem.data
    y, weights = data.y, data.weights
    counted = weights * (y > 0) if "zero" in family.parts else weights
    mu = (y + np.average(y, weights=counted)) / 2
    working_response = np.log(mu) + y / mu - 1 - data.offset
    beta = _least_squares(data.count, working_response, counted * mu**0.5)
    mu = np.exp((data.count.matrix @ beta + data.offset).clip(-30, 30))
    excess = (counted @ ((y - mu) ** 2 - y)) / (counted @ mu**2)
    zeros = np.average(y == 0, weights=weights).clip(0.02, 0.98)
    levels = {
        "theta": -np.log(np.clip(excess, 0.01, 10)),
        "zero": special.logit(1 - zeros if isinstance(family, Hurdle) else zeros / 2),
        "share": 0.0,
    }
    segments = family.parts.count("count")
    shifts = np.linspace(-1, 0.5, segments) if segments > 1 else [0.0]
    params = []
    for at, (part, design) in enumerate(zip(family.parts, problem.designs, strict=True)):
        own = beta if part == "count" else np.zeros(len(design.names))
        level = shifts[at] if part == "count" else levels[part]
        target = np.full(len(y), level)
        if random and (part != "count" or segments > 1):
            target += random.normal()
        if random and part == "zero":
            spread = design.matrix @ (random.normal(size=len(own)) / _lengths(design))
            target += (spread - spread.mean()) / (spread.std() + 1e-9) * random.exponential(4)
        params.append(own + _least_squares(design, target, weights) if target.any() else own)
    return np.concatenate(params)


def _lengths(design: Design) -> Floats:
    return np.sqrt(np.diag(design.cross(np.ones(design.matrix.shape[0]), design))) + 1e-9


def _least_squares(design: Design, target: Floats, weights: Floats) -> Floats:
    gram = design.cross(weights, design)
    gram.flat[:: len(gram) + 1] += 1e-9 * np.diag(gram) + 1e-12
    return np.asarray(
        linalg.cho_solve(linalg.cho_factor(gram), design.transposed @ (weights * target))
    )
