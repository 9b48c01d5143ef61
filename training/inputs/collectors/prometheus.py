"""Reads the series of a Prometheus instant query."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from occupancy.campus.settings.sensors import CollectorSettings, Point
from occupancy.names import match_key
from occupancy.sensors.readings import SUMMED_KINDS, stored_kind
from occupancy.terminal import some_names
from training.inputs.collectors.point_value import PointValue
from training.inputs.events import FeedError
from training.inputs.feeds.client import address_of, fetch


class _Sample(BaseModel):
    metric: dict[str, str]
    value: tuple[float, float]


class _Vector(BaseModel):
    resultType: Literal["vector"]
    result: list[_Sample]


class _Reply(BaseModel):
    data: _Vector


async def read_series(collector: CollectorSettings) -> dict[str, list[float]]:
    """The query's values by their label. An access point may have one for each radio."""
    reply = await fetch(address_of(collector).under("api/v1/query", {"query": collector.query}))
    try:
        samples = _Reply.model_validate_json(reply.body or b"").data.result
    except ValidationError:
        raise FeedError(
            "its reply is not Prometheus's instant vector. Check url and query"
        ) from None
    series = defaultdict(list)
    for each in samples:
        if name := each.metric.get(collector.label):
            series[name].append(each.value[1])
    if samples and not series:
        labels = some_names(sorted({name for each in samples for name in each.metric}))
        raise FeedError(f"no series has the label {collector.label}. They have: {labels or 'none'}")
    return series


async def read_points(
    collector: CollectorSettings, points: Mapping[str, Point]
) -> AsyncIterator[list[PointValue]]:
    """The value of each point that a series names. One with no series has none."""
    names = {match_key(name): name for name in points}
    numbers: dict[str, list[float]] = defaultdict(list)
    for label, own in (await read_series(collector)).items():
        if name := names.get(match_key(label)):
            numbers[name] += own
    summed = {name for name in numbers if stored_kind(points[name].kind)[0] in SUMMED_KINDS}
    yield [
        PointValue(n, float(np.sum(own) if n in summed else np.max(own)))
        for n, own in numbers.items()
    ]
