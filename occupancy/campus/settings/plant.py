"""The settings that describe a campus's air handlers."""

import re
from functools import cached_property
from ipaddress import IPv4Address
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.values import Table
from occupancy.names import match_key

BACNET_PORT = 47_808
_MAX_INSTANCE = 4_194_302
_SCHEDULE = re.compile(r"(\d{1,7}):(\d{1,7})@([\d.:]+)(?:/(\d{1,5}):(\d{1,3}))?", re.ASCII)


class ScheduleAddress(NamedTuple):
    """Where a controller's Schedule object is."""

    device: int
    schedule: int
    host: str
    port: int
    network: int = 0
    """With `station`, the controller's place behind the router at `host`. 0 is no router."""
    station: int = 0


def split_port(text: str) -> tuple[str, int]:
    """An address and its port, which is BACnet's own unless given."""
    address, colon, digits = text.strip().partition(":")
    port = int(digits) if colon else BACNET_PORT
    if not 0 < port < 65_536:
        raise ValueError(f"{port} is no port")
    return address, port


def parse_station(text: str) -> tuple[str, int]:
    """The IPv4 address and port of a single device."""
    address, port = split_port(text)
    host = IPv4Address(address)
    if host.is_multicast or host.is_unspecified or host.is_reserved:
        raise ValueError(f"{host} is not the address of one device")
    return str(host), port


def parse_schedule(text: str) -> ScheduleAddress:
    found = _SCHEDULE.fullmatch(text.strip())
    if not found:
        raise ValueError(
            'write the device, its Schedule object and its address, like "12001:5@10.4.2.30"'
        )
    device, schedule = int(found[1]), int(found[2])
    network, station = int(found[4] or 0), int(found[5] or 0)
    if max(device, schedule) > _MAX_INSTANCE:
        raise ValueError(f"a device's or an object's number is at most {_MAX_INSTANCE}")
    if found[4] and not (0 < network < 65_535 and station < 255):
        raise ValueError("behind a router, the network is 1 to 65534 and the station 0 to 254")
    return ScheduleAddress(device, schedule, *parse_station(found[3]), network, station)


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
                address = parse_schedule(zone.schedule)
                if (other := owners.setdefault((address.device, address.schedule), name)) != name:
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
