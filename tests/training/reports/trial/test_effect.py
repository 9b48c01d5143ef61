"""What a trial finds of a saving that was laid on real meters."""

import numpy as np
import pandas as pd
import pytest

from tests import meter_terms
from training.reports.trial.effect import compare, together, weeks_needed


@pytest.fixture(scope="module")
def terms():
    return meter_terms.terms()


@pytest.mark.parametrize("how", ["flat", "by the weather"])
def test_a_saving_is_found_within_its_interval(terms, how):
    found = meter_terms.scores(terms, how, seeds=4)
    assert found.median_error <= 0.015
    assert 0.87 <= found.covered <= 0.95


def test_without_a_saving_one_is_seldom_shown(terms):
    assert meter_terms.scores(terms, "none", seeds=4).shown <= 0.07


def test_the_weeks_needed_show_a_saving_four_times_in_five():
    random, shown, no_weather = np.random.default_rng(0), [], pd.Series(dtype=float)

    def effect(weeks, seed, saving):
        lot = meter_terms.lots("A", pd.Timestamp(2025, 1, 6).date(), seed, weeks)
        return compare(
            random.normal(100, 12, len(lot)) * (1 - saving * lot), lot, no_weather
        ).effect

    for seed in range(100):
        shown.append(effect(weeks_needed(effect(16, seed, 0), 16, 0.05), seed, 0.05).is_shown)
    assert 0.7 <= np.mean(shown) <= 0.92


def test_buildings_together_have_a_narrower_interval_than_their_sum(terms):
    effects = [meter_terms.mock_trial(term, "flat", 0)[1] for term in terms[:5]]
    whole = together(effects)
    assert whole.saved == pytest.approx(sum(each.saved for each in effects))
    assert max(e.margin for e in effects) < whole.margin < sum(e.margin for e in effects)
