"""Log-probabilities that carry their derivatives, and the ways in which families combine them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from occupancy.arrays import Flags, Floats, Ints


class LogProbability(NamedTuple):
    """The log-probability of each of n rows, with its derivatives by k linear predictors."""

    value: Floats
    """Shape (n,)."""
    slope: Floats
    """Shape (k, n)."""
    curve: Floats
    """Shape (k, k, n)."""

    def plus(self, other: "LogProbability", sign: int = 1) -> "LogProbability":
        return LogProbability(*(a + sign * b for a, b in zip(self, other, strict=True)))

    def among(self, predictors: int, first: int) -> "LogProbability":
        """The same, where its own predictors are those from `first` on in a longer list."""
        rows, own = len(self.value), slice(first, first + len(self.slope))
        slope, curve = np.zeros((predictors, rows)), np.zeros((predictors, predictors, rows))
        slope[own], curve[own, own] = self.slope, self.curve
        return LogProbability(self.value, slope, curve)

    def put(self, rows: Flags | Ints, other: "LogProbability") -> "LogProbability":
        """Overwrite some rows, in place."""
        for whole, part in zip(self, other, strict=True):
            whole[..., rows] = part
        return self

    def take(self, rows: Flags | Ints | slice) -> "LogProbability":
        return LogProbability(*(whole[..., rows] for whole in self))


def logistic(eta: Floats, happened: Flags | bool) -> LogProbability:
    """The log-probability that an event happened or not. `eta` is the logit of its chance."""
    chance = expit(eta)
    value = log_expit(np.where(happened, eta, -eta))
    return LogProbability(value, (happened - chance)[None], (chance * (chance - 1))[None, None])


def either(cases: Sequence[LogProbability]) -> LogProbability:
    """The log of the sum of the cases' probabilities."""
    values = np.array([case.value for case in cases])
    highest = values.max(axis=0)
    shares = np.exp(values - highest)
    total = shares.sum(axis=0)
    shares /= total
    slope = np.sum([share * case.slope for share, case in zip(shares, cases, strict=True)], axis=0)
    curve = -_outer(slope)
    for share, case in zip(shares, cases, strict=True):
        curve += share * (case.curve + _outer(case.slope))
    return LogProbability(highest + np.log(total), slope, curve)


def complement(case: LogProbability) -> LogProbability:
    """The log of one less the case's probability."""
    rest = np.maximum(-np.expm1(case.value), 1e-150)
    odds = np.exp(case.value) / rest
    slope = -odds * case.slope
    curve = -odds * (case.curve + _outer(case.slope)) - _outer(slope)
    return LogProbability(np.log(rest), slope, curve)


def _outer(slope: Floats) -> Floats:
    return slope[:, None] * slope[None]
