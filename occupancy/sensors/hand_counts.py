"""Sets each hand count beside what the room's counter read at that time."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from occupancy.campus.moments import on_the_clock
from occupancy.sensors.readings import (
    COUNT_FRESH_SECONDS,
    FOREVER,
    HAND,
    CountedMeeting,
    Series,
    of_the_room,
)

MIN_PEOPLE = 10
TOLERANCE = 0.25
_APART_SECONDS = 30 * 60
"""A hand count that another follows sooner is taken to be corrected by it."""


class Check(NamedTuple):
    """A hand count of at least `MIN_PEOPLE`, beside what the counter read then."""

    day: dt.date
    minute: int
    by_hand: int
    by_counter: int

    @property
    def agrees(self) -> bool:
        return abs(self.by_counter - self.by_hand) <= TOLERANCE * self.by_hand


def hand_and_counter(room_id: str, sensors: Sequence[Series]) -> tuple[Series, Series]:
    """A room's hand counts, and its counters together."""
    return (
        of_the_room(room_id, "headcount", (each for each in sensors if each.sensor == HAND)),
        of_the_room(room_id, "headcount", (each for each in sensors if each.sensor != HAND)),
    )


def checks_of(
    hand: Series, counter: Series, meetings: Sequence[CountedMeeting], zone: dt.tzinfo
) -> list[Check]:
    """One room's checks, in order of time, from its readings and its counted meetings."""
    spans = {each: each.span(zone) for each in meetings}
    counted = [(*span, each.headcount) for each, span in spans.items() if each.sensor != HAND]
    by_hand = [(sum(span) // 2, e.headcount) for e, span in spans.items() if e.sensor == HAND]
    by_hand = sorted([*by_hand, *zip(hand.at.tolist(), hand.values.tolist(), strict=True)])
    following = [*(at for at, _ in by_hand), FOREVER][1:]
    checks = []
    for (at, people), next_at in zip(by_hand, following, strict=True):
        clock, read = on_the_clock(at, zone), _read_at(at, counter, counted)
        if people >= MIN_PEOPLE and next_at - at >= _APART_SECONDS and read is not None:
            checks.append(Check(clock.date(), 60 * clock.hour + clock.minute, people, read))
    return checks


def _read_at(at: int, counter: Series, counted: Iterable[tuple[int, int, int]]) -> int | None:
    """The counter's nearest reading, or else its count of the meeting that was under way."""
    near = counter.between(at - COUNT_FRESH_SECONDS, at + COUNT_FRESH_SECONDS + 1)
    if len(near.at):
        return int(near.values[np.abs(near.at - at).argmin()])
    return next((people for start, end, people in counted if start <= at < end), None)
