"""Metrics of the loaded model and timetable. They are the same in every worker."""

import datetime as dt
from collections.abc import Iterator
from itertools import takewhile

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from occupancy.bookings.timetable import ROOM_LIST, Timetable
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import CAUSES
from occupancy.model.fitted import Model
from occupancy.sensors.readings import COUNT_FRESH_SECONDS
from service.answers.rooms import period_at
from service.answers.source_status import source_statuses
from service.state.live import LiveState
from service.state.store_reader import Loaded
from service.state.troubles import PARTS


class StateMetrics(Collector):
    def __init__(self, live: LiveState, now: int) -> None:
        self._live, self._now = live, now

    def collect(self) -> Iterator[Metric]:
        live = self._live
        yield GaugeMetricFamily("roomcast_ready", "1 once it can answer", live.ready)
        failing = GaugeMetricFamily(
            "roomcast_source_failing", "1 while a part cannot be followed", labels=["source"]
        )
        for part in PARTS:
            failing.add_metric([part], part in live.troubles)
        yield failing
        stuck = GaugeMetricFamily(
            "roomcast_co2_stuck", "1 for each room that a stuck sensor holds", labels=["room_id"]
        )
        for room_id in sorted(live.snapshot.stuck_co2):
            stuck.add_metric([room_id], 1)
        yield stuck
        if model := live.model:
            yield from _model_metrics(model, self._now)
        yield from _doubt_metrics(live.snapshot, self._now)
        yield from _timetable_metrics(live.snapshot.planner.timetable, self._now)


def _model_metrics(model: Loaded[Model], now: int) -> Iterator[Metric]:
    fitted = dt.datetime.fromisoformat(model.manifest["created"]).timestamp()
    yield GaugeMetricFamily("roomcast_model_version", "The served version", model.version)
    yield GaugeMetricFamily("roomcast_model_age_seconds", "Since its fit", now - fitted)
    doubted = GaugeMetricFamily(
        "roomcast_counter_doubted", "1 for each doubted counter", labels=["room_id", "reason"]
    )
    for room_id, doubt in model.content.doubted_counters.items():
        doubted.add_metric([room_id, doubt.reason], 1)
    yield doubted


def _doubt_metrics(snapshot: Snapshot, now: int) -> Iterator[Metric]:
    """How many rooms the doubts keep at design airflow or above, just now."""
    rooms = snapshot.planner.directory.separate_rooms
    periods = (period_at(room, now, snapshot) for room in rooms)
    causes = [{doubt.cause for doubt in each.doubts if doubt.is_a_concern} for each in periods]
    yield GaugeMetricFamily("roomcast_rooms", "Every room", len(rooms))
    yield GaugeMetricFamily("roomcast_rooms_in_doubt", "By any cause", sum(map(bool, causes)))
    by_cause = GaugeMetricFamily("roomcast_doubts", "Rooms in doubt, by cause", labels=["cause"])
    for cause in (each for each in CAUSES if each != "trial"):
        by_cause.add_metric([cause], sum(cause in each for each in causes))
    yield by_cause
    clocks = GaugeMetricFamily(
        "roomcast_sensor_clock_seconds", "How late a room's readings are dated", labels=["room_id"]
    )
    for room_id, readings in sorted(snapshot.counts.items()):
        recent = takewhile(lambda each: now - each.at < COUNT_FRESH_SECONDS, reversed(readings))
        if seconds := next((each.seconds_late for each in recent if each.seconds_late), 0):
            clocks.add_metric([room_id], seconds)
    yield clocks


def _timetable_metrics(timetable: Timetable, now: int) -> Iterator[Metric]:
    """Each source's age and held bookings. A past source has none, so it sets off no alert."""
    statuses = source_statuses(timetable, now)
    if ages := [each["age_seconds"] for each in statuses if each["kind"] == "term"]:
        yield GaugeMetricFamily(
            "roomcast_timetable_age_seconds", "Since the last export", min(ages)
        )

    def by_source(name: str, meaning: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"roomcast_source_{name}", meaning, labels=["source", "kind"])

    age = by_source("age_seconds", "Since its last export or fetch")
    fresh = by_source("fresh_seconds", "Until it is stale; 0 if it is, or was never loaded")
    held = by_source("held_bookings", "Bookings that vanished from it, and keep their air")
    over = by_source("over_budget", "1 while it has lost so much that an operator must look")
    over.add_metric([ROOM_LIST, "file"], timetable.room_list_needs_an_operator)
    for status in statuses:
        if status["current"]:
            labels = [status["name"], status["kind"]]
            age.add_metric(labels, status["age_seconds"])
            fresh.add_metric(labels, status["fresh_seconds"])
            held.add_metric(labels, status["held"])
            over.add_metric(labels, status["over_budget"])
    for never_fetched in timetable.campus.feeds.keys() - timetable.sources.keys():
        fresh.add_metric([never_fetched, "feed"], 0)
    yield from (age, fresh, held, over)
