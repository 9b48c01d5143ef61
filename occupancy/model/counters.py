"""What a fit found wrong with a room's people counter."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import PlainSerializer

COUNTER_DOUBTED = "counter_doubted"
"""The warning on each class in a room whose counter is doubted."""

DoubtReason = Literal["unproven", "binary", "stuck", "dropped", "drifting", "clock"]

CURES: dict[DoubtReason, str] = {
    "unproven": "Compare the counter with a head count in a full class.",
    "binary": "If it is a motion sensor, import its trend as `motion`.",
    "stuck": "Check the counter's power, network link and daily reset.",
    "dropped": "Check that every door is still counted.",
    "drifting": "Compare the counter with a head count, and recalibrate it.",
    "clock": "Correct its clock or time zone, and delete the readings that it mistimed.",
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
        """What to check, as a sentence. The counter is trusted again once its counts recover."""
        return CURES[self.reason]

    @property
    def may_be_real(self) -> bool:
        """Whether the counter still works, and its low counts may be a true fall in turnout."""
        return self.reason in ("dropped", "drifting")
