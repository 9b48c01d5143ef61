"""The hourly loads of the rooms on one air handler, for each kind of system.

Loads are those of the coils and the fan, in watts, before any efficiency. Several ways of
ventilating may be given at once, on an axis before the rooms'.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.campus.settings.energy import EnergySettings, System
from training.reports.savings.coils_and_fans import (
    ReturnAir,
    before_fan_c,
    fan_w,
    humidity_limit,
    mixed_air_coils,
    neutral_air_coils,
    recovered,
)
from training.reports.savings.moist_air import (
    AIR_J_PER_KG_K,
    EVAPORATION_J_PER_KG,
    enthalpy,
    kg_per_s_per_cfm,
)
from training.reports.savings.room_loads import (
    TINY,
    RoomGains,
    at_least,
    envelope_w_per_k,
    occupied_loads,
    positive,
    surplus_w,
)
from training.reports.savings.weather import Outdoors

SINGLE_ZONE_CFM_PER_FT2 = 2.4
"""The most that a room's own unit can take in for free cooling."""
MIN_CFM = 1.0
"""A running fan never moves less than this for a room, so that no flow is zero."""


class Loads(NamedTuple):
    rooms: Floats
    """By use (heating, cooling), room, day and hour."""
    shared: Floats
    """The air handler's, by use (heating, cooling, fan), day and hour."""


def system_loads(
    rooms: RoomGains, cfm: Floats, running: Floats, outdoors: Outdoors, plant: EnergySettings
) -> Loads:
    """The loads while the fans run, and each room gets at least `cfm` of outdoor air.

    They are means over the hour, and `running` is the share of it for which the fans run.
    """
    loads = _SYSTEMS[plant.system](rooms, at_least(cfm, MIN_CFM), outdoors, plant)
    if running.min() == 1:
        return loads
    return Loads(running[..., None, :, :] * loads.rooms, running * loads.shared)


def _single_zone(rooms: RoomGains, cfm: Floats, outdoors: Outdoors, plant: EnergySettings) -> Loads:
    """Each room's own unit treats its outdoor air. Its fan is the same at any outdoor air."""
    kg_per_cfm = kg_per_s_per_cfm(outdoors.pressure_pa)
    kg_s = cfm * kg_per_cfm
    warmest, wettest = plant.cooling_setpoint_c, humidity_limit(outdoors, plant)
    intake = recovered(outdoors, plant)
    heating, cooling = occupied_loads(rooms, kg_s, intake.temperature_c, outdoors, plant)
    drying = positive(kg_s * (intake.humidity - wettest) + rooms.moisture_kg_s)

    if plant.economizer:
        # Cool, dry air from outside, past any heat exchanger, does as much of the work as it can.
        indoors = np.minimum(outdoors.humidity + rooms.moisture_kg_s / kg_s, wettest)
        helps = (cooling > 0) & (outdoors.temperature_c < warmest)
        helps &= enthalpy(outdoors.temperature_c, outdoors.humidity) < enthalpy(warmest, indoors)
        removed_j_per_kg = AIR_J_PER_KG_K * at_least(warmest - outdoors.temperature_c, TINY)
        surplus = surplus_w(rooms, warmest, outdoors, plant)
        most = SINGLE_ZONE_CFM_PER_FT2 * kg_per_cfm * rooms.area_ft2
        opened = np.maximum(np.minimum(surplus / removed_j_per_kg, most), kg_s)
        left = np.minimum(cooling, positive(surplus - opened * removed_j_per_kg))
        wet = positive(opened * (outdoors.humidity - wettest) + rooms.moisture_kg_s)
        cooling, drying = np.where(helps, left, cooling), np.where(helps, wet, drying)

    nothing_shared = np.zeros((3, *heating[..., 0, :, :].shape), np.float32)
    return Loads(np.stack([heating, cooling + EVAPORATION_J_PER_KG * drying]), nothing_shared)


def _vav(rooms: RoomGains, cfm: Floats, outdoors: Outdoors, plant: EnergySettings) -> Loads:
    """One air handler supplies cold air. Each room's box throttles it, and then reheats it."""
    kg_per_cfm = kg_per_s_per_cfm(outdoors.pressure_pa)
    w_per_k_cfm = kg_per_cfm * AIR_J_PER_KG_K
    supply_c, warmest = plant.supply_air_c, plant.cooling_setpoint_c
    full_cfm = np.maximum(
        plant.box_maximum_cfm_per_ft2 * rooms.area_ft2,
        plant.supply_per_outdoor_air * rooms.design_cfm,
    )
    for_cooling = surplus_w(rooms, warmest, outdoors, plant) / (w_per_k_cfm * (warmest - supply_c))
    wanted = np.maximum(for_cooling, plant.supply_per_outdoor_air * cfm)
    box_cfm = np.maximum(wanted.clip(plant.box_minimum_share * full_cfm, full_cfm), cfm)

    envelope, supply_w_per_k = envelope_w_per_k(rooms, plant), w_per_k_cfm * box_cfm
    w_per_k = envelope + supply_w_per_k
    pull = envelope * outdoors.temperature_c + supply_w_per_k * supply_c
    floating_c = (rooms.sensible_w + pull) / w_per_k
    room_c = at_least(floating_c, plant.heating_setpoint_c)
    room_loads = np.zeros((2, *room_c.shape), np.float32)
    room_loads[0] = w_per_k * (room_c - floating_c)

    total_cfm = box_cfm.sum(axis=-3)
    kg_s = kg_per_cfm * total_cfm
    returning = ReturnAir(
        kg_s,
        temperature_c=(box_cfm * room_c).sum(axis=-3) / total_cfm,
        picked_up=rooms.moisture_kg_s.sum(axis=-3) / kg_s,
    )
    fan = fan_w(total_cfm, float(full_cfm.sum()), plant)
    leaving_c = before_fan_c(supply_c, fan, kg_s)
    coils = mixed_air_coils(returning, cfm.sum(axis=-3) / total_cfm, leaving_c, outdoors, plant)
    return Loads(room_loads, np.array([*coils, fan]))


def _outdoor_air_unit(
    rooms: RoomGains, cfm: Floats, outdoors: Outdoors, plant: EnergySettings
) -> Loads:
    """One unit brings all-outdoor air to room temperature. The rooms' own units do the rest."""
    kg_per_cfm, total_cfm = kg_per_s_per_cfm(outdoors.pressure_pa), cfm.sum(axis=-3)
    kg_s = kg_per_cfm * total_cfm
    supply_c = np.clip(outdoors.temperature_c, plant.heating_setpoint_c, plant.cooling_setpoint_c)
    fan = fan_w(total_cfm, float(rooms.design_cfm.sum()), plant)
    coils = neutral_air_coils(kg_s, before_fan_c(supply_c, fan, kg_s), outdoors, plant)
    in_rooms = occupied_loads(rooms, kg_per_cfm * cfm, supply_c, outdoors, plant)
    return Loads(np.stack(in_rooms), np.stack([*coils, fan]))


_SYSTEMS: dict[System, Callable[[RoomGains, Floats, Outdoors, EnergySettings], Loads]] = {
    "vav": _vav,
    "single_zone": _single_zone,
    "outdoor_air_unit": _outdoor_air_unit,
}
