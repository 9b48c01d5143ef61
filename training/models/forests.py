"""Grows the trees that `occupancy.model.forest` serves. Their response is a ratio near 1."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import ExtraTreeRegressor

from occupancy.arrays import Flags, Floats, Ints
from occupancy.model.forest import CERTAIN, WORD_BITS, Boosted, Forest, Trees

BINS = 32
MAX_LEAVES = 256
_BOOSTED_STEPS = 10
"""The learning rate, summed over the trees."""
_BOOSTED_ROWS = 4000
"""Each boosted tree is grown on a fresh sample of so many rows."""
# Fine where classes lie, with a step of its own for those that are exactly full.
_GRID = np.unique(
    [0, 0.05, 0.9999, *np.arange(10, 125, 2) / 100, *np.geomspace(1.28, 4, 12), 6, 10]
)


def grow_forest(
    features: Floats,
    ratios: Floats,
    split_on: Floats,
    importance: Floats,
    weights: Floats,
    min_leaf: int,
    trees: int,
    rows_per_tree: int | None = None,
) -> Forest:
    """A forest of the distribution of `ratios`.

    Its leaves count each row by its weight. Its splits explain `split_on`, which may have several
    columns, and count each row by its weight times its `importance`. With more rows than
    `rows_per_tree`, each tree is split on a sample of about so many. Its leaves count them all.
    """
    edges, binned = _binned(features)
    grid = np.append(_GRID, max(ratios.max(), _GRID[-1] + 1))
    cells = np.searchsorted(grid, ratios - 1e-9).clip(min=1)
    chances = _sampling_chances(importance * weights, rows_per_tree or len(ratios))
    split_weights = importance * weights / chances

    def grow(seed: int) -> tuple[ExtraTreeRegressor, Ints]:
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
        tree = ExtraTreeRegressor(
            min_samples_leaf=min_leaf,
            max_features=0.5,
            max_leaf_nodes=MAX_LEAVES,
            random_state=seed,
        ).fit(binned[rows], split_on[rows], sample_weight=split_weights[rows], check_input=False)
        return tree, _leaf_cdfs(tree.tree_, binned, cells, weights, len(grid))

    # scikit-learn's own forest resets the process's warning filters in each of its threads. Those
    # race, and every later tree then prints a warning.
    seeds = np.random.RandomState(0).randint(np.iinfo(np.int32).max, size=trees)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        grown, cdfs = zip(*threads.map(grow, seeds.tolist()), strict=True)
    return Forest(_trees(grown, edges), tuple(grid.tolist()), _in_words(cdfs))


def _sampling_chances(weights: Floats, wanted: int) -> Floats:
    """Each row's chance of being among `wanted`: in proportion to its weight, and at most 1.

    The rows that matter most are then always there, and a weight over its chance is unbiased.
    """
    if len(weights) <= wanted:
        return np.ones(len(weights))
    heavier_rows = np.arange(len(weights))[::-1]
    factor = ((wanted - heavier_rows) / np.sort(weights).cumsum()).max()
    return np.asarray(np.minimum(factor * weights, 1))


def _leaf_cdfs(tree: Any, binned: Floats, cells: Ints, weights: Floats, grid_size: int) -> Ints:
    """For each leaf, the cumulative share of its rows in each cell of the grid."""
    is_leaf = tree.children_left < 0
    leaves = (is_leaf.cumsum() - 1)[tree.apply(binned)]
    counts = np.bincount(leaves * grid_size + cells, weights, is_leaf.sum() * grid_size)
    cumulative = counts.reshape(-1, grid_size).cumsum(axis=1)
    return np.asarray((CERTAIN * cumulative / cumulative[:, -1:]).round(), np.uint16)


def boost_quantile(
    features: Floats, ratios: Floats, weights: Floats, quantile: float, trees: int
) -> Boosted:
    """Boosted trees for one quantile of `ratios`. More trees take smaller, steadier steps."""
    from sklearn.ensemble import GradientBoostingRegressor  # only a fit with counts needs it

    edges, binned = _binned(features)
    grown = GradientBoostingRegressor(
        loss="quantile",
        alpha=quantile,
        n_estimators=trees,
        learning_rate=_BOOSTED_STEPS / trees,
        max_depth=4,
        min_samples_leaf=30,
        max_features=0.4,
        subsample=min(_BOOSTED_ROWS / len(ratios), 1.0),
        random_state=0,
    ).fit(binned, ratios, sample_weight=weights)
    estimators = grown.estimators_.ravel()
    values = [
        grown.learning_rate * e.tree_.value[e.tree_.children_left < 0, 0, 0] for e in estimators
    ]
    values[0] += grown.init_.constant_.item()
    return Boosted(_trees(estimators, edges), _in_words(values), float(ratios.max()))


def _binned(features: Floats) -> tuple[Floats, Floats]:
    """Each feature's edges, and the features as bin numbers."""
    edges = np.array([_edges(column) for column in np.sort(features.T)], np.float32)
    binned = list(map(np.searchsorted, edges, features.T))
    return edges, np.column_stack(binned).astype(np.float32)


def _in_words(leaves: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """Each tree's rows, one for each leaf, padded to a multiple of 64."""
    padded = (
        (each, np.zeros((-len(each) % WORD_BITS, *each.shape[1:]), each.dtype)) for each in leaves
    )
    return np.concatenate([part for pair in padded for part in pair])


def _trees(estimators: Sequence[Any], edges: Floats) -> Trees:
    """scikit-learn's trees as bit sets."""
    admitted = _in_words(_admitted(each.tree_) for each in estimators)
    words = np.ascontiguousarray(np.packbits(admitted.T, axis=1, bitorder="little")).view("<u8")
    return Trees(edges, words, len(estimators))


def _edges(ordered: Floats) -> Floats:
    """A feature's bin edges, from its values in rising order. Bins are narrowest in the tails."""
    values = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    shares = (1 - np.cos(np.linspace(0, np.pi, BINS + 1)[1:-1])) / 2
    at_shares = ordered[(shares * (len(ordered) - 1)).astype(int)]
    below = values if len(values) <= BINS else np.unique(at_shares)
    at = np.searchsorted(values, below[below < values[-1]])
    return np.pad((values[at] + values[at + 1]) / 2, (0, BINS - len(at)), constant_values=np.inf)


def _admitted(tree: Any) -> Flags:
    """For each leaf, which bins of each feature can reach it."""
    is_leaf = tree.children_left < 0
    lowest: Ints = np.zeros((tree.node_count, tree.n_features), np.int8)
    highest = np.full_like(lowest, BINS - 1)
    nodes = np.array([0])
    while len(nodes := nodes[~is_leaf[nodes]]):
        left, right = tree.children_left[nodes], tree.children_right[nodes]
        for children in (left, right):
            lowest[children], highest[children] = lowest[nodes], highest[nodes]
        last_left = tree.threshold[nodes].astype(int)
        highest[left, tree.feature[nodes]] = last_left
        lowest[right, tree.feature[nodes]] = last_left + 1
        nodes = np.concatenate([left, right])
    every = np.arange(BINS, dtype=np.int8)
    within = (lowest[is_leaf, :, None] <= every) & (every <= highest[is_leaf, :, None])
    return within.reshape(len(within), -1)
