"""Times of day, held as minutes after midnight."""

import re
from collections.abc import Sequence
from functools import lru_cache

from occupancy.meeting import MINUTES_A_DAY

_CLOCK = re.compile(r"(\d{1,2})(?:[:.]?([0-5]\d)(?::[0-5]\d)?)?\s*(?:([ap])\.?m?\.?)?", re.ASCII)


@lru_cache(maxsize=4096)
def parse_clock(text: str) -> int:
    """Minutes after midnight of `13:15`, `1315`, `1:15 PM` or `7pm`; `24:00` is the day's end."""
    found = _CLOCK.fullmatch(text.strip().lower())
    if found and (found[2] or found[3]):
        hour, half = int(found[1]), found[3]
        minutes = (hour % 12 + 12 * (half == "p") if half else hour) * 60 + int(found[2] or 0)
        if minutes <= MINUTES_A_DAY and not (half and hour > 12):
            return minutes
    raise ValueError("it is not a time of day, such as 13:15")


def minute_ranges(hours: Sequence[str], day_before: Sequence[str]) -> list[range]:
    """A day's minutes within its hours, and within the day before's if those pass midnight."""
    start, end = map(parse_clock, hours) if hours else (0, 0)
    began, ended = map(parse_clock, day_before) if day_before else (0, 0)
    own = range(start, end if start <= end else MINUTES_A_DAY)
    return [minutes for minutes in (range(ended if ended < began else 0), own) if minutes]


def format_clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
