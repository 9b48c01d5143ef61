"""Offsets, and the statsmodels model. Expected values come from statsmodels' own Poisson GLM."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from occupancy.errors import BadInput
from training.models.regression.comparison import fit_families
from training.models.regression.formula import observations
from training.models.regression.inference import coefficients
from training.models.regression.statsmodels_model import CountModel


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(1)
    x, t = random.uniform(0, 1, 200), random.uniform(1, 9, 200)
    columns = {"y": random.poisson(t * np.exp(0.5 + x)), "x": x, "t": t, "open hours": t}
    return pd.DataFrame(columns | {"g": ["a", "b"] * 100})


@pytest.mark.parametrize(
    ("formula", "has_intercept"),
    [
        ("y ~ 0 + x + offset(log(t))", False),
        ("y ~ x - 1 + offset(log(t))", False),
        ("y ~ offset(log(t)) + x + 0", False),
        ("y ~ x + offset(log(`open hours`))", True),
        ("y ~ x + offset(log(t) / 4) + offset(log(((t))) * 0.75)", True),
    ],
)
def test_an_offset_neither_adds_nor_removes_the_intercept(table, formula, has_intercept):
    (found,) = fit_families(observations(table, formula, "1", None), ["poisson"])
    design = sm.add_constant(table[["x"]]) if has_intercept else table[["x"]]
    expected = sm.GLM(table["y"], design, sm.families.Poisson(), offset=np.log(table["t"])).fit()
    assert [each.estimate for each in coefficients(found)] == pytest.approx(list(expected.params))
    assert [each.se for each in coefficients(found)] == pytest.approx(list(expected.bse), rel=1e-4)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x:offset(t)", "is not an offset"),
        ("y ~ offset(t):x", "is not an offset"),
        ("y ~ x + offset(g)", "is not an offset"),
        ("y ~ 0 + offset(t)", "only an offset"),
        ("y ~ x | offset(t)", "Only the count part"),
    ],
)
def test_a_misplaced_offset_is_refused(table, formula, message):
    with pytest.raises(BadInput, match=message):
        observations(table, formula, "1", None)


def test_statsmodels_own_optimiser_finds_our_maximum_and_errors(table):
    (ours,) = fit_families(observations(table, "y ~ x + g", "1", None), ["nb"])
    theirs = CountModel(ours.problem).fit(ours.params + 0.1, method="newton", disp=False)
    assert theirs.llf == pytest.approx(ours.loglik)
    assert list(theirs.bse) == pytest.approx([each.se for each in coefficients(ours)], rel=1e-4)
