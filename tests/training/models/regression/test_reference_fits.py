"""Expected values are R's (MASS, pscl, VGAM), from ../shared/reference."""

import json
import re
from functools import cache

import numpy as np
import pytest

from tests.shared_data import shared
from training.inputs.tables.opening import read_table
from training.models.regression import diagnostics, inference
from training.models.regression.families import family_named
from training.models.regression.fitting import fit
from training.models.regression.formula import observations

FULL = ("quine", "fish", "bioChemists", "RecreationDemand", "nb_data")
PLAIN = ("poisson", "nb")
OTHERS = ("zip", "zinb", "hurdle_poisson", "hurdle_nb", "zt_poisson", "zt_nb")
CASES = [(name, key) for name in FULL for key in PLAIN + OTHERS] + [
    (name, key) for name in ("ships", "quine_interactions") for key in PLAIN
]
IRREGULAR = {
    ("ships", "nb"): "theta is infinite",
    ("fish", "hurdle_nb"): "theta is 0",
    ("fish", "zt_nb"): "theta is 0",
    ("nb_data", "zinb"): "zero inflation is 0",
}


def reference(name):
    return json.loads(shared(f"reference/{name}.json").read_text())


@cache
def fitted(name, key):
    whole = reference(name)
    table = read_table(shared(f"reference/{whole['data']}"))
    table = table.query(whole["subset"]) if whole["subset"] else table
    data = observations(table, whole["models"][key]["formula"], "1", None)
    return fit(family_named(key.replace("zt_", "truncated_")), data)


def as_in_r(name):
    name = re.sub(r"\[T\.(.*?)\]", r"\1", name).replace("C(", "factor(")
    return name.replace("Intercept", "(Intercept)")


@pytest.mark.parametrize(("name", "key"), CASES)
def test_reaches_the_maximum_and_names_a_boundary(name, key):
    expected, found = reference(name)["models"][key], fitted(name, key)
    assert found.loglik == pytest.approx(expected["loglik"], abs=1e-6)
    assert found.n_params == expected["df"]
    assert found.bic == pytest.approx(expected["bic"], abs=1e-4)
    assert found.converged
    if (name, key) in IRREGULAR:
        assert IRREGULAR[name, key] in found.boundaries[0]
    else:
        assert not any("theta" in text for text in found.boundaries)


@pytest.mark.parametrize(("name", "key"), [case for case in CASES if case not in IRREGULAR])
def test_coefficients_errors_and_moments_match(name, key):
    expected, found = reference(name)["models"][key], fitted(name, key)
    for part, prefix in (("count", ""), ("zero", "zero_")):
        own = {as_in_r(c.name): c for c in inference.coefficients(found) if c.part == part}
        for field, theirs in (("estimate", "coef"), ("se", "se")):
            values = {term: getattr(each, field) for term, each in own.items()}
            assert values == pytest.approx(expected.get(prefix + theirs, {}), abs=1e-4, rel=1e-4)
    if "theta" in expected:
        assert found.theta == pytest.approx(expected["theta"], rel=1e-4)
        assert inference.theta_se(found) == pytest.approx(expected["se_theta"], rel=1e-4)
    first, etas, family = expected["first5"], found.etas[:, :5], found.family
    assert family.mean(etas) == pytest.approx(first["mean"], rel=1e-4)
    assert family.variance(etas) == pytest.approx(first["variance"], rel=1e-4)
    assert family.cdf(np.array(first["y"]), etas) == pytest.approx(first["cdf_hi"], abs=1e-5)
    assert family.quantile(0.95, etas).tolist() == first["q95"]
    assert diagnostics.dispersion(found).ratio == pytest.approx(expected["dispersion"], rel=1e-4)


@pytest.mark.parametrize("name", FULL)
def test_vuong_and_likelihood_ratio_match(name):
    for pair, expected in reference(name)["vuong"].items():
        found = inference.vuong(*(fitted(name, key) for key in pair.split("_vs_")))
        if expected["sd"] < 1e-4:
            assert found is None
        else:
            assert found == pytest.approx([expected[k] for k in ("raw", "aic", "bic")], abs=1e-3)
    expected = reference(name)["lr"]["zip_vs_zinb"]
    test = inference.likelihood_ratio(fitted(name, "zip"), fitted(name, "zinb"), on_boundary=True)
    assert test.statistic == pytest.approx(expected["statistic"], abs=1e-4)
    assert test.p == pytest.approx(expected["p_boundary"], rel=1e-3, abs=0)
