"""The device, read by real clients on loopback."""

import asyncio
import csv
import zlib
from contextlib import asynccontextmanager

import pytest
from bacpypes3.apdu import (
    ErrorRejectAbortNack,
    ReadRangeRequest,
    ReinitializeDeviceRequest,
    WritePropertyMultipleRequest,
)
from bacpypes3.app import Application
from bacpypes3.basetypes import PropertyValue, WriteAccessSpecification
from bacpypes3.primitivedata import ObjectIdentifier, Real

from occupancy.bookings.overrides import Override
from occupancy.errors import BadInput
from service.publishing.bacnet import cov_sender
from service.publishing.bacnet import publisher as bacnet
from service.publishing.points import point_list
from service.publishing.subjects import subjects
from service.publishing.watchdog import publishing
from service.settings import Settings
from tests import campuses
from tests.running import run
from tests.service.in_process import in_process
from tests.service.publishing.bacnet_peers import eventually, loopback, supervisor, udp_port
from tests.service.publishing.in_process import (
    BEFORE_CLASS,
    IN_CLASS,
    begin_a_design_day,
    loaded,
    publisher,
)

DESIGN = "SCI-101.design_headcount"
DEVICE = ObjectIdentifier(("device", 4_047_808))
VACANT, CLASS, FULL = (8, False), (52, False), (60, True)


def points_of(live, unit="cfm"):
    listed = point_list(subjects(live.snapshot.planner), unit)
    return {point.name: ObjectIdentifier(point.object_id) for point in listed}


@asynccontextmanager
async def device(live, port=None, **settings):
    port = port or udp_port()
    async with publisher(bacnet, live, bacnet=f"127.0.0.1/32:{port}", **settings) as running:
        await asyncio.sleep(0.2)
        running.address, running.port = loopback(port), port
        running.points = points_of(live, settings.get("bacnet_units", "cfm"))
        yield running


def set_bits(bits):
    return set(str(bits).split(";"))


async def test_every_point_reads_as_http_answers(store):
    with in_process(store, BEFORE_CLASS) as http:
        rows = list(csv.DictReader(http.get("/v1/bacnet/points.csv").text.splitlines()))
        assert len(rows) == 1 + 4 * 7 + (2 + 2) * 10
        async with device(loaded(store)) as served, supervisor() as client:
            for row in rows[1:]:
                kind = next(each for each in ("room_id", "zone", "building") if row[each])
                route = {"room_id": "rooms", "zone": "zones", "building": "buildings"}[kind]
                expected = http.get(f"/v1/{route}/{row[kind]}/forecast").json()
                point = ObjectIdentifier((row["object_type"], int(row["instance"])))
                wanted = ["object-name", "present-value", "status-flags"]
                found = await client.read_property_multiple(served.address, [point, wanted])
                name, value, flags = (each[-1] for each in found)
                assert (name, list(flags)) == (row["name"], [0, not expected["valid"], 0, 0])
                assert float(value) == pytest.approx(float(expected[row["key"]]))


def test_a_rooms_numbers_are_those_of_the_first_release(store):
    """Ten times one more than the id's CRC-32 modulo 400,000, plus the digit in docs/bms.md."""
    points = points_of(loaded(store))
    first = 10 * (1 + zlib.crc32(b"SCI-101") % 400_000)
    own = {
        name[8:]: (str(at[0]), at[1] - first) for name, at in points.items() if "SCI-101" in name
    }
    assert own == {
        "design_headcount": ("analog-value", 0),
        "occupied": ("binary-value", 1),
        "valid": ("binary-value", 2),
        "minutes_to_next_class": ("analog-value", 3),
        "outdoor_air_people_cfm": ("analog-value", 4),
        "outdoor_air_area_cfm": ("analog-value", 5),
        "outdoor_air_cfm": ("analog-value", 6),
    }


async def test_the_device_object_tells_the_truth(store):
    async with device(loaded(store), bacnet_vendor_id=555) as served, supervisor() as client:

        def read(name, index=None, of=DEVICE):
            return client.read_property(served.address, of, name, index)

        services = set_bits(await read("protocol-services-supported"))
        assert services == {
            "read-property",
            "read-property-multiple",
            "subscribe-cov",
            "who-has",
            "who-is",
        }
        types = set_bits(await read("protocol-object-types-supported"))
        assert types == {"analog-value", "binary-value", "device", "network-port"}
        assert (await read("vendor-identifier"), await read("vendor-name")) == (555, "Roomcast")
        listed = list(await read("object-list"))
        assert listed[2:] == list(served.points.values())
        assert (await read("object-list", 0), await read("object-list", 3)) == (
            len(listed),
            listed[2],
        )
        assert "object-name" not in map(str, await read("property-list", of=listed[3]))
        for each in listed[:5]:
            found = await client.read_property_multiple(served.address, [each, ["all"]])
            named = {str(name) for name in await read("property-list", of=each)}
            assert named < {str(name) for _, name, _, _ in found}
        await client.subscribe(served.address, served.points[DESIGN], 41)
        (active,) = await read("active-cov-subscriptions")
        assert active.recipient.processIdentifier == 41
        assert active.monitoredPropertyReference.objectIdentifier == served.points[DESIGN]
        assert 3590 < active.timeRemaining <= 3600


async def test_it_is_found_by_who_is_by_who_has_and_as_device_4194303(store):
    async with device(loaded(store)) as served, supervisor() as client:
        (i_am,) = await client.who_is(address=served.address)
        assert i_am.iAmDeviceIdentifier == DEVICE
        (i_have,) = await client.who_has(DEVICE[1], DEVICE[1], None, DESIGN, served.address)
        assert i_have.objectIdentifier == served.points[DESIGN]
        this_one = ObjectIdentifier(("device", 4_194_303))
        assert await client.read_property(served.address, this_one, "object-identifier") == DEVICE
        (found,) = await client.read_property_multiple(served.address, [this_one, ["model-name"]])
        assert (found[0], found[-1]) == (DEVICE, "Roomcast")


async def test_a_second_stack_discovers_reads_and_subscribes(store):
    import rusty_bacnet as rusty

    live = loaded(store)
    own = {"interface": "127.0.0.1", "port": udp_port(), "broadcast_address": "127.0.0.1"}
    async with device(live) as served, rusty.BACnetClient(**own) as client:
        address, properties = f"127.0.0.1:{served.port}", rusty.PropertyIdentifier
        await client.who_is_directed(address)
        while not (found := await client.discovered_devices()):
            await asyncio.sleep(0.05)
        identifier = found[0].object_identifier
        assert identifier.instance == DEVICE[1]
        length = await client.read_property(address, identifier, properties.OBJECT_LIST, 0)
        objects = {}
        for index in range(3, length.value + 1):
            listed = await client.read_property(address, identifier, properties.OBJECT_LIST, index)
            name = await client.read_property(address, listed.value, properties.OBJECT_NAME)
            objects[name.value] = listed.value
        assert objects.keys() == served.points.keys()
        value = await client.read_property(address, objects[DESIGN], properties.PRESENT_VALUE)
        assert value.value == 8
        news = await client.cov_notifications()
        await client.subscribe_cov(address, 1, objects[DESIGN], True, 60)
        assert (await anext(news)).values[0]["value"].value == 8
        live.clock.set(IN_CLASS)
        assert (await anext(news)).values[0]["value"].value == 52


async def test_subscribers_are_told_when_a_class_starts_and_when_its_fan_should(store):
    live = loaded(store, "2025-09-08T06:00-04:00")
    async with device(live) as served, supervisor() as client:
        design, fan = served.points[DESIGN], served.points["zone:AHU-1.run"]
        await client.subscribe(served.address, design, 1)
        await client.subscribe(served.address, design, 2, issueConfirmedNotifications=True)
        await client.subscribe(served.address, fan, 3, issueConfirmedNotifications=False)
        await eventually(lambda: client.heard == dict.fromkeys((1, 2, 3), (0, False)))
        live.clock.set(IN_CLASS)
        await eventually(lambda: client.heard == {1: CLASS, 2: CLASS, 3: (1, False)})
        await client.subscribe(served.address, design, 2, lifetime=None)  # a cancellation
        live.clock.set("2026-06-01T12:00-04:00")
        await eventually(lambda: client.heard[1] == FULL)
        assert client.heard[2] == CLASS


async def test_a_subscription_ends_with_its_lifetime(store):
    live = loaded(store)
    async with device(live) as served, supervisor() as client:
        point = served.points[DESIGN]
        await client.subscribe(
            served.address, point, 1, issueConfirmedNotifications=True, lifetime=1
        )
        await client.subscribe(served.address, point, 2)
        await asyncio.sleep(1.1)
        live.clock.set(IN_CLASS)
        await eventually(lambda: client.heard == {1: VACANT, 2: CLASS})


async def test_a_wrong_date_ends_no_subscription(store, monkeypatch):
    live = loaded(store)
    async with device(live) as served, supervisor() as client:
        await client.subscribe(served.address, served.points[DESIGN], 1)
        monkeypatch.setattr("time.time", lambda: 4e9)
        live.clock.set(IN_CLASS)
        await eventually(lambda: client.heard == {1: CLASS})


async def test_a_client_that_was_deaf_gets_its_change_later_and_holds_up_no_other(
    store, monkeypatch
):
    monkeypatch.setattr(cov_sender, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr("bacpypes3.local.device.DeviceObject.apduTimeout", 50)
    live = loaded(store)
    async with device(live) as served, supervisor() as deaf, supervisor() as other:
        await deaf.subscribe_all(served.address, [served.points[DESIGN]] * 100)
        await other.subscribe(served.address, served.points[DESIGN], 1)
        await eventually(lambda: len(deaf.heard) == 100)
        deaf.is_deaf = True
        live.clock.set(IN_CLASS)
        await eventually(lambda: other.heard.get(1) == CLASS and served.health.backlog == 100)
        await asyncio.sleep(0.5)
        deaf.is_deaf = False
        await eventually(lambda: set(deaf.heard.values()) == {CLASS} and not served.health.backlog)


async def test_a_subscription_that_its_client_disowns_is_dropped(store, monkeypatch):
    monkeypatch.setattr(cov_sender, "RETRY_SECONDS", 0.01)
    port = udp_port()
    live = loaded(store)
    async with device(live) as served:
        async with supervisor(port) as client:
            await client.subscribe(served.address, served.points[DESIGN], 1)
            await eventually(lambda: client.heard)
        async with supervisor(port, Application) as restarted:
            live.clock.set(IN_CLASS)
            while await restarted.read_property(served.address, DEVICE, "active-cov-subscriptions"):
                await asyncio.sleep(0.05)


async def test_a_subscription_that_could_not_outlast_a_restart_is_refused(store, tmp_path, caplog):
    async with (
        device(loaded(store), bacnet_folder=tmp_path / "none") as served,
        supervisor() as client,
    ):
        with pytest.raises(ErrorRejectAbortNack, match="no-space"):
            await client.subscribe(served.address, served.points[DESIGN], 1)
        assert (
            await client.read_property(served.address, served.points[DESIGN], "present-value") == 8
        )
        assert not served.health.is_up
    assert "ROOMCAST_BACNET_FOLDER" in caplog.records[-1].facts["reason"]


async def test_subscriptions_that_could_not_be_read_at_the_start_resume_once_they_can(
    store, tmp_path
):
    live, port, folder = loaded(store), udp_port(), tmp_path / "subscriptions"
    folder.mkdir()
    async with supervisor() as client:
        async with device(live, port, bacnet_folder=folder) as served:
            await client.subscribe(served.address, served.points[DESIGN], 1)
            await eventually(lambda: client.heard == {1: VACANT})
        away = folder.rename(tmp_path / "away")
        live.clock.set(IN_CLASS)
        async with device(live, port, bacnet_folder=folder) as served:
            away.rename(folder)
            await client.subscribe(served.address, served.points[DESIGN], 2)
            live.clock.advance(seconds=10)
            await eventually(lambda: client.heard == {1: CLASS, 2: CLASS}, 10)


@pytest.mark.parametrize("restart", [False, True])
async def test_a_subscriber_to_a_room_that_leaves_is_not_left_low(store, tmp_path, restart):
    live, port = loaded(store), udp_port()

    def remove_the_room():
        texts = (campuses.SMALL_SECTIONS, campuses.SMALL_ROOMS)
        files = campuses.small(tmp_path, *(text.replace("SCI,102", "ART,1") for text in texts))
        run("import", *files, "--force", "--store", store).check_returncode()
        live.follow_store()
        assert "SCI-102.valid" not in points_of(live)

    async with supervisor() as client:
        async with device(live, port) as served:
            before = served.points
            await client.subscribe(served.address, before["SCI-102.design_headcount"], 1)
            await eventually(lambda: client.heard == {1: (6, False)})
            if not restart:
                remove_the_room()
                await eventually(lambda: client.heard == {1: (40, True)})
        if restart:
            remove_the_room()
            async with device(live, port):
                value, _ = await eventually(lambda: client.heard[1][1] and client.heard[1])
            assert value >= 52
    after = points_of(live)
    assert all(after[name] == before[name] for name in before.keys() & after.keys())
    assert not {after[name] for name in after.keys() - before.keys()} & set(before.values())


@pytest.mark.parametrize("new_id", ["SCI-201", "L-L-CM-115"])
async def test_a_renamed_room_stays_live_under_its_numbers(store, tmp_path, new_id):
    """Under a new id, or under one that the timetable has already given a number."""
    rooms = campuses.SMALL_ROOMS.replace("L/L CM,115,30,,,\n", "")
    store = tmp_path / "unlisted"
    run("import", *campuses.small(tmp_path, rooms=rooms), "--store", store).check_returncode()
    live, port = loaded(store), udp_port()
    async with supervisor() as client:
        async with device(live, port) as served:
            old = served.points
            await client.subscribe(served.address, old[DESIGN], 1)
            run("rooms", "rename", "SCI-101", new_id, "--store", store).check_returncode()
            live.follow_store()
            live.clock.set(IN_CLASS)
            await eventually(lambda: client.heard.get(1, VACANT)[0] >= 52)
        async with device(live, port) as served:
            polled = await client.read_property(
                served.address, old["SCI-101.occupied"], "present-value"
            )
            name = await client.read_property(served.address, old[DESIGN], "object-name")
    assert (polled, served.points[name]) == (1, old[DESIGN])
    assert name.startswith("SCI-101" if f"{new_id}.valid" in old else new_id)


async def test_litres_have_other_numbers_and_an_old_subscription_still_gets_cfm(store):
    live, port = loaded(store), udp_port()
    async with supervisor() as client:
        async with device(live, port) as served:
            cfm = served.points["SCI-101.outdoor_air_cfm"]
            await client.subscribe(served.address, cfm, 1)
        live.clock.set(IN_CLASS)
        async with device(live, port, bacnet_units="ls") as served:
            litres = served.points["SCI-101.outdoor_air_ls"]
            assert litres != cfm
            assert await client.read_property(served.address, litres, "units") == 87
            await eventually(lambda: client.heard.get(1) == (450, False))


async def test_a_booking_reaches_a_subscriber_and_clears_the_fault(store):
    live = loaded(store, "2026-06-01T12:00-04:00")
    async with device(live) as served, supervisor() as client:
        await client.subscribe(served.address, served.points[DESIGN], 1)
        await eventually(lambda: client.heard == {1: FULL})
        now = int(live.clock())
        live.put_override(Override("a", "SCI-101", now, now + 3600, 100, False))
        await eventually(lambda: client.heard == {1: (130, False)})


async def test_a_design_day_of_the_trial_is_design_airflow_with_the_fault_flag(store):
    live = loaded(store, IN_CLASS)
    async with device(live) as served, supervisor() as client:
        names = DESIGN, "SCI-101.valid", "SCI-101.outdoor_air_cfm", "zone:AHU-1.run"
        await client.subscribe_all(served.address, [served.points[name] for name in names])
        await eventually(lambda: client.heard.get(0) == CLASS)
        begin_a_design_day(live)
        design_cfm = 7.5 * 60 + 0.06 * 1000
        expected = [FULL, (0, True), (design_cfm, True), (1, True)]
        await eventually(lambda: client.heard == dict(enumerate(expected)))


async def test_every_kind_of_write_is_refused(store):
    async with device(loaded(store)) as served, supervisor() as client:
        point, to = served.points[DESIGN], {"destination": served.address}
        value = PropertyValue(propertyIdentifier="present-value", value=Real(0))
        several = [WriteAccessSpecification(objectIdentifier=point, listOfProperties=[value])]
        requests = [
            client.write_property(served.address, point, "present-value", 0.0),
            client.write_property(served.address, point, "out-of-service", True),
            client.request(WritePropertyMultipleRequest(listOfWriteAccessSpecs=several, **to)),
            client.request(ReinitializeDeviceRequest(reinitializedStateOfDevice="coldstart", **to)),
            client.request(ReadRangeRequest(objectIdentifier=DEVICE, propertyIdentifier=76, **to)),
        ]
        for request in requests:
            with pytest.raises(ErrorRejectAbortNack, match=r"denied|unrecognized"):
                await request
        assert await client.read_property(served.address, point, "present-value") == 8


async def test_it_registers_with_a_bbmd_that_starts_late(store, monkeypatch):
    monkeypatch.setattr(bacnet, "REGISTRATION_CHECK_SECONDS", 0.3)
    live, port = loaded(store), udp_port()
    as_bbmd = {
        "bacnetIPMode": "bbmd",
        "bbmdAcceptFDRegistrations": True,
        "bbmdBroadcastDistributionTable": [],
    }
    async with device(live, bacnet_bbmd=f"127.0.0.1:{port}") as served:
        assert not served.health.is_up
        async with supervisor(port, **as_bbmd) as bbmd:
            (link,) = bbmd.link_layers.values()
            await eventually(lambda: [each.fdAddress for each in link.bbmdFDT] == [served.address])
            await eventually(lambda: live.clock.advance(seconds=10) or served.health.is_up)
            assert await bbmd.read_property(served.address, DEVICE, "model-name") == "Roomcast"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bacnet": "127.0.0.1"}, "needs the subnet's mask, like 127.0.0.1/24"),
        ({"bacnet": "127.0.0.1:47809"}, "needs the subnet's mask"),
        ({"bacnet": "eth0"}, "must read like"),
        ({"bacnet": "127.0.0.1/32:70000"}, "must read like"),
        ({"bacnet": "127.0.0.1/32:{free}", "bacnet_bbmd": "bbmd"}, "--bacnet-bbmd must read like"),
        ({"bacnet_bbmd": "127.0.0.1"}, "--bacnet-bbmd needs --bacnet"),
        ({"bacnet": "127.0.0.1/32:{taken}"}, "Cannot bind BACnet"),
    ],
)
async def test_a_wrong_address_stops_the_command_with_its_cure(settings, message):
    taken = udp_port()
    async with supervisor(taken):
        given = {name: text.format(taken=taken, free=udp_port()) for name, text in settings.items()}
        with pytest.raises(BadInput, match=message), publishing(Settings(**given)):
            pass
