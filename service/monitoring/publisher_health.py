"""The publishers' health, from their processes to the metrics of every HTTP worker.

Each publisher reports to its watchdog, which keeps the latest report in a file that the workers
read.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import TypeAdapter

FOLDER_VARIABLE = "ROOMCAST_PUBLISHER_HEALTH_DIR"
MAX_SILENCE_SECONDS = 25
"""Two missed heartbeats, after which a publisher is not up."""


@dataclass
class Health:
    """What a publisher reports of itself, and how often its watchdog has restarted it."""

    last_heartbeat: float | None = None
    """When the publisher was last in working order, on the system's monotonic clock."""
    backlog: int = 0
    """Changes that wait to be delivered."""
    restarts: int = 0

    def beat(self) -> None:
        self.last_heartbeat = time.monotonic()

    def fail(self) -> None:
        self.last_heartbeat = None

    @property
    def is_up(self) -> bool:
        if self.last_heartbeat is None:
            return False
        return time.monotonic() - self.last_heartbeat < MAX_SILENCE_SECONDS


_HEALTH = TypeAdapter(Health)


def save_health(folder: Path, protocol: str, health: Health) -> None:
    draft = folder / f"{protocol}.draft"
    draft.write_bytes(_HEALTH.dump_json(health))
    draft.replace(folder / f"{protocol}.json")


class PublisherMetrics(Collector):
    """The publishers' health as metrics. There are none unless the service publishes."""

    def collect(self) -> Iterator[Metric]:
        folder = os.environ.get(FOLDER_VARIABLE)
        if not folder:
            return
        labels = ["protocol"]
        up = GaugeMetricFamily(
            "roomcast_publisher_up", "1 while current values are going out", labels=labels
        )
        backlog = GaugeMetricFamily(
            "roomcast_publisher_backlog", "Changes that wait to be delivered", labels=labels
        )
        restarts = CounterMetricFamily(
            "roomcast_publisher_restarts", "Restarts after a crash or a hang", labels=labels
        )
        for path in sorted(Path(folder).glob("*.json")):
            health = _HEALTH.validate_json(path.read_bytes())
            up.add_metric([path.stem], health.is_up)
            backlog.add_metric([path.stem], health.backlog)
            restarts.add_metric([path.stem], health.restarts)
        yield from (up, backlog, restarts)
