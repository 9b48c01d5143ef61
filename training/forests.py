"""Grows the forest that `occupancy.model.forest` serves. Its response is a ratio near 1."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from occupancy.arrays import Flags, Floats, Ints
from occupancy.model.forest import WHOLE, Forest, bins

BINS = 32
MOST_LEAVES = 256
# Fine where classes lie, with a step of its own for those that are exactly full.
_GRID = np.unique(
    [0, 0.05, 0.9999, *np.arange(10, 125, 2) / 100, *np.geomspace(1.28, 4, 12), 6, 10]
)


def grow_forest(
    features: Floats,
    ratios: Floats,
    split_on: Floats,
    importance: Floats,
    recency: Floats,
    least_leaf: int,
    trees: int,
) -> Forest:
    """Trees split to explain `split_on`, by `importance`. Leaves count rows by `recency`."""
    edges = np.array([_edges(column) for column in features.T], np.float32)
    binned = bins(features, edges).astype(np.float32)
    grown = ExtraTreesRegressor(
        trees,
        min_samples_leaf=least_leaf,
        max_features=0.5,
        max_leaf_nodes=MOST_LEAVES,
        random_state=0,
        n_jobs=-1,
    ).fit(binned, split_on, sample_weight=importance * recency)
    grid = np.append(_GRID, max(ratios.max(), _GRID[-1] + 1))
    cells = np.searchsorted(grid, ratios - 1e-9).clip(min=1)
    admits, cdfs = [], []
    for estimator in grown.estimators_:
        tree = estimator.tree_
        is_leaf = tree.children_left < 0
        slots = -(-is_leaf.sum() // 64) * 64
        leaves = (is_leaf.cumsum() - 1)[tree.apply(binned)]
        counts = np.bincount(leaves * len(grid) + cells, recency, slots * len(grid))
        cumulative = counts.reshape(slots, -1).cumsum(axis=1)
        cdfs.append((WHOLE * cumulative / cumulative[:, -1:].clip(min=1e-30)).round())
        admitted = _admitted(tree, is_leaf)
        admitted = np.pad(admitted, ((0, 0), (0, slots - admitted.shape[1])))
        admits.append(np.packbits(admitted, axis=1, bitorder="little"))
    words = np.ascontiguousarray(np.hstack(admits)).view("<u8")
    return Forest(edges, words, grid, np.vstack(cdfs).astype(np.uint16), trees)


def _edges(column: Floats) -> Floats:
    """Between values, at even shares of the rows and closer in the tails."""
    values = np.unique(column)
    shares = (1 - np.cos(np.linspace(0, np.pi, BINS + 1)[1:-1])) / 2
    below = (
        values if len(values) <= BINS else np.unique(np.quantile(column, shares, method="lower"))
    )
    at = np.searchsorted(values, below[below < values[-1]])
    return np.pad(
        (values[at] + values[at + 1]) / 2, (0, BINS - 1 - len(at)), constant_values=np.inf
    )


def _admitted(tree: Any, is_leaf: Flags) -> Flags:
    """For each feature and bin, which leaves it can reach."""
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
    every = np.arange(BINS, dtype=np.int8)[:, None]
    within = (lowest[is_leaf].T[:, None] <= every) & (every <= highest[is_leaf].T[:, None])
    return np.asarray(within.reshape(tree.n_features * BINS, -1))
