"""Rooms against hours: a page of rooms, and the blocks that are drawn for each."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import NamedTuple

from occupancy.campus.moments import start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.period import Period
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import DOUBTS
from occupancy.sensors.readings import COUNT_FRESH_SECONDS
from service.answers.agenda import Item, agenda
from service.answers.rooms import periods_of
from service.console.axis import Axis
from service.console.days import RoomNow, room_days, rooms_now
from service.console.formats import Formats, by_number
from service.console.words import BASES, STATES, state_of, warnings_of

ROOMS_A_PAGE = 60


class Block(NamedTuple):
    """A booking, a state or a run, as it is drawn on a track."""

    start: int
    end: int
    style: str
    """Its CSS classes."""
    label: str
    """Written on the block, where there is room."""
    description: str


class Track(NamedTuple):
    """One room's day."""

    states: list[Block]
    """Whenever the room is at full air, closed, fixed or raised."""
    bookings: list[Block]

    @property
    def description(self) -> str:
        blocks = sorted([*self.states, *self.bookings])
        return "; ".join(block.description for block in blocks)


class RoomTrack(NamedTuple):
    room: Room
    track: Track
    now: RoomNow | None
    """None on any day but today."""


class TimelinePage(NamedTuple):
    day: dt.date
    axis: Axis
    rows: list[RoomTrack]
    matches: int
    page: int
    pages: int

    @property
    def first(self) -> int:
        """The place of this page's first room among all that match."""
        return (self.page - 1) * ROOMS_A_PAGE + 1


def timeline(
    rooms: Iterable[Room], day: dt.date, page: int, now: int, snapshot: Snapshot
) -> TimelinePage:
    """One page of rooms, by building and number whatever their state."""
    campus = snapshot.planner.campus
    ordered = sorted(rooms, key=lambda room: (by_number(room.building), by_number(room.room_id)))
    pages = max(ceil(len(ordered) / ROOMS_A_PAGE), 1)
    page = min(max(page, 1), pages)
    shown = ordered[(page - 1) * ROOMS_A_PAGE : page * ROOMS_A_PAGE]
    planned = replace(snapshot, counts={})  # replaying every reading would be slow, and show little
    tracks = [track(room, day, planned) for room in shown]
    moments = _booked_moments(tracks)
    answers: Sequence[RoomNow | None] = [None] * len(shown)
    if Axis.whole_day(day, campus.zone).holds(now):
        answers = rooms_now(room_days(shown, day, snapshot), now, snapshot)
        moments += [now, now + 1]
        for its_track, answer in zip(tracks, answers, strict=True):
            if answer and answer.state == "raised":
                its_track.states.append(_raised_block(answer.period, now))
    rows = list(map(RoomTrack, shown, tracks, answers))
    return TimelinePage(day, Axis.around(day, campus, moments), rows, len(ordered), page, pages)


def track(room: Room, day: dt.date, snapshot: Snapshot) -> Track:
    campus, periods = snapshot.planner.campus, periods_of(room, day, snapshot)
    show = Formats.of(campus)
    items = agenda(room, day, snapshot)
    shown = [item for item in items if item.kind != "closed" and not item.is_repeat]
    states = _state_blocks(periods, day, campus.is_closed(day), show)
    return Track(list(states), [_booking_block(item, shown, day, show) for item in shown])


def _booked_moments(tracks: Iterable[Track]) -> list[int]:
    return [moment for each in tracks for block in each.bookings for moment in block[:2]]


def shared_axes(tracks: Mapping[dt.date, Track], campus: CampusSettings) -> dict[dt.date, Axis]:
    """For one room's days: the same hours on each, wide enough for every booking."""
    midnights = {day: start_of(day, campus.zone) for day in tracks}
    seconds = [at - midnights[day] for day in tracks for at in _booked_moments([tracks[day]])]
    return {day: Axis.around(day, campus, (midnights[day] + s for s in seconds)) for day in tracks}


def _state_blocks(
    periods: Sequence[Period], day: dt.date, is_closed_day: bool, show: Formats
) -> Iterator[Block]:
    alike = groupby(periods, lambda each: (state_of(each, is_closed_day), warnings_of(each)[:1]))
    for (state, causes), group in alike:
        if state in ("full", "closed", "fixed", "raised"):
            run = list(group)
            start, end = run[0].start, run[-1].end
            name = ": ".join([STATES[state], *(DOUBTS[code].heading for code in causes)])
            yield Block(start, end, state, STATES[state], f"{show.times(start, end, day)} {name}")


def _raised_block(period: Period, now: int) -> Block:
    description = f"{STATES['raised']} now: {BASES[period.forecast.basis]}"
    return Block(now - COUNT_FRESH_SECONDS, period.end, "raised", STATES["raised"], description)


def _booking_block(item: Item, others: Sequence[Item], day: dt.date, show: Formats) -> Block:
    """Bookings that overlap share the height of their track."""
    overlapping = [each for each in others if each.start < item.end and item.start < each.end]
    is_lower = len(overlapping) > 1 and overlapping[0] is not item
    marks = {
        "held": item.is_held,
        "set-aside": item.is_set_aside,
        "upper": len(overlapping) > 1 and not is_lower,
        "lower": is_lower,
    }
    style = " ".join([item.kind, *(name for name, applies in marks.items() if applies)])
    notes = ", held" * item.is_held + ", set aside by a closure" * item.is_set_aside
    times = show.times(item.start, item.end, day)
    description = f"{times} {item.name}, {item.size.lower()}{notes}"
    return Block(item.start, item.end, style, item.name, description)
