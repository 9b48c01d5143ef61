"""Tree ensembles, laid out to answer in microseconds.

No tree is walked. Each feature is cut into bins, and for each bin one bit a leaf says whether the
leaf admits that bin. The AND over a row's bins leaves one bit set in each tree: the row's leaf.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.arrays import Floats, Ints

CERTAIN = 2**16 - 1
"""The stored value of a cumulative probability of 1."""
WORD_BITS = 64
_CHUNK_ROWS = 64  # so that their bits fit in the processor's cache
_ONE = np.uint64(1)


@dataclass(frozen=True)
class Trees:
    """The splits of several trees, as bit sets."""

    edges: Floats
    """A row for each feature: the upper edges of its bins. The last is infinite."""
    admits: Ints
    """A row for each feature and bin: 64-bit words of leaves, with no word shared by two trees."""
    count: int

    def leaves(self, features: Floats) -> Iterator[Ints]:
        """For some rows at a time, the bit of each tree's leaf (down) for each row (across)."""
        for start in range(0, len(features), _CHUNK_ROWS):
            bins = (features[start : start + _CHUNK_ROWS, :, None] <= self.edges).argmax(axis=2)
            rows = bins + self._first_bins
            words = np.bitwise_and.reduce(self.admits.take(rows.T, axis=0)).ravel()
            (with_leaf,) = words.nonzero()
            bit_in_word = np.bitwise_count(words[with_leaf] - _ONE)
            yield (self._first_bits[with_leaf] + bit_in_word).reshape(-1, self.count).T

    @cached_property
    def _first_bins(self) -> Ints:
        """Each feature's first row in `admits`."""
        return np.arange(0, self.edges.size, self.edges.shape[1])

    @cached_property
    def _first_bits(self) -> Ints:
        """Each word's first bit, repeated for each row of a chunk."""
        return np.tile(np.arange(self.admits.shape[1], dtype=np.int32) * WORD_BITS, _CHUNK_ROWS)


@dataclass(frozen=True)
class Forest:
    """A quantile regression forest (Meinshausen 2006)."""

    trees: Trees
    grid: tuple[float, ...]
    """Rising values of the response, from 0."""
    cdfs: Ints
    """A row for each leaf's bit: its cumulative distribution at each value of the grid."""

    def predict(self, features: Floats, levels: Sequence[float]) -> list[tuple[float, float]]:
        """Each row's mean, and its quantile at its own level."""
        found: list[tuple[float, float]] = []
        size = len(self.grid)
        for leaves in self.trees.leaves(features):
            summed = np.add.reduce(self.cdfs.take(leaves, axis=0), dtype=np.uint32)
            cdfs = summed.ravel().data
            for row, mean in enumerate(summed.dot(self._mean_weights).tolist()):
                cdf = cdfs[row * size : (row + 1) * size]
                found.append((mean, self._quantile(cdf, levels[len(found)])))
        return found

    def _quantile(self, cdf: Sequence[int], level: float) -> float:
        """Interpolates between the grid's values, in a distribution summed over the trees."""
        wanted = level * (CERTAIN * self.trees.count)
        above = bisect_left(cdf, wanted)
        overshoot = (cdf[above] - wanted) / (cdf[above] - cdf[above - 1])
        return self.grid[above] - overshoot * (self.grid[above] - self.grid[above - 1])

    @cached_property
    def _mean_weights(self) -> Floats:
        """Their dot product with a summed distribution is its mean."""
        middles = np.convolve(self.grid, (0.5, 0.5), "valid")
        return np.asarray(-np.diff(middles, prepend=0, append=0) / (CERTAIN * self.trees.count))


@dataclass(frozen=True)
class Boosted:
    """Gradient-boosted trees: the answer is the sum of the leaves' values."""

    trees: Trees
    values: Floats
    highest: float
    """The highest response that was seen. Sums of leaves could overshoot it."""

    def predict(self, features: Floats) -> list[float]:
        sums = (self.values[leaves].sum(axis=0) for leaves in self.trees.leaves(features))
        return [min(each, self.highest) for chunk in sums for each in chunk.tolist()]
