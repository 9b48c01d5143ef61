"""What a fit found wrong with a room's people counter."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import PlainSerializer

COUNTER_DOUBTED = "counter_doubted"
"""The warning on each class in a room whose counter is doubted."""

DoubtReason = Literal["unproven", "binary", "stuck", "dropped", "drifting", "clock", "hand_count"]

CURES: dict[DoubtReason, str] = {
    "unproven": "Three hand counts of ten or more would prove it. Type them on the room's page.",
    "binary": "If it is a motion sensor, import its trend as `motion`.",
    "stuck": "Check the counter's power, network link and daily reset.",
    "dropped": "Check that every door is still counted. A hand count that agrees ends the doubt.",
    "drifting": "Recalibrate it. A hand count that agrees ends the doubt.",
    "clock": "Correct its clock or time zone, and delete the readings that it mistimed.",
    "hand_count": "Recalibrate it, and count by hand again.",
}


@dataclass(frozen=True)
class CounterDoubt:
    """Why a room's counter is not trusted to lower the room's air."""

    reason: DoubtReason
    since: Annotated[dt.date, PlainSerializer(dt.date.isoformat)]
    """The first day whose counts are not learned from."""
    evidence: str
    """What was seen, as a sentence."""

    @property
    def cure(self) -> str:
        """What to check, as a sentence."""
        return CURES[self.reason]

    @property
    def may_be_real(self) -> bool:
        """Whether the counter still works, and its low counts may be a true fall in turnout."""
        return self.reason in ("dropped", "drifting")
