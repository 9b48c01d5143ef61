"""The record of what was served. Moments are seconds since 1970."""

from typing import NamedTuple

import numpy as np

from occupancy.arrays import Ints
from occupancy.meeting import Basis


class ServedAnswer(NamedTuple):
    """A room's answer, with all else that an audit needs and that an import could change."""

    basis: Basis
    mean_headcount: float
    design_headcount: int
    outdoor_air_cfm: float
    occupied: bool
    booked: bool
    """Whether a class or a booking accounted for people in the room."""
    building: str
    co2_limit_ppm: int
    informal_headcount: int
    """The people who may use the room with no booking, and need no explaining."""
    trial_headcount: int | None
    """The design headcount, had the building been declared complete. None once it is."""
    seats: int = 0
    """0 in the record of earlier formats."""

    @property
    def valid(self) -> bool:
        return self.basis != "fallback"


class AnswerChange(NamedTuple):
    """A room's answer from a moment on."""

    room_id: str
    start: int
    answer: ServedAnswer


class Served(NamedTuple):
    """An answer, and the stretch for which it was served."""

    start: int
    end: int
    answer: ServedAnswer


class Timeline(NamedTuple):
    """A room's answers as arrays, in order of time, with gaps where no service ran."""

    starts: Ints
    ends: Ints
    which: Ints
    """Each one's position in `answers`."""
    answers: list[ServedAnswer]

    def served(self) -> list[Served]:
        answers = map(self.answers.__getitem__, self.which.tolist())
        return list(map(Served, self.starts.tolist(), self.ends.tolist(), answers))


_NONE = np.zeros(0, np.int64)
NO_TIMELINE = Timeline(_NONE, _NONE, _NONE, [])


class RecordedSpan(NamedTuple):
    """A stretch that one process recorded. It opens with a change for every room."""

    start: int
    end: int
