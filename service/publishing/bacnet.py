"""A read-only BACnet/IP device. It writes to nothing: a write to a controller never expires."""

import asyncio
import socket
import time
from importlib.metadata import version
from typing import Any, NoReturn

from bacpypes3.app import Application
from bacpypes3.basetypes import StatusFlags
from bacpypes3.errors import ExecutionError
from bacpypes3.local.analog import AnalogValueObject
from bacpypes3.local.binary import BinaryValueObject
from bacpypes3.local.device import DeviceObject
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.pdu import IPv4Address

from occupancy.errors import BadInput
from service.publishing.feed import HEARTBEAT_SECONDS, answers, breathe
from service.publishing.points import ANALOG, HEARTBEAT, Point, room_points
from service.settings import Settings
from service.state.live import LiveState

_HEARTBEAT_WRAPS_AT = 100_000


class _ReadOnly(Application):  # type: ignore[misc]
    do_WritePropertyMultipleRequest = None  # rejected as an unknown service

    async def do_WritePropertyRequest(self, _: object) -> NoReturn:
        raise ExecutionError(errorClass="property", errorCode="writeAccessDenied")

    def get_services_supported(self) -> Any:
        services = super().get_services_supported()
        services[services.writeProperty] = services[services.writePropertyMultiple] = 0
        return services


def check(settings: Settings) -> None:
    """The library would share a port that is taken, and retry a wrong address for ever."""
    try:
        address = IPv4Address(settings.bacnet)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind(address.addrTuple)
    except (ValueError, OverflowError):
        raise BadInput("--bacnet must read like 10.0.0.5/24 or 10.0.0.5/24:47808.") from None
    except OSError as error:
        raise BadInput(
            f"Cannot bind BACnet to {settings.bacnet}: {error.strerror}. "
            "Give one of this machine's addresses, and a port that is free."
        ) from None


async def serve(settings: Settings, live: LiveState) -> None:
    device = DeviceObject(
        objectIdentifier=("device", settings.bacnet_device),
        objectName=f"Roomcast-{settings.bacnet_device}",
        modelName="Roomcast",
        applicationSoftwareVersion=version("roomcast"),
        maxApduLengthAccepted=1476,
    )
    app, heartbeat = _ReadOnly.from_object_list([device]), _new_object(HEARTBEAT)
    app.add_object(heartbeat)
    points: dict[str, list[Point]] = {}
    shown: dict[Point, tuple[object, bool]] = {}
    async for found in answers(live):
        for at, answer in enumerate(found):
            room_id, values = answer["room_id"], dict(answer)
            if is_new := room_id not in points:
                number = live.snapshot.planner.timetable.numbers[room_id]
                points[room_id] = room_points(room_id, number, settings.bacnet_units)
                await asyncio.sleep(0)
            for point in points[room_id]:
                if is_new:
                    app.add_object(_new_object(point))
                if shown.get(point) != (now := (values[point.key], answer["valid"])):
                    _show(app.get_object_name(point.name), *now)
                    shown[point] = now
            await breathe(at)
        device.databaseRevision = len(points)
        heartbeat.presentValue = int(time.time()) // HEARTBEAT_SECONDS % _HEARTBEAT_WRAPS_AT
        if not app.link_layers:  # only now, so that no client finds a part of the rooms
            port = ("network-port", 1)
            app.add_object(
                NetworkPortObject(settings.bacnet, objectIdentifier=port, objectName="port")
            )


def _new_object(point: Point) -> Any:
    common = {
        "objectIdentifier": (point.object_type, point.instance),
        "objectName": point.name,
        "presentValue": 0,
        "eventState": "normal",
        "reliability": "no-fault-detected",
        "outOfService": False,
    }
    if point.object_type == ANALOG:
        return AnalogValueObject(units=point.units, covIncrement=0.05, **common)
    return BinaryValueObject(**common)


def _show(point: Any, value: Any, valid: bool) -> None:
    # The flags follow from `reliability`, but only setting them tells the subscribers.
    point.statusFlags = StatusFlags([0, int(not valid), 0, 0])
    point.reliability = "no-fault-detected" if valid else "unreliable-other"
    point.presentValue = int(value) if isinstance(value, bool) else value
