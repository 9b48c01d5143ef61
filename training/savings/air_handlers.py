"""Groups a campus's rooms by the air handler that serves them."""

from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.forecast.planner import Planner
from training.savings.room_hours import TimeClock


class AirHandler(NamedTuple):
    """A zone, or else the rooms of one building that have none."""

    name: str
    rooms: list[Room]
    zone: ZoneSettings | None
    """None if it is no zone."""
    plant: EnergySettings
    clock: TimeClock

    @property
    def run_settings(self) -> ZoneSettings | None:
        """The zone's settings, if Roomcast's run times take the time clock's place."""
        zone = self.zone
        return zone if zone and (zone.schedule or zone.stop_when_vacant) else None


def air_handlers(planner: Planner) -> list[AirHandler]:
    campus, directory = planner.campus, planner.directory

    def handler(name: str, rooms: list[Room], zone: ZoneSettings | None) -> AirHandler:
        plant = campus.energy.for_zone(zone)
        return AirHandler(name, rooms, zone, plant, TimeClock(plant.fan_hours or campus.open_hours))

    zones = directory.zones()
    zoned = {room.room_id for rooms in zones.values() for room in rooms}
    others: dict[str, list[Room]] = {}
    for room in directory.separate_rooms:
        if room.room_id not in zoned:
            others.setdefault(f"{room.building} (no zone)".strip(), []).append(room)
    return [
        *(handler(name, rooms, campus.zone_settings(name)) for name, rooms in zones.items()),
        *(handler(name, rooms, None) for name, rooms in others.items()),
    ]
