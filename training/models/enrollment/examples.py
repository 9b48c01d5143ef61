"""Makes a rung's training examples, each with features worked out without its own meeting.

So the spread in a forest's leaves is that of real forecasts.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats, Ints
from occupancy.campus.vocabulary import SEASONS, term_order
from occupancy.meeting import NO_TIME, Meeting
from occupancy.model.enrollment.features import WEIGHT, Description, RungKind, features
from training.models.enrollment.history import Sample, choose_penalty, history

HALF_LIFE_YEARS = 2
FOLDS = 5
MAX_EXAMPLE_MEETINGS = 8000
"""Only so many of the latest meetings become examples. All of them go into the history."""
_MAX_AGE_SEASONS = 80

_OPTIONAL_FIELDS: tuple[dict[str, Any], ...] = (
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
"""What a request may leave out, with the values that it then has."""


class Examples(NamedTuple):
    """What a rung's forest is grown on."""

    table: Floats
    """A row of features for each."""
    people: Floats
    recency: Floats


class _Requests(NamedTuple):
    """Some of the meetings, as requests might describe them."""

    meetings: Ints
    """Their positions."""
    rows: Ints
    numbers: Floats

    def where(self, chosen: Flags | slice) -> "_Requests":
        return _Requests._make(column[chosen] for column in self)


def course_fold(meeting: Meeting, position: int, folds: int) -> int:
    """The fold that holds all of a course's meetings. One with no course goes by its position."""
    course = f"{meeting.course_number} {meeting.subject}" if meeting.course_number else position
    return zlib.adler32(zlib.crc32(str(course).encode()).to_bytes(4)) % folds


class RungData:
    """The meetings that one rung learns from, in the order of their terms."""

    def __init__(self, kind: RungKind, meetings: Sequence[Meeting]) -> None:
        self._kind, self.meetings = kind, meetings
        described = list(map(kind.describe, meetings))
        self.numbers = len(described[0].numbers)
        """How many numbers describe a meeting."""
        self.rows = _number_keys(described)
        """For each key, the row of the history that each value has."""
        self._history_rows = 1 + sum(map(len, self.rows))
        self._all = self._requests(np.arange(len(meetings)), described)

        order = np.array([term_order(meeting.term) for meeting in meetings])
        age = (order[-1] - order).clip(max=_MAX_AGE_SEASONS)
        self._sample = Sample(
            rows=self._all.rows,
            people=np.array([meeting.enrollment for meeting in meetings], float),
            scale=self._all.numbers[:, 0].astype(float),
            weights=0.5 ** (age / (HALF_LIFE_YEARS * len(SEASONS))),
        )
        self._terms = np.unique(order, return_inverse=True)[1]
        self._courses = np.array([course_fold(m, at, FOLDS) for at, m in enumerate(meetings)])
        self._penalty = self._choose_penalty()

    def history(self) -> Floats:
        """The history that is served, which holds all the meetings."""
        return history(self._sample, self._history_rows, self._penalty)

    def examples(self) -> Examples:
        """The examples: each meeting as if of a new term, a new course, and a known course.

        Half are seen once more with fields left out, as requests may leave them.
        """
        random = np.random.default_rng(0)
        by_chance = random.integers(FOLDS, size=len(self.meetings))
        if self._terms.any():
            main_folds, other_folds = self._terms % FOLDS, [self._courses, by_chance]
        else:
            main_folds, other_folds = by_chance, [self._courses]
        latest = self._all.where(slice(-MAX_EXAMPLE_MEETINGS, None))
        half = random.permutation(latest.meetings)[len(latest.meetings) // 2 :]
        partial = [self._kind.describe(_with_gaps(self.meetings[at], random)) for at in half]

        parts = list(self._out_of_fold(main_folds, latest, self._requests(half, partial)))
        for folds in other_folds:
            parts += self._out_of_fold(folds, latest)
        chosen = self._sample.take(np.concatenate([meetings for meetings, _ in parts]))
        return Examples(np.vstack([table for _, table in parts]), chosen.people, chosen.weights)

    def _out_of_fold(self, folds: Ints, *asked: _Requests) -> Iterator[tuple[Ints, Floats]]:
        """For each fold, its requests' meetings, and their features from the other folds."""
        for fold in np.unique(folds[asked[0].meetings]):
            known = history(self._all_but(folds == fold), self._history_rows, self._penalty)
            for requests in asked:
                own = requests.where(folds[requests.meetings] == fold)
                if len(own.meetings):
                    seen_rows = own.rows * (known[own.rows, WEIGHT] > 0)
                    yield own.meetings, features(seen_rows, own.numbers, known)

    def _choose_penalty(self) -> float:
        """The ridge penalty that best forecasts the latest term or, with one, some courses."""
        if self._terms.any():
            is_tested = self._terms == self._terms[-1]
        else:
            is_tested = self._courses == self._courses[0]
        tested = self._sample.take(is_tested)
        return choose_penalty(self._all_but(is_tested), tested, self._history_rows)

    def _all_but(self, left_out: Flags) -> Sample:
        """The other meetings or, where there are none, all of them."""
        return self._sample if left_out.all() else self._sample.take(~left_out)

    def _requests(self, meetings: Ints, described: Sequence[Description]) -> _Requests:
        keys, numbers = zip(*described, strict=True)
        rows = [
            np.fromiter(map(known.get, values, repeat(0)), np.intp)
            for known, values in zip(self.rows, zip(*keys, strict=True), strict=True)
        ]
        return _Requests(meetings, np.column_stack(rows), np.array(numbers, np.float32))


def _number_keys(described: Sequence[Description]) -> tuple[dict[str, int], ...]:
    """Gives each value of each key a row, from 1."""
    rows = count(1)
    columns = zip(*(each.keys for each in described), strict=True)
    return tuple({key: next(rows) for key in dict.fromkeys(column) if key} for column in columns)


def _with_gaps(meeting: Meeting, random: np.random.Generator) -> Meeting:
    """The meeting with some optional fields left out: anything from none to all."""
    *draws, share_left_out = random.random(len(_OPTIONAL_FIELDS) + 1).tolist()
    blanks: dict[str, Any] = {}
    for fields, draw in zip(_OPTIONAL_FIELDS, draws, strict=True):
        if draw < share_left_out:
            blanks |= fields
    return meeting._replace(**blanks)
