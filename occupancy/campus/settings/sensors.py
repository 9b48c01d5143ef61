"""The settings that describe a campus's sensors."""

from typing import Annotated

from pydantic import Field

from occupancy.campus.settings.values import SpaceType, Table
from occupancy.sensors.readings import Kind

# From ASHRAE 62.1-2022, addendum ab. It has none for some types, which get its lowest.
_PPM_ABOVE_OUTDOORS = {"lecture_classroom": 1200, "lecture_hall": 1200, "assembly": 1200}
_LOWEST_PPM_ABOVE_OUTDOORS = 600


class Point(Table):
    """What a trend in the BMS measures, and where."""

    room: str
    kind: Kind


class SensorSettings(Table):
    points: dict[str, Point] = {}
    outdoor_co2_ppm: int = Field(400, ge=300, le=700)
    co2_above_outdoors: dict[SpaceType, Annotated[int, Field(ge=100, le=2500)]] = {}
    """A campus's own CO2 limits, in ppm above outdoors."""

    def co2_limit_ppm(self, space_type: str) -> int:
        """The reading above which a room gets full air."""
        standard = _PPM_ABOVE_OUTDOORS.get(space_type, _LOWEST_PPM_ABOVE_OUTDOORS)
        return self.outdoor_co2_ppm + self.co2_above_outdoors.get(space_type, standard)
