"""Tree ensembles, laid out to answer in microseconds.

No tree is walked. For each bin of each feature, one bit a leaf says whether the leaf admits that
bin. The AND over a row's bins leaves one bit in each tree: the row's leaves.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.arrays import Floats, Ints

WHOLE = 2**16 - 1
"""The stored value of a cumulative probability of 1."""
_CHUNK = 64  # rows whose bits fit in the processor's cache
_ONE = np.uint64(1)


def bins(features: Floats, edges: Floats) -> Ints:
    """How many of its feature's edges each value is above. The last edge is infinite."""
    above: Ints = (features[:, :, None] <= edges).argmax(axis=2)
    return above


@dataclass(frozen=True)
class Trees:
    edges: Floats
    admits: Ints
    """A row for each feature and bin: 64-bit words of leaves, with no word shared by two trees."""
    count: int

    @cached_property
    def _first_bins(self) -> Ints:
        return np.arange(0, self.edges.size, self.edges.shape[1])

    @cached_property
    def _first_bits(self) -> Ints:
        return np.tile(np.arange(self.admits.shape[1], dtype=np.int32) * 64, _CHUNK)

    def leaves(self, features: Floats) -> Iterator[Ints]:
        """For some rows at a time, the bit of each tree's leaf (down) for each row (across)."""
        for start in range(0, len(features), _CHUNK):
            rows = bins(features[start : start + _CHUNK], self.edges) + self._first_bins
            bits = np.bitwise_and.reduce(self.admits.take(rows.T, axis=0)).ravel()
            (at,) = bits.nonzero()
            yield (
                (self._first_bits[at] + np.bitwise_count(bits[at] - _ONE)).reshape(-1, self.count).T
            )


@dataclass(frozen=True)
class Forest:
    """A quantile regression forest (Meinshausen 2006)."""

    trees: Trees
    grid: tuple[float, ...]
    """Rising values of the response, from 0."""
    cdfs: Ints
    """A row for each leaf's bit: its distribution at each value of the grid."""

    @cached_property
    def _to_mean(self) -> Floats:
        middles = np.convolve(self.grid, (0.5, 0.5), "valid")
        return np.asarray(-np.diff(middles, prepend=0, append=0) / (WHOLE * self.trees.count))

    def predict(self, features: Floats, levels: Sequence[float]) -> list[tuple[float, float]]:
        """Each row's mean, and its quantile at its own level."""
        found: list[tuple[float, float]] = []
        grid, size, whole = self.grid, len(self.grid), WHOLE * self.trees.count
        for leaves in self.trees.leaves(features):
            summed = np.add.reduce(self.cdfs.take(leaves, axis=0), dtype=np.uint32)
            cdfs = summed.ravel().data
            for row, mean in enumerate(summed.dot(self._to_mean).tolist()):
                wanted = levels[len(found)] * whole
                at = bisect_left(cdfs, wanted, row * size, (row + 1) * size)
                beyond, high = (cdfs[at] - wanted) / (cdfs[at] - cdfs[at - 1]), at % size
                found.append((mean, grid[high] - beyond * (grid[high] - grid[high - 1])))
        return found


@dataclass(frozen=True)
class Boosted:
    """Gradient-boosted trees: the answer is the sum of the leaves' values."""

    trees: Trees
    values: Floats
    highest: float
    """Of the response. Sums of leaves can overshoot anything that was seen."""

    def predict(self, features: Floats) -> list[float]:
        sums = (self.values[leaves].sum(axis=0) for leaves in self.trees.leaves(features))
        return [min(each, self.highest) for chunk in sums for each in chunk.tolist()]
