"""Turns readings, which are instants, into stretches of time."""

from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Ints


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


def covered_seconds(starts: Ints, ends: Ints) -> int:
    """The length of stretches that may overlap, with no second counted twice."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    fresh_from = np.maximum(starts, np.append(starts[:1], reach[:-1]))
    return int((reach - fresh_from).clip(min=0).sum())
