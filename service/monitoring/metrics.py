"""Prometheus metrics. With several workers, `server` sets the library's multiprocess mode first."""

import collections
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot, period_from
from occupancy.meeting import Basis
from occupancy.sensors.readings import Reading
from service.answers.rooms import Answer
from service.monitoring.publisher_health import PublisherMetrics
from service.monitoring.state_metrics import StateMetrics
from service.state.live import LiveState

_BUCKETS = (0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5)

_OWN = CollectorRegistry()
_REQUESTS = Counter(
    "roomcast_requests", "HTTP requests", ["route", "method", "status"], registry=_OWN
)
_LATENCY = Histogram(
    "roomcast_request_seconds", "Time to answer", ["route"], buckets=_BUCKETS, registry=_OWN
)
_ANSWERS = Counter("roomcast_answers", "Answers given over HTTP", ["basis"], registry=_OWN)
_BY_BASIS = {basis: _ANSWERS.labels(basis) for basis in get_args(Basis)}
_COUNTS = Counter("roomcast_counts", "Counts of the last day, as they arrived", registry=_OWN)
_SHORTFALLS = Counter(
    "roomcast_shortfalls", "Those counts that were above the forecast", ["above"], registry=_OWN
)
_ABOVE_UPPER, _ABOVE_DESIGN = map(_SHORTFALLS.labels, ("upper_headcount", "design_headcount"))


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    requests, latency = _request_series(route, method, status)
    requests.inc()
    latency.observe(seconds)


def count_answer(answer: Answer) -> None:
    _BY_BASIS[answer["basis"]].inc()


def count_answers(answers: Sequence[Answer]) -> None:
    for basis, number in collections.Counter(each["basis"] for each in answers).items():
        _BY_BASIS[basis].inc(number)


def count_shortfalls(counts: Sequence[Reading], snapshot: Snapshot, now: int) -> None:
    """Compare each count of the last day with the answer that no reading has raised."""
    uncounted, rooms = replace(snapshot, counts={}), snapshot.planner.timetable.rooms
    recent = [count for count in counts if count.at > now - SECONDS_A_DAY]
    _COUNTS.inc(len(recent))
    for room_id, at, headcount, *_ in recent:
        period = period_from(rooms[room_id], at, uncounted)
        _ABOVE_UPPER.inc(headcount > period.forecast.upper)
        _ABOVE_DESIGN.inc(headcount > period.air.design_headcount)


def exposition(live: LiveState, now: int) -> bytes:
    """The body of /metrics."""
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_OWN)
    registry.register(StateMetrics(live, now))
    registry.register(PublisherMetrics())
    return generate_latest(registry)


@cache
def _request_series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(route, method, status), _LATENCY.labels(route)
