"""Turns readings, which are instants, into stretches of time."""

from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from occupancy.arrays import Flags, Ints

Record = TypeVar("Record")
Stretches = tuple[Ints, Ints]
"""Starts, and ends."""


class Runs(NamedTuple):
    """Unbroken runs of chosen readings, as arrays with an item for each run."""

    starts: Ints
    ends: Ints
    first: Ints
    worst: Ints
    """The positions, among all readings, of each run's first and worst."""
    readings: Ints
    """How many each run has."""


def reading_ends(at: Ints, longest: int, otherwise: int) -> Ints:
    """When each reading stops standing for its room.

    That is at the next, if it comes within `longest` seconds, or else after `otherwise`.
    """
    gaps = np.diff(at, append=at[-1:] + longest + 1)
    return at + np.where(gaps <= longest, gaps, otherwise)


def runs(at: Ints, ends: Ints, chosen: Flags, badness: Ints) -> Runs:
    """Join the `chosen` readings into runs, each with the reading of greatest `badness`."""
    picked = np.flatnonzero(chosen)
    opens = np.ones(len(picked), bool)
    opens[1:] = at[picked[1:]] > ends[picked[:-1]]
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(picked))
    worst_first = np.lexsort((-badness[picked], np.cumsum(opens)))
    first, last, worst = picked[firsts], picked[firsts + sizes - 1], picked[worst_first[firsts]]
    return Runs(at[first], ends[last], first, worst, sizes)


def records(record: Callable[..., Record], room_id: str, *columns: NDArray[Any]) -> list[Record]:
    """A record for each row of a room's columns."""
    return list(map(record, repeat(room_id), *(column.tolist() for column in columns)))


def stretches(parts: Iterable[Stretches]) -> Stretches:
    """The union of some stretches: in order, and neither overlapping nor touching."""
    starts, ends = map(np.concatenate, zip(*map(_joined, parts), strict=True))
    return _joined((starts, ends))


def seconds_within(covered: Stretches, asked: Stretches) -> Ints:
    """For each `asked` stretch, its seconds within `covered`, a result of `stretches`."""
    edges = np.column_stack(covered).ravel()
    if not len(edges):
        return np.zeros(len(asked[0]), np.int64)
    so_far = np.append(0, np.repeat(np.cumsum(covered[1] - covered[0]), 2)[:-1])
    by_start, by_end = (np.interp(moments, edges, so_far) for moments in asked)
    return np.array(np.rint(by_end - by_start), np.int64)


def _joined(times: Stretches) -> Stretches:
    if not len(times[0]):
        return times
    order = np.argsort(times[0], kind="stable")
    starts, reach = times[0][order], np.maximum.accumulate(times[1][order])
    breaks = starts[1:] > reach[:-1]
    return starts[np.append(True, breaks)], reach[np.append(breaks, True)]
