"""The settings that describe a campus's sensors."""

from typing import Literal

from occupancy.campus.settings.values import Table


class Point(Table):
    """What a trend in the BMS measures, and where."""

    room: str
    kind: Literal["headcount", "co2_ppm", "motion"]


class SensorSettings(Table):
    points: dict[str, Point] = {}
