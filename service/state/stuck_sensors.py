"""Keeps track of the CO2 sensors that are stuck high."""

from collections.abc import Iterable

from occupancy.audit.campus import co2_limit
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.co2 import CO2_SILENCE_SECONDS, STUCK_SECONDS, is_stuck_high, latest_co2
from occupancy.sensors.readings import Series
from occupancy.storage.database import Database


def stuck_co2(
    known: frozenset[str], fresh: Iterable[Series], snapshot: Snapshot, database: Database
) -> frozenset[str]:
    """The rooms whose CO2 sensor is stuck: the `known` ones, judged again by `fresh` readings."""
    planner, stuck = snapshot.planner, set(known)
    for series in fresh:
        room = planner.directory.room(series.room_id) if series.kind == "co2_ppm" else None
        held = snapshot.counts.get(room.room_id, ()) if room else ()
        newest = latest_co2(held)
        if room is None or newest is None:
            continue
        limit = co2_limit(planner, room.room_id, newest.at)
        since = newest.at - STUCK_SECONDS - CO2_SILENCE_SECONDS
        stuck.discard(room.room_id)
        if newest.value > limit:
            sensors = database.readings.of_room(newest.room_id, "co2_ppm", since)
            if any(is_stuck_high(each, limit) for each in sensors if each.sensor == newest.sensor):
                stuck.add(room.room_id)
    return frozenset(stuck)
