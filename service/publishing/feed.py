"""The answers of every subject, worked out again whenever one may have changed."""

import asyncio
import datetime as dt
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from service.answers import full_room, room_forecast
from service.publishing.subjects import Subject, subjects
from service.state.live import POLL_SECONDS, LiveState
from service.totals import flat_total, full_total

HEARTBEAT_SECONDS = 10
_TURN_SECONDS = 0.01
_REMOVED = "room_removed"

AnyAnswer = Mapping[str, Any]
"""A room's answer, or a total."""
Item = TypeVar("Item")


@dataclass(frozen=True)
class Round:
    """Every answer at one moment."""

    at: int
    subjects: list[Subject]
    """The same list from round to round, until the timetable changes."""
    answers: dict[int, AnyAnswer]
    """By subject number."""
    unknown_room: AnyAnswer
    """For a room of which nothing is known any more: the largest room, full and not valid."""
    unknown_total: AnyAnswer
    """Likewise, the largest building."""

    def answer(self, subject: Subject) -> AnyAnswer:
        if subject.number in self.answers:
            return self.answers[subject.number]
        if subject.kind == "room":
            return {**self.unknown_room, "room_id": subject.name}
        return {**self.unknown_total, "name": subject.name}


async def rounds(live: LiveState) -> AsyncIterator[Round]:
    """A round at least once a heartbeat, from the time that there are rooms."""
    feed, shown, due = Feed(), None, 0.0
    answered = 0
    while True:
        snapshot, now = live.snapshot, int(live.clock())
        is_due = snapshot is not shown or not answered <= now < due  # the clock may be set back
        if snapshot.planner.timetable.rooms and is_due:
            latest = await feed.round(now, snapshot)
            shown, answered, due = snapshot, now, _next_change(latest)
            yield latest
        await asyncio.sleep(POLL_SECONDS)


class Feed:
    """What leaves the campus goes on as full, so that no subscriber keeps its last, low value."""

    def __init__(self) -> None:
        self._planner: Planner | None = None
        self._subjects: list[Subject] = []
        self._largest_building: list[Room] = []
        self._full_rooms: dict[int, AnyAnswer] = {}
        """What each room that has left was like when full, by number."""
        self._last: Snapshot | None = None

    async def round(self, at: int, snapshot: Snapshot) -> Round:
        if snapshot.planner is not self._planner:
            self._follow(snapshot, at)
        self._last = snapshot
        largest_room = max(snapshot.planner.timetable.rooms.values(), key=_seats)
        unknown_room = full_room(largest_room, at, snapshot, _REMOVED)
        unknown_total = full_total("", self._largest_building, at, snapshot, _REMOVED)
        answers: dict[int, AnyAnswer] = {
            number: {**answer, "valid_until": unknown_room["valid_until"]}
            for number, answer in self._full_rooms.items()
        }
        async for kind, _, number, rooms, _ in in_turns(self._subjects):
            if rooms and kind == "room":
                answers[number] = room_forecast(rooms[0], at, snapshot)
            elif rooms:
                answers[number] = flat_total(getattr(rooms[0], kind), rooms, at, snapshot)
        return Round(at, self._subjects, answers, unknown_room, unknown_total)

    def _follow(self, snapshot: Snapshot, at: int) -> None:
        earlier, self._subjects = self._subjects, subjects(snapshot.planner)
        remaining = {subject.number for subject in self._subjects if subject.rooms}
        for kind, _, number, rooms, _ in earlier:
            if self._last and kind == "room" and rooms and number not in remaining:
                self._full_rooms[number] = full_room(rooms[0], at, self._last, _REMOVED)
        self._largest_building = max(
            snapshot.planner.directory.buildings().values(),
            key=lambda rooms: sum(map(_seats, rooms)),
            default=list(snapshot.planner.timetable.rooms.values()),
        )
        self._planner = snapshot.planner


async def in_turns(items: Iterable[Item]) -> AsyncIterator[Item]:
    """The items, with a pause now and then so that a long loop lets requests in."""
    pause_at = time.monotonic() + _TURN_SECONDS
    for item in items:
        yield item
        if time.monotonic() > pause_at:
            await asyncio.sleep(_TURN_SECONDS / 5)
            pause_at = time.monotonic() + _TURN_SECONDS


def _seats(room: Room) -> int:
    return room.room_capacity


def _next_change(latest: Round) -> float:
    next_heartbeat = latest.at - latest.at % HEARTBEAT_SECONDS + HEARTBEAT_SECONDS
    ends = {answer["valid_until"] for answer in latest.answers.values()}
    return min([next_heartbeat, *(dt.datetime.fromisoformat(end).timestamp() for end in ends)])
