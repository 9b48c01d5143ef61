"""Moist air, for whole arrays. Equations are from ASHRAE Handbook - Fundamentals, chapter 1.

PsychroLib takes one value at a time, so it gives what is needed once for each hour of weather,
and the two linear relations that are needed for every room and hour are written out here.
"""

from functools import lru_cache

import numpy as np
import psychrolib
from numpy.typing import NDArray

from occupancy.arrays import Floats
from occupancy.ventilation.room import LS_PER_CFM

DRY_AIR_J_PER_KG_K = 1006.0
VAPOR_J_PER_KG_K = 1860.0
EVAPORATION_J_PER_KG = 2_501_000.0
AIR_J_PER_KG_K = DRY_AIR_J_PER_KG_K + 0.008 * VAPOR_J_PER_KG_K
"""At a usual indoor humidity."""
M3S_PER_CFM = LS_PER_CFM / 1000

psychrolib.SetUnitSystem(psychrolib.SI)


def specific_heat(humidity: Floats | float) -> Floats:
    """J/K for each kg of dry air, at a humidity ratio in kg/kg."""
    return DRY_AIR_J_PER_KG_K + VAPOR_J_PER_KG_K * np.asarray(humidity, np.float32)


def enthalpy(temperature_c: Floats | float, humidity: Floats | float) -> Floats:
    """J for each kg of dry air (equation 30)."""
    return specific_heat(humidity) * temperature_c + EVAPORATION_J_PER_KG * humidity


def humidity_at_dew_points(dew_point_c: Floats, pressure_pa: Floats) -> Floats:
    """Humidity ratios, in kg of water for each kg of dry air."""
    pairs = zip(dew_point_c.tolist(), pressure_pa.tolist(), strict=True)
    return np.array([psychrolib.GetHumRatioFromTDewPoint(*pair) for pair in pairs], np.float32)


def saturated_at(enthalpy_j_per_kg: Floats, pressure_pa: float) -> tuple[Floats, Floats]:
    """The temperature and humidity of saturated air of some enthalpy."""
    found = np.interp(enthalpy_j_per_kg, *_saturation_curve(pressure_pa))
    return found.real.astype(np.float32), found.imag.astype(np.float32)


@lru_cache
def _saturation_curve(pressure_pa: float) -> tuple[Floats, NDArray[np.complex128]]:
    """Enthalpies, and temperature + humidity * j at each, so that one search finds both."""
    temperatures = np.arange(-20.0, 41.0, 2.0)
    humidities = np.array([humidity_at(each, 1, pressure_pa) for each in temperatures])
    return enthalpy(temperatures, humidities), temperatures + humidities * 1j


@lru_cache
def humidity_at(temperature_c: float, relative_humidity: float, pressure_pa: float) -> float:
    return float(psychrolib.GetHumRatioFromRelHum(temperature_c, relative_humidity, pressure_pa))


@lru_cache
def dew_point_c(temperature_c: float, relative_humidity: float) -> float:
    return float(psychrolib.GetTDewPointFromRelHum(temperature_c, relative_humidity))


def standard_pressure_pa(elevation_m: float) -> float:
    return float(psychrolib.GetStandardAtmPressure(elevation_m))


def kg_per_s_per_cfm(pressure_pa: float) -> float:
    """The mass of one cfm of indoor air, at 20 °C and the site's pressure."""
    return M3S_PER_CFM * float(psychrolib.GetDryAirDensity(20.0, pressure_pa))
