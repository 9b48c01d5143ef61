"""A published regression's tests and rate ratios, with what each is measured against."""

from math import exp
from typing import NamedTuple

from occupancy.model.regressions import NUMBERS, Regression
from training.models.evaluation.printing import TextTable
from training.models.regression import inference
from training.models.regression.design import INTERCEPT
from training.models.regression.fitting import Fit
from training.reports.model.procedure import figure, p_value

_STEP = 10
_STEPS = {"room_capacity": "per 10 more seats", "weekly_hours": "per 10 more hours a week"}
_MAX_DIGITS = 6
_MAX_LOG = 20


class Coefficients(NamedTuple):
    rows: int
    theta: str
    references: dict[str, str]
    """The reference level of each factor."""
    aliased: int
    tests: TextTable
    ratios: TextTable


def coefficients(regression: Regression, found: Fit) -> Coefficients:
    tests = [
        (term, figure(test.statistic, 1), str(test.df), p_value(test.p))
        for term, test in inference.wald_tests(found).items()
    ]
    ratios = [_ratio_row(each) for each in inference.coefficients(found) if each.part == "count"]
    return Coefficients(
        rows=int(found.n),
        theta=figure(found.theta) if found.theta else "infinite, so the fit is Poisson",
        references=_references(regression, found),
        aliased=len(found.data.count.aliased),
        tests=TextTable("Wald tests", ("Term", "Chi-square", "Degrees of freedom", "p"), tests),
        ratios=TextTable("Rate ratios", ("Term", "Rate ratio", "95% from", "to", "p"), ratios),
    )


def _references(regression: Regression, found: Fit) -> dict[str, str]:
    """Each factor's reference level, which is the one that has no column."""
    columns = {*found.data.count.names, *found.data.count.aliased}
    return {
        term: level or "not given"
        for term, levels in regression.stages[0].effects.items()
        if ":" not in term and term not in NUMBERS
        for level in levels
        if f"{term}[{level}]" not in columns
    }


def _ratio_row(coefficient: inference.Coefficient) -> tuple[str, ...]:
    """A rate ratio's cells, with as many decimals as tell it from its interval's ends."""
    name, step = coefficient.name.replace("[]", "[not given]"), 1
    if name in _STEPS:
        name, step = f"{name}, {_STEPS[name]}", _STEP
    elif name == INTERCEPT:
        name = "Intercept: the mean at the reference levels, with every number at 0"
    logs = (step * each for each in (coefficient.estimate, coefficient.low, coefficient.high))
    ratios = [exp(each) if each < _MAX_LOG else None for each in logs]
    for digits in range(2, _MAX_DIGITS + 1):
        cells = [figure(each, digits) for each in ratios]
        if len(set(cells)) == len(cells):
            break
    return (name, *cells, p_value(coefficient.p))
