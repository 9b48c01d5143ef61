"""Turns readings, which are instants, into stretches of time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Ints

Stretches = tuple[Ints, Ints]
"""Starts, and ends."""


class Run(NamedTuple):
    """Chosen readings that follow each other without a break."""

    start: int
    end: int
    first: int
    worst: int
    """Positions among the readings."""
    readings: int


def reading_ends(at: Ints, longest: int, otherwise: int) -> Ints:
    """Each reading stands until the next, if that comes within `longest` seconds."""
    gaps = np.diff(at, append=at[-1:] + longest + 1)
    return at + np.where(gaps <= longest, gaps, otherwise)


def runs(at: Ints, ends: Ints, chosen: Flags, badness: Ints) -> list[Run]:
    picked = np.flatnonzero(chosen)
    if not len(picked):
        return []
    opens = np.append(True, at[picked[1:]] > ends[picked[:-1]])
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(picked))
    worst_first = np.lexsort((-badness[picked], np.cumsum(opens)))
    first, last, worst = picked[firsts], picked[firsts + sizes - 1], picked[worst_first[firsts]]
    columns = (at[first], ends[last], first, worst, sizes)
    return list(map(Run, *(column.tolist() for column in columns)))


def stretches(parts: Iterable[Stretches]) -> Stretches:
    """The same time, as stretches in order that neither overlap nor touch."""
    starts, ends = map(np.concatenate, zip(*map(_joined, parts), strict=True))
    return _joined((starts, ends))


def seconds_within(covered: Stretches, asked: Stretches) -> int:
    """How much of `asked` is `covered`. In neither do stretches overlap."""
    edges = np.column_stack(covered).ravel()
    if not len(edges):
        return 0
    so_far = np.append(0, np.repeat(np.cumsum(covered[1] - covered[0]), 2)[:-1])
    by_start, by_end = (np.interp(moments, edges, so_far) for moments in asked)
    return round(float(np.sum(by_end - by_start)))


def _joined(times: Stretches) -> Stretches:
    if not len(times[0]):
        return times
    order = np.argsort(times[0], kind="stable")
    starts, reach = times[0][order], np.maximum.accumulate(times[1][order])
    breaks = starts[1:] > reach[:-1]
    return starts[np.append(True, breaks)], reach[np.append(breaks, True)]
