"""Size clusters: rooms grouped by their seats."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise


@dataclass(frozen=True)
class SizeClusters:
    """Clusters in rising order. `edges` lie between them, so there is one fewer than medoids."""

    medoids: tuple[float, ...]
    edges: tuple[float, ...]
    silhouette: float

    def of(self, seats: float) -> int:
        """The index of the cluster that holds a room of this size."""
        return bisect_left(self.edges, seats)

    @cached_property
    def labels(self) -> list[str]:
        """Each cluster's range in words, such as `26-60 seats`."""
        bounds = [0, *map(int, self.edges)]
        closed = [f"{low + 1}-{high} seats" for low, high in pairwise(bounds)]
        return [*closed, f"{bounds[-1] + 1}+ seats"]
