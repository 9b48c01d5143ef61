"""Everything that an estimate takes for granted, in words."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.energy import EnergySettings, PerFuel
from occupancy.campus.settings.policy import given_in
from occupancy.forecast.planner import Planner
from occupancy.replay.air_handlers import AirHandler
from occupancy.terminal import some_names
from training.reports.savings.weather import Weather

_OF_THE_AIR = {
    "timetable_complete": "Where the sources are declared to hold every booking",
    "only_listed_rooms": "Whether rooms outside the room list are left out",
    "safety_multiplier": "The margin on people",
    "area_multiplier": "The margin on floor area",
    "lead_minutes": "Air starts this long before a booking",
    "linger_minutes": "And holds this long after it",
    "open_hours": "When people may drop in",
    "weekend_hours": "When they may at weekends",
    "vacant_share": "How many, as a share of the seats",
    "set_back_labs": "Whether laboratories are treated like other rooms",
}
MEANINGS = {
    "system": "The kind of air system",
    "fan_hours": "Today's time clock",
    "weekend_fan_hours": "Today's time clock at weekends",
    "break_fan_hours": "Today's time clock between terms, in recesses and on closed days",
    "heat_recovery": "The share of the exhaust's heat that is recovered",
    "moisture_recovery": "The share of excess outdoor moisture that goes to the exhaust",
    "economizer": "Whether cool outdoor air is used for free cooling",
    "heating_fuel": "What heats the air",
    "heating_efficiency": "Heat delivered for each unit bought",
    "cooling_cop": "Cooling delivered for each unit of electricity",
    "prices": "The price of each unit of energy",
    "kg_co2": "The carbon in each unit of energy",
    "currency": "The sign of the prices' currency",
    "heating_setpoint_c": "Rooms are heated to this while the fans run, in °C",
    "cooling_setpoint_c": "Rooms are cooled to this while the fans run, in °C",
    "heating_setback_c": "Rooms are heated to this while the fans are off, in °C",
    "cooling_setback_c": "Rooms are cooled to this while the fans are off, in °C",
    "max_humidity": "The highest relative humidity allowed, except under VAV",
    "envelope_w_per_k_m2": "Heat lost through wall and window, in W/K for each m2 of floor",
    "solar_aperture": "Window area times its solar heat gain coefficient, over floor area",
    "equipment_w_per_m2": "Lights and equipment in class, in W/m2; a tenth at other times",
    "heat_capacity_kj_per_k_m2": "The structure's heat capacity, in kJ/K for each m2 of floor",
    "person_w": "Each person's heat, in W",
    "supply_air_c": "VAV: the supply air's temperature, in °C",
    "cooling_coil": "VAV: what cools the coil",
    "supply_per_outdoor_air": "VAV: a box's least flow, over its room's outdoor air",
    "box_minimum_share": "VAV: a box's fixed least flow, as a share of full",
    "box_maximum_cfm_per_ft2": "VAV: a box's full flow, in cfm/ft2",
    "fan_pressure_pa": "The fan's pressure at full flow, in Pa",
    "fan_efficiency": "The fan's efficiency",
}


class Assumption(NamedTuple):
    meaning: str
    setting: str = ""
    """Its key in campus.toml, if it has one; then `value` is as that file would write it."""
    value: str = ""
    is_default: bool = False

    def __str__(self) -> str:
        if not self.setting:
            return self.meaning
        return f"{self.meaning}: {self.setting} = {self.value}{' (default)' * self.is_default}"


def assumptions(
    planner: Planner, handlers: list[AirHandler], weather: Weather, is_served: bool
) -> list[Assumption]:
    return [
        *map(Assumption, _of_the_method(planner, handlers, weather, is_served)),
        *_of_the_air(planner.campus),
        *_of_the_settings(planner, handlers),
    ]


def _of_the_method(
    planner: Planner, handlers: list[AirHandler], weather: Weather, is_served: bool
) -> Iterator[str]:
    rooms = [room for handler in handlers for room in handler.rooms]

    def some(count: int) -> str:
        return "every room" if count == len(rooms) else f"{count:,} of the {len(rooms):,} rooms"

    yield f"The weather is that of {weather.place}, on the same dates of its year."
    yield (
        "Without Roomcast, every room gets its design airflow through the fan hours. "
        "A room that has CO2 or occupancy control already would save less."
    )
    if is_served:
        yield "The answers are those that were served, and the BMS is taken to have followed them."
    else:
        yield (
            "The answers are replayed from the stored timetable, as if it had been exported daily, "
            "with operators' overrides and without live readings."
        )
    yield "With its margin, a nearly full class gets more than design airflow, and that is charged."
    yield "An hour whose answer is not valid stays at design airflow, and saves nothing."
    if count := sum(not room.design_outdoor_air_cfm for room in rooms):
        yield (
            f"For {some(count)}, design airflow is ASHRAE 62.1's figure for every seat. "
            "The room list's `design_outdoor_air_cfm` would replace it."
        )
    if count := sum(not room.area_ft2 for room in rooms):
        yield f"For {some(count)}, the floor area is estimated from the seats."
    if count := sum(room.seats_estimated for room in rooms):
        yield f"For {some(count)}, the seats are estimated."
    if count := sum(not room.zone for room in rooms):
        yield f"For {some(count)}, no zone is given: such rooms share their building's air handler."
    driven = [handler.name for handler in handlers if handler.run_settings and not is_served]
    if driven:
        yield (
            f"Roomcast's run times replace the time clock in {some_names(driven)}, since they set "
            "`schedule` or `stop_when_vacant`. Any other fan keeps its hours."
        )
    else:
        yield "Every fan keeps its hours; only the outdoor air changes."


def _of_the_air(campus: CampusSettings) -> Iterator[Assumption]:
    for name, meaning in _OF_THE_AIR.items():
        value = campus.hours(is_weekend=True) if name == "weekend_hours" else getattr(campus, name)
        yield Assumption(meaning, name, _as_toml(value), name not in campus.model_fields_set)
    for period_name, period in campus.periods.items():
        for name, value in given_in(period).items():
            yield Assumption(_OF_THE_AIR[name], f"periods.{period_name}.{name}", _as_toml(value))
    for number, policy in enumerate(campus.policies, 1):
        places = some_names([*policy.buildings, *policy.zones, *policy.rooms])
        for name, value in given_in(policy).items():
            meaning = f"{_OF_THE_AIR[name]}, in {places}"
            yield Assumption(meaning, f"policies.{number}.{name}", _as_toml(value))


def _of_the_settings(planner: Planner, handlers: list[AirHandler]) -> Iterator[Assumption]:
    campus = planner.campus
    has_vav = any(handler.plant.system == "vav" for handler in handlers)
    for name, meaning in MEANINGS.items():
        if has_vav or not meaning.startswith("VAV"):
            is_given = name in campus.energy.model_fields_set
            for key, value in _in_force(name, campus.energy, campus):
                yield Assumption(meaning, f"energy.{key}", value, not is_given)
    for handler in handlers:
        own = handler.zone.model_fields_set if handler.zone else set()
        if "heating_fuel" in own:
            own = own | {"heating_efficiency"}
        for name, meaning in MEANINGS.items():
            if name in own:
                for key, value in _in_force(name, handler.plant, campus):
                    yield Assumption(meaning, f"zones.{handler.name}.{key}", value)


def _in_force(name: str, plant: EnergySettings, campus: CampusSettings) -> list[tuple[str, str]]:
    """A setting's key and its value in TOML. A table gives each key that it holds."""
    weekday = plant.fan_hours or campus.open_hours
    implied = {
        "fan_hours": weekday,
        "weekend_fan_hours": weekday if campus.weekend_hours is None else campus.weekend_hours,
        "break_fan_hours": weekday,
        "heating_efficiency": plant.heat_per_fuel,
    }
    value = getattr(plant, name)
    if isinstance(value, PerFuel):
        given = value.model_dump(exclude_none=True)
        return [(f"{name}.{key}", _as_toml(number)) for key, number in given.items()]
    return [(name, _as_toml(implied[name] if value is None else value))]


def _as_toml(value: object) -> str:
    is_a_number = isinstance(value, float | Decimal)
    return f"{value:g}" if is_a_number else json.dumps(value, ensure_ascii=False)
