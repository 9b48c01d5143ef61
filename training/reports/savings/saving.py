"""A saving, and how the coils' loads become fuel, money and carbon."""

from collections.abc import Iterable, Sequence
from math import isnan, nan
from typing import NamedTuple

from occupancy.campus.settings.energy import KWH_PER_THERM, EnergySettings, Fuel, PerFuel

UNIT_OF: dict[Fuel, str] = {
    "electricity": "electricity_kwh",
    "gas": "gas_therm",
    "district": "district_kwh",
}
"""The key of each fuel in `prices` and `kg_co2`."""


class Saving(NamedTuple):
    """What is saved against design airflow. Negative if more is used; NaN without a factor."""

    heating_kwh: float = 0
    cooling_kwh: float = 0
    """These two are the coils' loads, before any efficiency."""
    fan_kwh: float = 0
    electricity_kwh: float = 0
    gas_therms: float = 0
    district_kwh: float = 0
    energy_kwh: float = 0
    """The three fuels together, as bought."""
    cost: float = 0
    kg_co2: float = 0
    outdoor_air_cfm_hours: float = 0

    def less(self, other: "Saving") -> "Saving":
        return Saving(*(a - b for a, b in zip(self, other, strict=True)))

    def times(self, factor: float) -> "Saving":
        return Saving(*(each * factor for each in self))

    def known(self) -> dict[str, float]:
        return {name: value for name, value in self._asdict().items() if not isnan(value)}


def total(savings: Iterable[Saving]) -> Saving:
    return Saving(*(sum(column, 0.0) for column in zip(*savings, strict=True)))


def priced(loads: Sequence[float], plant: EnergySettings) -> Saving:
    """A whole `Saving`, from the kWh of heating, cooling and fans, and then the cfm-hours.

    Fuel is heating over its efficiency. Electricity is cooling over its COP, plus the fans.
    """
    heating_kwh, cooling_kwh, fan_kwh, cfm_hours = loads
    bought_kwh = dict.fromkeys(UNIT_OF, 0.0)
    bought_kwh[plant.heating_fuel] += heating_kwh / plant.heat_per_fuel
    bought_kwh["electricity"] += cooling_kwh / plant.cooling_cop + fan_kwh
    units = bought_kwh | {"gas": bought_kwh["gas"] / KWH_PER_THERM}

    def at(factors: PerFuel) -> float:
        given = {fuel: getattr(factors, UNIT_OF[fuel]) for fuel in _fuels_of(plant)}
        return sum(nan if each is None else units[fuel] * each for fuel, each in given.items())

    return Saving(
        heating_kwh,
        cooling_kwh,
        fan_kwh,
        electricity_kwh=units["electricity"],
        gas_therms=units["gas"],
        district_kwh=units["district"],
        energy_kwh=sum(bought_kwh.values()),
        cost=at(plant.prices),
        kg_co2=at(plant.kg_co2),
        outdoor_air_cfm_hours=cfm_hours,
    )


def _fuels_of(plant: EnergySettings) -> tuple[Fuel, ...]:
    if plant.heating_fuel == "electricity":
        return ("electricity",)
    return "electricity", plant.heating_fuel


def missing_factors(factors: PerFuel, plant: EnergySettings) -> list[str]:
    """The keys that a plant needs in `prices` or `kg_co2`, and lacks."""
    return [UNIT_OF[fuel] for fuel in _fuels_of(plant) if getattr(factors, UNIT_OF[fuel]) is None]
