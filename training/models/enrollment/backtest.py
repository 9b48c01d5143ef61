"""Forecasts later terms from earlier ones, through the code that serves, beside the baselines."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import term_order
from occupancy.meeting import Forecast, Meeting
from occupancy.model.fitted import Model
from occupancy.model.sizes import SizeClusters
from training.models.enrollment.examples import course_fold
from training.models.enrollment.forecaster import learn_enrollment
from training.models.enrollment.regressions import Study, fit_rit
from training.models.evaluation.scores import (
    ALL_SEATS,
    ROOMCAST,
    CalibrationBand,
    Score,
    Scorecard,
    score,
)

MIN_MEETINGS = 20
_FULL_TERM_SHARE = 0.4
_COURSE_FOLDS = 4
_CALIBRATION_BANDS = 10


class BacktestTrial(NamedTuple):
    """Meetings, and a model that has not seen them."""

    label: str
    meetings: list[Meeting]
    model: Model


def trials(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, limit: int, trees: int
) -> Iterator[BacktestTrial]:
    """Holds out up to `limit` of the latest full terms in turn, newest first.

    With only one full term, it holds out quarters of the courses.
    """
    splits = _term_splits(meetings) if len(_full_terms(meetings)) > 1 else _course_splits(meetings)
    for label, known, unseen in islice(splits, limit):
        if len(known) >= MIN_MEETINGS and unseen:
            rit = fit_rit(Study.of_meetings(known, sizes)).regression
            enrollment = learn_enrollment(known, sizes, quantile, trees)
            yield BacktestTrial(label, unseen, Model(quantile, rit, enrollment=enrollment))


class _Split(NamedTuple):
    label: str
    known: list[Meeting]
    unseen: list[Meeting]


def _full_terms(meetings: Sequence[Meeting]) -> list[str]:
    """The terms in order, without the small ones, such as summers."""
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
    """The meeting with its enrolment hidden."""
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


def _forecasts(trial: BacktestTrial) -> dict[str, list[Forecast]]:
    """Forecasts a trial's meetings by each method that is scored."""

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
        ALL_SEATS: exactly(lambda m: m.room_capacity),
    }


def backtest_scores(
    finished: Sequence[BacktestTrial], sizes: SizeClusters, campus: CampusSettings
) -> Scorecard | None:
    """The trials' scores: beside the baselines, by group, and by size of forecast."""
    if not finished:
        return None
    meetings = [meeting for trial in finished for meeting in trial.meetings]
    by_trial = list(map(_forecasts, finished))
    methods = {
        name: np.array([(f.mean, f.upper) for trial in by_trial for f in trial[name]])
        for name in by_trial[0]
    }
    people, seats = np.array([(m.enrollment, m.room_capacity) for m in meetings]).T

    def scored(method: str, rows: Flags | slice = slice(None)) -> Score:
        mean, upper = methods[method][rows].T
        quantile, multiplier = campus.quantile, campus.safety_multiplier
        return score(people[rows], mean, upper, seats[rows], quantile, multiplier)

    def by(labels: list[str]) -> dict[str, Score]:
        each = np.array(labels)
        return {name or "not given": scored(ROOMCAST, each == name) for name in sorted({*labels})}

    mean, upper = methods[ROOMCAST].T
    bands = np.array_split(np.argsort(mean), min(_CALIBRATION_BANDS, len(mean)))
    by_size = by([sizes.labels[sizes.of(n)] for n in seats])
    return Scorecard(
        overall={name: scored(name) for name in methods},
        groups={
            "trial": by([trial.label for trial in finished for _ in trial.meetings]),
            "size": {label: by_size[label] for label in sizes.labels if label in by_size},
            "level": by([meeting.level for meeting in meetings]),
            "building": by([meeting.building for meeting in meetings]),
        },
        calibration=[
            CalibrationBand(mean[rows].mean(), people[rows].mean(), (people <= upper)[rows].mean())
            for rows in bands
        ],
    )
