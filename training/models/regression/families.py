"""The count distributions. Each supplies its likelihood and moments, and shares all else.

`etas` holds a row for each linear predictor, in the order of a family's `parts`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

import numpy as np
from scipy import special

from occupancy.arrays import Floats
from occupancy.errors import BadInput
from training.models.regression.likelihood import LogProbability, complement, either, logistic

Part = Literal["count", "theta", "zero", "share"]
MAX_SEGMENTS = 12


class Family(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def parts(self) -> tuple[Part, ...]: ...

    @abstractmethod
    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability: ...

    @abstractmethod
    def cdf(self, y: Floats, etas: Floats) -> Floats:
        """The chance of `y` or less, for whole `y` from 0 up."""

    @abstractmethod
    def moments(self, etas: Floats) -> tuple[Floats, Floats]:
        """The means of y and of its square."""

    @abstractmethod
    def probabilities(self, etas: Floats) -> Iterator[Floats]:
        """Each row's chance of 0, then of 1, and so on without end."""

    def mean(self, etas: Floats) -> Floats:
        return self.moments(etas)[0]

    def variance(self, etas: Floats) -> Floats:
        mean, square = self.moments(etas)
        return square - mean**2

    def quantile(self, level: float, etas: Floats) -> Floats:
        """The least count whose cdf reaches `level`, by bisection under Markov's bound."""
        high = np.ceil(self.mean(etas) / (1 - level))
        low = np.zeros_like(high)
        while (low < high).any():
            middle = (low + high) // 2
            reached = self.cdf(middle, etas) >= level
            low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
        return np.asarray(high)


def _distinct(y: Floats) -> tuple[Floats, np.ndarray]:
    """A short list of counts, and each row's position in it.

    Special functions are slow and counts repeat, so they are worked out once for each count.
    """
    whole = y.astype(np.intp)
    if whole.max(initial=0) < len(y) and (whole == y).all():
        return np.arange(whole.max() + 1.0), whole
    return y, np.arange(len(y))


@dataclass(frozen=True)
class Poisson(Family):
    name = "poisson"
    parts = ("count",)

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        mu, (counts, at) = np.exp(etas[0]), _distinct(y)
        value = y * etas[0] - mu - special.gammaln(counts + 1)[at]
        return LogProbability(value, (y - mu)[None], -mu[None, None])

    def cdf(self, y: Floats, etas: Floats) -> Floats:
        return np.asarray(special.pdtr(y, np.exp(etas[0])))

    def moments(self, etas: Floats) -> tuple[Floats, Floats]:
        mu = np.exp(etas[0])
        return mu, mu + mu**2

    def probabilities(self, etas: Floats) -> Iterator[Floats]:
        log_chance = -np.exp(etas[0])
        for y in count(1):
            yield np.exp(log_chance)
            log_chance += etas[0] - np.log(y)


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """Variance mu + mu^2 / theta. The second predictor is log(theta), the same in every row."""

    name = "nb"
    parts = ("count", "theta")

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        mu, theta, (counts, at) = np.exp(etas[0]), np.exp(etas[1, :1]), _distinct(y)
        ways = -special.betaln(theta, counts + 1) - np.log(theta + counts)
        psi = special.digamma(counts + theta) - special.digamma(theta)
        psi_slope = special.zeta(2, counts + theta) - special.zeta(2, theta)
        log_excess, share = np.log1p(mu / theta), mu / (theta + mu)
        rest = theta / (theta + mu)
        by_mu = (y - mu) * rest
        by_theta = theta * (psi[at] - log_excess) - by_mu
        both = by_mu * share
        theta_twice = by_theta + theta * (theta * psi_slope[at] + share) + by_mu * rest
        return LogProbability(
            ways[at] + y * (etas[0] - etas[1]) - (y + theta) * log_excess,
            np.array([by_mu, by_theta]),
            np.array([[-(y + theta) * share * rest, both], [both, theta_twice]]),
        )

    def cdf(self, y: Floats, etas: Floats) -> Floats:
        return np.asarray(special.betainc(np.exp(etas[1]), y + 1, special.expit(etas[1] - etas[0])))

    def moments(self, etas: Floats) -> tuple[Floats, Floats]:
        mu = np.exp(etas[0])
        return mu, mu + mu**2 * (1 + np.exp(-etas[1]))

    def probabilities(self, etas: Floats) -> Iterator[Floats]:
        theta, log_share = np.exp(etas[1, :1]), special.log_expit(etas[0] - etas[1])
        log_chance = theta * special.log_expit(etas[1] - etas[0])
        for y in count(1):
            yield np.exp(log_chance)
            log_chance += log_share + np.log((y - 1 + theta) / y)


@dataclass(frozen=True)
class Reweighted(Family):
    """A base family with another chance of zero, and its other counts scaled to match."""

    base: Family

    @abstractmethod
    def _scale(self, etas: Floats) -> Floats:
        """What the base family's chance of each positive count is multiplied by."""

    def _positive(self, etas: Floats) -> Floats:
        """The base family's chance of a count above zero."""
        return -np.expm1(self.base.log_pmf(np.zeros(etas.shape[1]), etas).value)

    def cdf(self, y: Floats, etas: Floats) -> Floats:
        return (1 - self._scale(etas) * (1 - self.base.cdf(y, etas))).clip(0, 1)

    def moments(self, etas: Floats) -> tuple[Floats, Floats]:
        scale, (mean, square) = self._scale(etas), self.base.moments(etas)
        return scale * mean, scale * square

    def probabilities(self, etas: Floats) -> Iterator[Floats]:
        scale, chances = self._scale(etas), self.base.probabilities(etas)
        next(chances)
        yield 1 - scale * self._positive(etas)
        yield from (scale * chance for chance in chances)


class Truncated(Reweighted):
    """A base family without its zeros."""

    @property
    def name(self) -> str:
        return f"truncated_{self.base.name}"

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.base.parts

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        positive = complement(self.base.log_pmf(np.zeros_like(y), etas))
        whole = self.base.log_pmf(y, etas).plus(positive, -1)
        whole.value[y == 0] = -np.inf
        return whole

    def _scale(self, etas: Floats) -> Floats:
        return 1 / self._positive(etas)


class Hurdle(Reweighted):
    """Zero, or else a truncated count. The last predictor is the logit of a positive count."""

    @property
    def name(self) -> str:
        return f"hurdle_{self.base.name}"

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.base.parts, "zero")

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        k, passed = len(etas), y > 0
        gate = logistic(etas[-1], passed).among(k, k - 1)
        beyond = Truncated(self.base).log_pmf(y[passed], etas[:, passed]).among(k, 0)
        return gate.put(passed, gate.take(passed).plus(beyond))

    def _scale(self, etas: Floats) -> Floats:
        return np.asarray(special.expit(etas[-1]) / self._positive(etas))


class ZeroInflated(Reweighted):
    """A base family with extra zeros. The last predictor is the logit of an extra zero."""

    @property
    def name(self) -> str:
        return "zip" if self.base == Poisson() else "zinb"

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.base.parts, "zero")

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        k, zeros = len(etas), np.flatnonzero(y == 0)
        drawn = self.base.log_pmf(y, etas).among(k, 0)
        drawn = drawn.plus(logistic(etas[-1], False).among(k, k - 1))
        structural = logistic(etas[-1, zeros], True).among(k, k - 1)
        return drawn.put(zeros, either([drawn.take(zeros), structural]))

    def _scale(self, etas: Floats) -> Floats:
        return np.asarray(special.expit(-etas[-1]))


@dataclass(frozen=True)
class LatentPoisson(Family):
    """A mixture of Poisson distributions, which are called segments.

    There is a predictor for each segment's rate, then the log of each later share over the first.
    """

    segments: int

    @property
    def name(self) -> str:
        return f"latent_poisson_{self.segments}"

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(
            "count" if at < self.segments else "share" for at in range(2 * self.segments - 1)
        )

    def shares(self, etas: Floats) -> Floats:
        """Each segment's share of the cases, which is the same in every row."""
        return np.asarray(special.softmax([0, *etas[self.segments :, 0]]))

    def log_pmf(self, y: Floats, etas: Floats) -> LogProbability:
        n, shares = self.segments, self.shares(etas)
        cases = []
        for at in range(n):
            case = Poisson().log_pmf(y, etas[at:]).among(len(etas), at)
            case.value[:] += np.log(shares[at])
            case.slope[n:] = (np.eye(n)[at] - shares)[1:, None]
            case.curve[n:, n:] = (np.outer(shares, shares) - np.diag(shares))[1:, 1:, None]
            cases.append(case)
        return either(cases)

    def cdf(self, y: Floats, etas: Floats) -> Floats:
        return self.shares(etas) @ Poisson().cdf(y, etas[None, : self.segments])

    def moments(self, etas: Floats) -> tuple[Floats, Floats]:
        mean, square = Poisson().moments(etas[None, : self.segments])
        return self.shares(etas) @ mean, self.shares(etas) @ square

    def probabilities(self, etas: Floats) -> Iterator[Floats]:
        shares = self.shares(etas)
        return (shares @ each for each in Poisson().probabilities(etas[None, : self.segments]))


_BASES = (Poisson(), NegativeBinomial())
FAMILIES = {
    family.name: family
    for family in (
        *_BASES,
        *(kind(base) for kind in (ZeroInflated, Hurdle, Truncated) for base in _BASES),
    )
}


def family_named(name: str) -> Family:
    segments = re.fullmatch(r"latent_poisson_([1-9]\d?)", name)
    if segments and int(segments[1]) <= MAX_SEGMENTS:
        return LatentPoisson(int(segments[1]))
    if name not in FAMILIES:
        raise BadInput(
            f'There is no family "{name}". Choose from {", ".join(FAMILIES)} and '
            f"latent_poisson_K, with K up to {MAX_SEGMENTS}."
        )
    return FAMILIES[name]


def without_theta(family: Family) -> Family:
    """What a family becomes when theta is infinite."""
    return type(family)(Poisson()) if isinstance(family, Reweighted) else Poisson()
