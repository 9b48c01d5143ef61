"""The parts of an air handler: heat exchanger, economizer, coils and fan."""

from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats
from occupancy.campus.settings.energy import EnergySettings
from training.reports.savings import moist_air
from training.reports.savings.moist_air import EVAPORATION_J_PER_KG, enthalpy, specific_heat
from training.reports.savings.room_loads import TINY, at_least, positive
from training.reports.savings.weather import Outdoors

ECONOMIZER_LIMIT_C = 24.0
COIL_RELATIVE_HUMIDITY = 0.95
"""The relative humidity of air that leaves a wet cooling coil."""
REFRIGERANT_COIL_J_PER_KG = 32_500.0
"""How far a refrigerant coil's surface lies under the entering air, in enthalpy: from the usual
rating point (80 °F, 67 °F wet bulb) down to saturation at 45 °F."""
FAN_CURVE = (0.945, -0.073, 0.088, 0.04)
"""Share of full power by share of full flow, from the cube down, on a variable-speed drive."""


class AirState(NamedTuple):
    temperature_c: Floats
    humidity: Floats


class ReturnAir(NamedTuple):
    kg_s: Floats
    temperature_c: Floats
    picked_up: Floats
    """The humidity that the rooms have added to the supply."""


def humidity_limit(outdoors: Outdoors, plant: EnergySettings) -> float:
    """The most humid that a room may be, as a humidity ratio."""
    return moist_air.humidity_at(plant.cooling_setpoint_c, plant.max_humidity, outdoors.pressure_pa)


def recovered(outdoors: Outdoors, plant: EnergySettings) -> AirState:
    """Outdoor air past a heat exchanger: out = in + effectiveness * (exhaust - in).

    From ASHRAE Handbook - HVAC Systems and Equipment, chapter 26, for equal flows. The exhaust
    is taken at the nearer setpoint, so mild air passes unchanged.
    """
    outdoor_c, humidity = outdoors.temperature_c, outdoors.humidity
    if not (plant.heat_recovery or plant.moisture_recovery):
        return AirState(outdoor_c, humidity)
    exhaust_c = np.clip(outdoor_c, plant.heating_setpoint_c, plant.cooling_setpoint_c)
    too_wet = positive(humidity - humidity_limit(outdoors, plant))
    return AirState(
        outdoor_c + plant.heat_recovery * (exhaust_c - outdoor_c),
        humidity - plant.moisture_recovery * too_wet,
    )


def fan_w(cfm: Floats, full_cfm: float, plant: EnergySettings) -> Floats:
    """A fan's power, all of which heats the air. In full, it is flow * pressure / efficiency."""
    full_w = full_cfm * moist_air.M3S_PER_CFM * plant.fan_pressure_pa / plant.fan_efficiency
    flow, (cube, square, linear, constant) = cfm / full_cfm, FAN_CURVE
    return full_w * (((cube * flow + square) * flow + linear) * flow + constant)


def before_fan_c(supply_c: Floats | float, fan: Floats, kg_s: Floats) -> Floats:
    """What the coils must give, for the air to be at `supply_c` once the fan has warmed it."""
    return supply_c - fan / (moist_air.AIR_J_PER_KG_K * kg_s + TINY)


def mixed_air_coils(
    returning: ReturnAir,
    least_share: Floats,
    leaving_c: Floats,
    outdoors: Outdoors,
    plant: EnergySettings,
) -> tuple[Floats, Floats]:
    """The heating and cooling, in W, that bring a mix of outdoor and return air to `leaving_c`.

    At least `least_share` of the mix is from outdoors. Mixing and cooling follow ASHRAE Handbook -
    Fundamentals, chapter 1, "Typical Air-Conditioning Processes".
    """
    off_coil = moist_air.humidity_at(
        plant.supply_air_c, COIL_RELATIVE_HUMIDITY, outdoors.pressure_pa
    )
    share, intake = least_share, recovered(outdoors, plant)
    if plant.economizer:
        humidity = _return_humidity(returning, outdoors.humidity, share, off_coil)
        room_air = AirState(returning.temperature_c, humidity)
        helps, share = _economized(share, room_air, leaving_c, outdoors)
        if plant.heat_recovery or plant.moisture_recovery:
            enough_c = room_air.temperature_c - (room_air.temperature_c - leaving_c) / share
            intake = _bypassed(intake, helps, enough_c, outdoors)
    return_humidity = _return_humidity(returning, intake.humidity, share, off_coil)
    mixed = AirState(
        share * intake.temperature_c + (1 - share) * returning.temperature_c,
        share * intake.humidity + (1 - share) * return_humidity,
    )

    sensible = returning.kg_s * specific_heat(mixed.humidity) * (mixed.temperature_c - leaving_c)
    dried = mixed.humidity - off_coil
    if plant.cooling_coil == "refrigerant":
        contact, surface = _refrigerant_coil(mixed, leaving_c, outdoors.pressure_pa)
        # What it dries comes back through the rooms; this is the mix once that has settled.
        brought = share * intake.humidity + (1 - share) * (contact * surface + returning.picked_up)
        settled = brought / (1 - (1 - share) * (1 - contact) + TINY)
        dried = np.maximum(dried, contact * (settled - surface))
    latent = EVAPORATION_J_PER_KG * returning.kg_s * positive(dried) * (sensible > 0)
    return positive(-sensible), positive(sensible) + latent


def neutral_air_coils(
    kg_s: Floats, leaving_c: Floats, outdoors: Outdoors, plant: EnergySettings
) -> tuple[Floats, Floats]:
    """The heating and cooling, in W, that bring all-outdoor air to `leaving_c`.

    To dry air that is too humid, the coil cools it to near its dew point; it is then reheated.
    """
    intake = recovered(outdoors, plant)
    # A heat exchanger is bypassed, as far as it would warm the air past what is wanted.
    enough_c = np.maximum(leaving_c, outdoors.temperature_c)
    intake = intake._replace(temperature_c=np.minimum(intake.temperature_c, enough_c))
    excess = positive(intake.humidity - humidity_limit(outdoors, plant))
    drying_c = moist_air.dew_point_c(
        plant.cooling_setpoint_c, min(plant.max_humidity / COIL_RELATIVE_HUMIDITY, 1)
    )
    cooled_c = np.minimum(intake.temperature_c, leaving_c)
    cooled_c = np.where(excess > 0, np.minimum(cooled_c, drying_c), cooled_c)
    w_per_k = kg_s * specific_heat(intake.humidity)
    cooling = w_per_k * (intake.temperature_c - cooled_c) + EVAPORATION_J_PER_KG * kg_s * excess
    return w_per_k * (leaving_c - cooled_c), cooling


def _return_humidity(
    returning: ReturnAir, intake: Floats, share: Floats, off_coil: float
) -> Floats:
    """The return air's humidity, once the exhaust or the coil removes all that rooms add."""
    exhausted = intake + returning.picked_up / share
    return exhausted.clip(max=off_coil + returning.picked_up)


def _economized(
    least_share: Floats, room_air: AirState, leaving_c: Floats, outdoors: Outdoors
) -> tuple[Flags, Floats]:
    """When outdoor air is taken in for free cooling, and its share of the mix."""
    outdoor_c, return_c = outdoors.temperature_c, room_air.temperature_c
    helps = outdoor_c < np.minimum(return_c, ECONOMIZER_LIMIT_C)
    helps &= enthalpy(outdoor_c, outdoors.humidity) < enthalpy(*room_air)
    wanted = (return_c - leaving_c) / at_least(return_c - outdoor_c, TINY)
    return helps, np.minimum(np.maximum(wanted * helps, least_share), 1)


def _bypassed(intake: AirState, helps: Flags, enough_c: Floats, outdoors: Outdoors) -> AirState:
    """The intake, with a heat exchanger bypassed as far as it would hinder free cooling."""
    enough_c = np.maximum(enough_c, outdoors.temperature_c)
    return AirState(
        np.where(helps, np.minimum(intake.temperature_c, enough_c), intake.temperature_c),
        np.where(helps, outdoors.humidity, intake.humidity),
    )


def _refrigerant_coil(
    entering: AirState, leaving_c: Floats, pressure_pa: float
) -> tuple[Floats, Floats]:
    """The share of the air that meets the coil's surface, and the humidity there.

    The air moves on a straight line towards the apparatus dew point (HVAC Systems and Equipment,
    chapter 23). A chilled-water coil warms as its valve closes, but this one stays cold, so it
    condenses water even in mild weather.
    """
    surface_c, surface_humidity = moist_air.saturated_at(
        enthalpy(*entering) - REFRIGERANT_COIL_J_PER_KG, pressure_pa
    )
    reach = at_least(entering.temperature_c - surface_c, TINY)
    return ((entering.temperature_c - leaving_c) / reach).clip(0, 1), surface_humidity
