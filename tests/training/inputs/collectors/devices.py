"""Real controllers of two BACnet stacks, and a real Prometheus. All are on loopback."""

import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx
import yaml
from bacpypes3.app import Application
from bacpypes3.errors import UnrecognizedService
from bacpypes3.local.analog import AnalogInputObject
from bacpypes3.local.binary import BinaryInputObject

from tests.running import free_port, program, started, until
from tests.service.publishing.bacnet_peers import udp_port
from tests.training.inputs.feeds.servers import Server

PPM, FAHRENHEIT, NO_UNITS = 96, 64, 95


def analog(instance, value, units=PPM, name="", **properties):
    return AnalogInputObject(
        objectIdentifier=("analog-input", instance),
        objectName=name or f"AI {instance}",
        presentValue=value,
        units=units,
        **{"eventState": "normal", "outOfService": False} | properties,
    )


def binary(instance, value, name="", **more):
    return BinaryInputObject(
        objectIdentifier=("binary-input", instance),
        objectName=name or f"BI {instance}",
        presentValue=value,
        eventState="normal",
        outOfService=False,
        **more,
    )


class Watched(Application):
    """Keeps the kinds of request that it gets."""

    requests = frozenset()

    async def indication(self, apdu):
        self.requests |= {type(apdu).__name__}
        await super().indication(apdu)


class OneAtATime(Watched):
    async def do_ReadPropertyMultipleRequest(self, apdu):
        raise UnrecognizedService()


@asynccontextmanager
async def rusty_controller(device, *analogs):
    """Each analog input is its instance, name, units and value. It gives its `address`."""
    import rusty_bacnet

    port = udp_port()
    server = rusty_bacnet.BACnetServer(device, "controller", "127.0.0.1", port, "127.0.0.1")
    for each in analogs:
        server.add_analog_input(*each)
    server.add_binary_input(1, "motion")
    await server.start()
    try:
        yield server, f"127.0.0.1:{port}"
    finally:
        await server.stop()


@contextmanager
def prometheus(folder, metrics):
    """Its address, and the exporter that it scrapes five times a second."""
    port = free_port()
    with Server() as exporter:
        exporter.body = metrics.encode()
        target = httpx.URL(exporter.url)
        job = {"job_name": "wifi", "metrics_path": target.path}
        job["static_configs"] = [{"targets": [target.netloc.decode()]}]
        settings = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}
        (folder / "prometheus.yaml").write_text(yaml.safe_dump(settings))
        options = (
            f"--config.file={folder / 'prometheus.yaml'}",
            f"--storage.tsdb.path={folder / 'tsdb'}",
            f"--web.listen-address=127.0.0.1:{port}",
        )
        with started(program("prometheus"), *options, stderr=subprocess.DEVNULL):
            url = f"http://127.0.0.1:{port}"
            until(lambda: has_result(url, "up == 1"), 60)
            yield url, exporter


def has_result(url, query):
    reply = httpx.get(f"{url}/api/v1/query", params={"query": query}, trust_env=False)
    return reply.is_success and reply.json()["data"]["result"]
