"""Trains a model, and gathers the facts that describe it."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

from occupancy.meeting import Meeting
from occupancy.model.enrollment.model import EnrollmentModel
from occupancy.model.fitted import Model
from occupancy.model.regressions import Regression
from occupancy.model.sizes import SizeClusters
from occupancy.names import match_key
from training.models.attendance.from_counts import learn_from_counts
from training.models.attendance.shadow import Entry, shadow_record, shadow_scores
from training.models.current_model import CurrentModel
from training.models.data import TrainingData
from training.models.enrollment.backtest import Trial, backtest_scores, trials
from training.models.enrollment.forecaster import TREES, learn_enrollment
from training.models.enrollment.regressions import Study, fit_rit, fit_suny
from training.models.enrollment.size_clusters import cluster_rooms
from training.models.evaluation.air import air_figures
from training.models.regression.fitting import Fit
from training.models.regression.inference import theta_se

_LIBRARIES = ("roomcast", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels")


class Effort(NamedTuple):
    """How much is spent on scoring a model. The model itself is the same."""

    trials: int
    trees: int
    """Of a trial's forests. Fewer than are served make the scores a little worse."""
    room_days: int


QUICK, THOROUGH = Effort(2, 12, 4000), Effort(4, TREES, 150_000)


@dataclass(frozen=True)
class Learned:
    """A trained model, with what the report and the next fit need of its training."""

    model: Model
    facts: dict[str, Any]
    """For the manifest, so plain values only."""
    sizes: SizeClusters
    study: Study | None
    fits: dict[str, Fit]
    trials: list[Trial]
    shadow: list[Entry]


def progress(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)


def learn(data: TrainingData, current: CurrentModel | None, effort: Effort) -> Learned:
    """Trains every part of a model that the data allows, and scores it."""
    timetable, campus = data.timetable, data.timetable.campus
    sizes = _size_clusters(data)
    suny, fits = None, {}
    if data.rooms:
        suny, fits["suny"] = fit_suny(data.rooms, sizes)
    enrolled = _learn_from_meetings(data.meetings, sizes, campus.quantile, effort)
    if enrolled.rit_fit:
        fits["rit"] = enrolled.rit_fit

    if data.counts.classes:
        progress(f"Learning from {len(data.counts.classes):,} counted classes")
    counted = learn_from_counts(data.counts, timetable)
    earlier, forecaster = (current.shadow, current.forecaster) if current else ([], None)
    shadow = shadow_record(earlier, counted.sound_classes, forecaster, counted.replayed)

    model = Model(
        quantile=campus.quantile,
        rit=enrolled.rit,
        suny=suny,
        enrollment=enrolled.model,
        attendance=counted.attendance,
        informal=counted.informal,
        groups=_groups_by_subject(data.meetings),
        doubted_counters=counted.doubted_counters,
    )
    facts = {
        "data": _data_facts(data),
        "libraries": {name: version(name) for name in _LIBRARIES},
        "size_clusters": asdict(sizes) | {"labels": sizes.labels},
        "regressions": {name: _regression_facts(found) for name, found in fits.items()},
        "counts": counted.verdicts,
        "unproven_counters": [
            i for i, d in model.doubted_counters.items() if d.reason == "unproven"
        ],
        "scores": {
            "backtest": backtest_scores(enrolled.trials, sizes, campus),
            "shadow": shadow_scores(shadow, campus),
            "air": air_figures(timetable, model, effort.room_days),
        },
    }
    return Learned(model, facts, sizes, enrolled.study, fits, list(enrolled.trials), shadow)


class _FromMeetings(NamedTuple):
    """What settled enrolments teach. Without any, every part is absent."""

    model: EnrollmentModel | None = None
    study: Study | None = None
    rit: Regression | None = None
    rit_fit: Fit | None = None
    trials: Sequence[Trial] = ()


def _learn_from_meetings(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, effort: Effort
) -> _FromMeetings:
    if not meetings:
        return _FromMeetings()
    progress(f"Fitting {len(meetings):,} meetings")
    with ThreadPoolExecutor(1) as beside:  # trees grow outside the interpreter's lock
        learning = beside.submit(learn_enrollment, meetings, sizes, quantile)
        study = Study.of_meetings(meetings, sizes)
        rit, rit_fit = fit_rit(study)
        progress("Backtesting")
        finished = list(trials(meetings, sizes, quantile, effort.trials, effort.trees))
        return _FromMeetings(learning.result(), study, rit, rit_fit, finished)


def _size_clusters(data: TrainingData) -> SizeClusters:
    """Of the rooms with settled meetings; or else of the listed rooms, or of those booked."""
    timetable = data.timetable
    listed = [Meeting(room.room_capacity) for room in data.rooms or timetable.rooms.values()]
    booked = [meeting for term in timetable.terms.values() for meeting in term.meetings]
    return cluster_rooms(data.meetings or listed or booked, timetable.campus.size_clusters)


def _groups_by_subject(meetings: Sequence[Meeting]) -> dict[str, str]:
    return {match_key(m.subject): m.acad_group for m in meetings if m.subject and m.acad_group}


def _data_facts(data: TrainingData) -> dict[str, Any]:
    counts, report = data.counts, data.records.report
    return {
        "fingerprint": data.fingerprint,
        "rows_read": sum(each.rows for each in report.files),
        "left_out": dict(report.left_out),
        "meetings": len(data.meetings),
        "terms": dict(Counter(meeting.term for meeting in data.meetings)),
        "unsettled_terms": data.records.unsettled,
        "rooms": len(data.timetable.rooms),
        "rooms_with_estimated_seats": sum(r.seats_estimated for r in data.timetable.rooms.values()),
        "counted_classes": len(counts.classes),
        "counted_until": counts.classes[-1].day.isoformat() if counts.classes else "",
        "dead_sensor_days": counts.flat_days,
    }


def _regression_facts(found: Fit) -> dict[str, Any]:
    return {
        "rows": int(found.n),
        "parameters": found.n_params,
        "theta": found.theta,
        "theta_se": theta_se(found),
        "aic": found.aic,
        "converged": found.converged,
    }
