"""The record of a doubt. Answers, commands, the console and the metrics all read these."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from occupancy.bookings.overrides import Listed
from occupancy.forecast.warnings import DOUBTS, Cause
from occupancy.sensors.readings import FOREVER
from occupancy.ventilation.spans import Span, joined_spans


class Doubt(NamedTuple):
    """A reason to think that rooms may hold people whom the timetable does not show."""

    warning: str
    evidence: str
    """What was seen, as a sentence. It never holds a title or a person's name."""
    source: str = ""
    """The source that it concerns, if one does."""
    room_ids: tuple[str, ...] = ()
    """Empty for every room."""
    start: int = 0
    end: int = FOREVER
    has_times: bool = False
    """Whether its span is that of a class or event, with lead and linger."""
    listed: tuple[Listed, ...] = ()
    """The row or class that it is about, if any."""

    @property
    def cause(self) -> Cause:
        return DOUBTS[self.warning].cause

    @property
    def is_a_concern(self) -> bool:
        """A design day of the trial gives design airflow too, but on purpose."""
        return self.warning != "trial"


def gathered(doubts: Iterable[Doubt]) -> list[Doubt]:
    """The same doubts, with spans that touch made one, and then with like rooms in one record."""
    spans = defaultdict(list)
    for doubt in doubts:
        spans[*doubt[:4], doubt.has_times].append(Span(doubt.start, doubt.end))
    rooms: dict[Doubt, list[str]] = defaultdict(list)
    for (warning, evidence, source, room_ids, has_times), own in spans.items():
        for start, end in joined_spans(own):
            rooms[Doubt(warning, evidence, source, (), start, end, has_times)] += room_ids
    return [doubt._replace(room_ids=tuple(sorted(ids))) for doubt, ids in rooms.items()]
