"""The shadow record: for each counted meeting, what had been forecast before it was counted."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Forecast
from occupancy.model.fitted import Model
from training.attendance.counts import KEPT_DAYS, Counted
from training.evaluation.scores import score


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
    counts: Sequence[Counted],
    served: tuple[str, Model, dt.date] | None,
    replayed: Iterable[tuple[Counted, Forecast]],
) -> list[Entry]:
    """`served` comes with the last date whose counts it had learned. No entry is ever redone."""
    entries = [_entry(counted, forecast, "backtest") for counted, forecast in replayed]
    if served:
        version, model, learned_until = served
        unseen = [each for each in counts if each.day > learned_until]
        forecasts = model.forecast([each.meeting for each in unseen])
        entries += [_entry(*pair, version) for pair in zip(unseen, forecasts, strict=True)]
    record = sorted({entry[:3]: entry for entry in (*entries, *earlier)}.values())
    return [entry for entry in record if (record[-1].day - entry.day).days < KEPT_DAYS]


def _entry(counted: Counted, forecast: Forecast, version: str) -> Entry:
    day, meeting, headcount = counted
    place = (meeting.room_id, meeting.start_time, meeting.room_capacity, meeting.enrollment)
    return Entry(
        day, *place, round(forecast.mean, 1), forecast.upper, forecast.basis, version, headcount
    )


def shadow_scores(record: Sequence[Entry], campus: CampusSettings) -> dict[str, Any]:
    def scored(
        entries: Sequence[Entry], forecast: Callable[[Entry], tuple[float, int]]
    ) -> dict[str, Any]:
        means, uppers = zip(*map(forecast, entries), strict=True)
        people, seats = [e.headcount for e in entries], [e.seats for e in entries]
        return asdict(
            score(people, means, uppers, seats, campus.quantile, campus.safety_multiplier)
        )

    def by(label: Callable[[Entry], object]) -> dict[str, Any]:
        groups = defaultdict(list)
        for entry in record:
            groups[str(label(entry))].append(entry)
        return {
            name: scored(group, lambda e: (e.mean, e.upper))
            for name, group in sorted(groups.items())
        }

    if not record:
        return {}
    return {
        "overall": by(lambda _: "Roomcast")
        | {
            "enrolment": scored(record, lambda e: (e.enrollment or e.seats,) * 2),
            "all seats": scored(record, lambda e: (e.seats, e.seats)),
        },
        "by_source": by(lambda entry: "backtest" if entry.version == "backtest" else "served"),
        "by_week": by(lambda entry: entry.day - dt.timedelta(entry.day.weekday())),
        "by_room": by(lambda entry: entry.room_id),
    }
