"""A synthetic weather year in EPW format, so that the sample campus needs no download.

It has the seasons, days and spells of a temperate inland place, and describes no real one.
"""

import datetime as dt
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from occupancy.arrays import Floats

_LATITUDE = 41.0
_UTC_OFFSET_HOURS = -5
_YEAR = 2001
_HOURS = 8760


def write_weather(path: Path) -> None:
    """Write the year. Fields that `roomcast savings` does not read are marked as missing."""
    lines = [
        f"LOCATION,a synthetic place,-,-,Synthetic,000000,{_LATITUDE},{15 * _UTC_OFFSET_HOURS},"
        f"{_UTC_OFFSET_HOURS},0",
        "DESIGN CONDITIONS,0",
        "TYPICAL/EXTREME PERIODS,0",
        "GROUND TEMPERATURES,0",
        "HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0",
        "COMMENTS 1,Made up for Roomcast's sample campus. Use it for no real estimate.",
        "COMMENTS 2,",
        "DATA PERIODS,1,1,Data,Monday,1/1,12/31",
    ]
    for hour, values in enumerate(np.transpose(_year()).tolist()):
        dry_bulb, dew_point, on_ground, direct, diffuse = values
        day = dt.date(_YEAR, 1, 1) + dt.timedelta(hour // 24)
        lines.append(
            f"{_YEAR},{day.month},{day.day},{hour % 24 + 1},0,?,{dry_bulb:.1f},{dew_point:.1f},999,"
            f"101325,9999,9999,9999,{on_ground:.0f},{direct:.0f},{diffuse:.0f},999999,999999,"
            "999999,9999,999,999,99,99,9999,99999,9,999999999,999,0.999,999,99,999,999,99"
        )
    path.write_text("\n".join(lines) + "\n", "utf-8")


def _year() -> list[Floats]:
    """Each hour's dry bulb and dew point in °C, and its global, direct and diffuse sun."""
    random = np.random.default_rng(0)
    day = (np.arange(_HOURS) + 0.5) / 24
    hour = day % 1 * 24

    def spells() -> Floats:
        """Noise of unit variance that changes over about three days."""
        kept = 1 - 1 / 72
        return lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.standard_normal(_HOURS))

    daily_mean = 10.5 - 13 * np.cos(2 * np.pi * (day - 20) / 365) + 3.5 * spells()
    clearness = np.clip(0.65 + 0.25 * spells(), 0.2, 1)
    dry_bulb = daily_mean + 6 * clearness * np.cos(2 * np.pi * (hour - 15) / 24)
    dew_point = np.minimum(daily_mean - 1 - 7 * clearness, dry_bulb)

    declination = np.radians(-23.45 * np.cos(2 * np.pi * (day + 10) / 365))
    latitude, hour_angle = np.radians(_LATITUDE), np.radians(15 * (hour - 12))
    height = np.sin(latitude) * np.sin(declination)
    height += np.cos(latitude) * np.cos(declination) * np.cos(hour_angle)
    height = np.maximum(height, 0)
    direct, diffuse = 900 * clearness**2 * height**0.3, 200 * height
    return [dry_bulb, dew_point, direct * height + diffuse, direct, diffuse]
