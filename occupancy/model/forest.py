"""A quantile regression forest (Meinshausen 2006), laid out to answer in microseconds.

No tree is walked. For each bin of each feature, one bit a leaf says whether the leaf admits that
bin. The AND over a row's bins leaves one bit in each tree: the row's leaves.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.arrays import Floats, Ints

WHOLE = 2**16 - 1
"""The stored value of a cumulative probability of 1."""
_CHUNK = 32  # rows whose bits fit in the processor's cache


def bins(features: Floats, edges: Floats) -> Ints:
    return np.add.reduce(features[:, :, None] > edges, axis=2)


@dataclass(frozen=True)
class Forest:
    edges: Floats
    """Between the bins of each feature."""
    admits: Ints
    """A row for each feature and bin: 64-bit words of leaves, with no word shared by two trees."""
    grid: Floats
    """Rising values of the response, from 0."""
    cdfs: Ints
    """A row for each leaf's bit: its distribution at each value of the grid."""
    trees: int

    @cached_property
    def _first_bins(self) -> Ints:
        features, edges = self.edges.shape
        return np.arange(features) * (edges + 1)

    @cached_property
    def _middles(self) -> Floats:
        """Weights that turn a cdf into its mean."""
        middles = (self.grid[1:] + self.grid[:-1]) / 2
        return -np.diff(middles, prepend=0, append=0) / (WHOLE * self.trees)

    @cached_property
    def _points(self) -> list[float]:
        return list(map(float, self.grid))

    def predict(self, features: Floats, levels: Sequence[float]) -> list[tuple[float, float]]:
        """Each row's mean, and its quantile at its own level."""
        found, words, points = [], self.admits.shape[1], self._points
        for start in range(0, len(features), _CHUNK):
            rows = bins(features[start : start + _CHUNK], self.edges) + self._first_bins
            bits = np.bitwise_and.reduce(self.admits.take(rows, axis=0), axis=1).ravel()
            (at,) = bits.nonzero()
            leaves = at % words * 64 + np.bitwise_count(bits[at] - 1)
            cdfs = self.cdfs.take(leaves.reshape(-1, self.trees).T, axis=0)
            summed = np.add.reduce(cdfs, axis=0, dtype=np.uint32)
            means = (summed @ self._middles).tolist()
            for row, (cdf, mean) in enumerate(zip(summed.tolist(), means, strict=True), start):
                wanted = levels[row] * cdf[-1]
                high = bisect_left(cdf, wanted)
                beyond = (cdf[high] - wanted) / (cdf[high] - cdf[high - 1])
                found.append((mean, points[high] - beyond * (points[high] - points[high - 1])))
        return found
