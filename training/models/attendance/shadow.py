"""The shadow record: for each counted class, what had been forecast before it was counted."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Forecast
from training.models.attendance.counts import KEPT_DAYS, CountedClass
from training.models.evaluation.scores import ALL_SEATS, ROOMCAST, Score, Scorecard, score

_BACKTEST = "backtest"


class ShadowEntry(NamedTuple):
    """One counted class, with the forecast that stood before. It is stored in this order."""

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


def shadow_entries(
    forecasts: Iterable[tuple[CountedClass, Forecast]], version: str = _BACKTEST
) -> list[ShadowEntry]:
    """Entries for the forecasts of one model version, or else of the attendance backtest."""
    return [_entry(counted, forecast, version) for counted, forecast in forecasts]


def shadow_record(entries: Iterable[ShadowEntry]) -> list[ShadowEntry]:
    """The last entry given for each class, in order of time, without the oldest."""
    by_class = {(each.day, each.room_id, each.start_time): each for each in entries}
    record = sorted(by_class.values())
    return [entry for entry in record if (record[-1].day - entry.day).days < KEPT_DAYS]


def _entry(counted: CountedClass, forecast: Forecast, version: str) -> ShadowEntry:
    meeting = counted.meeting
    return ShadowEntry(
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


def shadow_scores(record: Sequence[ShadowEntry], campus: CampusSettings) -> Scorecard | None:
    """The record's scores: beside the baselines, and by source, week and room."""
    if not record:
        return None

    def scored(
        entries: Sequence[ShadowEntry], means: Sequence[float], uppers: Sequence[int]
    ) -> Score:
        people, seats = [e.headcount for e in entries], [e.seats for e in entries]
        return score(people, means, uppers, seats, campus.quantile, campus.safety_multiplier)

    def as_forecast(entries: Sequence[ShadowEntry]) -> Score:
        return scored(entries, [e.mean for e in entries], [e.upper for e in entries])

    def by(label: Callable[[ShadowEntry], object]) -> dict[str, Score]:
        groups = defaultdict(list)
        for entry in record:
            groups[str(label(entry))].append(entry)
        return {name: as_forecast(groups[name]) for name in sorted(groups)}

    enrolled = [entry.enrollment or entry.seats for entry in record]
    all_seats = [entry.seats for entry in record]
    return Scorecard(
        overall={
            ROOMCAST: as_forecast(record),
            "enrolment": scored(record, enrolled, enrolled),
            ALL_SEATS: scored(record, all_seats, all_seats),
        },
        groups={
            "source": by(lambda entry: _BACKTEST if entry.version == _BACKTEST else "served"),
            "week": by(lambda entry: entry.day - dt.timedelta(entry.day.weekday())),
            "room": by(lambda entry: entry.room_id),
        },
    )
