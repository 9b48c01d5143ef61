"""The ways in which a people counter fails.

Each gives what the counter reads, from the weeks since the fault began, the minute of the day and
the people present.
"""

import zlib

DRIFT_WEEKS = 6


def flickers(weeks, minute, people):
    return zlib.crc32(f"{weeks} {minute}".encode()) // 7 % 2


def sticks_from_noon(weeks, minute, people):
    return 2 if minute >= 12 * 60 else people


def drifts_to_zero(weeks, minute, people):
    return round(people * max(1 - weeks / DRIFT_WEEKS, 0))


def counts_half(weeks, minute, people):
    return round(people / 2)


def senses_motion(weeks, minute, people):
    return min(people, 1)


MAX_SHORT = {
    flickers: 0.02,
    sticks_from_noon: 0.02,
    drifts_to_zero: 0.05,
    counts_half: 0.02,
    senses_motion: 0.02,
}
"""The share of a room's classes that each fault may leave short, from a week after it begins."""


def between(fault, first_week, last_week=float("inf")):
    """A counter that has a fault for a while. It takes the weeks since the term began."""

    def counter(weeks, minute, people):
        is_faulty = first_week <= weeks < last_week
        return fault(weeks - first_week, minute, people) if is_faulty else people

    return counter
