"""How the settings name a BACnet controller, and an object in it."""

import re
from ipaddress import IPv4Address
from typing import NamedTuple

BACNET_PORT = 47_808
BINARY_TYPES = ("binary-input", "binary-value")
NUMBER_TYPES = ("analog-input", "analog-value", "integer-value", "positive-integer-value")
_MAX_INSTANCE = 4_194_302
_ADDRESS = re.compile(
    r"(?P<device>\d{1,7})(?::(?:(?P<type>[A-Za-z-]+)[,:] ?)?(?P<instance>\d{1,7}))?"
    r"@(?P<host>[\d.:]+)(?:/(?P<network>\d{1,5}):(?P<station>\d{1,3}))?",
    re.ASCII,
)


class ControllerAddress(NamedTuple):
    device: int
    host: str
    port: int
    network: int = 0
    """With `station`, the controller's place behind the router at `host`. 0 is no router."""
    station: int = 0

    @property
    def place(self) -> str:
        """As it is written after the `@`."""
        port = f":{self.port}" * (self.port != BACNET_PORT)
        return self.host + port + f"/{self.network}:{self.station}" * bool(self.network)


class ScheduleAddress(NamedTuple):
    controller: ControllerAddress
    schedule: int


class PointAddress(NamedTuple):
    controller: ControllerAddress
    object_type: str
    instance: int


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


def parse_controller(text: str) -> ControllerAddress:
    found = _ADDRESS.fullmatch(text.strip())
    if not found or found["instance"]:
        raise ValueError('write the device and its address, like "12001@10.4.2.30"')
    return _controller(found)


def parse_schedule(text: str) -> ScheduleAddress:
    found = _ADDRESS.fullmatch(text.strip())
    if not (found and found["instance"]) or found["type"]:
        raise ValueError(
            'write the device, its Schedule object and its address, like "12001:5@10.4.2.30"'
        )
    return ScheduleAddress(_controller(found), int(found["instance"]))


def parse_point(text: str) -> PointAddress:
    found = _ADDRESS.fullmatch(text.strip())
    if not (found and found["type"]):
        raise ValueError(
            'write the device, the object and the address, like "12001:analog-input,3@10.4.2.30"'
        )
    types = {name.replace("-", ""): name for name in (*NUMBER_TYPES, *BINARY_TYPES)}
    if not (object_type := types.get(found["type"].lower().replace("-", ""))):
        raise ValueError(f"the object's type must be one of {', '.join(types.values())}")
    return PointAddress(_controller(found), object_type, int(found["instance"]))


def _controller(found: re.Match[str]) -> ControllerAddress:
    numbers = ("device", "instance", "network", "station")
    device, instance, network, station = (int(found[name] or 0) for name in numbers)
    if max(device, instance) > _MAX_INSTANCE:
        raise ValueError(f"a device's or an object's number is at most {_MAX_INSTANCE}")
    if found["network"] and not (0 < network < 65_535 and station < 255):
        raise ValueError("behind a router, the network is 1 to 65534 and the station 0 to 254")
    return ControllerAddress(device, *parse_station(found["host"]), network, station)
