"""What an audit finds. Moments are seconds since 1970."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from occupancy.audit.airflow import Airflow
from occupancy.meeting import Basis
from occupancy.sensors.co2 import Exceedance
from occupancy.sensors.readings import Kind
from occupancy.sensors.window import Window

NO_SERVICE = "no_service"
"""Takes the place of a basis, for the hours in which no service ran."""


class Shortfall(NamedTuple):
    """More people were counted than the room was ventilated for. The numbers are the worst pair."""

    room_id: str
    start: int
    end: int
    design_headcount: int
    headcount: int
    basis: Basis
    booked: bool


class UnbookedUse(NamedTuple):
    """People were sensed, and no class or booking accounts for them."""

    room_id: str
    start: int
    end: int
    sensor: Kind
    headcount: int
    """The most that were counted; 0 where the sensor is not a counter."""
    design_headcount: int


Finding = Shortfall | Exceedance | UnbookedUse


@dataclass
class RoomAudit:
    room_id: str
    building: str
    seconds_by_basis: Counter[str] = field(default_factory=Counter)
    unmeasured_seconds: int = 0
    """With neither a headcount nor a CO2 reading."""
    compared: set[Kind] = field(default_factory=set)
    """The kinds of reading that were taken while a service ran."""
    has_co2: bool = False
    shortfalls: list[Shortfall] = field(default_factory=list)
    co2_exceedances: list[Exceedance] = field(default_factory=list)
    unbooked_use: list[UnbookedUse] = field(default_factory=list)
    trial_seconds: int = 0
    """Served while the building was not declared complete."""
    trial_lower_seconds: int = 0
    """Those in which declaring it would have lowered the air."""
    trial_watched_seconds: int = 0
    """Those of the lowered in which some sensor was reporting."""
    trial_shortfalls: list[Shortfall] = field(default_factory=list)
    """The shortfalls that there would have been, had it been declared."""


@dataclass(frozen=True)
class Audit:
    """The findings for a campus, a building or some rooms. Hours are summed over the rooms."""

    window: Window
    zone: dt.tzinfo
    rooms: Sequence[RoomAudit]
    airflow: Sequence[Airflow] = ()
    """For each room and zone that has readings of it, those that are short first."""

    @property
    def hours(self) -> float:
        return _hours(len(self.rooms) * (self.window.end - self.window.start))

    @property
    def hours_by_basis(self) -> dict[str, float]:
        seconds = sum((room.seconds_by_basis for room in self.rooms), Counter[str]())
        return {basis: _hours(seconds[basis]) for basis in sorted({*seconds, NO_SERVICE})}

    @property
    def unmeasured_hours(self) -> float:
        return _hours(sum(room.unmeasured_seconds for room in self.rooms))

    @property
    def shortfalls(self) -> list[Shortfall]:
        return [each for room in self.rooms for each in room.shortfalls]

    @property
    def co2_exceedances(self) -> list[Exceedance]:
        return [each for room in self.rooms for each in room.co2_exceedances]

    @property
    def stuck_co2(self) -> list[Exceedance]:
        """Those exceedances that are too long to be believed."""
        return [each for each in self.co2_exceedances if each.is_stuck]

    @property
    def unbooked_use(self) -> list[UnbookedUse]:
        return [each for room in self.rooms for each in room.unbooked_use]

    @property
    def trial_hours(self) -> float:
        return _hours(sum(room.trial_seconds for room in self.rooms))

    @property
    def trial_lower_hours(self) -> float:
        return _hours(sum(room.trial_lower_seconds for room in self.rooms))

    @property
    def trial_watched_hours(self) -> float:
        return _hours(sum(room.trial_watched_seconds for room in self.rooms))

    @property
    def trial_shortfalls(self) -> list[Shortfall]:
        return [each for room in self.rooms for each in room.trial_shortfalls]

    def by_building(self) -> dict[str, "Audit"]:
        rooms = defaultdict(list)
        for room in self.rooms:
            rooms[room.building].append(room)
        return {name: Audit(self.window, self.zone, rooms[name]) for name in sorted(rooms)}

    def by_room(self) -> list["Audit"]:
        return [Audit(self.window, self.zone, [room]) for room in self.rooms]

    def on_trial(self) -> dict[str, "Audit"]:
        """The buildings that were served while not declared complete."""
        buildings = self.by_building().items()
        return {name: own for name, own in buildings if any(r.trial_seconds for r in own.rooms)}


def _hours(seconds: int) -> float:
    return round(seconds / 3600, 4)
