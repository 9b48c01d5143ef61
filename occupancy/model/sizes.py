"""Size clusters: rooms grouped by their seats."""

from bisect import bisect_left
from dataclasses import dataclass


@dataclass(frozen=True)
class SizeClusters:
    """Clusters in rising order. `edges` lie between them, so there is one fewer than medoids."""

    medoids: tuple[float, ...]
    edges: tuple[float, ...]
    silhouette: float

    def of(self, seats: float) -> int:
        """The index of the cluster that holds a room of this size."""
        return bisect_left(self.edges, seats)

    def label(self, index: int) -> str:
        """A cluster's range in words, such as `26-60 seats`."""
        fewest = int(self.edges[index - 1]) + 1 if index else 1
        if index == len(self.edges):
            return f"{fewest}+ seats"
        return f"{fewest}-{int(self.edges[index])} seats"
