"""Exact k-medoids of room sizes, by dynamic programming over the distinct values."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.meeting import Meeting
from occupancy.model.sizes import SizeClusters

MAX_CHOSEN = 6
_MAX_DISTINCT = 2000


def cluster_rooms(meetings: Iterable[Meeting], k: int | None) -> SizeClusters:
    """Clusters the meetings' rooms, each counted once. A meeting with no room stands for one."""
    rooms = {m.room_id or at: m.room_capacity for at, m in enumerate(meetings)}
    return size_clusters(np.array(list(rooms.values()), float), k)


def size_clusters(seats: Floats, k: int | None = None) -> SizeClusters:
    """Makes `k` clusters, or else the number from 2 to 6 that has the best silhouette."""
    if len(np.unique(seats)) > _MAX_DISTINCT:  # no campus has so many sizes; keep memory bounded
        seats = np.exp(np.log(seats).round(2)).round()
    values, counts = np.unique(seats, return_counts=True)
    found = list(islice(_partitions(values, counts), k or MAX_CHOSEN))
    return found[-1] if k else max(found[1:] or found, key=lambda each: each.silhouette)


def _partitions(values: Floats, counts: Ints) -> Iterator[SizeClusters]:
    """The best one cluster, the best two, and so on."""
    rooms, seats = (np.concatenate([[0], np.cumsum(each)]) for each in (counts, counts * values))
    first, past = np.triu_indices(len(values) + 1, 1)

    def medoid(first: Ints, past: Ints) -> Ints:
        return np.asarray(np.searchsorted(rooms, (rooms[first] + rooms[past]) / 2) - 1)

    at = medoid(first, past)
    cost = np.full((len(values) + 1,) * 2, np.inf)
    cost[first, past] = (seats[past] + seats[first] - 2 * seats[at]) - values[at] * (
        rooms[past] + rooms[first] - 2 * rooms[at]
    )
    best, splits = cost[0], list[Ints]()
    for _ in values:
        bounds = [len(values)]
        for split in reversed(splits):
            bounds.insert(0, split[bounds[0]])
        ends = np.array([0, *bounds])
        yield SizeClusters(
            medoids=tuple(values[medoid(ends[:-1], ends[1:])].tolist()),
            edges=tuple(((values[ends[1:-1] - 1] + values[ends[1:-1]]) / 2).tolist()),
            silhouette=_silhouette(values, counts, ends),
        )
        options = best[:, None] + cost
        splits.append(options.argmin(axis=0))
        best = options.min(axis=0)


def _silhouette(values: Floats, counts: Ints, ends: Ints) -> float:
    if len(ends) == 2:
        return 0.0
    spans = [slice(*pair) for pair in pairwise(ends)]
    sums = np.array([np.abs(values[:, None] - values[span]) @ counts[span] for span in spans])
    sizes = np.array([counts[span].sum() for span in spans])
    own, every = np.repeat(np.arange(len(spans)), np.diff(ends)), np.arange(len(values))
    within = sums[own, every] / np.maximum(sizes[own] - 1, 1)
    sums[own, every] = np.inf
    between = (sums / sizes[:, None]).min(axis=0)
    widths = (between - within) / np.maximum(within, between) * (sizes[own] > 1)
    return float(np.average(widths, weights=counts))
