"""From evidence to a model, and to the facts that describe it."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.model.sizes import SizeClusters
from occupancy.names import match_key
from training.attendance.from_counts import learn_from_counts
from training.attendance.shadow import Entry, shadow_record, shadow_scores
from training.enrollment.backtest import Trial, backtest_scores, trials
from training.enrollment.forecaster import TREES, learn_enrollment
from training.enrollment.regressions import Study, fit_rit, fit_suny
from training.enrollment.size_clusters import cluster_rooms
from training.evaluation.air import air_figures
from training.fitting.current_model import Served
from training.fitting.data import Evidence
from training.regression.fitting import Fit
from training.regression.inference import theta_se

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


def learn(evidence: Evidence, served: Served | None, effort: Effort) -> Learned:
    meetings, timetable, campus = evidence.meetings, evidence.timetable, evidence.timetable.campus
    empty = [Meeting(room.room_capacity) for room in evidence.rooms or timetable.rooms.values()]
    booked = [meeting for term in timetable.terms.values() for meeting in term.meetings]
    sizes = cluster_rooms(meetings or empty or booked, campus.size_clusters)
    study = rit = suny = enrollment = None
    fits, held, scores = {}, list[Trial](), dict[str, Any]()
    if evidence.rooms:
        suny, fits["suny"] = fit_suny(evidence.rooms, sizes)
    if meetings:
        progress(f"Fitting {len(meetings):,} meetings")
        with ThreadPoolExecutor(1) as beside:  # trees grow outside the interpreter's lock
            learning = beside.submit(learn_enrollment, meetings, sizes, campus.quantile)
            study = Study.of_meetings(meetings, sizes)
            rit, fits["rit"] = fit_rit(study)
            progress("Backtesting")
            held = list(trials(meetings, sizes, campus.quantile, effort.trials, effort.trees))
            scores = backtest_scores(held, sizes, campus)
            enrollment = learning.result()

    counts, shadow = evidence.counts, served.shadow if served else []
    if counts.classes:
        progress(f"Learning from {len(counts.classes):,} counted classes")
    counted = learn_from_counts(counts, timetable)
    forecaster = served.forecaster if served else None
    shadow = shadow_record(shadow, counted.sound_classes, forecaster, counted.replayed)

    groups = {match_key(m.subject): m.acad_group for m in meetings if m.subject and m.acad_group}
    model = Model(
        campus.quantile,
        rit,
        suny,
        enrollment,
        counted.attendance,
        counted.informal,
        groups,
        counted.doubted_counters,
    )
    facts = {
        "data": _data_facts(evidence),
        "libraries": {name: version(name) for name in _LIBRARIES},
        "size_clusters": asdict(sizes) | {"labels": sizes.labels},
        "regressions": {name: _regression_facts(found) for name, found in fits.items()},
        "counts": counted.verdicts,
        "scores": {
            "backtest": scores,
            "shadow": shadow_scores(shadow, campus),
            "air": air_figures(timetable, model, effort.room_days),
        },
    }
    return Learned(model, facts, sizes, study, fits, held, shadow)


def _data_facts(evidence: Evidence) -> dict[str, Any]:
    counts, summary = evidence.counts, evidence.records.summary
    return {
        "fingerprint": evidence.fingerprint,
        "rows_read": sum(source.rows for source in summary.sources),
        "left_out": dict(summary.left_out),
        "meetings": len(evidence.meetings),
        "terms": dict(Counter(meeting.term for meeting in evidence.meetings)),
        "unsettled_terms": evidence.records.unsettled,
        "rooms": len(evidence.timetable.rooms),
        "rooms_with_estimated_seats": sum(
            r.seats_estimated for r in evidence.timetable.rooms.values()
        ),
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
