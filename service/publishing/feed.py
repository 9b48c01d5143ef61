"""Every room's answer now, again whenever one may have changed."""

import asyncio
import datetime as dt
import time
from collections.abc import AsyncIterator

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.answers import RoomForecast, full_room, room_forecast
from service.state.live import POLL_SECONDS, LiveState

HEARTBEAT_SECONDS = 10
_ROOMS_AT_ONCE = 50


async def answers(live: LiveState) -> AsyncIterator[list[RoomForecast]]:
    """At least once a heartbeat.

    A room that leaves the timetable goes on as a full one, so that no subscriber is left holding
    its last, low value.
    """
    known: dict[str, tuple[Room, Snapshot]] = {}
    shown, due = None, 0.0
    while True:
        snapshot, now = live.snapshot, int(time.time())
        if live.timetable and (snapshot is not shown or now >= due):
            rooms, found = snapshot.planner.timetable.rooms, []
            known |= {room_id: (room, snapshot) for room_id, room in rooms.items()}
            for at, (room, last) in enumerate(known.values()):
                is_gone = last is not snapshot
                found.append(
                    full_room(room, now, last, "room_removed")
                    if is_gone
                    else room_forecast(room, now, snapshot)
                )
                await breathe(at)
            ends = {answer["valid_until"] for answer in found}
            beat = now - now % HEARTBEAT_SECONDS + HEARTBEAT_SECONDS
            shown, due = (
                snapshot,
                min([beat, *(dt.datetime.fromisoformat(e).timestamp() for e in ends)]),
            )
            yield found
        await asyncio.sleep(POLL_SECONDS)


async def breathe(rooms_done: int) -> None:
    """Let requests in, every so many rooms."""
    if rooms_done % _ROOMS_AT_ONCE == _ROOMS_AT_ONCE - 1:
        await asyncio.sleep(0)
