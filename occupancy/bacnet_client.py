"""Talks to one controller, by its address alone: nothing is broadcast."""

import datetime as dt
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from bacpypes3.apdu import AbortPDU, AbortReason, ErrorRejectAbortNack
from bacpypes3.app import Application, DeviceInfo
from bacpypes3.basetypes import ErrorType
from bacpypes3.errors import InvalidTag
from bacpypes3.ipv4.link import NormalLinkLayer
from bacpypes3.local.device import DeviceObject
from bacpypes3.pdu import IPv4Address, RemoteStation
from bacpypes3.primitivedata import ObjectIdentifier

from occupancy.campus.settings.bacnet import ControllerAddress
from occupancy.errors import RoomcastError

TIMEOUT_MILLISECONDS = 3000
RETRIES = 2
_UNCONFIGURED_DEVICE = 4_194_303
_MAX_ELEMENTS = 10_000
_BYTES_A_PROPERTY = 14
"""What a property takes in a reply, with its share of the object's identifier."""
MAX_SECONDS_A_CONTROLLER = 120
CONTROLLERS_AT_ONCE = 200

BacnetObject = tuple[str, int]
"""Its type and its instance."""


class Unreachable(RoomcastError):
    """The device that campus.toml names does not answer at its address."""


class Refused(RoomcastError):
    """The controller answered a request with an error."""

    def __init__(self, request: str, answer: Any) -> None:
        super().__init__(f"The controller refused to {request}: {answer}.")
        self.code = str(getattr(answer, "errorCode", ""))


class Missing(NamedTuple):
    """Stands for a property that a controller did not give."""

    reason: str


class Controller:
    """Reads and writes one controller's properties. It raises `Refused` or `Unreachable`."""

    def __init__(self, application: Any, address: Any, device: int) -> None:
        self._application, self._address, self._device = application, address, device
        self._properties_at_once = 0

    async def identify(self) -> None:
        """Check that it is the right device, and learn how long a request it takes."""
        try:
            max_length = await self.read("device", self._device, "max-apdu-length-accepted")
        except Refused as refusal:
            if refusal.code != "unknown-object":
                raise
            raise Unreachable(
                f"The controller at this address is not device {self._device}. Correct its "
                "number or its address in campus.toml."
            ) from None
        segmentation = await self.read("device", self._device, "segmentation-supported")
        # The library leaves the request's header out of its count.
        known = DeviceInfo(self._device, self._address, int(max_length) - 6, segmentation)
        known.vendor_identifier = 0
        self._properties_at_once = int(max_length) // _BYTES_A_PROPERTY
        self._application.device_info_cache.address_cache[self._address] = known

    async def clock(self) -> dt.datetime | None:
        """The date and time on the controller's clock, or None if it gives none."""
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
        except (ErrorRejectAbortNack, InvalidTag) as answer:  # the first is no Exception
            raise _as_error(f"read {name} of {kind} {instance}", answer) from None

    async def read_or(self, kind: str, instance: int, name: str, default: Any) -> Any:
        """Read a property, or give `default` if the object has no such property."""
        try:
            return await self.read(kind, instance, name)
        except Refused as refusal:
            if refusal.code != "unknown-property":
                raise
            return default

    async def read_array(self, kind: str, instance: int, name: str) -> list[Any]:
        """Read an array whole, or by element from a controller that cannot send that much."""
        try:
            return list(await self.read(kind, instance, name))
        except Refused as refusal:
            if refusal.code:
                raise
        length = min(await self.read(kind, instance, name, 0), _MAX_ELEMENTS)
        return [await self.read(kind, instance, name, at + 1) for at in range(length)]

    async def read_many(
        self, wanted: Sequence[tuple[BacnetObject, str]]
    ) -> AsyncIterator[dict[tuple[BacnetObject, str], Any]]:
        """Read many properties, and give each reply's. One that is refused is `Missing`.

        A request that proves too long is halved.
        """
        while wanted:
            batch = wanted[: max(self._properties_at_once, 1)]
            try:
                yield await (self._read_batch(batch) if len(batch) > 1 else self._read_one(*batch))
            except Refused:  # too long, or it has no ReadPropertyMultiple
                self._properties_at_once = len(batch) // 2
            else:
                wanted = wanted[len(batch) :]

    async def _read_one(self, wanted: tuple[BacnetObject, str]) -> dict[Any, Any]:
        try:
            return {wanted: await self.read(*wanted[0], wanted[1])}
        except Refused as refusal:
            return {wanted: Missing(refusal.code or "refused")}

    async def _read_batch(self, batch: Sequence[tuple[BacnetObject, str]]) -> dict[Any, Any]:
        flat: list[Any] = []  # the library takes a flat list, whatever its annotation says
        for own, pairs in groupby(batch, itemgetter(0)):
            flat += ObjectIdentifier(own), [name for _, name in pairs]
        try:
            results = await self._application.read_property_multiple(self._address, flat)
        except (ErrorRejectAbortNack, InvalidTag) as answer:
            raise _as_error("read several properties", answer) from None
        return dict.fromkeys(batch, Missing("not in the reply")) | {
            ((str(own[0]), own[1]), str(name)): (
                Missing(str(value.errorCode)) if isinstance(value, ErrorType) else value
            )
            for own, name, _, value in results or ()
        }

    async def write(
        self, kind: str, instance: int, name: str, value: Any, index: int | None = None
    ) -> None:
        identifier = ObjectIdentifier((kind, instance))
        try:
            await self._application.write_property(self._address, identifier, name, value, index)
        except ErrorRejectAbortNack as answer:
            raise _as_error(f"write {name} of {kind} {instance}", answer) from None


@asynccontextmanager
async def connected(address: ControllerAddress) -> AsyncIterator[Controller]:
    """Connect to a controller and check it, from a free port: the service's may have 47808."""
    own_device = DeviceObject(
        objectIdentifier=("device", _UNCONFIGURED_DEVICE),
        objectName="Roomcast client",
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


def _own_socket(address: ControllerAddress) -> socket.socket:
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
