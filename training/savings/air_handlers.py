"""Groups a campus's rooms by the air handler that serves them."""

from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.settings.energy import EnergySettings
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from training.savings.hours import TimeClock


class AirHandler(NamedTuple):
    """A zone, or else the rooms of one building that have none."""

    name: str
    is_zone: bool
    rooms: list[Room]
    plant: EnergySettings
    clock: TimeClock
    follows_run_times: bool
    """Whether Roomcast's run times take the time clock's place."""
    stops_when_vacant: bool


def air_handlers(planner: Planner) -> list[AirHandler]:
    campus, directory = planner.campus, planner.directory

    def handler(name: str, rooms: list[Room], is_zone: bool) -> AirHandler:
        own = campus.zone_settings(name) if is_zone else None
        try:
            plant = campus.energy.for_zone(own)
        except ValueError as error:
            raise BadInput(
                f"campus.toml, {f'zones.{name}' if own else 'energy'}: {error}."
            ) from None
        stops = bool(own and own.stop_when_vacant)
        driven = stops or bool(own and own.schedule)
        clock = TimeClock(plant.fan_hours or campus.open_hours)
        return AirHandler(name, is_zone, rooms, plant, clock, driven, stops)

    zones = directory.zones()
    zoned = {room.room_id for rooms in zones.values() for room in rooms}
    others: dict[str, list[Room]] = {}
    for room in directory.separate_rooms:
        if room.room_id not in zoned:
            others.setdefault(f"{room.building} (no zone)".strip(), []).append(room)
    return [
        *(handler(name, rooms, True) for name, rooms in zones.items()),
        *(handler(name, rooms, False) for name, rooms in others.items()),
    ]
