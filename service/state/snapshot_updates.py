"""Adds new overrides and readings to a snapshot's, without going through all the old ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from occupancy.bookings.overrides import Override
from occupancy.campus.directory import Directory
from occupancy.forecast.snapshot import OverrideIndex, index_overrides
from occupancy.sensors.co2 import CO2_HOLD_SECONDS, CO2_SILENCE_SECONDS
from occupancy.sensors.readings import CLOCK_SKEW_SECONDS, KINDS, Reading, Series
from occupancy.sensors.room_ids import present_id

HELD_SECONDS = CO2_SILENCE_SECONDS + CO2_HOLD_SECONDS
"""How far behind a sensor's newest reading the others stay in memory."""

RoomReadings = Mapping[str, Sequence[Reading]]
_WHEN = attrgetter("at")


def with_overrides_changed(
    index: OverrideIndex, gone: Sequence[Override], new: Sequence[Override], directory: Directory
) -> OverrideIndex:
    """A copy of the index, without the overrides that are `gone` and with the `new`."""
    changed, gone_ids = dict(index), {override.id for override in gone}
    for key in index_overrides(gone, directory):
        changed[key] = [each for each in changed.get(key, ()) if each.id not in gone_ids]
    for key, overrides in index_overrides(new, directory).items():
        changed[key] = [*changed.get(key, ()), *overrides]
    return changed


def with_readings(
    held: RoomReadings,
    fresh: Iterable[Series],
    others: Iterable[Reading],
    directory: Directory,
    now: float,
) -> RoomReadings:
    """The held readings with fresh series and other readings added, by each room's present id.

    A room with nothing new keeps the same list object, by which a change is detected. As with a
    booking, a reading of a combined room is one of each part, and the reverse.
    """
    latest = int(now) + CLOCK_SKEW_SECONDS
    rooms: dict[str, list[Reading]] = defaultdict(list)

    def add(name: str, readings: list[Reading]) -> None:
        room = directory.room(name)
        if room and room.room_id != name:
            readings = [_renamed(each, directory) for each in readings]
        for room_id in directory.filled_by(room.room_id) if room else [name]:
            rooms[room_id] += readings

    for series in fresh:
        taken = series.at[series.at <= latest]
        recent = series.where(series.at >= taken[-1] - HELD_SECONDS) if len(taken) else series
        add(series.room_id, recent.readings())
    for reading in others:
        add(reading.room_id, [reading])
    changed = {i: _recent([*held.get(i, ()), *new], latest) for i, new in rooms.items()}
    return {**held, **changed}


def under_present_ids(held: RoomReadings, directory: Directory) -> RoomReadings:
    """The same readings, regrouped after rooms have been renamed, combined or parted."""
    rooms: dict[str, list[Reading]] = defaultdict(list)
    for room_id, readings in held.items():
        own = [_renamed(each, directory) for each in readings if each.room_id == room_id]
        for each in directory.filled_by(present_id(room_id, directory)) if own else ():
            rooms[each] += own
    return {room_id: sorted(readings, key=_WHEN) for room_id, readings in rooms.items()}


def _renamed(reading: Reading, directory: Directory) -> Reading:
    room_id = present_id(reading.room_id, directory)
    return reading if room_id == reading.room_id else reading._replace(room_id=room_id)


def _recent(readings: list[Reading], latest: int) -> list[Reading]:
    """The readings worth keeping, in order of time.

    A reading from a fast clock is kept, but makes no other look old.
    """
    readings.sort(key=lambda reading: (reading.at, reading.value))
    largest = {(reading.at, reading.source): reading for reading in readings}.values()
    newest = dict.fromkeys(KINDS, 0) | {each.kind: each.at for each in largest if each.at <= latest}
    return [each for each in largest if each.at >= newest[each.kind] - HELD_SECONDS]
