"""Reads points from BACnet controllers. Nothing is written to them."""

from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, NamedTuple

from occupancy.bacnet_client import BacnetObject, Missing, connected
from occupancy.campus.settings.bacnet import (
    BINARY_TYPES,
    NUMBER_TYPES,
    ControllerAddress,
    parse_point,
)
from occupancy.campus.settings.sensors import Point
from occupancy.sensors.readings import GivenKind
from training.inputs.collectors.point_value import PointValue
from training.inputs.sensors.values import read_value

_NO_UNITS = "no-units"
_UNITS: dict[GivenKind, tuple[str, ...]] = {
    "co2_ppm": ("parts-per-million", _NO_UNITS),  # often left unset, and its range then tells
    "outdoor_air_cfm": ("cubic-feet-per-minute",),
    "outdoor_air_ls": ("liters-per-second",),
}
_FLAGS = {1: "in fault", 2: "overridden", 3: "out of service"}
"""The faults, by position among the status flags. The first flag, an alarm, is no fault."""


_Properties = dict[tuple[BacnetObject, str], Any]


class ListedPoint(NamedTuple):
    name: str
    address: str
    is_binary: bool
    units: str


async def read_points(
    address: ControllerAddress, points: Mapping[str, Point]
) -> AsyncIterator[list[PointValue]]:
    """The values of one controller's points, as they come."""
    waiting = {name: parse_point(point.bacnet)[1:] for name, point in points.items()}
    wanted = _properties(waiting.values(), "present-value", "status-flags")
    read: _Properties = {}
    async with connected(address) as controller:
        async for some in controller.read_many(wanted):
            read |= some
            whole = {n: own for n, own in waiting.items() if (own, "status-flags") in read}
            waiting = {name: own for name, own in waiting.items() if name not in whole}
            yield [_value(name, points[name].kind, own, read) for name, own in whole.items()]


async def list_points(address: ControllerAddress) -> list[ListedPoint]:
    """A controller's objects that could be read as a point."""
    read: _Properties = {}
    async with connected(address) as controller:
        every = await controller.read_array("device", address.device, "object-list")
        objects = [(str(t), n) for t, n in every if str(t) in (*NUMBER_TYPES, *BINARY_TYPES)]
        async for some in controller.read_many(_properties(objects, "object-name")):
            read |= some
    listed = []
    for own in objects:
        name, place = read[own, "object-name"], f"{address.device}:{own[0]},{own[1]}"
        name = place if isinstance(name, Missing) else str(name)
        is_binary = own[0] in BINARY_TYPES
        listed.append(ListedPoint(name, f"{place}@{address.place}", is_binary, _units(own, read)))
    return listed


def has_fitting_units(kind: GivenKind, units: str) -> bool:
    return units in _UNITS.get(kind, (_NO_UNITS,))


def _properties(objects: Iterable[BacnetObject], *names: str) -> list[tuple[BacnetObject, str]]:
    """What each object's value means, and then the properties that are named."""
    return [
        (own, name)
        for own in dict.fromkeys(objects)
        for name in ("active-text" if own[0] in BINARY_TYPES else "units", *names)
    ]


def _units(own: BacnetObject, read: _Properties) -> str:
    units = read.get((own, "units"), _NO_UNITS)
    if isinstance(units, Missing):
        return _NO_UNITS if units.reason == "unknown-property" else "unknown units"
    return str(units)


def _value(name: str, kind: GivenKind, own: BacnetObject, read: _Properties) -> PointValue:
    number, flags = read[own, "present-value"], read[own, "status-flags"]
    if missing := [each for each in (number, flags) if isinstance(each, Missing)]:
        return PointValue(name, fault=f"could not be read ({missing[0].reason})")
    if states := [state for at, state in _FLAGS.items() if flags[at]]:
        return PointValue(name, fault=f"is {' and '.join(states)}")
    if not has_fitting_units(kind, units := _units(own, read)):
        return PointValue(name, fault=f"is in {units}, which does not fit {kind}")
    active = read_value(str(read.get((own, "active-text"), "")), str)
    is_inverted = active.is_word and not active.number  # active is `Unoccupied`
    return PointValue(name, 1 - float(number) if is_inverted else float(number))
