"""The device's place on the network: its address, and its registration with a BBMD."""

import socket
from ipaddress import IPv4Interface
from typing import Any

from bacpypes3.basetypes import HostNPort

from occupancy.campus.settings.bacnet import parse_station, split_port
from occupancy.errors import BadInput
from service.publishing.bacnet.objects import Port
from service.settings import PublishingSettings

REGISTRATION_SECONDS = 60


def check_addresses(settings: PublishingSettings) -> None:
    """Refuse addresses that cannot work.

    The library would share a port that is taken, and retry a wrong address for ever.
    """
    interface, port = _own_address(settings.bacnet)
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((str(interface.ip), port))
    except OSError as error:
        raise BadInput(
            f"Cannot bind BACnet to {settings.bacnet}: {error.strerror}. "
            "Give one of this machine's addresses, and a port that is free."
        ) from None
    _check_mask(interface)
    if settings.bacnet_bbmd:
        _bbmd_address(settings.bacnet_bbmd)


def network_port(settings: PublishingSettings) -> Any:
    interface, port = _own_address(settings.bacnet)
    properties: dict[str, object] = {"objectIdentifier": ("network-port", 1), "objectName": "port"}
    if settings.bacnet_bbmd:
        properties |= {
            "bacnetIPMode": "foreign",
            "fdBBMDAddress": HostNPort(_bbmd_address(settings.bacnet_bbmd)),
            "fdSubscriptionLifetime": REGISTRATION_SECONDS,
        }
    return Port(f"{interface}:{port}", **properties)


def is_registered(link: Any) -> bool:
    return bool(link.bbmdRegistrationStatus == 0)


def register_again(link: Any) -> None:
    """Register with the BBMD again. The library gives up once that has lapsed or been refused."""
    bbmd = link.bbmdAddress
    link.unregister()
    link.register(bbmd, REGISTRATION_SECONDS)


def _own_address(text: str) -> tuple[IPv4Interface, int]:
    try:
        address, port = split_port(text)
        interface = IPv4Interface(address)
    except ValueError:
        raise BadInput("--bacnet must read like 10.0.0.5/24 or 10.0.0.5/24:47808.") from None
    if "/" not in address:
        raise BadInput(
            f"--bacnet needs the subnet's mask, like {address}/24. "
            "Without it the device cannot hear a supervisor's Who-Is."
        )
    return interface, port


def _check_mask(interface: IPv4Interface) -> None:
    """Refuse a mask whose broadcast address cannot be bound. Windows does not bind it."""
    if not hasattr(socket, "SO_REUSEPORT"):
        return
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((str(interface.network.broadcast_address), 0))
    except OSError:
        raise BadInput(
            f"{interface.network} is not the subnet of {interface.ip}. "
            "Give --bacnet the mask that this machine has."
        ) from None


def _bbmd_address(text: str) -> str:
    try:
        host, port = parse_station(text)
    except ValueError:
        raise BadInput("--bacnet-bbmd must read like 10.4.2.1 or 10.4.2.1:47808.") from None
    return f"{host}:{port}"
