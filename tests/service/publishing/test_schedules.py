"""`roomcast schedules push`, against bacpypes3 controllers on loopback.

Each controller's weekly schedule is on from 06:00 to 18:00.
"""

import asyncio
import datetime as dt
from dataclasses import replace
from types import SimpleNamespace

import pytest
from bacpypes3.apdu import SimpleAckPDU
from bacpypes3.app import Application
from bacpypes3.basetypes import CalendarEntry, DateRange, SpecialEventPeriod
from bacpypes3.errors import ExecutionError
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.local.object import Object
from bacpypes3.object import CalendarObject
from bacpypes3.primitivedata import Boolean, CharacterString, Date, Enumerated, Null, Real, Unsigned
from bacpypes3.vlan import VirtualNetwork
from hypothesis import given
from hypothesis import strategies as st

from occupancy import bacnet_client as client
from occupancy.errors import BadInput
from occupancy.ventilation.schedule import runs_on
from service.publishing.schedules import command
from service.publishing.schedules.entries import Mark, date_if_ours, day_of, new_entry
from service.publishing.schedules.exception_schedule import same_entries
from service.publishing.schedules.on_off import States
from service.publishing.schedules.wall_clock import Command, with_fewer_switches
from tests import campuses
from tests.occupancy.forecast.one_room import DATABASE_DOWN, ZONE, booking, meeting
from tests.occupancy.ventilation.zoned import HALL, OFFICE, campus, rooms_of
from tests.running import run
from tests.service.publishing.bacnet_peers import (
    CLOCK,
    Device,
    at,
    controller,
    date,
    entry,
    present_value,
    schedule,
    udp_port,
)
from tests.service.publishing.pushing import (
    CLASSES,
    OFF,
    ON,
    UNDECLARED,
    hours_of,
    live_at,
    our_days,
    push,
    zone_at,
)


@pytest.mark.parametrize(
    ("on", "off", "first"),
    [
        (Boolean(True), Boolean(False), "09-08"),
        (Enumerated(1), Enumerated(0), "11-01"),
        (Unsigned(2), Unsigned(1), "03-08"),
        (Unsigned(1), Unsigned(2), "11-01"),
        (Real(1), Real(0), "03-08"),
    ],
)
async def test_the_present_value_follows_the_runs_and_then_the_weekly_schedule(on, off, first):
    """Over three midnights, and on 9 March and 2 November over a clock change."""
    port, held = udp_port(), schedule(on, off)
    term = "2025-spring" if first < "06" else "2025-fall"
    known = zone_at(port, *(each._replace(term=term) for each in CLASSES))
    day = dt.date.fromisoformat(f"2025-{first}")
    runs = runs_on(rooms_of(known), day, 3, known)
    assert len(runs) == 7
    async with controller(port, held) as device:
        assert await push(known, f"{first}T00:00") == 0
        assert len(held.exceptionSchedule) == 3
        edges = [edge + step for each in runs for edge in each for step in (-60, 0)]
        for now in [*range(runs[0].start, runs[-1].end, 1800), *edges[1:-1]]:
            clock = dt.datetime.fromtimestamp(now, ZONE)
            readings = {clock.replace(fold=fold).timestamp() for fold in (0, 1)}
            is_running = any(start <= each < end for start, end in runs for each in readings)
            value = await present_value(device, clock)
            assert (type(value), value) == (type(on), on if is_running else off), clock
        lapsed = day + dt.timedelta(3)
        weekly = [await present_value(device, f"{lapsed}T{hour}:30") for hour in ("00", "12", "23")]
        assert weekly == [off, on, off]


async def test_each_push_replaces_only_its_own_entries_and_an_unchanged_one_writes_nothing(capsys):
    class Counting(Application):
        writes = 0

        async def do_WritePropertyRequest(self, apdu):
            self.writes += 1
            await super().do_WritePropertyRequest(apdu)

    old_holiday = entry("2025-01-01", at("00:00", OFF))
    port, held, other = udp_port(), schedule(ON, OFF, [old_holiday]), schedule(ON, OFF, instance=6)
    async with controller(port, held, other, kind=Counting) as device:
        assert (await push(zone_at(port), dry_run=True), device.writes) == (0, 0)
        printed = capsys.readouterr().out
        assert "would be written" in printed
        assert "On is Enumerated 1, and off is 0." in printed
        assert "2025-09-09  00:00-01:40, 08:45-10:10, 22:45-24:00  (was its weekly" in printed
        for _ in range(2):  # the first write tries the mark
            assert (await push(zone_at(port)), device.writes) == (0, 2)
        assert "up to date" in capsys.readouterr().out
        await push(zone_at(port), "09-09T05:00")
    assert our_days(held) == ["09-09", "09-10", "09-11"]
    assert same_entries(list(held.exceptionSchedule)[:1], [old_holiday])
    assert not other.exceptionSchedule


class Calendar(Object, CalendarObject):
    pass


HOLIDAYS = {
    "date": "2025-09-09",
    "range": SpecialEventPeriod(
        calendarEntry=CalendarEntry(
            dateRange=DateRange(startDate=date("2025-09-09"), endDate=date("2025-09-09"))
        )
    ),
    "every year": SpecialEventPeriod(calendarEntry=CalendarEntry(date=Date((255, 9, 9, 255)))),
    "calendar": SpecialEventPeriod(calendarReference=("calendar", 1)),
}


@pytest.mark.parametrize(
    ("period", "priority"), [("date", 8), *((period, 16) for period in HOLIDAYS)]
)
async def test_an_operators_holiday_survives_and_stays_in_charge(period, priority, capsys):
    holiday = entry(HOLIDAYS[period], at("00:00", OFF), priority=priority)
    dates = [CalendarEntry(date=date("2025-09-09"))]
    calendar = Calendar(objectIdentifier=("calendar", 1), objectName="days off", dateList=dates)
    port, held = udp_port(), schedule(ON, OFF, [holiday])
    async with controller(port, calendar, held) as device:
        for _ in range(2):
            assert await push(zone_at(port)) == 3
        values = [await present_value(device, f"2025-09-{day}T23:30") for day in ("08", "09", "10")]
        assert values == [ON, OFF, ON]
        assert await present_value(device, "2025-09-09T09:30") == OFF
    assert same_entries(list(held.exceptionSchedule)[:1], [holiday])
    assert "On 2025-09-09 an operator's entry comes first, and lacks" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("times", "priority", "status"),
    [
        ([("00:00", ON)], 16, 0),
        ([("03:00", ON), ("04:00", Null(()))], 8, 0),
        ([("03:00", ON), ("04:00", Null(()))], 16, 3),
        ([("03:00", ON), ("04:00", OFF)], 8, 3),
    ],
)
async def test_a_push_fails_if_an_operators_entry_takes_a_run(times, priority, status):
    own = entry("2025-09-09", *(at(*each) for each in times), priority=priority)
    async with controller(port := udp_port(), schedule(ON, OFF, [own])):
        assert await push(zone_at(port)) == status


async def test_a_wrong_device_is_refused(capsys):
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held, device=12002):
        assert await push(zone_at(port)) == 4
    assert not held.exceptionSchedule
    assert "is not device 12001" in capsys.readouterr().out


async def test_a_controller_that_is_down_holds_up_no_other(monkeypatch, capsys):
    monkeypatch.setattr(client, "TIMEOUT_MILLISECONDS", 1000)
    monkeypatch.setattr(client, "RETRIES", 1)
    port, held = udp_port(), schedule(ON, OFF)
    zones = {
        "AHU-0": {"schedule": f"12000:5@127.0.0.1:{udp_port()}"},
        "AHU-2": {"schedule": f"12001:9@127.0.0.1:{port}"},
        "AHU-1": {"schedule": f"12001:5@127.0.0.1:{port}"},
    }
    rooms = (HALL, replace(OFFICE, zone="AHU-2"))
    async with controller(port, held):
        pushing = asyncio.create_task(push(campus(rooms=rooms, zones=zones)))
        while not held.exceptionSchedule:
            await asyncio.sleep(0.01)
        assert not pushing.done()
        assert await pushing == 4
    printed = capsys.readouterr().out
    assert "does not answer" in printed
    assert "schedule 9: object: unknown-object" in printed


@pytest.mark.parametrize("doubt", [{"max_timetable_age_days": 0}, {"timetable_complete": False}])
async def test_a_zone_in_doubt_is_on_for_its_bookings_and_else_keeps_its_weekly_schedule(doubt):
    port = udp_port()
    async with controller(port, schedule(ON, OFF)) as device:
        assert await push(zone_at(port, *CLASSES, **doubt)) == 0
        clocks = ("03:00", "06:00", "09:30", "15:00", "18:00", "23:30")
        values = [await present_value(device, f"2025-09-08T{clock}") for clock in clocks]
    assert values == [OFF, ON, ON, ON, OFF, ON]


async def test_a_laboratory_keeps_its_24_hours_with_nothing_declared_and_an_old_export():
    port, held = udp_port(), schedule(ON, OFF, default=ON, week=None)
    lab = replace(HALL, space_type="laboratory")
    known = zone_at(
        port, CLASSES[0], rooms=[lab], zone={"on_value": 1, "off_value": 0}, **UNDECLARED
    )
    async with controller(port, held) as device:
        assert await push(known, "10-31T05:00") == 0
        clocks = [
            f"{day}T{hour:02}:30" for day in ("10-31", "11-01", "11-02") for hour in range(24)
        ]
        assert [await present_value(device, f"2025-{clock}") for clock in clocks] == [ON] * 72
    assert all(Command.OFF not in day_of(each, States(ON, OFF)) for each in held.exceptionSchedule)


async def test_a_controller_without_null_is_on_in_its_place(capsys):
    def has_null(entries):
        values = (each.value.get_value() for entry in entries for each in entry.listOfTimeValues)
        return any(isinstance(value, Null) for value in values)

    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held, kind=limited(has_null)):
        assert await push(zone_at(port, timetable_complete=False)) == 0
    assert hours_of(held.exceptionSchedule[0], States(ON, OFF)) == [(0, 1440)]
    assert "It takes no NULL" in capsys.readouterr().out


async def test_a_lost_database_takes_back_no_booking():
    port, night = udp_port(), booking("09-09T03:00", "09-09T04:00", 20)
    async with controller(port, schedule(ON, OFF)) as device:
        await push(zone_at(port, overrides=[night]))
        assert await push(replace(zone_at(port), faults=DATABASE_DOWN)) == 3
        assert await present_value(device, "2025-09-09T03:30") == ON
        assert await push(zone_at(port)) == 0
        assert await present_value(device, "2025-09-09T03:30") == OFF


async def test_a_zone_that_loses_its_rooms_goes_back_to_its_weekly_schedule(capsys):
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held):
        await push(zone_at(port))
        assert await push(zone_at(port, rooms=[replace(HALL, zone="AHU-1A")])) == 3
    assert not held.exceptionSchedule
    assert "No room is in this zone" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("on", "off", "options"),
    [
        (Unsigned(2), Unsigned(1), {"week": None}),
        (Unsigned(2), Unsigned(1), {"week": ("00:30", "05:00")}),
        (Enumerated(0), Enumerated(1), {}),
        (Enumerated(0), Enumerated(1), {"week": None}),
    ],
)
async def test_states_that_the_schedule_does_not_show_are_asked_for(on, off, options, capsys):
    port, held = udp_port(), schedule(on, off, **options)
    async with controller(port, held) as device:
        assert (await push(zone_at(port)), len(held.exceptionSchedule)) == (3, 0)
        assert "`on_value` and `off_value`" in capsys.readouterr().out
        assert await push(zone_at(port, zone={"on_value": int(on), "off_value": int(off)})) == 0
        assert await present_value(device, "2025-09-08T23:30") == on


@pytest.mark.parametrize(
    ("on", "off", "defaults"), [(ON, OFF, [ON, Null(())]), (Unsigned(1), Unsigned(2), [Null(())])]
)
async def test_a_default_of_on_or_null_is_not_taken_for_off(on, off, defaults):
    for default in defaults:
        port = udp_port()
        held = schedule(on, off, default=default)
        held.weeklySchedule = [
            type(day)(daySchedule=[at("00:00", off), *day.daySchedule])
            for day in held.weeklySchedule
        ]
        async with controller(port, held):
            assert await push(zone_at(port)) == 0
        assert hours_of(held.exceptionSchedule[0], States(on, off))[1] == (525, 610)


async def test_a_schedule_of_text_is_left_alone(capsys):
    port, held = udp_port(), schedule(CharacterString("day"), CharacterString("night"))
    async with controller(port, held):
        assert (await push(zone_at(port)), len(held.exceptionSchedule)) == (3, 0)
    assert "not on and off" in capsys.readouterr().out


def limited(is_too_much):
    class Limited(Application):
        async def do_WritePropertyRequest(self, apdu):
            held = self.get_object_id(apdu.objectIdentifier)
            if is_too_much(apdu.propertyValue.cast_out(type(held.exceptionSchedule))):
                raise ExecutionError("resources", "noSpaceToWriteProperty")
            await super().do_WritePropertyRequest(apdu)

    return Limited


async def test_a_controller_with_six_times_a_day_runs_through_the_shortest_stops():
    kind = limited(lambda entries: any(len(each.listOfTimeValues) > 6 for each in entries))
    classes = [meeting("M", f"{hour}:00", f"{hour}:30", 30) for hour in (10, 12, 17, 19)]
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held, kind=kind):
        assert await push(zone_at(port, *classes)) == 0
    assert hours_of(held.exceptionSchedule[0], States(ON, OFF)) == [(585, 760), (1005, 1180)]


async def test_entries_that_cannot_be_brought_up_to_date_are_removed(capsys):
    port, held = udp_port(), schedule(ON, OFF)
    async with controller(port, held, kind=limited(lambda entries: len(entries) > 3)):
        await push(zone_at(port))
        held.exceptionSchedule = [*held.exceptionSchedule, entry("2025-12-25", at("00:00", OFF))]
        assert await push(zone_at(port, overrides=[booking("09-08T14:00", "09-08T15:00", 9)])) == 3
    assert (our_days(held), len(held.exceptionSchedule)) == ([], 1)
    assert "left to its weekly schedule" in capsys.readouterr().out


async def test_a_write_that_is_acknowledged_but_not_kept_is_found_out(capsys):
    class Forgetful(Application):
        async def do_WritePropertyRequest(self, apdu):
            await super().do_WritePropertyRequest(apdu)
            self.get_object_id(apdu.objectIdentifier).exceptionSchedule = []

    port = udp_port()
    async with controller(port, schedule(ON, OFF), kind=Forgetful):
        assert await push(zone_at(port)) == 3
    assert "read back something else" in capsys.readouterr().out


async def test_a_small_controller_without_segments_is_read_and_written_by_element():
    class Small(Application):
        """It sends and takes 206 bytes at most, and its array can grow."""

        async def do_ReadPropertyRequest(self, apdu):
            self.asap.serverTransactions[-1].maxApduLengthAccepted = 206
            await super().do_ReadPropertyRequest(apdu)

        async def do_WritePropertyRequest(self, apdu):
            is_resize, length = apdu.propertyArrayIndex == 0, len(held.exceptionSchedule)
            if is_resize and (missing := apdu.propertyValue.cast_out(Unsigned) - length) > 0:
                held.exceptionSchedule = [*held.exceptionSchedule, *[entry("2000-01-01")] * missing]
                await self.response(SimpleAckPDU(context=apdu))
            else:
                await super().do_WritePropertyRequest(apdu)

    holidays = [entry(f"2025-12-{day}", at("00:00", OFF)) for day in range(10, 25)]
    port, held = udp_port(), schedule(ON, OFF, holidays)
    small = {"maxApduLengthAccepted": 206, "segmentationSupported": "no-segmentation"}
    async with controller(port, held, kind=Small, **small):
        assert await push(zone_at(port)) == 0
        assert await push(zone_at(port), "09-09T05:00") == 0
        assert our_days(held) == ["09-09", "09-10", "09-11"]
        assert await push(zone_at(port, rooms=[replace(HALL, zone="")])) == 3
    assert same_entries(list(held.exceptionSchedule), holidays)


async def test_a_controller_behind_a_router_is_reached_without_a_broadcast():
    VirtualNetwork("trunk")

    def trunk_port(station, instance):
        return NetworkPortObject(
            objectIdentifier=("network-port", instance),
            objectName="trunk",
            networkType="virtual",
            networkInterfaceName="trunk",
            protocolLevel="bacnet-application",
            networkNumber=2001,
            macAddress=bytes([station]),
        )

    port, held = udp_port(), schedule(ON, OFF)
    device = Device(objectIdentifier=("device", 12001), objectName="behind")
    Application.from_object_list([device, trunk_port(12, 1), held])
    async with controller(port, trunk_port(1, 2), device=1, network=1):
        assert (
            await push(zone_at(port, zone={"schedule": f"12001:5@127.0.0.1:{port}/2001:12"})) == 0
        )
    assert len(our_days(held)) == 3


@pytest.mark.parametrize(
    ("known", "message"),
    [(campus(), "No zone names a schedule"), (zone_at(1, timezone=None), "Set `timezone`")],
)
async def test_nothing_is_pushed_without_a_schedule_or_a_time_zone(known, message):
    with pytest.raises(BadInput, match=message):
        await push(known)


EDGES = st.sampled_from([0, 1, 2, 3, 400, 401, 900, 1000, 1200, 1439])


@given(st.dictionaries(EDGES, st.sampled_from(Command)), st.booleans(), st.sampled_from(Mark))
def test_an_entry_never_commands_less_than_its_day(switches, is_simplified, mark):
    day = [Command.OFF] * 1440
    for minute in sorted(switches):
        day[minute:] = [switches[minute]] * (1440 - minute)
    states, date, day = States(Unsigned(1), Unsigned(2)), dt.date(2025, 9, 8), tuple(day)
    written = new_entry(date, with_fewer_switches(day, 4) if is_simplified else day, states, mark)
    times = [tuple(each.time) for each in written.listOfTimeValues]
    assert (date_if_ours(written), times) == (date, sorted(set(times)))
    assert len(times) <= 6 or not is_simplified
    held = day_of(written, states)
    assert tuple(map(max, held, day)) == held
    assert held[2:] == day[2:] or is_simplified


async def test_the_command_reads_the_store(store, tmp_path):
    port, held = udp_port(), schedule(ON, OFF)
    files = campuses.small(tmp_path)
    with (tmp_path / "campus.toml").open("a") as settings:
        settings.write(f'[zones.AHU-1]\nschedule = "12001:5@127.0.0.1:{port}"\n')
    run("import", *files, "--store", store).check_returncode()
    CLOCK.shown = dt.datetime.now(ZONE)
    async with controller(port, held):
        done = await asyncio.to_thread(run, "schedules", "push", "--store", store)
    assert (done.returncode, done.stderr) == (0, "")
    assert (done.stdout.count("  its weekly schedule"), our_days(held)) == (3, [])  # out of term


async def test_with_every_it_writes_again_what_a_download_wiped(store, monkeypatch):
    port, held, waits = udp_port(), schedule(ON, OFF), []
    monkeypatch.setattr(
        "service.state.live.new_state", lambda _: live_at(zone_at(port), "09-08T05:00")
    )

    def sleep(seconds):
        waits.append((seconds, len(held.exceptionSchedule)))
        loop.call_soon_threadsafe(setattr, held, "exceptionSchedule", [])
        if len(waits) == 2:
            raise InterruptedError

    loop = asyncio.get_running_loop()
    monkeypatch.setattr(command, "time", SimpleNamespace(sleep=sleep))
    async with controller(port, held):
        with pytest.raises(InterruptedError):
            await asyncio.to_thread(command.push, store, every=5)
    assert waits == [(300, 3), (300, 3)]
