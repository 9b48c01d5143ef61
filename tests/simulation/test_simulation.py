"""A quick set of histories. `python -m benchmarks histories` runs a thousand."""

import ast
from pathlib import Path

import pytest

from tests.simulation import history


@pytest.mark.parametrize("seed", range(12))
def test_a_history_has_no_finding(seed, tmp_path):
    lived = history.run(seed, tmp_path)
    assert lived.findings == []
    assert lived.probes > 100
    assert bool(lived.design_probes) == bool(lived.campus.trial_seed)


@pytest.mark.parametrize("name", ["campus.py", "oracle.py", "sensors.py"])
def test_the_truth_and_the_oracle_import_nothing_of_the_product(name):
    nodes = ast.walk(ast.parse(Path(__file__).with_name(name).read_text()))
    imported = [
        ast.unparse(n).split()[1] for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    assert [n for n in imported if n.split(".")[0] in ("occupancy", "service", "training")] == []
