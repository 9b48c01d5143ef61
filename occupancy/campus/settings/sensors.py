"""The settings that describe a campus's sensors."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from occupancy.campus.settings.bacnet import BINARY_TYPES, parse_point
from occupancy.campus.settings.feeds import WebSettings
from occupancy.campus.settings.values import SpaceType, Table
from occupancy.names import ZONE
from occupancy.sensors.readings import AIRFLOW, GivenKind, stored_kind
from occupancy.ventilation.room import RATES

PPM_CFM_A_PERSON = 10_200
"""A seated adult's CO2: the ppm above outdoors at which a room settles, times each one's air."""
_LOWEST_PPM_ABOVE_OUTDOORS = 600


def _settled_ppm(space_type: str) -> int:
    """Where a full room settles at the standard's rates and density, in whole hundreds."""
    per_person, per_ft2, density = RATES[space_type]
    ppm = PPM_CFM_A_PERSON / (per_person + 1000 * per_ft2 / density)
    return max(int(ppm // 100) * 100, _LOWEST_PPM_ABOVE_OUTDOORS)


# These are the figures of ASHRAE 62.1-2022, addendum ab, for lecture rooms, assembly and computer
# rooms. Its figure for a classroom is lower than that for adults.
_PPM_ABOVE_OUTDOORS = {name: _settled_ppm(name) for name in RATES} | {"classroom": 600}


class Point(Table):
    """What a point in the BMS or on the network measures, and where."""

    room: str = ""
    zone: str = ""
    kind: GivenKind
    bacnet: str = ""

    @model_validator(mode="after")
    def _check_object(self) -> Self:
        if bool(self.room) == bool(self.zone):
            raise ValueError("give its `room`; or, for an air handler's airflow, its `zone`")
        if self.zone and stored_kind(self.kind)[0] != AIRFLOW:
            raise ValueError(
                "a zone's point can only be of the kind outdoor_air_cfm or outdoor_air_ls"
            )
        is_binary = self.bacnet and parse_point(self.bacnet).object_type in BINARY_TYPES
        if is_binary and self.kind != "motion":
            raise ValueError("a binary object can only be of the kind motion")
        return self

    @property
    def place(self) -> str:
        return self.room or ZONE + self.zone


class CollectorSettings(WebSettings):
    """`[collectors.NAME]`."""

    kind: Literal["prometheus"]
    query: str = Field(min_length=1)
    label: str = Field(min_length=1)
    """The label whose value names each series' point."""


class SensorSettings(Table):
    points: dict[str, Point] = {}
    collectors: dict[str, CollectorSettings] = {}
    outdoor_co2_ppm: int = Field(400, ge=300, le=700)
    co2_above_outdoors: dict[SpaceType, Annotated[int, Field(ge=100, le=2500)]] = {}
    """A campus's own CO2 limits, in ppm above outdoors."""

    def co2_limit_ppm(self, space_type: str) -> int:
        """The reading above which a room gets full air."""
        standard = _PPM_ABOVE_OUTDOORS[space_type]
        return self.outdoor_co2_ppm + self.co2_above_outdoors.get(space_type, standard)
