"""Forecasts later terms from earlier ones, through the code that serves, beside the baselines."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import term_order
from occupancy.meeting import Forecast, Meeting
from occupancy.model.fitted import Model
from occupancy.model.sizes import SizeClusters
from training.models.enrollment.examples import course_fold
from training.models.enrollment.forecaster import learn_enrollment
from training.models.enrollment.regressions import Study, fit_rit
from training.models.evaluation.scores import score

ROOMCAST = "Roomcast"
MIN_MEETINGS = 20
_FULL_TERM_SHARE = 0.4
_COURSE_FOLDS = 4
_CALIBRATION_BANDS = 10


class Trial(NamedTuple):
    """Meetings, and a model that has not seen them."""

    label: str
    meetings: list[Meeting]
    model: Model


def trials(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, limit: int, trees: int
) -> Iterator[Trial]:
    """Up to `limit` of the latest full terms, newest first; with one, quarters of its courses."""
    splits = _term_splits(meetings) if len(_full_terms(meetings)) > 1 else _course_splits(meetings)
    for label, known, unseen in islice(splits, limit):
        if len(known) >= MIN_MEETINGS and unseen:
            rit, _ = fit_rit(Study.of_meetings(known, sizes))
            enrollment = learn_enrollment(known, sizes, quantile, trees)
            yield Trial(label, unseen, Model(quantile, rit, enrollment=enrollment))


class _Split(NamedTuple):
    label: str
    known: list[Meeting]
    unseen: list[Meeting]


def _full_terms(meetings: Sequence[Meeting]) -> list[str]:
    """In order, without the small ones, such as summers."""
    sizes = Counter(meeting.term for meeting in meetings)
    enough = _FULL_TERM_SHARE * max(sizes.values())
    return sorted((term for term, size in sizes.items() if size > enough), key=term_order)


def _term_splits(meetings: Sequence[Meeting]) -> Iterator[_Split]:
    for term in reversed(_full_terms(meetings)[1:]):
        earlier = [m for m in meetings if term_order(m.term) < term_order(term)]
        yield _Split(term, earlier, [m for m in meetings if m.term == term])


def _course_splits(meetings: Sequence[Meeting]) -> Iterator[_Split]:
    folds = [course_fold(meeting, at, _COURSE_FOLDS) for at, meeting in enumerate(meetings)]
    for fold in range(_COURSE_FOLDS):
        known = [m for m, own in zip(meetings, folds, strict=True) if own != fold]
        unseen = [m for m, own in zip(meetings, folds, strict=True) if own == fold]
        yield _Split(f"a quarter of the courses ({fold + 1})", known, unseen)


def before_registration(meeting: Meeting) -> Meeting:
    return meeting._replace(enrollment=0)


def class_profile(m: Meeting) -> Meeting:
    """The meeting with only what the published regression knows of it."""
    group = m.acad_group or m.subject
    return Meeting(
        m.room_capacity,
        building=m.building,
        acad_group=group,
        level=m.level,
        start_time=m.start_time,
    )


def _forecasts(trial: Trial) -> dict[str, list[Forecast]]:
    """By the name of each method that is scored."""

    def asked(describe: Callable[[Meeting], Meeting]) -> list[Forecast]:
        return trial.model.forecast(list(map(describe, trial.meetings)))

    def exactly(people: Callable[[Meeting], int]) -> list[Forecast]:
        return [Forecast(n, n, "fallback") for n in map(people, trial.meetings)]

    return {
        ROOMCAST: asked(before_registration),
        f"{ROOMCAST}, class profile only": asked(class_profile),
        f"{ROOMCAST}, seats only": asked(lambda m: Meeting(m.room_capacity)),
        "published regression": trial.model.published("rit", trial.meetings),
        "section cap": exactly(lambda m: min(m.enrollment_cap or m.room_capacity, m.room_capacity)),
        "all seats": exactly(lambda m: m.room_capacity),
    }


def backtest_scores(
    finished: Sequence[Trial], sizes: SizeClusters, campus: CampusSettings
) -> dict[str, Any]:
    """The trials' scores as plain data: beside the baselines, by group, and by size of forecast."""
    if not finished:
        return {}
    meetings = [meeting for trial in finished for meeting in trial.meetings]
    by_trial = list(map(_forecasts, finished))
    methods = {
        name: np.array([(f.mean, f.upper) for trial in by_trial for f in trial[name]])
        for name in by_trial[0]
    }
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
        "by_trial": by([trial.label for trial in finished for _ in trial.meetings]),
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
