"""The services that the device answers: reads, subscriptions and discovery, but no write."""

import time
from typing import Any, NoReturn

from bacpypes3.apdu import (
    ConfirmedCOVNotificationRequest,
    SimpleAckPDU,
    UnconfirmedCOVNotificationRequest,
)
from bacpypes3.app import Application
from bacpypes3.basetypes import (
    COVSubscription,
    DeviceAddress,
    ListOfCOVSubscription,
    ObjectPropertyReference,
    PropertyValue,
    Recipient,
    RecipientProcess,
    ServicesSupported,
)
from bacpypes3.errors import ExecutionError, MissingRequiredParameter

from occupancy.errors import StorageError
from service.publishing.bacnet.cov_sender import CovSender, address_of, client_at
from service.publishing.bacnet.objects import new_object, present_value, set_value, status_flags
from service.publishing.bacnet.subscriptions import Key, Subscriptions, Terms
from service.publishing.bacnet.values import Shown, Values
from service.publishing.points import ObjectId
from service.publishing.rounds import Round, in_turns

_SERVICES = ("readProperty", "readPropertyMultiple", "subscribeCOV", "whoHas", "whoIs")
_MAX_LISTED_SUBSCRIPTIONS = 4000
"""More would not fit in a reply of 64 segments, and listing them would hold up notifications."""
_WILDCARD_INSTANCE = 4_194_303
"""The instance that stands for the device, or the network port, that receives the request."""


class DeviceApplication(Application):  # type: ignore[misc]
    # Each of these is rejected as an unknown service.
    do_WritePropertyMultipleRequest = None
    do_ReadRangeRequest = None
    do_ConfirmedCOVNotificationRequest = None

    def start(self, values: Values, subscriptions: Subscriptions) -> None:
        """Take the values and subscriptions, which the library cannot pass to the constructor."""
        self._values, self._subscriptions = values, subscriptions
        self._value_objects: dict[ObjectId, Any] = {}
        self._ids_by_name: dict[str, ObjectId] = {}
        self._notified: dict[ObjectId, Shown] = {}
        """The last value that each object's subscribers were sent."""
        self.cov_sender = CovSender(subscriptions, self._send_notification)

    def show(self, latest: Round) -> None:
        """Answer reads from this round."""
        if self._subscriptions.load():  # tried at each round, since the file may come back
            self._notified = {}
        self._subscriptions.remove_expired()
        subscribed = self._subscriptions.objects()
        if self._values.update(latest, subscribed):
            points = self._values.points
            self.device_object.list_objects(points)
            self._value_objects = {}
            self._ids_by_name = {point.name: object_id for object_id, point in points.items()}
        self._notified = {
            each: self._notified[each] for each in subscribed if each in self._notified
        }

    async def notify_changes(self) -> None:
        """Tell each subscriber whose value differs from the last that it was sent."""
        async for object_id in in_turns(self._subscriptions.objects()):
            shown = self._values.shown(object_id)
            if shown != self._notified.get(object_id):
                self._notified[object_id] = shown
                for key in self._subscriptions.keys_of(object_id):
                    self.cov_sender.notify(key)

    def get_object_id(self, identifier: Any) -> Any:
        """Find an object. Value objects are made on first use, since making all would be slow."""
        object_id = _object_id(identifier)
        if object_id not in self._values.points:
            return super().get_object_id(identifier)
        if object_id not in self._value_objects:
            self._value_objects[object_id] = new_object(self._values.points[object_id])
        set_value(self._value_objects[object_id], self._values.shown(object_id))
        return self._value_objects[object_id]

    def get_services_supported(self) -> Any:
        services = ServicesSupported([0] * ServicesSupported._bitstring_length)
        for name in _SERVICES:
            services[getattr(services, name)] = 1
        return services

    def get_active_cov_subscriptions(self) -> Any:
        if len(self._subscriptions) > _MAX_LISTED_SUBSCRIPTIONS:
            raise ExecutionError(errorClass="communication", errorCode="abortApduTooLong")
        return ListOfCOVSubscription([_as_cov_subscription(*each) for each in self._subscriptions])

    async def do_ReadPropertyRequest(self, request: Any) -> None:
        self._resolve_wildcard(request)
        await super().do_ReadPropertyRequest(request)

    async def do_ReadPropertyMultipleRequest(self, request: Any) -> None:
        for specification in request.listOfReadAccessSpecs:
            self._resolve_wildcard(specification)
        await super().do_ReadPropertyMultipleRequest(request)

    async def do_WritePropertyRequest(self, _: object) -> NoReturn:
        raise ExecutionError(errorClass="property", errorCode="writeAccessDenied")

    async def do_WhoHasRequest(self, request: Any) -> None:
        identifier, limits = request.object.objectIdentifier, request.limits
        if identifier is None:
            object_id = self._ids_by_name.get(request.object.objectName)
        else:
            object_id = _object_id(identifier)
        if object_id is None or object_id not in self._values.points:
            await super().do_WhoHasRequest(request)
            return
        device = self.device_object.objectIdentifier[1]
        if limits is None or (
            limits.deviceInstanceRangeLowLimit <= device <= limits.deviceInstanceRangeHighLimit
        ):
            self.i_have(object_id, self._values.points[object_id].name, request.pduSource)

    async def do_SubscribeCOVRequest(self, request: Any) -> None:
        confirmed, lifetime = request.issueConfirmedNotifications, request.lifetime
        key = Key(
            client_at(request.pduSource),
            int(request.subscriberProcessIdentifier),
            _object_id(request.monitoredObjectIdentifier),
        )
        if confirmed is None and lifetime is None:
            self._subscriptions.remove(key)
        elif confirmed is None:
            raise MissingRequiredParameter("a lifetime needs issue-confirmed-notifications")
        else:
            self._subscribe(
                key, Terms(bool(confirmed), time.monotonic() + lifetime if lifetime else None)
            )
        await self.response(SimpleAckPDU(context=request))
        if self._subscriptions.terms(key):
            if self._subscriptions.keys_of(key.object_id) == [key]:
                self._notified[key.object_id] = self._values.shown(key.object_id)
            self.cov_sender.notify(key)

    def _subscribe(self, key: Key, terms: Terms) -> None:
        if key.object_id not in self._values.points:
            exists = any(_object_id(each) == key.object_id for each in self.objectIdentifier)
            code = "optionalFunctionalityNotSupported" if exists else "unknownObject"
            raise ExecutionError(errorClass="object", errorCode=code)
        try:
            self._subscriptions.add(key, terms)
        except StorageError:
            raise ExecutionError("resources", "noSpaceToAddListElement") from None

    async def _send_notification(self, key: Key, terms: Terms) -> None:
        shown = self._values.shown(key.object_id)
        value = present_value(key.object_id[0], shown)
        kind = (
            ConfirmedCOVNotificationRequest
            if terms.confirmed
            else UnconfirmedCOVNotificationRequest
        )
        notification = kind(
            destination=address_of(key.client),
            subscriberProcessIdentifier=key.process,
            initiatingDeviceIdentifier=self.device_object.objectIdentifier,
            monitoredObjectIdentifier=key.object_id,
            timeRemaining=terms.seconds_left(),
            listOfValues=[
                PropertyValue(propertyIdentifier="presentValue", value=value),
                PropertyValue(propertyIdentifier="statusFlags", value=status_flags(shown)),
            ],
        )
        await self.request(notification)

    def _resolve_wildcard(self, request: Any) -> None:
        """Point a request for the wildcard instance at our own object of that type."""
        object_type, instance = request.objectIdentifier
        if instance == _WILDCARD_INSTANCE:
            own = (each for each in self.objectIdentifier if each[0] == object_type)
            request.objectIdentifier = next(own, request.objectIdentifier)


def _object_id(identifier: Any) -> ObjectId:
    return str(identifier[0]), int(identifier[1])


def _as_cov_subscription(key: Key, terms: Terms) -> Any:
    address = DeviceAddress(networkNumber=key.client.network, macAddress=key.client.mac)
    return COVSubscription(
        recipient=RecipientProcess(
            recipient=Recipient(address=address), processIdentifier=key.process
        ),
        monitoredPropertyReference=ObjectPropertyReference(
            objectIdentifier=key.object_id, propertyIdentifier="presentValue"
        ),
        issueConfirmedNotifications=terms.confirmed,
        timeRemaining=terms.seconds_left(),
    )
