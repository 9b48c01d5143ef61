"""Forecasts later terms from earlier ones, through the code that serves, beside the baselines."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import term_order
from occupancy.meeting import Forecast, Meeting
from occupancy.model.fitted import Model
from occupancy.model.sizes import SizeClusters
from training.enrollment.forecaster import course_fold, learn_enrollment
from training.enrollment.regressions import Study, fit_rit
from training.evaluation.scores import score

ROOMCAST = "Roomcast"
MIN_MEETINGS = 20
_COURSE_FOLDS = 4
_CALIBRATION_BANDS = 10


class Trial(NamedTuple):
    """Meetings, and a model that has not seen them."""

    label: str
    meetings: list[Meeting]
    model: Model


def trials(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, most: int, trees: int
) -> Iterator[Trial]:
    """The latest full terms, newest first. With only one, a quarter of its courses at a time."""
    terms = Counter(meeting.term for meeting in meetings)
    full = sorted((t for t, n in terms.items() if n > 0.4 * max(terms.values())), key=term_order)
    splits = [
        (term, [np.sign(term_order(m.term) - term_order(term)) for m in meetings])
        for term in full[:0:-1]
    ] or [
        (
            f"a quarter of the courses ({fold + 1})",
            [
                0 if course_fold(m, at, _COURSE_FOLDS) == fold else -1
                for at, m in enumerate(meetings)
            ],
        )
        for fold in range(_COURSE_FOLDS)
    ]
    for label, sides in splits[:most]:
        known, unseen = (
            [m for m, s in zip(meetings, sides, strict=True) if s == side] for side in (-1, 0)
        )
        if len(known) >= MIN_MEETINGS and unseen:
            rit, _ = fit_rit(Study.of_meetings(known, sizes))
            yield Trial(
                label,
                unseen,
                Model(quantile, rit, None, learn_enrollment(known, sizes, quantile, trees)),
            )


def before_registration(meeting: Meeting) -> Meeting:
    return meeting._replace(enrollment=0)


def _class_profile(m: Meeting) -> Meeting:
    group = m.acad_group or m.subject
    return Meeting(
        m.room_capacity,
        building=m.building,
        acad_group=group,
        level=m.level,
        start_time=m.start_time,
    )


def _forecasts(trial: Trial) -> dict[str, list[Forecast]]:
    def asked(describe: Callable[[Meeting], Meeting]) -> list[Forecast]:
        return trial.model.forecast(list(map(describe, trial.meetings)))

    def exactly(people: Callable[[Meeting], int]) -> list[Forecast]:
        return [Forecast(n, n, "fallback") for n in map(people, trial.meetings)]

    return {
        ROOMCAST: asked(before_registration),
        f"{ROOMCAST}, class profile only": asked(_class_profile),
        f"{ROOMCAST}, seats only": asked(lambda m: Meeting(m.room_capacity)),
        "published regression": trial.model.published("rit", trial.meetings),
        "section cap": exactly(lambda m: min(m.enrollment_cap or m.room_capacity, m.room_capacity)),
        "all seats": exactly(lambda m: m.room_capacity),
    }


def backtest_scores(
    held: Sequence[Trial], sizes: SizeClusters, campus: CampusSettings
) -> dict[str, Any]:
    if not held:
        return {}
    meetings = [meeting for trial in held for meeting in trial.meetings]
    each = list(map(_forecasts, held))
    methods = {name: np.array([f[:2] for part in each for f in part[name]]) for name in each[0]}
    people, seats = np.array([(m.enrollment, m.room_capacity) for m in meetings]).T

    def scored(method: str, rows: Any = slice(None)) -> dict[str, Any]:
        mean, upper = methods[method][rows].T
        return asdict(
            score(people[rows], mean, upper, seats[rows], campus.quantile, campus.safety_multiplier)
        )

    def by(labels: Any) -> dict[Any, Any]:
        groups = pd.Series(people).groupby(np.array(labels)).indices
        return {label or "not given": scored(ROOMCAST, rows) for label, rows in groups.items()}

    mean, upper = methods[ROOMCAST].T
    bands = np.array_split(np.argsort(mean), min(_CALIBRATION_BANDS, len(mean)))
    by_size = by([sizes.labels[sizes.of(n)] for n in seats])
    return {
        "overall": {name: scored(name) for name in methods},
        "by_trial": by([trial.label for trial in held for _ in trial.meetings]),
        "by_size": {label: by_size[label] for label in sizes.labels if label in by_size},
        "by_level": by([meeting.level for meeting in meetings]),
        "by_building": by([meeting.building for meeting in meetings]),
        "calibration": [
            {
                "predicted": mean[rows].mean(),
                "observed": people[rows].mean(),
                "cover": (people <= upper)[rows].mean(),
            }
            for rows in bands
        ],
    }
