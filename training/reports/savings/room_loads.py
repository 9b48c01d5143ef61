"""A room's own heat balance: what it gains, what it loses, and what its structure stores.

Arrays are indexed by room, day and hour. Each hour is a steady state of the zone air's heat
balance (ASHRAE Handbook - Fundamentals, chapter 18), and `STORED_SHARE` stands in for the mass.
"""

from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.campus.settings.energy import EnergySettings
from occupancy.ventilation.room import M2_PER_FT2
from training.reports.savings.moist_air import AIR_J_PER_KG_K, EVAPORATION_J_PER_KG
from training.reports.savings.weather import Outdoors

SENSIBLE_SHARE = 0.62
"""The share of a seated person's heat that is not moisture (Fundamentals, chapter 18, table 1)."""
STANDBY_SHARE = 0.1
"""The share of lights and equipment that stays on outside class."""
STORED_SHARE = 0.5
"""The share of each hour's heat that the structure takes up and gives back over the day."""
TINY = 1e-6
"""Keeps a divisor off zero."""


class RoomGains(NamedTuple):
    """What some rooms bring to the balance, whatever air they are given."""

    area_ft2: Floats
    design_cfm: Floats
    """These two have one value for each room."""
    sensible_w: Floats
    moisture_kg_s: Floats


def gains(
    area_ft2: Floats, people: Floats, in_use: Floats, outdoors: Outdoors, plant: EnergySettings
) -> tuple[Floats, Floats]:
    """The heat in W and the moisture in kg/s that reach each room's air, over whole days."""
    equipment = plant.equipment_w_per_m2 * (STANDBY_SHARE + (1 - STANDBY_SHARE) * in_use)
    sun = plant.solar_aperture * outdoors.sun_w_per_m2
    heat = area_ft2 * M2_PER_FT2 * (equipment + sun) + SENSIBLE_SHARE * plant.person_w * people
    sensible = (1 - STORED_SHARE) * heat + STORED_SHARE / heat.shape[-1] * _daily(heat)
    moisture = (1 - SENSIBLE_SHARE) * plant.person_w / EVAPORATION_J_PER_KG * people
    return sensible, moisture


def envelope_w_per_k(rooms: RoomGains, plant: EnergySettings) -> Floats:
    return plant.envelope_w_per_k_m2 * M2_PER_FT2 * rooms.area_ft2


def surplus_w(rooms: RoomGains, room_c: float, outdoors: Outdoors, plant: EnergySettings) -> Floats:
    """Gains less the envelope's loss, at a room temperature, with no air supplied."""
    return rooms.sensible_w + envelope_w_per_k(rooms, plant) * (outdoors.temperature_c - room_c)


def occupied_loads(
    rooms: RoomGains, kg_s: Floats, supply_c: Floats, outdoors: Outdoors, plant: EnergySettings
) -> tuple[Floats, Floats]:
    """The sensible heating and cooling that keep rooms between their setpoints, given some air.

    Between the setpoints a room floats, so heat that is spare in some hours of a day warms the
    structure, and covers some of the heating in the others.
    """
    coolest, warmest = plant.heating_setpoint_c, plant.cooling_setpoint_c
    air_w_per_k = AIR_J_PER_KG_K * kg_s
    surplus = surplus_w(rooms, coolest, outdoors, plant) + air_w_per_k * (supply_c - coolest)
    heating, spare = positive(-surplus), positive(surplus)
    cooling = positive(
        surplus - (air_w_per_k + envelope_w_per_k(rooms, plant)) * (warmest - coolest)
    )

    capacity_wh_per_k = plant.heat_capacity_kj_per_k_m2 / 3.6 * M2_PER_FT2 * rooms.area_ft2
    storable = np.minimum(_daily(spare), capacity_wh_per_k * (warmest - coolest))
    moved = np.minimum(STORED_SHARE * storable, _daily(heating))
    return _less(heating, moved), _less(cooling, moved)


def setback_loads(
    rooms: RoomGains, outdoors: Outdoors, plant: EnergySettings
) -> tuple[Floats, Floats]:
    """The heating and cooling while the fans are off, and no outdoor air comes in."""
    return (
        positive(-surplus_w(rooms, plant.heating_setback_c, outdoors, plant)),
        positive(surplus_w(rooms, plant.cooling_setback_c, outdoors, plant)),
    )


def at_least(values: Floats, lowest: float) -> Floats:
    return values.clip(lowest, np.inf)  # three times as quick as np.maximum with a scalar


def positive(values: Floats) -> Floats:
    return at_least(values, 0)


def _daily(watts: Floats) -> Floats:
    daily = np.einsum("...h->...", watts)  # quicker than sum() on a short axis
    return np.asarray(daily)[..., None]


def _less(watts: Floats, wh_a_day: Floats) -> Floats:
    """A load with some energy taken off each day, from all its hours alike."""
    return watts * positive(1 - wh_a_day / (_daily(watts) + TINY))
