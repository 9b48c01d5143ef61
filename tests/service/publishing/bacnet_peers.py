"""Real bacpypes3 supervisors and controllers. All are on loopback, and none can broadcast."""

import asyncio
import datetime as dt
import socket
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest import mock

from bacpypes3.apdu import SimpleAckPDU, SubscribeCOVRequest
from bacpypes3.app import Application
from bacpypes3.basetypes import (
    CalendarEntry,
    DailySchedule,
    DateRange,
    SpecialEvent,
    SpecialEventPeriod,
    StatusFlags,
    TimeValue,
)
from bacpypes3.constructeddata import AnyAtomic
from bacpypes3.local.device import DeviceObject
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.local.schedule import ScheduleObject
from bacpypes3.pdu import Address
from bacpypes3.primitivedata import Date, Enumerated, ObjectIdentifier, Real, Time

from tests.running import free_port

CLOCK = SimpleNamespace(shown=None)


def udp_port():
    return free_port(socket.SOCK_DGRAM)


def loopback(port):
    return Address(f"127.0.0.1:{port}")


async def eventually(check, seconds=30):
    """The first true result. The limit only keeps a failure from hanging."""
    async with asyncio.timeout(seconds):
        while not (result := check()):
            await asyncio.sleep(0.02)
    return result


def _network_port(port, **properties):
    names = {"objectIdentifier": ("network-port", 1), "objectName": "port"}
    return NetworkPortObject(f"127.0.0.1/32:{port}", **names, **properties)


@asynccontextmanager
async def _running(kind, objects):
    application = kind.from_object_list(objects)
    await asyncio.sleep(0.02)  # its socket opens
    try:
        yield application
    finally:
        application.close()
        await asyncio.sleep(0)


class Supervisor(Application):
    """`heard` has the last value and fault flag that each subscription was told, by process id."""

    def __init__(self, **options):
        super().__init__(**options)
        self.heard, self.is_deaf = {}, False

    async def do_ConfirmedCOVNotificationRequest(self, apdu):
        if not self.is_deaf:
            await self.do_UnconfirmedCOVNotificationRequest(apdu)
            await self.response(SimpleAckPDU(context=apdu))

    async def do_UnconfirmedCOVNotificationRequest(self, apdu):
        value, flags = (each.value for each in apdu.listOfValues)
        kind = Real if str(apdu.monitoredObjectIdentifier[0]) == "analog-value" else Enumerated
        news = round(float(value.cast_out(kind)), 1), bool(flags.cast_out(StatusFlags)[1])
        self.heard[apdu.subscriberProcessIdentifier] = news

    async def subscribe(self, address, point, process, **terms):
        terms = terms or {"issueConfirmedNotifications": True, "lifetime": 3600}
        request = SubscribeCOVRequest(
            destination=address,
            subscriberProcessIdentifier=process,
            monitoredObjectIdentifier=ObjectIdentifier(point),
            **{name: value for name, value in terms.items() if value is not None},
        )
        await self.request(request)

    async def subscribe_all(self, address, points):
        for first in range(0, len(points), 20):
            some = enumerate(points[first : first + 20], first)
            await asyncio.gather(*(self.subscribe(address, point, at) for at, point in some))


def supervisor(port=None, kind=Supervisor, **port_properties):
    device = DeviceObject(objectIdentifier=("device", 7), objectName="supervisor")
    return _running(kind, [device, _network_port(port or udp_port(), **port_properties)])


class Device(DeviceObject):
    """Its clock shows `CLOCK.shown`, if that is set."""

    @property
    def localDate(self):
        return date(str(CLOCK.shown.date())) if CLOCK.shown else Date.now()

    @property
    def localTime(self):
        return Time((*CLOCK.shown.timetuple()[3:6], 0)) if CLOCK.shown else Time.now()


class Schedule(ScheduleObject):
    """It works out its present value whenever that is read, unless it `_is_stuck`."""

    _is_stuck = False

    def interpret_schedule(self):
        pass

    def check_reliability(self, *_):
        """The library takes a default of NULL for a fault, though the standard allows it."""

    async def read_property(self, attr, index=None):
        if str(attr) in ("presentValue", "present-value") and not self._is_stuck:
            device = self._app.device_object
            with mock.patch("bacpypes3.local.schedule.isinstance", _is_or_holds, create=True):
                self.presentValue, _ = self.eval(device.localDate, device.localTime)
        return await super().read_property(attr, index)


def controller(port, *objects, device=12001, kind=Application, network=0, **properties):
    own = Device(objectIdentifier=("device", device), objectName="controller", **properties)
    return _running(kind, [own, _network_port(port, networkNumber=network), *objects])


def at(clock, value):
    return TimeValue(time=Time((*map(int, clock.split(":")), 0, 0)), value=value)


def date(text):
    day = dt.date.fromisoformat(text)
    return Date((day.year - 1900, day.month, day.day, day.isoweekday()))


def entry(day, *time_values, priority=16):
    """An operator's. `day` is a date, or the period itself."""
    if isinstance(day, str):
        day = SpecialEventPeriod(calendarEntry=CalendarEntry(date=date(day)))
    return SpecialEvent(period=day, listOfTimeValues=list(time_values), eventPriority=priority)


def schedule(on, off, entries=(), instance=5, week=("06:00", "18:00"), default=None):
    """Its weekly schedule is the same each day."""
    day = [at(week[0], on), at(week[1], off)] if week else []
    return Schedule(
        objectIdentifier=("schedule", instance),
        objectName=f"schedule {instance}",
        presentValue=off,
        scheduleDefault=off if default is None else default,
        effectivePeriod=DateRange(startDate=date("2000-01-01"), endDate=date("2099-12-31")),
        weeklySchedule=[DailySchedule(daySchedule=day) for _ in range(7)],
        exceptionSchedule=list(entries),
    )


def _is_or_holds(value, kind):
    """The library means a NULL to give way, as the standard says, but does not unwrap it."""
    return isinstance(value, kind) or (
        isinstance(value, AnyAtomic) and isinstance(value.get_value(), kind)
    )


async def present_value(application, clock, instance=5):
    """What a schedule works out for itself when its controller's clock shows this time."""
    CLOCK.shown = dt.datetime.fromisoformat(clock) if isinstance(clock, str) else clock
    found = application.get_object_id(ObjectIdentifier(("schedule", instance)))
    return (await found.read_property("presentValue")).get_value()
