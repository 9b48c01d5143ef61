from dataclasses import astuple
from decimal import Decimal

import pytest

from training.models.evaluation.scores import score


def test_each_measure_matches_a_sum_worked_on_paper():
    # Uppers round up to 10, 20, 10 and give designs of 13, 26, 13; every seat gives 26 each.
    found = score([10, 10, 14], [9, 12, 8], [10, 19.2, 10], [20, 20, 20], 0.95, Decimal("1.3"))
    assert astuple(found) == pytest.approx((3, (0.5 + 3.8) / 3, 3, 2 / 3, 1 / 3, 52 / 60))


def test_the_design_headcount_is_worked_in_decimals():
    assert score([56], [50], [50], [50], 0.95, Decimal("1.1")).short == 1
