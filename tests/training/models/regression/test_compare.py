"""`roomcast compare`. The trips of 464 people and their fits are published ones."""

import json

import pytest

from occupancy.errors import BadInput
from tests.running import run
from training.inputs.tables.opening import read_table
from training.models.regression.comparison import fit_families
from training.models.regression.formula import observations

PEOPLE = (83, 44, 47, 53, 55, 54, 41, 30, 21, 14, 22)
TRIPS = "Trips last year\n\ntrips;people\n" + "".join(
    f"{trips}{'+' * (trips == 10)};{people}\n" for trips, people in enumerate(PEOPLE)
)


def test_a_censored_weighted_table_is_ranked_as_text_and_as_json(tmp_path):
    (tmp_path / "trips.csv").write_text(TRIPS)
    command = ("compare", tmp_path / "trips.csv", "--formula", "trips ~ 1", "--weights", "people")
    assert run(*command).stdout.endswith("Best by BIC: zinb\n")
    found = json.loads(run(*command, "--families", "poisson,nb", "--json").stdout)
    poisson, nb = found["models"]
    assert (found["best"], poisson["theta"], nb["n_params"], nb["converged"]) == (
        "nb",
        None,
        2,
        True,
    )
    assert (nb["theta"], nb["bic"]) == pytest.approx((1.7907, 2190.7841), abs=0.002)


@pytest.mark.parametrize(
    ("text", "formula", "message"),
    [
        ("y,x\n1,1\n-2,2\n3,3", "y ~ x", 'Row 3: "y" is negative'),
        ("y,x\n0,1\n0,2\n0,3\n0,4\n0,5", "y ~ x", "Every count is zero"),
        ("y,size\n1,1\n2,2\n3,3", "y ~ sise", "Did you mean size"),
        ("y,x\n1,a\n2,b\n3,c", "y ~ x", "more parameters"),
        ("y,x\n1,1\n2,\n3,3", "y ~ x", 'Row 3: "x" is empty'),
        ("y,x\n1,1\n2,2", "y", "Write the formula"),
    ],
)
def test_bad_input_names_the_cause(tmp_path, text, formula, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        fit_families(observations(read_table(tmp_path / "table.csv"), formula, "1", None), [])
