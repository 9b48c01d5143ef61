"""Learns each rung. A forest sees only features worked out without the meeting that it explains,
so the spread in its leaves is that of real forecasts."""

import zlib
from collections.abc import Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.campus.vocabulary import SEASONS, term_order
from occupancy.meeting import NO_TIME, Meeting
from occupancy.model.enrollment.features import RUNG_KINDS, WEIGHT, Description, RungKind, features
from occupancy.model.enrollment.model import FEW_MEETINGS, EnrollmentModel, Rung
from occupancy.model.forest import Forest
from occupancy.model.sizes import SizeClusters
from training.enrollment.history import Sample, choose_penalty, history
from training.forests import grow_forest

HALF_LIFE_YEARS = 2
FOLDS = 5
TREES = 64
_FEWEST_TREES = 6
MAX_GROWN_ON = 8000
"""The latest meetings, that is. All of them go into the history."""


class _Growth(NamedTuple):
    min_leaf: int
    share_of_trees: float = 1
    marks: tuple[float, ...] = ()
    """Fills that splits should tell apart, besides the mean. Classes pile up at their cap."""


_GROWTH = {
    "cap": _Growth(8, marks=(0.6, 0.8, 0.95, 1, 1.1)),
    "course": _Growth(12, 0.75),
    "class": _Growth(10),
    "room": _Growth(60, 0.33),
}
_BLANKS: tuple[dict[str, Any], ...] = (
    {"subject": "", "course_number": ""},
    {"acad_group": ""},
    {"level": ""},
    {"component": ""},
    {"term": ""},
    {"days": "", "end_time": NO_TIME},
    {"start_time": NO_TIME},
    {"room_id": "", "weekly_hours": 0.0, "campus": ""},
    {"room_id": "", "building": ""},
)


def learn_enrollment(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, trees: int = TREES
) -> EnrollmentModel:
    """From meetings with a settled enrolment above 0."""
    meetings = sorted(meetings, key=lambda meeting: term_order(meeting.term))
    rungs: dict[str, Rung] = {}
    for name, kind in RUNG_KINDS.items():
        own = list(filter(kind.applies, meetings))
        if len(own) >= min(FEW_MEETINGS, len(meetings)):
            growth = _GROWTH[name]
            if name == "course" and "cap" in rungs and rungs["cap"].meetings > 0.9 * len(own):
                growth = growth._replace(share_of_trees=0.33)  # the cap's rung answers nearly all
            rungs[name] = _learn_rung(kind, own, growth, trees)
    fills = np.array([meeting.enrollment / meeting.room_capacity for meeting in meetings])
    clusters = np.array([sizes.of(meeting.room_capacity) for meeting in meetings])
    most_fill = [
        float(np.quantile([1, *fills[clusters == at]], 0.999, method="higher"))
        for at in range(len(sizes.medoids))
    ]
    return EnrollmentModel(quantile, rungs, sizes, tuple(max(fill, 1) for fill in most_fill))


def course_fold(meeting: Meeting, index: int, folds: int) -> int:
    """The same for all of a course's meetings."""
    course = f"{meeting.course_number} {meeting.subject}" if meeting.course_number else str(index)
    return zlib.adler32(zlib.crc32(course.encode()).to_bytes(4)) % folds


class _View(NamedTuple):
    """Some meetings, as a request might describe them."""

    origins: Ints
    rows: Ints
    numbers: Floats


def _learn_rung(kind: RungKind, meetings: list[Meeting], growth: _Growth, trees: int) -> Rung:
    described, numbering = list(map(kind.describe, meetings)), count(1)
    columns = zip(*(keys for keys, _ in described), strict=True)
    index = tuple({key: next(numbering) for key in dict.fromkeys(each) if key} for each in columns)
    size = next(numbering)

    def view(origins: Ints, descriptions: Sequence[Description]) -> _View:
        keys, numbers = zip(*descriptions, strict=True)
        columns = zip(index, zip(*keys, strict=True), strict=True)
        rows = [np.fromiter(map(own.get, column, repeat(0)), np.intp) for own, column in columns]
        return _View(origins, np.column_stack(rows), np.array(numbers, np.float32))

    every = view(np.arange(len(meetings)), described)
    order = np.array([term_order(meeting.term) for meeting in meetings])
    recency = 0.5 ** ((order[-1] - order).clip(max=80) / (HALF_LIFE_YEARS * len(SEASONS)))
    people = np.array([meeting.enrollment for meeting in meetings], float)
    sample = Sample(every.rows, people, every.numbers[:, 0].astype(float), recency)

    # A meeting is seen as one of a new term, of a new course, and of a course like its others;
    # and once more with fields left out, as requests may leave them.
    random = np.random.default_rng(0)
    terms = np.unique(order, return_inverse=True)[1]
    by_course = np.array([course_fold(m, at, FOLDS) for at, m in enumerate(meetings)])
    by_chance = random.integers(FOLDS, size=len(meetings))
    foldings = [terms % FOLDS, by_course, by_chance] if terms.any() else [by_chance, by_course]
    latest = _View._make(each[-MAX_GROWN_ON:] for each in every)
    half = random.permutation(latest.origins)[len(latest.origins) // 2 :]
    thinned = view(half, [kind.describe(_blanked(meetings[at], random)) for at in half])

    later = terms == terms[-1] if terms.any() else by_course == by_course[0]
    penalty = choose_penalty(sample.take(~later | later.all()), sample.take(later), size)
    tables, origins = [], []
    for folds in foldings:
        for fold in np.unique(folds[latest.origins]):
            others = folds != fold
            known = history(sample.take(others | ~others.any()), size, penalty)
            for each in (latest, thinned) if folds is foldings[0] else (latest,):
                if (held := folds[each.origins] == fold).any():
                    seen = each.rows[held] * (known[each.rows[held], WEIGHT] > 0)
                    tables.append(features(seen, each.numbers[held], known))
                    origins.append(each.origins[held])

    forest = _forest(np.vstack(tables), sample.take(np.concatenate(origins)), growth, trees)
    return Rung(index, history(sample, size, penalty), forest, len(meetings))


def _forest(table: Floats, sample: Sample, growth: _Growth, trees: int) -> Forest:
    fills = sample.people / sample.scale
    split_on = np.column_stack([2 * fills.clip(max=1.5), fills[:, None] > growth.marks])
    # Small data need wide leaves.
    min_leaf = max(growth.min_leaf, round(3000 / len(fills) ** 0.7))
    trees = max(round(trees * growth.share_of_trees), _FEWEST_TREES)
    return grow_forest(
        table,
        fills,
        split_on if growth.marks else split_on[:, 0],
        sample.scale,
        sample.weights,
        min_leaf,
        trees,
    )


def _blanked(meeting: Meeting, random: np.random.Generator) -> Meeting:
    chances = random.random(len(_BLANKS) + 1).tolist()
    blanks = (each for each, chance in zip(_BLANKS, chances, strict=False) if chance < chances[-1])
    return meeting._replace(**{name: value for each in blanks for name, value in each.items()})
