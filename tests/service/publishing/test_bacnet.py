"""A real bacpypes3 client, on loopback and with no broadcast."""

import asyncio
import csv
import datetime as dt
import socket
from contextlib import contextmanager

import pytest
from bacpypes3.apdu import (
    ErrorRejectAbortNack,
    ReinitializeDeviceRequest,
    WritePropertyMultipleRequest,
)
from bacpypes3.app import Application
from bacpypes3.basetypes import PropertyValue, WriteAccessSpecification
from bacpypes3.local.device import DeviceObject
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.pdu import Address
from bacpypes3.primitivedata import ObjectIdentifier, Real

from tests import campuses
from tests.running import AS_WRITER, free_port, run, serving, until

DESIGN = "SCI-101.design_headcount"


def is_bound(port):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.settimeout(0.05)
        probe.connect(("127.0.0.1", port))
        probe.send(b"\x81\x00\x00\x06\x00\x00")  # a BVLC result, which needs no reply
        try:
            probe.recv(1)
        except TimeoutError:
            return True


@contextmanager
def device(store, *options, **variables):
    port = free_port(socket.SOCK_DGRAM)
    with serving(store, "--bacnet", f"127.0.0.1/32:{port}", *options, **variables) as http:
        until(lambda: is_bound(port))
        http.address = Address(f"127.0.0.1:{port}")
        http.points = {
            row["name"]: ObjectIdentifier(f"{row['object_type']},{row['instance']}")
            for row in csv.DictReader(http.get("/v1/bacnet/points.csv").text.splitlines())
        }
        yield http


def as_client(work):
    async def main():
        own = f"127.0.0.1/32:{free_port(socket.SOCK_DGRAM)}"
        port = NetworkPortObject(own, objectIdentifier=("network-port", 1), objectName="port")
        client = Application.from_object_list(
            [DeviceObject(objectIdentifier=("device", 7), objectName="client"), port]
        )
        try:
            return await asyncio.wait_for(work(client), 40)
        finally:
            client.close()

    return asyncio.run(main())


def read(http, name, *properties):
    async def work(client):
        found = await client.read_property_multiple(http.address, [http.points[name], properties])
        return [each[-1] for each in found]

    return as_client(work)


def test_every_point_reads_as_http_answers_with_two_workers(store):
    with device(store, "--workers", 2) as http:
        assert len(http.points) == 1 + 4 * 7
        for name in list(http.points)[1:]:
            room_id, key = name.split(".")
            expected = http.get(f"/v1/rooms/{room_id}/forecast").json()[key]
            own_name, value, flags = read(
                http, name, "object-name", "present-value", "status-flags"
            )
            assert (own_name, list(flags)) == (name, [0, 1, 0, 0])
            assert float(value) == pytest.approx(float(expected))
        assert read(http, DESIGN, "present-value") == [78]  # after the term: every seat
        assert read(http, "SCI-101.outdoor_air_cfm", "units") == [84]
        assert read(http, "heartbeat", "object-name") == ["heartbeat"]


def test_a_subscriber_is_told_of_a_change_and_of_the_fault_clearing(store):
    now = dt.datetime.now(dt.UTC)
    span = {"start": str(now), "end": str(now + dt.timedelta(hours=1))}

    async def work(client):
        async with client.change_of_value(http.address, http.points[DESIGN], 1, True, 60) as news:
            seen = [(await news.get_value())[1] for _ in "12"]
            booking = span | {"room_id": "SCI-101", "headcount": 100}
            http.put("/v1/overrides/a", json=booking, headers=AS_WRITER)
            return seen + [(await news.get_value())[1] for _ in "12"]

    with device(store) as http:
        before, faulty, after, sound = as_client(work)
    assert (before, list(faulty), after, list(sound)) == (78, [0, 1, 0, 0], 130, [0, 0, 0, 0])


def test_every_kind_of_write_is_refused(store):
    async def work(client):
        point, to = http.points[DESIGN], {"destination": http.address}
        value = PropertyValue(propertyIdentifier="present-value", value=Real(0))
        several = [WriteAccessSpecification(objectIdentifier=point, listOfProperties=[value])]
        writes = [
            client.write_property(http.address, point, "present-value", 0.0),
            client.write_property(http.address, point, "out-of-service", True),
            client.request(WritePropertyMultipleRequest(listOfWriteAccessSpecs=several, **to)),
            client.request(ReinitializeDeviceRequest(reinitializedStateOfDevice="coldstart", **to)),
        ]
        for write in writes:
            with pytest.raises(ErrorRejectAbortNack):
                await write
        return await client.read_property(http.address, point, "present-value")

    with device(store) as http:
        assert as_client(work) == 78


def test_numbers_stay_when_rooms_come_and_go_and_differ_by_unit(store, tmp_path):
    with device(store) as http:
        before = http.points
    files = (
        text.replace("SCI,102", "ART,1") for text in (campuses.SMALL_SECTIONS, campuses.SMALL_ROOMS)
    )
    campuses.fitted(campuses.small(tmp_path, *files), store)
    with device(store, ROOMCAST_BACNET_UNITS="ls") as http:
        assert "ART-1.valid" in http.points
        assert "SCI-102.valid" not in http.points
        assert read(http, "SCI-101.outdoor_air_ls", "units") == [87]
        assert all(
            (before.get(name) == at) == (at in before.values()) for name, at in http.points.items()
        )
        assert http.points[DESIGN] == before[DESIGN]


def test_a_port_that_is_taken_is_a_clear_error(store):
    with device(store) as http:
        taken = f"127.0.0.1/32:{http.address.addrPort}"
        done = run("serve", "--store", store, "--port", free_port(), "--bacnet", taken)
    assert (done.returncode, "Cannot bind BACnet" in done.stderr) == (2, True)
