"""The settings that describe a campus's air handlers."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from occupancy.campus.settings.bacnet import parse_schedule
from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.values import Table
from occupancy.names import match_key


def _checked_schedule(text: str) -> str:
    parse_schedule(text)
    return text.strip()


class ZoneSettings(EnergySettings):
    """`[zones.NAME]`."""

    stop_when_vacant: bool = False
    """Stop in open hours too, while every room is validly vacant."""
    min_off_minutes: int = Field(30, ge=0, le=720)
    warm_up_minutes: int = Field(0, ge=0, le=720)
    schedule: Annotated[str, AfterValidator(_checked_schedule)] | None = None
    on_value: int | None = Field(None, ge=0, lt=2**31)
    off_value: int | None = Field(None, ge=0, lt=2**31)
    """With `on_value`, the schedule's two states, where its weekly schedule does not show them."""

    @model_validator(mode="after")
    def _check_states(self) -> Self:
        if (self.on_value is None) != (self.off_value is None):
            raise ValueError("give both on_value and off_value, or neither")
        if self.on_value is not None and self.on_value == self.off_value:
            raise ValueError("on_value and off_value are equal")
        return self


_UNLISTED_ZONE = ZoneSettings()


class PlantSettings(Table):
    energy: EnergySettings = EnergySettings()
    zones: dict[str, ZoneSettings] = {}

    @field_validator("zones")
    @classmethod
    def _check_repeats(cls, zones: dict[str, ZoneSettings]) -> dict[str, ZoneSettings]:
        names: dict[str, str] = {}
        owners: dict[tuple[int, int], str] = {}
        for name, zone in zones.items():
            if not match_key(name):
                raise ValueError("a zone needs a name")
            if (other := names.setdefault(match_key(name), name)) != name:
                raise ValueError(f"{other} and {name} are the same zone; keep one")
            if zone.schedule:
                controller, schedule = parse_schedule(zone.schedule)
                if (other := owners.setdefault((controller.device, schedule), name)) != name:
                    raise ValueError(
                        f"{other} and {name} name the same schedule, so one would switch the "
                        "other off; put their rooms in one zone"
                    )
        return zones

    @field_validator("zones")
    @classmethod
    def _check_energy(
        cls, zones: dict[str, ZoneSettings], earlier: ValidationInfo
    ) -> dict[str, ZoneSettings]:
        for name, zone in zones.items():
            try:
                earlier.data.get("energy", EnergySettings()).for_zone(zone)
            except ValueError as error:
                raise ValueError(f"in {name}, {error}") from None
        return zones

    @cached_property
    def _zones_by_key(self) -> dict[str, ZoneSettings]:
        return {match_key(name): zone for name, zone in self.zones.items()}

    def zone_settings(self, name: str) -> ZoneSettings:
        """A zone's settings, however its name is spelt. The defaults, if it has none."""
        return self._zones_by_key.get(match_key(name), _UNLISTED_ZONE)
