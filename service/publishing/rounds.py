"""Rounds of answers for every room, zone and building, made whenever one may have changed."""

import asyncio
import datetime as dt
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from occupancy.campus.rooms import Room
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.snapshot import Snapshot
from service.answers.rooms import room_forecast, room_in_doubt
from service.answers.totals import flat_total, total_in_doubt
from service.publishing.subjects import Subject, subjects
from service.state.live import POLL_SECONDS, LiveState

HEARTBEAT_SECONDS = 10
_TURN_SECONDS = 0.01
_REMOVED = Doubt("room_removed", "It has left the room list.")

AnyAnswer = Mapping[str, Any]
"""A room's answer, or a total."""
Item = TypeVar("Item")


class Roster:
    """The subjects of one timetable, and what is known of the rooms that have left."""

    def __init__(self, snapshot: Snapshot, earlier: "Round | None") -> None:
        self.planner = planner = snapshot.planner
        self.subjects = subjects(planner)
        self.present = {each.number: each for each in self.subjects if each.rooms}
        rooms = list(planner.timetable.rooms.values())
        self.largest_room = max(rooms, key=_seats)
        self.largest_building = max(
            planner.directory.buildings().values(),
            key=lambda rooms: sum(map(_seats, rooms)),
            default=rooms,
        )
        self.departed: dict[int, AnyAnswer] = {}
        """The rooms that have left, by number, each with its answer when full."""
        if earlier:
            self.departed = earlier.roster.departed | {
                number: room_in_doubt(each.rooms[0], earlier.at, earlier.snapshot, _REMOVED)
                for number, each in earlier.roster.present.items()
                if each.kind == "room" and number not in self.present
            }


class Round:
    """The answers at one moment. Each is worked out when it is first asked for.

    What has left the campus goes on as full and not valid, so that no subscriber keeps its last,
    low value. Where its size is no longer known, it is the largest room or building.
    """

    def __init__(self, at: int, snapshot: Snapshot, roster: Roster) -> None:
        self.at, self.snapshot, self.roster = at, snapshot, roster
        self.until = at - at % HEARTBEAT_SECONDS + HEARTBEAT_SECONDS
        """When the next round is due: at the heartbeat, or when an answer so far given ends."""
        self._answers: dict[int, AnyAnswer] = {}

    def answer(self, subject: Subject) -> AnyAnswer:
        if subject.kind == "room":
            return self.known(subject.number) or {**self._unknown_room, "room_id": subject.name}
        return self.known(subject.number) or {**self.unknown_total, "name": subject.name}

    def known(self, number: int) -> AnyAnswer | None:
        """The answer of the subject with a number, or None if it was never seen."""
        if number in self._answers:
            return self._answers[number]
        answer: AnyAnswer
        if subject := self.roster.present.get(number):
            kind, rooms = subject.kind, subject.rooms
            if kind == "room":
                answer = room_forecast(rooms[0], self.at, self.snapshot)
            else:
                answer = flat_total(getattr(rooms[0], kind), rooms, self.at, self.snapshot)
        elif full := self.roster.departed.get(number):
            answer = {**full, "valid_until": self._unknown_room["valid_until"]}
        else:
            return None
        self._answers[number] = answer
        self.until = min(self.until, _seconds_since_1970(answer["valid_until"]))
        return answer

    @cached_property
    def unknown_total(self) -> AnyAnswer:
        return total_in_doubt("", self.roster.largest_building, self.at, self.snapshot, _REMOVED)

    @cached_property
    def _unknown_room(self) -> AnyAnswer:
        return room_in_doubt(self.roster.largest_room, self.at, self.snapshot, _REMOVED)


async def rounds(live: LiveState) -> AsyncIterator[Round]:
    """A round at least once a heartbeat, from the time that there are rooms."""
    last: Round | None = None
    while True:
        snapshot, now = live.snapshot, int(live.clock())
        is_current = last and last.snapshot is snapshot and last.at <= now < last.until
        if snapshot.planner.timetable.rooms and not is_current:
            if last and last.roster.planner is snapshot.planner:
                last = Round(now, snapshot, last.roster)
            else:
                last = Round(now, snapshot, Roster(snapshot, last))
            yield last
        await asyncio.sleep(POLL_SECONDS)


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


@lru_cache(maxsize=256)
def _seconds_since_1970(clock: str) -> int:
    return int(dt.datetime.fromisoformat(clock).timestamp())
