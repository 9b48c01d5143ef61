"""Controllers as they really behave. A push succeeds only if its schedule will take effect."""

import pytest
from bacpypes3.apdu import SimpleAckPDU
from bacpypes3.app import Application
from bacpypes3.basetypes import CalendarEntry, DateRange, SpecialEventPeriod, TimeValue
from bacpypes3.errors import ExecutionError
from bacpypes3.primitivedata import Date, Time

from service.publishing.schedules import hindrances
from service.publishing.schedules.exception_schedule import same_entries
from tests.occupancy.forecast.one_room import booking
from tests.service.publishing.bacnet_peers import (
    at,
    controller,
    date,
    entry,
    present_value,
    schedule,
    udp_port,
)
from tests.service.publishing.pushing import CLASSES, OFF, ON, our_days, push, zone_at

EVENING = booking("09-08T19:00", "09-08T20:00", 20)
THREE_DAYS = ["09-08", "09-09", "09-10"]


def in_any_year(first, last):
    return DateRange(startDate=Date((255, *first, 255)), endDate=Date((255, *last, 255)))


@pytest.mark.parametrize(
    ("state", "value", "message"),
    [
        ("outOfService", True, "is out of service"),
        ("effectivePeriod", (date("2020-01-01"), date("2024-12-31")), "Period on 2025-09-08"),
        ("effectivePeriod", (date("2020-01-01"), date("2025-09-09")), "Period on 2025-09-10"),
        ("effectivePeriod", (Date((255, 10, 1, 255)), Date((255, 5, 31, 255))), "Period on"),
        ("reliability", "configuration-error", "reports configuration-error"),
    ],
)
async def test_a_schedule_that_ignores_its_entries_is_no_success(state, value, message, capsys):
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held):
        assert await push(zone_at(port)) == 0
        is_range = state == "effectivePeriod"
        setattr(held, state, DateRange(startDate=value[0], endDate=value[1]) if is_range else value)
        assert [await push(zone_at(port), dry_run=each) for each in (True, False)] == [3, 3]
    printed = capsys.readouterr().out
    assert (printed.count(message), printed.count("will not take effect")) == (2, 2)


@pytest.mark.parametrize(
    "period", [((1, 1), (12, 31)), ((8, 15), (5, 31)), ((255, 255), (255, 255))], ids=str
)
async def test_an_effective_period_may_be_open_or_for_any_year(period):
    port, held = udp_port(), schedule(ON, OFF)
    held.effectivePeriod, held._is_stuck = in_any_year(*period), True
    async with controller(port, held):
        assert await push(zone_at(port)) == 0


@pytest.mark.parametrize("hours", [5, -5, -1, 0.2, -24 * 365 * 20])
async def test_a_wrong_clock_is_no_success_and_switches_nothing_off(hours, capsys):
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held) as device:
        assert await push(zone_at(port)) == 0
        assert await push(zone_at(port, overrides=[EVENING]), hours_ahead=hours) == 3
        shown = {19 + hours if abs(hours) < 24 else 19, 19, *range(6, 18)}
        clocks = [f"2025-09-{8 + int(h) // 24:02}T{int(h) % 24:02}:30" for h in shown]
        assert {await present_value(device, clock) for clock in clocks} == {ON}
    assert "and the campus's 2025-09-08 05:00. Set it" in capsys.readouterr().out


async def test_a_present_value_that_does_not_follow_is_no_success(monkeypatch, capsys):
    """bacnet-stack's own Schedule object keeps its exceptions, and never acts on them."""
    monkeypatch.setattr(hindrances, "SETTLING_SECONDS", (0,))
    port, held = udp_port(), schedule(ON, OFF)
    held._is_stuck = True
    async with controller(port, held):
        assert await push(zone_at(port), "09-08T23:30") == 3
        assert "should be on now" in capsys.readouterr().out
        held._is_stuck = False
        assert await push(zone_at(port), "09-08T23:30") == 0


class FixedArray(Application):
    """As bacnet-stack's server: eight entries, of which a write must give at least as many.

    More are acknowledged and dropped, and the length cannot be written.
    """

    writes = 0

    async def do_WritePropertyRequest(self, apdu):
        held = self.get_object_id(apdu.objectIdentifier)
        self.writes += 1
        if apdu.propertyArrayIndex == 0:
            raise ExecutionError("property", "writeAccessDenied")
        if apdu.propertyArrayIndex:
            return await super().do_WritePropertyRequest(apdu)
        entries = list(apdu.propertyValue.cast_out(type(held.exceptionSchedule)))
        if len(entries) < 8:
            raise ExecutionError("property", "valueOutOfRange")
        held.exceptionSchedule = entries[:8]
        return await self.response(SimpleAckPDU(context=apdu))


def eight_entries(*used):
    all_year = SpecialEventPeriod(
        calendarEntry=CalendarEntry(dateRange=in_any_year((1, 1), (12, 31)))
    )
    return [entry(all_year), *used, *[entry(all_year)] * (7 - len(used))]


@pytest.mark.parametrize("small", [{}, {"maxApduLengthAccepted": 128}], ids=["whole", "by element"])
@pytest.mark.parametrize("count", [0, 5])
async def test_the_empty_slots_of_a_fixed_array_are_used_and_given_back(count, small):
    holidays = [entry(f"2025-12-2{day}", at("00:00", OFF)) for day in range(count)]
    port, held = udp_port(), schedule(ON, OFF, eight_entries(*holidays))
    small = small | {"segmentationSupported": "no-segmentation"}
    async with controller(port, held, kind=FixedArray, **small) as device:
        assert (await push(zone_at(port)), our_days(held)) == (0, THREE_DAYS)
        assert await present_value(device, "2025-09-08T23:30") == ON
        writes = device.writes
        assert (await push(zone_at(port)), device.writes) == (0, writes)
        assert (await push(zone_at(port), "09-09T05:00"), our_days(held)[-1]) == (0, "09-11")
        assert await push(zone_at(port), "12-10T05:00") == 0  # out of term
    assert same_entries(held.exceptionSchedule, holidays)


async def test_a_fixed_array_that_is_too_full_keeps_the_operators_entries():
    holidays = [entry(f"2025-12-2{day}", at("00:00", OFF)) for day in range(6)]
    port, held = udp_port(), schedule(ON, OFF, eight_entries(*holidays))
    async with controller(port, held, kind=FixedArray):
        assert await push(zone_at(port)) == 3
    assert same_entries(held.exceptionSchedule, holidays)


def merging(keeps_seconds):
    def tidied(time_values):
        for place, each in enumerate(time_values):
            if not place or each.value != time_values[place - 1].value:
                time = each.time if keeps_seconds else Time((*each.time[:2], 0, 0))
                yield TimeValue(time=time, value=each.value)

    class Merging(Application):
        async def do_WritePropertyRequest(self, apdu):
            held = self.get_object_id(apdu.objectIdentifier)
            entries = apdu.propertyValue.cast_out(type(held.exceptionSchedule))
            held.exceptionSchedule = [
                entry(each.period, *tidied(list(each.listOfTimeValues))) for each in entries
            ]
            await self.response(SimpleAckPDU(context=apdu))

    return Merging


async def test_entries_are_known_on_a_controller_that_merges_equal_neighbours():
    holiday = entry("2025-12-25", at("00:00", OFF))
    port, held = udp_port(), schedule(ON, OFF, [holiday])
    async with controller(port, held, kind=merging(keeps_seconds=True)) as device:
        assert await push(zone_at(port, CLASSES[0])) == 0
        assert await present_value(device, "2025-09-08T19:30") == OFF
        assert await push(zone_at(port, CLASSES[0], overrides=[EVENING])) == 0
        assert await present_value(device, "2025-09-08T19:30") == ON
        assert await push(zone_at(port, CLASSES[0]), "09-09T05:00") == 0
    assert (our_days(held), len(held.exceptionSchedule)) == (["09-09", "09-10", "09-11"], 4)


async def test_nothing_is_left_behind_on_a_controller_that_keeps_no_mark():
    holiday = entry("2025-12-25", at("00:00", OFF))
    port, held = udp_port(), schedule(ON, OFF, [holiday])
    async with controller(port, held, kind=merging(keeps_seconds=False)):
        assert [await push(zone_at(port)) for _ in range(2)] == [3, 3]
    assert same_entries(held.exceptionSchedule, [holiday])


async def test_entries_that_lose_their_mark_later_are_not_left_behind_either():
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held):
        await push(zone_at(port, CLASSES[0]))
    held = schedule(ON, OFF, held.exceptionSchedule)
    async with controller(port := udp_port(), held, kind=merging(keeps_seconds=True)) as device:
        known = zone_at(port, CLASSES[0], overrides=[EVENING])
        assert [await push(known) for _ in range(2)] == [3, 0]
        assert await present_value(device, "2025-09-08T19:30") == ON
    assert len(held.exceptionSchedule) == 3
