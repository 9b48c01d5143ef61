import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from training.models import forests

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.random((6000, 4)).astype(np.float32)
RATIOS = 0.3 + 0.5 * FEATURES[:, 0] + 0.3 * RANDOM.random(6000)
ONES = np.ones(6000)


def test_bitsets_find_the_leaves_that_scikit_learn_walks_to():
    edges, binned = forests._binned(FEATURES)
    grown = ExtraTreesRegressor(5, max_leaf_nodes=200, random_state=0).fit(binned, RATIOS)
    trees = forests._trees(grown.estimators_, edges)
    nodes = forests._in_words(np.flatnonzero(e.tree_.children_left < 0) for e in grown.estimators_)
    found = nodes[np.hstack(list(trees.leaves(FEATURES[:500])))]
    assert (grown.apply(binned[:500]) == found.T).all()


@pytest.mark.parametrize(("min_leaf", "rows_per_tree"), [(20, None), (10, 3000)])
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_the_forest_recovers_a_known_mean_and_quantile(level, min_leaf, rows_per_tree):
    forest = forests.grow_forest(FEATURES, RATIOS, RATIOS, ONES, ONES, min_leaf, 32, rows_per_tree)
    means, uppers = np.array(forest.predict(FEATURES[:300], [level] * 300)).T
    floor = 0.3 + 0.5 * FEATURES[:300, 0]
    assert np.abs(means - floor - 0.15).mean() < 0.02
    assert np.abs(uppers - floor - 0.3 * level).mean() < 0.04


def test_a_sample_has_the_size_asked_for_and_always_the_heaviest_rows():
    """By hand: the heaviest is certain, and the others share two places as 1:1:2:4."""
    weights = np.array([1.0, 100, 1, 2, 4])
    assert forests._sampling_chances(weights, 3) == pytest.approx([0.25, 1, 0.25, 0.5, 1])
    assert forests._sampling_chances(weights, 5).tolist() == [1] * 5


def test_rows_that_no_tree_was_split_on_still_raise_the_quantile():
    """A tenth of the classes are full, and far too unimportant to be sampled."""
    is_full = np.arange(6000) % 10 == 0
    ratios, importance = np.where(is_full, 1, 0.3), np.where(is_full, 1e-9, 1)
    forest = forests.grow_forest(FEATURES, ratios, ratios, importance, ONES, 20, 8, 3000)
    assert min(upper for _, upper in forest.predict(FEATURES[:50], [0.95] * 50)) > 0.99


def test_boosting_recovers_a_known_quantile():
    uppers = forests.boost_quantile(FEATURES, RATIOS, ONES, 0.9, 100).predict(FEATURES[:300])
    assert np.abs(uppers - (0.57 + 0.5 * FEATURES[:300, 0])).mean() < 0.02
