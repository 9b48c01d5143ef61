"""The library's objects, with the properties that the standard asks of them."""

import time
import zlib
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from bacpypes3.basetypes import (
    DateTime,
    ObjectTypesSupported,
    PropertyIdentifier,
    StatusFlags,
    TimeStamp,
)
from bacpypes3.constructeddata import ArrayOf
from bacpypes3.local.analog import AnalogValueObject
from bacpypes3.local.binary import BinaryValueObject
from bacpypes3.local.device import DeviceObject
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.local.object import Object
from bacpypes3.primitivedata import Date, Enumerated, ObjectIdentifier, Real, Time
from pydantic_core import to_json

from service.publishing.bacnet.values import Shown
from service.publishing.points import ANALOG, BINARY, ObjectId, PublishedPoint
from service.settings import PublishingSettings

_NEVER_LISTED = ("objectIdentifier", "objectName", "objectType", "propertyList")


def _ignore(*_: object) -> None:
    """The setter of a property that is worked out. The library sets every property once."""


def _property_list(self: Any) -> Any:
    """An object's properties, without the four that the standard leaves out of this list."""
    listed = [each for each in Object.propertyList.fget(self) if each.attr not in _NEVER_LISTED]
    return ArrayOf(PropertyIdentifier)(listed)


class _Analog(AnalogValueObject):  # type: ignore[misc]
    _required = ("eventState", "outOfService", "units")
    propertyList = property(_property_list, _ignore)


class _Binary(BinaryValueObject):  # type: ignore[misc]
    propertyList = property(_property_list, _ignore)


class Port(NetworkPortObject):  # type: ignore[misc]
    propertyList = property(_property_list, _ignore)


class Device(DeviceObject):  # type: ignore[misc]
    _object_ids: Sequence[ObjectId] = ()
    _built_list: Any = None

    def list_objects(self, points: dict[ObjectId, PublishedPoint]) -> None:
        self._object_ids, self._built_list = list(points), None
        # The same objects give the same revision, so a restart asks nobody to discover them again.
        self.databaseRevision = zlib.crc32(to_json(list(points.values()))) >> 1

    def _object_list(self) -> Any:
        """Every object's id. It is built once, since clients read it an index at a time."""
        if self._built_list is None:
            ids = [self.objectIdentifier, ("network-port", 1), *self._object_ids]
            self._built_list = ArrayOf(ObjectIdentifier)([ObjectIdentifier(each) for each in ids])
        return self._built_list

    def _object_types(self) -> Any:
        types = ObjectTypesSupported([0] * ObjectTypesSupported._bitstring_length)
        for name in ("analogValue", "binaryValue", "device", "networkPort"):
            types[getattr(types, name)] = 1
        return types

    objectList = property(_object_list, _ignore)
    propertyList = property(_property_list, _ignore)
    protocolObjectTypesSupported = property(_object_types, _ignore)


def new_device(settings: PublishingSettings) -> Device:
    now = time.time()
    return Device(
        objectIdentifier=("device", settings.bacnet_device),
        objectName=f"Roomcast-{settings.bacnet_device}",
        vendorName="Roomcast",
        vendorIdentifier=settings.bacnet_vendor_id,
        modelName="Roomcast",
        applicationSoftwareVersion=version("roomcast"),
        maxApduLengthAccepted=1476,
        lastRestartReason="unknown",
        timeOfDeviceRestart=TimeStamp(dateTime=DateTime(date=Date.now(now), time=Time.now(now))),
    )


def new_object(point: PublishedPoint) -> Any:
    common = {
        "objectIdentifier": point.object_id,
        "objectName": point.name,
        "eventState": "normal",
        "outOfService": False,
    }
    if point.object_type == ANALOG:
        return _Analog(units=point.units, covIncrement=0.05, **common)
    return _Binary(**common)


def set_value(value_object: Any, shown: Shown) -> None:
    value = int(shown.value) if isinstance(value_object, _Binary) else float(shown.value)
    value_object.presentValue = value
    value_object.reliability = "no-fault-detected" if shown.valid else "unreliable-other"


def present_value(object_type: str, shown: Shown) -> Any:
    return Enumerated(int(shown.value)) if object_type == BINARY else Real(float(shown.value))


def status_flags(shown: Shown) -> Any:
    """The four flags: in alarm, fault, overridden and out of service."""
    return StatusFlags([0, int(not shown.valid), 0, 0])
