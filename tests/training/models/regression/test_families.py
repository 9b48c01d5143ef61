from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.models.regression import diagnostics
from training.models.regression.comparison import best_fit, fit_families, segments
from training.models.regression.design import Design, Observations
from training.models.regression.families import FAMILIES, family_named
from training.models.regression.fitting import fit
from training.models.regression.solver import LikelihoodProblem

NAMES = [*FAMILIES, "latent_poisson_2"]
seeds = st.integers(0, 10_000)
TRUTH = {"count": [1.2, 0.4], "theta": [0.7], "zero": [-0.5, 0.6], "share": [0.3]}


def simulated(name, rows, seed):
    random, family = np.random.default_rng(seed), family_named(name)
    design = Design.of_numbers({"x": random.normal(size=rows)})
    params = np.concatenate([TRUTH[part] for part in family.parts])
    if name.startswith("latent"):
        params[2:4] = 2.8, -0.2
    shell = Observations.of(np.zeros(rows), design, zero=design, offset=random.normal(0, 0.2, rows))
    etas = LikelihoodProblem(family, shell).etas(params)
    cumulative = np.cumsum(list(islice(family.probabilities(etas), 200)), axis=0)
    y = (cumulative < random.random(rows)).sum(axis=0)
    return family, Observations.of(y, design, zero=design, offset=shell.offset), params


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8)
@given(seeds)
def test_analytic_derivatives_agree_with_numeric_ones(name, seed):
    family, data, params = simulated(name, 40, seed)
    weights, y = np.arange(40.0) % 3 + 1, data.y.clip(max=6)
    data = Observations(y, data.count, data.zero, weights, data.offset, censored=y == 6)
    problem = LikelihoodProblem(family, data)

    def slope(function):
        steps = np.eye(len(params)) * 1e-5
        ends = [[problem.log_probability(params + sign * s) for sign in (1, -1)] for s in steps]
        return np.array([(function(high) - function(low)) / 2e-5 for high, low in ends])

    rows = problem.log_probability(params)
    assert problem.score(rows) == pytest.approx(slope(lambda r: weights @ r.value), abs=1e-4)
    assert problem.information(rows) == pytest.approx(-slope(problem.score), abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=3)
@given(seeds)
def test_simulated_parameters_are_recovered(name, seed):
    family, data, truth = simulated(name, 4000, seed)
    found = fit(family, data)
    params, errors = found.params, np.sqrt(np.diag(found.covariance))
    if name.startswith("latent") and params[0] > params[2]:
        params = params[[2, 3, 0, 1, 4]] * [1, 1, 1, 1, -1]
    assert (np.abs(params - truth) < 4.5 * errors.max()).all()
    assert errors.max() < 0.2


@pytest.mark.parametrize("name", NAMES)
def test_pmf_cdf_and_moments_describe_one_distribution(name):
    family, data, params = simulated(name, 5, 1)
    etas = LikelihoodProblem(family, data).etas(params)
    chances = np.array(list(islice(family.probabilities(etas), 400)))
    counts = np.arange(400.0)
    assert chances[3] == pytest.approx(np.exp(family.log_pmf(np.full(5, 3.0), etas).value))
    assert chances[:5].sum(axis=0) == pytest.approx(family.cdf(np.full(5, 4.0), etas))
    assert counts @ chances == pytest.approx(family.mean(etas))
    assert counts**2 @ chances - (counts @ chances) ** 2 == pytest.approx(family.variance(etas))


# The published table of trips by 464 people: log-likelihood, BIC and chi-square p.
PUBLISHED = {
    "nb": (-1089.2522, 2190.7841, 0.0),
    "zinb": (-1067.2224, 2152.8645, 0.7868),
    "latent_poisson_1": (-1229.2838, 2464.7075, 0.0),
    "latent_poisson_2": (-1072.5437, 2163.5071, 0.0266),
    "latent_poisson_3": (-1065.5628, 2161.8250, 0.9886),
    "latent_poisson_4": (-1065.3431, 2173.6653, 0.9858),
}


def test_the_travellers_table_is_reproduced():
    people = np.array([83, 44, 47, 53, 55, 54, 41, 30, 21, 14, 22.0])
    data = Observations.of(np.arange(11), weights=people, censored=np.arange(11) == 10)
    fits = fit_families(data, list(PUBLISHED))
    for found, (loglik, bic, p) in zip(fits, PUBLISHED.values(), strict=True):
        assert (found.loglik, found.bic) == pytest.approx((loglik, bic), abs=0.002)
        assert diagnostics.chi_square(found).p == pytest.approx(p, abs=0.001)
    assert best_fit(fits).name == "zinb"
    assert np.ravel(segments(fits[3])) == pytest.approx([0.564, 0.292, 5.165, 0.708], abs=0.001)
    assert "a segment's rate is 0" in fits[5].boundaries


@pytest.mark.parametrize("name", ["nb", "zinb", "hurdle_nb", "truncated_nb"])
def test_underdispersed_counts_give_the_poisson_fit(name):
    y = np.random.default_rng(0).binomial(12, 0.6, 300) * (
        np.arange(300) % 5 > 0 if name != "nb" else 1
    )
    found = fit(family_named(name), Observations.of(y))
    assert found.theta is None
    assert found.converged
    assert "theta is infinite" in found.boundaries[0]


def test_the_dispersion_test_holds_its_level_at_low_means():
    random = np.random.default_rng(0)
    fits = [fit(FAMILIES["poisson"], Observations.of(random.poisson(0.4, 200))) for _ in range(300)]
    assert 0.02 < np.mean([diagnostics.dispersion(each).p < 0.05 for each in fits]) < 0.09


def test_quantile_residuals_tell_the_right_family_from_a_wrong_one():
    family, data, _ = simulated("zinb", 1500, 3)
    assert diagnostics.normality(fit(family, data)) > 0.05
    assert diagnostics.normality(fit(FAMILIES["poisson"], data)) < 1e-6
