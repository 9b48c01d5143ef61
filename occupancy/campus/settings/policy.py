"""The margins and hours of a campus, and those of its buildings, zones and rooms."""

from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from occupancy.campus.settings.values import Hours, HoursOrNone, Table


class Policy(Table):
    safety_multiplier: Decimal = Field(Decimal("1.30"), ge=1, le=10)
    area_multiplier: float = Field(1.0, ge=1, le=10)
    lead_minutes: int = Field(15, ge=0, le=720)
    linger_minutes: int = Field(10, ge=0, le=120)
    open_hours: Hours = ("07:00", "22:00")
    weekend_hours: HoursOrNone | None = None
    """`open_hours` if not given."""
    vacant_share: Decimal = Field(Decimal("0.1"), ge=0, le=1)
    set_back_labs: bool = False

    def hours(self, is_weekend: bool) -> HoursOrNone:
        is_own = is_weekend and self.weekend_hours is not None
        return self.weekend_hours or () if is_own else self.open_hours


def given_in(table: Table) -> dict[str, object]:
    """The settings of a `Policy` that a table of campus.toml gives."""
    names = (name for name in Policy.model_fields if name in table.model_fields_set)
    return {name: getattr(table, name) for name in names}


class PlacePolicy(Policy):
    """One of `[[policies]]`. Only the settings that it gives count."""

    buildings: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if not (self.buildings or self.zones or self.rooms):
            raise ValueError("name its `buildings`, `zones` or `rooms`")
        return self
