"""Talks to one controller, by its address alone: nothing is broadcast."""

import datetime as dt
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from bacpypes3.apdu import AbortPDU, AbortReason, ErrorRejectAbortNack
from bacpypes3.app import Application, DeviceInfo
from bacpypes3.ipv4.link import NormalLinkLayer
from bacpypes3.local.device import DeviceObject
from bacpypes3.pdu import IPv4Address, RemoteStation
from bacpypes3.primitivedata import ObjectIdentifier

from occupancy.campus.settings.plant import ScheduleAddress
from occupancy.errors import RoomcastError

TIMEOUT_MILLISECONDS = 3000
RETRIES = 2
_UNCONFIGURED_DEVICE = 4_194_303
_EXCEPTIONS = "exception-schedule"
_MAX_ENTRIES = 1000


class Unreachable(RoomcastError):
    """The device that campus.toml names does not answer at its address."""


class Refused(RoomcastError):
    """The controller answered a request with an error."""

    def __init__(self, request: str, answer: Any) -> None:
        super().__init__(f"The controller refused to {request}: {answer}.")
        self.code = str(getattr(answer, "errorCode", ""))


class Controller:
    def __init__(self, application: Any, address: Any, device: int) -> None:
        self._application, self._address, self._device = application, address, device

    async def identify(self) -> None:
        """Check that it is the right device, and learn how long a request it takes."""
        try:
            max_length = await self.read("device", self._device, "max-apdu-length-accepted")
        except Refused as refusal:
            if refusal.code != "unknown-object":
                raise
            raise Unreachable(
                f"The controller at this address is not device {self._device}, so nothing was "
                "written. Correct `schedule` in campus.toml."
            ) from None
        segmentation = await self.read("device", self._device, "segmentation-supported")
        # The library leaves the request's header out of its count.
        known = DeviceInfo(self._device, self._address, int(max_length) - 6, segmentation)
        known.vendor_identifier = 0
        self._application.device_info_cache.address_cache[self._address] = known

    async def clock(self) -> dt.datetime | None:
        """The date and time that it shows, if it tells."""
        year, month, day, _ = await self.read_or("device", self._device, "local-date", (0,) * 4)
        hour, minute, *_ = await self.read_or("device", self._device, "local-time", (255,) * 4)
        try:
            return dt.datetime(1900 + year, month, day, hour, minute)
        except ValueError:
            return None

    async def read(self, kind: str, instance: int, name: str, index: int | None = None) -> Any:
        identifier = ObjectIdentifier((kind, instance))
        try:
            return await self._application.read_property(self._address, identifier, name, index)
        except ErrorRejectAbortNack as answer:  # which is no Exception
            raise _as_error(f"read {name} of {kind} {instance}", answer) from None

    async def read_or(self, kind: str, instance: int, name: str, default: Any) -> Any:
        """A property that an object need not have."""
        try:
            return await self.read(kind, instance, name)
        except Refused as refusal:
            if refusal.code != "unknown-property":
                raise
            return default

    async def read_array(self, schedule: int, name: str) -> list[Any]:
        """Read an array whole, or by element from a controller that cannot send that much."""
        try:
            return list(await self.read("schedule", schedule, name))
        except Refused as refusal:
            if refusal.code:
                raise
        length = min(await self.read("schedule", schedule, name, 0), _MAX_ENTRIES)
        return [await self.read("schedule", schedule, name, at + 1) for at in range(length)]

    async def read_entries(self, schedule: int) -> list[Any]:
        return await self.read_array(schedule, _EXCEPTIONS)

    async def write_entries(self, schedule: int, entries: list[Any], earlier: list[Any]) -> None:
        """Write the entries whole, or one by one to a controller that cannot take that much."""
        try:
            await self._write(schedule, entries)
            return
        except Refused as refusal:
            if refusal.code:
                raise
        if len(entries) > len(earlier):
            await self._write(schedule, len(entries), 0)
        # In rising order, since an operator's entry only ever moves towards the front.
        for at, entry in enumerate(entries):
            if not same_entries([entry], earlier[at : at + 1]):
                await self._write(schedule, entry, at + 1)
        if len(entries) < len(earlier):
            await self._write(schedule, len(entries), 0)

    async def _write(self, schedule: int, value: Any, index: int | None = None) -> None:
        identifier = ObjectIdentifier(("schedule", schedule))
        try:
            await self._application.write_property(
                self._address, identifier, _EXCEPTIONS, value, index
            )
        except ErrorRejectAbortNack as answer:
            raise _as_error(f"write {_EXCEPTIONS} of schedule {schedule}", answer) from None


@asynccontextmanager
async def connected(address: ScheduleAddress) -> AsyncIterator[Controller]:
    """Connect to a controller and check it, from a free port: the service's may have 47808."""
    own_device = DeviceObject(
        objectIdentifier=("device", _UNCONFIGURED_DEVICE),
        objectName="Roomcast schedules",
        maxApduLengthAccepted=1476,
        apduTimeout=TIMEOUT_MILLISECONDS,
        numberOfApduRetries=RETRIES,
    )
    own_socket = _own_socket(address)
    own_address = IPv4Address(own_socket.getsockname())
    link = NormalLinkLayer(own_address, bind_socket=own_socket)
    application = Application.from_object_list([own_device])
    application.nsap.bind(link, address=own_address)
    try:
        destination = IPv4Address((address.host, address.port))
        if address.network:
            await application.nsap.update_router_references(None, destination, [address.network])
            destination = RemoteStation(address.network, address.station)
        controller = Controller(application, destination, address.device)
        await controller.identify()
        yield controller
    finally:
        link.close()


def same_entries(some: list[Any], others: list[Any]) -> bool:
    """Whether two lists hold the same entries. Order is ignored: a controller may sort them."""
    return sorted(map(_encoded, some)) == sorted(map(_encoded, others))


def _encoded(entry: Any) -> bytes:
    return bytes(entry.encode().encode().pduData)


def _own_socket(address: ScheduleAddress) -> socket.socket:
    """A free port on this machine's way to a controller.

    The library's own sockets allow sharing, so two of them can be given the same port.
    """
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((address.host, address.port))  # which sends nothing
            own_host, _ = probe.getsockname()
    except OSError as error:
        raise Unreachable(f"There is no way to {address.host}: {error.strerror}.") from None
    own_socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    own_socket.bind((own_host, 0))
    return own_socket


def _as_error(request: str, answer: Any) -> RoomcastError:
    if isinstance(answer, AbortPDU) and answer.apduAbortRejectReason == AbortReason.noResponse:
        return Unreachable("The controller does not answer. Check its address and the network.")
    return Refused(request, answer)
