"""Trains a model, and gathers the facts that describe it."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.metadata import version
from typing import NamedTuple

from occupancy.meeting import Meeting
from occupancy.model.enrollment.model import EnrollmentModel
from occupancy.model.fitted import Model
from occupancy.model.sizes import SizeClusters
from occupancy.names import match_key
from training.models.attendance.from_counts import LearnedFromCounts, learn_from_counts
from training.models.attendance.shadow import (
    ShadowEntry,
    shadow_entries,
    shadow_record,
    shadow_scores,
)
from training.models.current_model import CurrentModel
from training.models.data import TrainingData
from training.models.enrollment.backtest import BacktestTrial, backtest_scores, trials
from training.models.enrollment.forecaster import TREES, start_enrollment
from training.models.enrollment.size_clusters import cluster_rooms
from training.models.evaluation.air import air_figures
from training.models.facts import DataFacts, ModelFacts, RegressionFacts
from training.models.published import PublishedFits, fit_published
from training.models.regression.fitting import Fit
from training.models.regression.inference import theta_se

_LIBRARIES = ("roomcast", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels")


class Effort(NamedTuple):
    """How much is spent on scoring a model. The model itself is the same."""

    trials: int
    trees: int
    """Of a trial's forests. Fewer than are served make the scores a little worse."""
    room_days: int
    """The most that are replayed for the air over a term."""


QUICK, THOROUGH = Effort(2, 12, 4000), Effort(4, TREES, 150_000)


class Started(NamedTuple):
    """A model whose enrolment trees are still growing, outside the interpreter's lock."""

    data: TrainingData
    sizes: SizeClusters
    published: PublishedFits
    enrollment: Future[EnrollmentModel] | None


@dataclass(frozen=True)
class Learned:
    """A trained model, with what the report and the next fit need of its training."""

    model: Model
    facts: ModelFacts
    latest_trial: BacktestTrial | None
    shadow: list[ShadowEntry]


def progress(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)


def start_learning(data: TrainingData) -> Started:
    """Sets the enrolment trees growing, since they take longest, and fits the regressions."""
    sizes, enrollment = _size_clusters(data), None
    if data.meetings:
        progress(f"Fitting {len(data.meetings):,} meetings")
        enrollment = start_enrollment(data.meetings, sizes, data.timetable.campus.quantile)
    return Started(data, sizes, fit_published(data, sizes), enrollment)


def finish_learning(started: Started, current: CurrentModel | None, effort: Effort) -> Learned:
    """Trains every other part of the model that the data allows, and scores it."""
    data, sizes, published, enrollment = started
    timetable, campus, meetings = data.timetable, data.timetable.campus, data.meetings
    finished = []
    if meetings:
        progress("Backtesting")
        finished = list(trials(meetings, sizes, campus.quantile, effort.trials, effort.trees))
    if data.counts.classes:
        progress(f"Learning from {len(data.counts.classes):,} counted classes")
    counted = learn_from_counts(data.counts, timetable)
    backtest, shadow = backtest_scores(finished, sizes, campus), _shadow(counted, current)

    doubts = counted.doubted_counters
    model = Model(
        quantile=campus.quantile,
        rit=published.regression("rit"),
        suny=published.regression("suny"),
        enrollment=enrollment.result() if enrollment else None,
        attendance=counted.attendance,
        informal=counted.informal,
        groups=_groups_by_subject(meetings),
        doubted_counters=doubts,
    )
    facts = ModelFacts(
        data=_data_facts(data),
        libraries={name: version(name) for name in _LIBRARIES},
        size_clusters=sizes,
        regressions={name: _regression_facts(each.fit) for name, each in published.fitted.items()},
        counts=counted.verdicts,
        unproven_counters=[room for room, doubt in doubts.items() if doubt.reason == "unproven"],
        backtest=backtest,
        shadow=shadow_scores(shadow, campus),
        air=air_figures(timetable, model, effort.room_days),
    )
    return Learned(model, facts, next(iter(finished), None), shadow)


def _shadow(counted: LearnedFromCounts, current: CurrentModel | None) -> list[ShadowEntry]:
    """The shadow record, brought up to date.

    A class keeps its earlier entry. A new one has the served model's forecast, if that model had
    not learned its count, and otherwise the backtest's.
    """
    entries = shadow_entries(counted.replayed)
    if current:
        unseen = [each for each in counted.sound_classes if each.day > current.counted_until]
        forecasts = current.model.forecast([each.meeting for each in unseen])
        entries += shadow_entries(zip(unseen, forecasts, strict=True), str(current.version))
        entries += current.shadow
    return shadow_record(entries)


def _size_clusters(data: TrainingData) -> SizeClusters:
    """Clusters the rooms with settled meetings; or else the listed rooms, or those booked."""
    timetable = data.timetable
    listed = [Meeting(room.room_capacity) for room in data.rooms or timetable.rooms.values()]
    booked = [meeting for term in timetable.terms.values() for meeting in term.meetings]
    return cluster_rooms(data.meetings or listed or booked, timetable.campus.size_clusters)


def _groups_by_subject(meetings: Sequence[Meeting]) -> dict[str, str]:
    return {match_key(m.subject): m.acad_group for m in meetings if m.subject and m.acad_group}


def _data_facts(data: TrainingData) -> DataFacts:
    counts, report, rooms = data.counts, data.records.report, data.timetable.rooms.values()
    return DataFacts(
        fingerprint=data.fingerprint,
        rows_read=sum(each.rows for each in report.files),
        left_out=dict(report.left_out),
        meetings=len(data.meetings),
        terms=dict(Counter(meeting.term for meeting in data.meetings)),
        unsettled_terms=data.records.unsettled,
        rooms=len(rooms),
        rooms_with_estimated_seats=sum(room.seats_estimated for room in rooms),
        counted_classes=len(counts.classes),
        counted_until=counts.classes[-1].day.isoformat() if counts.classes else "",
        dead_sensor_days=counts.flat_days,
    )


def _regression_facts(found: Fit) -> RegressionFacts:
    return RegressionFacts(
        rows=int(found.n),
        parameters=found.n_params,
        theta=found.theta,
        theta_se=theta_se(found),
        aic=found.aic,
        converged=found.converged,
    )
