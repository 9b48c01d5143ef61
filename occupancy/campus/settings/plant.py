"""The settings that describe a campus's air handlers."""

from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.values import Table


class ZoneSettings(EnergySettings):
    """`[zones.NAME]`."""

    stop_when_vacant: bool = False


class PlantSettings(Table):
    energy: EnergySettings = EnergySettings()
    zones: dict[str, ZoneSettings] = {}
