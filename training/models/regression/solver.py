"""Newton's method on a family's log-likelihood, with sparse or dense designs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from occupancy.arrays import Floats
from training.models.regression.design import Design, Observations
from training.models.regression.families import Family
from training.models.regression.likelihood import LogProbability, complement, either

MAX_LOG_THETA = 13.0
"""Beyond this a fit cannot be told from Poisson, and its derivatives are rounding noise."""
_MAX_STEPS = 300
_TOLERANCE = 1e-9
_MAX_STEP = 5.0
_TAIL_CELLS = 60


class Maximum(NamedTuple):
    params: Floats
    loglik: float
    converged: bool


@dataclass(frozen=True)
class LikelihoodProblem:
    """A family and its data. Parameters are one vector: those of each part in turn."""

    family: Family
    data: Observations

    @cached_property
    def designs(self) -> list[Design]:
        own = {"count": self.data.count, "zero": self.data.zero}
        return [own.get(part) or Design.constant(len(self.data.y)) for part in self.family.parts]

    @cached_property
    def slices(self) -> list[slice]:
        ends = np.cumsum([len(design.names) for design in self.designs]).tolist()
        return list(map(slice, [0, *ends], ends))

    def linear(self, params: Floats) -> Floats:
        """The linear predictors, without the offset."""
        return np.array(
            [d.matrix @ params[at] for d, at in zip(self.designs, self.slices, strict=True)]
        )

    def etas(self, params: Floats) -> Floats:
        etas = self.linear(params)
        etas[: self.family.parts.count("count")] += self.data.offset
        return etas

    def log_probability(self, params: Floats) -> LogProbability:
        etas, y, censored = self.etas(params), self.data.y, self.data.censored
        rows = self.family.log_pmf(y, etas)
        for least in np.unique(y[censored]):
            at = np.flatnonzero(censored & (y == least))
            rows.put(at, self._at_least(int(least), etas[:, at]))
        return rows

    def _at_least(self, least: int, etas: Floats) -> LogProbability:
        """The chance of `least` or more, as one less the chances of the counts below it.

        A thin tail would be lost to rounding that way, so it is summed instead.
        """

        def cells(counts: range, etas: Floats) -> LogProbability:
            rows = etas.shape[1]
            every = self.family.log_pmf(np.repeat(counts, rows) * 1.0, np.tile(etas, len(counts)))
            return either(
                [every.take(slice(at, at + rows)) for at in range(0, len(every.value), rows)]
            )

        tail = complement(cells(range(least), etas))
        if (thin := tail.value < -18).any():
            tail.put(thin, cells(range(least, least + _TAIL_CELLS), etas[:, thin]))
        return tail

    def score(self, rows: LogProbability) -> Floats:
        slopes = zip(self.designs, rows.slope * self.data.weights, strict=True)
        return np.concatenate([design.transposed @ slope for design, slope in slopes])

    def information(self, rows: LogProbability) -> Floats:
        """Minus the Hessian, cross blocks included."""
        designs, slices = self.designs, self.slices
        whole = np.empty((slices[-1].stop,) * 2)
        for i, j in zip(*np.triu_indices(len(designs)), strict=True):
            block = designs[i].cross(-self.data.weights * rows.curve[i, j], designs[j])
            whole[slices[j], slices[i]], whole[slices[i], slices[j]] = block.T, block
        return whole


@np.errstate(all="ignore")
def maximise(problem: LikelihoodProblem, params: Floats) -> Maximum:
    """Climb from some parameters to the nearest peak, halving any step that does not gain."""
    weights, parts = problem.data.weights, problem.family.parts
    theta_at = problem.slices[parts.index("theta")].start if "theta" in parts else None
    rows = problem.log_probability(params)
    loglik = float(weights @ rows.value)
    for _ in range(_MAX_STEPS):
        score, information = problem.score(rows), problem.information(rows)
        if not np.isfinite(loglik + score.sum() + information.sum()):
            break
        step = _uphill(information, score)
        promised = float(score @ step)
        if theta_at is not None and params[theta_at] > MAX_LOG_THETA:
            return Maximum(params, loglik, True)
        if promised < _TOLERANCE:
            is_last = np.abs(problem.linear(step)).max() < 0.1  # else it runs along a boundary
            return Maximum(params + step * is_last, loglik, True)
        step *= min(1, _MAX_STEP / np.abs(problem.linear(step)).max())
        for _ in range(30):
            rows = problem.log_probability(params + step)
            if (reached := float(weights @ rows.value)) > loglik:
                break
            step /= 2
        else:  # no step gains anything that floats can show
            return Maximum(params, loglik, promised < 1e-4)
        params, loglik = params + step, reached
    return Maximum(params, loglik if np.isfinite(loglik) else -np.inf, False)


def _uphill(information: Floats, score: Floats) -> Floats:
    """Newton's step, damped as far as it takes to point uphill (Levenberg and Marquardt)."""
    scale = np.abs(np.diag(information)) + 1e-12
    for damping in (1e-13, *np.logspace(-6, 12, 19)):
        damped = information.copy()
        damped.flat[:: len(scale) + 1] += damping * scale
        try:
            factor = linalg.cho_factor(damped.T, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            continue
        return np.asarray(linalg.cho_solve(factor, score, check_finite=False))
    return score / scale
