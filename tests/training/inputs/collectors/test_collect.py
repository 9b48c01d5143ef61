"""`roomcast collect`, against bacpypes3, rusty-bacnet and Prometheus."""

import asyncio
import tomllib

import pytest

from occupancy import bacnet_client
from occupancy.errors import BadInput, StorageError
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from tests.campuses import SMALL_SETTINGS
from tests.running import ROOMCAST, environment, run, serving, started, until
from tests.service.publishing.bacnet_peers import controller, eventually, udp_port
from tests.training.inputs.collectors import devices
from tests.training.inputs.collectors.devices import FAHRENHEIT, NO_UNITS, PPM, analog, binary
from training.cli.fetching import collect
from training.cli.importing import import_files
from training.inputs.campus_file import read_campus
from training.inputs.collectors.collect import Collector
from training.inputs.collectors.listing import lines_to_paste

pytestmark = pytest.mark.anyio

METRICS = """\
wnc_ap_clients{ap="ap-sci-101-a",radio="0"} 12
wnc_ap_clients{ap="ap-sci-101-a",radio="1"} 20
wnc_ap_clients{ap="ap-sci-101-b",radio="0"} 0
wnc_ap_clients{ap="ap-sci-102",radio="0"} NaN
wnc_ap_clients{ap="corridor \\"7\\"",radio="0"} 99
"""
WIFI = """\
ap-sci-101-a = {{ room = "SCI-101", kind = "devices" }}
AP_SCI_101_B = {{ room = "SCI-101", kind = "devices" }}
ap-sci-102 = {{ room = "SCI-102", kind = "devices" }}
ap-gone = {{ room = "SCI-102", kind = "devices" }}
[collectors.wifi]
kind = "prometheus"
url = "{}"
query = "{}"
label = "{}"
"""


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def quick_to_give_up(monkeypatch):
    monkeypatch.setattr(bacnet_client, "RETRIES", 0)
    monkeypatch.setenv("no_proxy", "*")


def point(name, place, own="analog-input,1", kind="co2_ppm", room="SCI-101", device=12001):
    place = place if isinstance(place, str) else f"127.0.0.1:{place}"
    return f'"{name}" = {{ room = "{room}", kind = "{kind}", bacnet = "{device}:{own}@{place}" }}'


def settings_file(store, *lines):
    (path := store.with_name("campus.toml")).write_text(
        "\n".join([SMALL_SETTINGS, "[points]", *lines])
    )
    return path


def collector(store, *lines):
    import_files(campus=settings_file(store, *lines), store=store)
    outcomes = {}
    return Collector(
        Store(store), Database(store), lambda o: outcomes.update({o.name: o})
    ), outcomes


async def collected(store, *lines):
    job, outcomes = collector(store, *lines)
    await job.once()
    return outcomes


def stored(store):
    return {each.sensor: int(each.values[-1]) for each in Database(store).readings.since(-1)}


async def test_a_point_in_fault_in_the_wrong_unit_or_missing_is_no_reading(store):
    port = udp_port()
    objects = [
        analog(1, 1612.4, eventState="high-limit"),
        analog(2, 0, NO_UNITS, reliability="open-loop"),
        analog(3, 0, NO_UNITS, outOfService=True),
        analog(4, 700, FAHRENHEIT),
        analog(5, float("nan"), NO_UNITS),
        analog(6, -1, NO_UNITS),
        analog(7, 0, NO_UNITS),
        binary(1, "active"),
        binary(2, "inactive", activeText="Unoccupied", inactiveText="Occupied"),
    ]
    lines = [point("inverted", port, "binary-input,2", "motion")]
    lines += [point("alarm", port), point("hot", port, "analog-input,4")]
    lines += [point(f"p{n}", port, f"analog-input,{n}", "headcount") for n in (2, 3, 5, 6, 7, 99)]
    lines += [point("pir", port, "binaryInput,1", "motion"), point("lost", port, room="SCI-1010")]
    async with controller(port, *objects, kind=devices.Watched) as device:
        outcome = (await collected(store, *lines))[f"12001@127.0.0.1:{port}"]
    assert stored(store) == {"alarm": 1612, "p7": 0, "pir": 1, "inverted": 1}
    assert (outcome.summary, outcome.needs_an_operator) == ("read 4 of 11 points", True)
    notes = " ".join(outcome.notes)
    for words in (
        "p2 is in fault",
        "out of service",
        "fahrenheit",
        "unknown-object",
        "mean SCI-101",
    ):
        assert words in notes
    assert device.requests == {"ReadPropertyRequest", "ReadPropertyMultipleRequest"}


async def test_a_zones_airflow_is_listed_and_collected_in_its_own_unit(store):
    port = udp_port()
    async with controller(port, analog(9, 100, "liters-per-second", name="AHU1.OA")):
        timetable = Store(store).timetable(Store(store).timetables.served())
        _, line = await lines_to_paste(f"12001@127.0.0.1:{port}", timetable)
        assert 'zone = "AHU-1", kind = "outdoor_air_ls"' in line
        await collected(store, line)
    (flows,) = Database(store).readings.of_room("zone:AHU-1", "outdoor_air_cfm")
    assert flows.values.tolist() == [212]


@pytest.mark.parametrize("kind", [devices.Watched, devices.OneAtATime])
async def test_a_small_controller_is_read_in_as_many_requests_as_it_takes(store, kind, monkeypatch):
    monkeypatch.setattr(bacnet_client, "_BYTES_A_PROPERTY", 1)  # so that replies are too long
    port, numbers = udp_port(), range(1, 61)
    objects = [analog(n, 500 + n) for n in numbers]
    small = {"maxApduLengthAccepted": 480, "segmentationSupported": "no-segmentation"}
    async with controller(port, *objects, kind=kind, **small):
        await collected(store, *(point(f"p{n}", port, f"analog-input,{n}") for n in numbers))
    assert stored(store) == {f"p{n}": 500 + n for n in numbers}


async def test_a_second_stack_is_read_and_listed(store):
    import rusty_bacnet as rusty

    analogs = [(n, f"Zone {n}", PPM, 600.0 + n) for n in range(10, 160)]
    analogs += [(1, "SCI101.CO2", PPM, 950.0), (2, "SCI-102 CO2", PPM, 800.0), (3, "T", 64, 700.0)]
    async with devices.rusty_controller(77, *analogs) as (server, place):
        await server.write_property_local(
            rusty.ObjectIdentifier(rusty.ObjectType.ANALOG_INPUT, 2),
            rusty.PropertyIdentifier.OUT_OF_SERVICE,
            rusty.PropertyValue.boolean(True),
            source_object=None,
        )
        timetable = Store(store).timetable(Store(store).timetables.served())
        heading, *lines = await lines_to_paste(f"77@{place}", timetable)
        assert (heading, len(lines)) == ("[points]", 154)
        assert tomllib.loads("\n".join(lines))["SCI101.CO2"] == {
            "room": "SCI-101",
            "kind": "co2_ppm",
            "bacnet": f"77:analog-input,1@{place}",
        }
        lines += [point(f"p{n}", place, f"analog-input,{n}", device=77) for n in range(3, 160)]
        await collected(store, *lines, point("pir", place, "binary-input,1", "motion", device=77))
    assert stored(store) == {"SCI101.CO2": 950, "pir": 0} | {
        f"p{n}": 600 + n for n in range(10, 160)
    }


async def test_a_dead_or_wrong_controller_holds_up_no_other(store, monkeypatch):
    monkeypatch.setattr(bacnet_client, "TIMEOUT_MILLISECONDS", 60_000)
    port, dead = udp_port(), udp_port()
    lines = point("dead", dead), point("wrong", port, device=5), point("live", port)
    job, outcomes = collector(store, *lines)
    async with controller(port, live := analog(1, 900)):
        running = asyncio.create_task(job.every(0.1))
        await eventually(lambda: "the database" in outcomes and stored(store) == {"live": 900})
        live.presentValue = 1800
        await eventually(lambda: stored(store) == {"live": 1800})
        running.cancel()
    assert f"12001@127.0.0.1:{dead}" not in outcomes  # it is still being waited for
    assert "not device 5" in outcomes[f"5@127.0.0.1:{port}"].summary


async def test_high_co2_reaches_a_running_service(store):
    port = udp_port()
    path = settings_file(store, point("CO2", port, room="SCI-102"))
    command = ROOMCAST, "collect", "--every", 0.01, "--campus", path, "--store", store
    async with controller(port, analog(1, 2500)):
        with serving(store) as client, started(*command, env=environment()) as process:
            path = "/v1/counts?room_id=SCI-102"
            await asyncio.to_thread(until, lambda: client.get(path).json()["counts"])
            answer = lambda: client.get("/v1/rooms/SCI-102/forecast").json()  # noqa: E731
            assert (
                until(lambda: answer()["basis"] == "live_co2" and answer())["upper_headcount"] == 40
            )
    assert process.returncode == 0


async def test_readings_that_cannot_be_stored_are_a_doubt_until_they_are(store, monkeypatch):
    def refuse(*_):
        raise StorageError("The disk is full.")

    port = udp_port()
    async with controller(port, analog(1, 2500)):
        with monkeypatch.context() as patched:
            patched.setattr("occupancy.storage.database.readings.Readings.add", refuse)
            assert (await collected(store, point("CO2", port)))["the database"].has_failed
        assert [each.warning for each in Store(store).unstored.doubts()] == ["update_not_stored"]
        await collected(store, point("CO2", port))
    assert Store(store).unstored.doubts() == []


def test_prometheus_gives_each_point_its_series_and_a_missing_one_no_zero(store, tmp_path, capsys):
    def exit_code(query="wnc_ap_clients", label="ap", **options):
        with pytest.raises(SystemExit) as stop:
            collect(
                campus=settings_file(store, WIFI.format(url, query, label)), store=store, **options
            )
            raise SystemExit(0)
        return stop.value.code, "".join(capsys.readouterr())

    with devices.prometheus(tmp_path, METRICS) as (url, exporter):
        code, said = exit_code()
        assert (code, stored(store)) == (3, {"ap-sci-101-a": 32, "AP_SCI_101_B": 0})
        assert "ap-sci-102 reads nan" in said and "no series names ap-gone" in said
        assert exit_code(listed="wifi") == (
            0,
            '[points]\n# "corridor \\"7\\"" = { room = "____", kind = "devices" }\n',
        )
        for query, label, words in (
            ("sum by (ap", "ap", "400"),
            ("wnc_ap_clients[1m]", "ap", "instant vector"),
            ("sum by (ap) (wnc_ap_clients)", "name", "They have: ap"),
        ):
            code, said = exit_code(query, label)
            assert (code, words in said) == (4, True)
        exporter.body = b"not metrics {"
        until(lambda: devices.has_result(url, "up == 0"))
        before = Database(store).state().revision
        assert exit_code()[0] == 3
        assert Database(store).readings.since(before) == []


def test_with_nothing_to_collect_it_says_what_to_add(store):
    done = run("collect", "--store", store)
    assert (done.returncode, "[collectors.NAME]" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (point("a", 1, "multi-state-value,1", "motion"), "analog-input"),
        (point("a", 1, "binary-input,1", "headcount"), "motion"),
        (point("a", "255.255.255.255"), "one device"),
        (
            'a = { room = "SCI-101", kind = "motion", bacnet = "10.4.2.30" }',
            "12001:analog-input,3@",
        ),
        (WIFI.format("https://example.edu/?token=abc", "up", "ap"), "url_env"),
    ],
)
def test_a_point_that_cannot_work_is_refused(tmp_path, line, words):
    with pytest.raises(BadInput, match=words):
        read_campus(settings_file(tmp_path / "store", line))
