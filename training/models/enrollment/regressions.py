"""Fits the published RIT and SUNY regressions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from occupancy.arrays import Floats, Ints
from occupancy.campus.rooms import Room
from occupancy.meeting import Basis, Meeting
from occupancy.model.regressions import NUMBERS, Regression, RegressionStage, cell, variables
from occupancy.model.sizes import SizeClusters
from training.models.regression.design import INTERCEPT, Design, Observations
from training.models.regression.families import Family, NegativeBinomial
from training.models.regression.fitting import Fit, fit

_BY_SIZE = ("room_capacity", "size")
_BY_GROUP = (*_BY_SIZE, "level", "acad_group")
RIT_TERMS = (*_BY_GROUP, "time", "building", "acad_group:level", "acad_group:size")
SUNY_TERMS = (*_BY_SIZE, "weekly_hours", "campus")
MAX_CATEGORIES = 1000
"""A term with more is left out: solving would take minutes, and most would be seen once."""


class FittedRegression(NamedTuple):
    """A published regression as it is served, and the fit of its first, fullest stage."""

    regression: Regression
    fit: Fit


class _Term(NamedTuple):
    """One term of a regression: each meeting's category, and the number that multiplies it."""

    codes: Ints
    factors: Floats
    categories: list[str]
    is_baseline: list[bool]


class Study:
    """Meetings as variables, ready to be fitted with any terms."""

    def __init__(self, meetings: Sequence[Meeting], people: Floats, sizes: SizeClusters) -> None:
        self.meetings, self.people, self.sizes = meetings, people, sizes
        table = pd.DataFrame([variables(meeting, sizes) for meeting in meetings], dtype=object)
        self._numbers = {name: table[name].to_numpy(float) for name in NUMBERS}
        self._factors = {name: pd.factorize(table[name]) for name in table if name not in NUMBERS}

    @classmethod
    def of_meetings(cls, meetings: Sequence[Meeting], sizes: SizeClusters) -> "Study":
        return cls(meetings, np.array([meeting.enrollment for meeting in meetings], float), sizes)

    def _term(self, term: str) -> _Term | None:
        """Encodes a term, with each factor's commonest level as its baseline.

        Gives None where a variable never varies, or there are too many categories.
        """
        codes, factors = np.zeros(len(self.people), int), np.ones(len(self.people))
        names = [name for name in term.split(":") if name not in NUMBERS]
        for name in term.split(":"):
            own = self._numbers[name] if name in NUMBERS else self._factors[name][0]
            if np.ptp(own) == 0:
                return None
            if name in NUMBERS:
                factors = factors * own
            else:
                codes = codes * (own.max() + 1) + own
        _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
        if len(first) > MAX_CATEGORIES:
            return None
        is_baseline, levels = np.zeros(len(first), bool), {}
        for name in names:
            own, labels = self._factors[name]
            is_baseline |= own[first] == np.bincount(own).argmax()
            levels[name] = labels[own[first]].tolist()
        categories = [
            cell(":".join(names), {name: levels[name][at] for name in names})[0] if names else ""
            for at in range(len(first))
        ]
        return _Term(codes, factors, categories, is_baseline.tolist())

    def _terms(self, terms: Sequence[str]) -> dict[str, _Term]:
        return {name: term for name in terms if (term := self._term(name))}

    def fit(self, terms: Sequence[str], family: Family | None = None) -> Fit:
        n = len(self.people)
        names, owners, columns, values = [INTERCEPT], [INTERCEPT], [np.zeros(n, int)], [np.ones(n)]
        for name, term in self._terms(terms).items():
            kept = ~np.array(term.is_baseline)
            columns.append((len(names) + kept.cumsum() - 1)[term.codes])
            values.append(term.factors * kept[term.codes])
            names += [_column(name, c) for c, yes in zip(term.categories, kept, strict=True) if yes]
            owners += [name] * int(kept.sum())
        starts = np.arange(n + 1) * len(columns)
        matrix = sparse.csr_array(
            (np.ravel(values, "F"), np.ravel(columns, "F"), starts), (n, len(names))
        )
        matrix.eliminate_zeros()
        data = Observations.of(self.people, Design(matrix, names, owners))
        return fit(family or NegativeBinomial(), data)

    def regression(self, basis: Basis, *stages: Sequence[str]) -> FittedRegression:
        """Fits each stage's terms."""
        fits = [self.fit(terms) for terms in stages]
        most = {name: float(values.max()) for name, values in self._numbers.items()}
        served = Regression(basis, self.sizes, tuple(map(self._stage, stages, fits)), most)
        return FittedRegression(served, fits[0])

    def _stage(self, terms: Sequence[str], found: Fit) -> RegressionStage:
        values = dict(zip(found.data.count.names, found.params.tolist(), strict=False))
        effects = {
            name: {
                category: values.get(_column(name, category), 0.0) for category in term.categories
            }
            for name, term in self._terms(terms).items()
        }
        return RegressionStage(values[INTERCEPT], effects, found.theta)


def _column(term: str, category: str) -> str:
    return term if term in NUMBERS else f"{term}[{category}]"


def fit_rit(study: Study) -> FittedRegression:
    """Fits the RIT regression, of a meeting's enrolment."""
    return study.regression("class_profile", RIT_TERMS, _BY_GROUP, _BY_SIZE, _BY_SIZE[:1])


def fit_suny(rooms: Sequence[Room], sizes: SizeClusters) -> FittedRegression:
    """Fits the SUNY regression, on rooms that have an average enrolment."""
    meetings = [
        Meeting(r.room_capacity, campus=r.campus, weekly_hours=r.weekly_hours) for r in rooms
    ]
    study = Study(meetings, np.array([room.avg_enrollment for room in rooms]), sizes)
    return study.regression("room_profile", SUNY_TERMS, SUNY_TERMS[:3], _BY_SIZE, _BY_SIZE[:1])
