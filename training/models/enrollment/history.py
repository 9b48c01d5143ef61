"""Builds a rung's history: what the meetings with each key drew, and the key's NB effect."""

from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.model.enrollment import features as columns
from training.models.regression.families import NegativeBinomial

PENALTIES = (15.0, 60.0, 240.0)
"""Ridge penalties to choose from. One meeting carries an information of about 7."""
_THETA = 10.0
_SWEEPS = 6
_PRIOR_MEETINGS = 3


class Sample(NamedTuple):
    """Meetings with a known enrolment."""

    rows: Ints
    """Each meeting's row in the history, for each key."""
    people: Floats
    scale: Floats
    """The cap, or else the seats."""
    weights: Floats

    def take(self, chosen: Flags | Ints) -> "Sample":
        return Sample._make(each[chosen] for each in self)


def history(sample: Sample, size: int, penalty: float) -> Floats:
    """A table of `size` rows, with the columns that `features` names. Unseen keys have -1."""
    rows, people, scale, weights = sample
    fill, flat = (people / scale).clip(max=2), rows.ravel()

    def summed(values: Floats) -> Floats:
        sums = np.bincount(flat, np.repeat(weights * values, rows.shape[1]), size).astype(float)
        sums[0] = 0
        return sums

    def pooled(values: Floats) -> Floats:
        """Each key's mean, shrunk towards that of all meetings."""
        usual = np.average(values, weights=weights)
        return np.asarray((summed(values) + _PRIOR_MEETINGS * usual) / (seen + _PRIOR_MEETINGS))

    table, seen = np.full((size, columns.EFFECT + 1), -1.0), summed(np.ones(len(people)))
    for mean, highest, values in (
        (columns.MEAN_PEOPLE, columns.MAX_PEOPLE, people),
        (columns.MEAN_FILL, columns.MAX_FILL, fill),
    ):
        np.divide(summed(values), seen, out=table[:, mean], where=seen > 0)
        np.maximum.at(table[:, highest], flat, np.repeat(values, rows.shape[1]))
        table[0, highest] = -1
    table[:, columns.WEIGHT] = seen
    table[:, columns.POOLED_FILL] = pooled(fill)
    table[:, columns.OVER_SHARE] = pooled(1.0 * (fill > 1))
    table[:, columns.EFFECT] = _effects(sample, size, penalty)
    return table.astype(np.float32)


def choose_penalty(earlier: Sample, later: Sample, size: int) -> float:
    """The ridge penalty under which the later meetings are likeliest."""

    def loglik(penalty: float) -> float:
        eta = _offset(earlier, later) + _effects(earlier, size, penalty)[later.rows].sum(axis=1)
        etas = np.array([eta, np.full(len(eta), np.log(_THETA))])
        return float(NegativeBinomial().log_pmf(later.people, etas).value.sum())

    return max(PENALTIES, key=loglik)


def _offset(known: Sample, asked: Sample) -> Floats:
    return np.log(asked.scale * np.median(known.people / known.scale))


def _effects(sample: Sample, size: int, penalty: float) -> Floats:
    """Each key's term in a ridge NB regression, with a log link and the log scale as offset.

    There are too many terms to factorise, but one key's terms share no row, so Fisher scoring
    goes key by key, the widest first.
    """
    effects, mu = np.zeros(size), np.exp(_offset(sample, sample))
    keys = list(map(_own_rows, sample.rows.T[::-1]))
    weights, weighted_people = _THETA * sample.weights, _THETA * sample.weights * sample.people
    for first, rows in keys * _SWEEPS:
        spread = _THETA + mu
        information = np.bincount(rows, weights * mu / spread)
        score = np.bincount(rows, weighted_people / spread) - information
        own = effects[first : first + len(score)]
        step = ((score - penalty * own) / (information + penalty)).clip(-1, 1)
        step[information == 0] = step[0] = 0
        own += step
        mu *= np.exp(step)[rows]
    return effects


def _own_rows(rows: Ints) -> tuple[int, Ints]:
    """The row before a key's first, and its rows counted from there. Unseen stays 0."""
    first = int(rows[rows > 0].min(initial=rows.max() or 1)) - 1
    return first, (rows - first).clip(min=0)
