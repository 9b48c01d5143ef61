"""The shadow record: for each counted class, what had been forecast before it was counted."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Forecast
from occupancy.model.fitted import Model
from training.models.attendance.backtest import Replayed
from training.models.attendance.counts import KEPT_DAYS, CountedClass
from training.models.evaluation.scores import score

_BACKTEST = "backtest"


class Entry(NamedTuple):
    day: dt.date
    room_id: str
    start_time: int
    seats: int
    enrollment: int
    mean: float
    upper: int
    basis: str
    version: str
    """The model that was being served, or `backtest` for weeks before any knew the campus."""
    headcount: int


def shadow_record(
    earlier: Sequence[Entry],
    classes: Sequence[CountedClass],
    served: tuple[str, Model, dt.date] | None,
    replayed: Iterable[Replayed],
) -> list[Entry]:
    """The earlier record, with entries added for the classes that it lacks.

    `served` is a version, its model, and the last date whose counts that model had learned.
    """
    entries = [_entry(counted, forecast, _BACKTEST) for counted, forecast in replayed]
    if served:
        version, model, learned_until = served
        unseen = [each for each in classes if each.day > learned_until]
        forecasts = model.forecast([each.meeting for each in unseen])
        entries += [_entry(*pair, version) for pair in zip(unseen, forecasts, strict=True)]
    by_class = {(each.day, each.room_id, each.start_time): each for each in (*entries, *earlier)}
    record = sorted(by_class.values())
    return [entry for entry in record if (record[-1].day - entry.day).days < KEPT_DAYS]


def _entry(counted: CountedClass, forecast: Forecast, version: str) -> Entry:
    meeting = counted.meeting
    return Entry(
        day=counted.day,
        room_id=meeting.room_id,
        start_time=meeting.start_time,
        seats=meeting.room_capacity,
        enrollment=meeting.enrollment,
        mean=round(forecast.mean, 1),
        upper=forecast.upper,
        basis=forecast.basis,
        version=version,
        headcount=counted.headcount,
    )


def shadow_scores(record: Sequence[Entry], campus: CampusSettings) -> dict[str, Any]:
    """The record's scores as plain data: beside the baselines, and by source, week and room."""
    if not record:
        return {}

    def scored(
        entries: Sequence[Entry], means: Sequence[float], uppers: Sequence[int]
    ) -> dict[str, Any]:
        people, seats = [e.headcount for e in entries], [e.seats for e in entries]
        found = score(people, means, uppers, seats, campus.quantile, campus.safety_multiplier)
        return asdict(found)

    def as_forecast(entries: Sequence[Entry]) -> dict[str, Any]:
        return scored(entries, [e.mean for e in entries], [e.upper for e in entries])

    def by(label: Callable[[Entry], object]) -> dict[str, Any]:
        groups = defaultdict(list)
        for entry in record:
            groups[str(label(entry))].append(entry)
        return {name: as_forecast(groups[name]) for name in sorted(groups)}

    enrolled = [entry.enrollment or entry.seats for entry in record]
    all_seats = [entry.seats for entry in record]
    return {
        "overall": {
            "Roomcast": as_forecast(record),
            "enrolment": scored(record, enrolled, enrolled),
            "all seats": scored(record, all_seats, all_seats),
        },
        "by_source": by(lambda entry: _BACKTEST if entry.version == _BACKTEST else "served"),
        "by_week": by(lambda entry: entry.day - dt.timedelta(entry.day.weekday())),
        "by_room": by(lambda entry: entry.room_id),
    }
