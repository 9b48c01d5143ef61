"""Finds when meetings start and end, in the columns that no header explained."""

from collections.abc import Callable

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.dates import DATE
from training.inputs.tables.cells.patterns import read_patterns
from training.inputs.tables.cells.times import CLOCK, TIME_RANGE, read_span, read_time
from training.inputs.tables.columns.assignment import (
    Assignment,
    Column,
    preferring,
    without_repeats,
)
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import MOST, Kind

TIME_FIELDS = ("times", "start_time", "end_time")
NEARLY_ALL = 0.9
_MAX_CLASS_MINUTES = 5 * 60


def choose_times(assigned: Assignment) -> None:
    if not has_times(assigned):  # `Start Date` may hold the time as well
        for date, time in (
            ("dates", "start_time"),
            ("start_date", "start_time"),
            ("end_date", "end_time"),
        ):
            column = assigned.taken.get((date, 0))
            if column and column.holds(Kind.MOMENT) and not assigned.is_settled(time):
                assigned.take(time, column)
    if has_times(assigned) or assigned.is_settled("start_time", "times"):
        return
    times = without_repeats(_time_columns(assigned), start_minute)
    ranges = assigned.free(Kind.TIME_RANGE) or assigned.free(Kind.PATTERN)
    if not (ranges or times):
        ranges = [column for column in assigned.free() if _has_times_among_text(column)]
    if ranges and len(times) < 2:
        assigned.take_or_ask("times", ranges)
        return
    times = [column for column in times if not is_duration(column)]
    if assigned.has("end_time") or len(times) == 1:
        starts = [column for column in times if not column.says(Hint.END)]
        assigned.take_or_ask("start_time", preferring(starts, Hint.START))
    elif pair := ordered_pair(times, start_minute):
        assigned.take("start_time", pair[0])
        assigned.take("end_time", pair[1])
    elif times:
        assigned.ask("start_time", times)
        assigned.ask("end_time", times)
    elif pair := ordered_pair(_clock_numbers(assigned), read_time, _MAX_CLASS_MINUTES):
        assigned.take("start_time", pair[0])
        assigned.take("end_time", pair[1])


def choose_end(assigned: Assignment) -> None:
    if not has_times(assigned) or patterns_give(assigned, "end_time"):
        return
    if assigned.is_settled("end_time", "duration"):
        return
    start = assigned.of("start_time", "times", "days")[0].values(start_minute)
    times = without_repeats([*_time_columns(assigned), *_clock_numbers(assigned)], start_minute)
    later = [c for c in times if (c.values(start_minute) - start).dropna().gt(0).mean() > 0.5]
    later = later or [c for c in assigned.free(Kind.MOMENT) if c.says(Hint.END)]  # on a later day
    durations = [
        *assigned.free(Kind.DURATION),
        *(column for column in assigned.free(Kind.TIME) if is_duration(column)),
        *(column for column in assigned.free(Kind.NUMBER) if column.says(Hint.DURATION)),
    ]
    if later:
        assigned.take_or_ask("end_time", preferring(later, Hint.END))
    elif durations:
        assigned.take_or_ask("duration", durations)
    elif (ranges := assigned.free(Kind.TIME_RANGE, Kind.PATTERN)) and not assigned.has("times"):
        assigned.take_or_ask("times", ranges)
    elif others := assigned.free(Kind.TIME, Kind.MOMENT):
        assigned.ask("end_time", others, "classes start, but no column reads as their `end_time`")
    elif numbers := assigned.free(Kind.NUMBER):
        doubt = "classes start, but no column reads as their `end_time` or `duration`"
        assigned.ask("duration", numbers, doubt)


def has_times(assigned: Assignment) -> bool:
    in_other_cells = (c.holds(Kind.PATTERN, Kind.TIME_RANGE) for c in assigned.of("days", *DAYS))
    return assigned.has("times", "start_time") or any(in_other_cells)


def patterns_give(assigned: Assignment, part: str) -> bool:
    """Whether the cells that hold a whole meeting have this part of a `Pattern`."""
    return any(
        column.profile.share_where(lambda cell: getattr(read_patterns(cell)[0], part)) > 0.3
        for column in assigned.of("days", "times", *DAYS)
        if column.holds(Kind.PATTERN, Kind.TIME_RANGE)
    )


def start_minute(cell: str) -> int:
    """When a time, a range or a whole meeting starts."""
    first = read_patterns(cell)[0]
    if first.start_time:
        return read_span(first.start_time, first.end_time)[0]
    return read_time(DATE.sub("", cell).strip(" T,"))


def is_duration(column: Column) -> bool:
    return column.says(Hint.DURATION) or column.values(start_minute).median() <= 4 * 60


def ordered_pair(
    columns: list[Column], read: Callable[[str], float], longest: float = float("inf")
) -> tuple[Column, Column] | None:
    """The start and the end: the only two columns, or the only two that are headed so."""
    starts = [column for column in columns if column.says(Hint.START)]
    ends = [column for column in columns if column.says(Hint.END) and column not in starts]
    if len(starts) == len(ends) == 1:
        return starts[0], ends[0]
    if len(columns) != 2:
        return None
    for first, last in (columns, columns[::-1]):
        spans = (last.values(read) - first.values(read)).dropna()
        if spans.between(0, longest).mean() >= NEARLY_ALL:
            return first, last
    return None


def _has_times_among_text(column: Column) -> bool:
    """Such a column is read as meetings or refused, so that it cannot pass for rooms."""
    is_filled = (column.raw != "").mean() > 0.5
    return is_filled and column.profile.share_where(_has_clock_range) >= MOST


def _has_clock_range(cell: str) -> bool:
    return bool(CLOCK.search(cell) and TIME_RANGE.search(cell))


def _time_columns(assigned: Assignment) -> list[Column]:
    hinted = [c for c in _clock_numbers(assigned) if c.says(Hint.START, Hint.END, Hint.TIME)]
    return [*assigned.free(Kind.TIME), *assigned.free(Kind.MOMENT), *hinted]


def _clock_numbers(assigned: Assignment) -> list[Column]:
    """Such as 930 and 1315. Classes start and end on fives, where other numbers do not."""
    return [
        column
        for column in assigned.free(Kind.CLOCK_NUMBER)
        if column.profile.share_where(lambda cell: cell[-1] in "0359" or "." in cell) > NEARLY_ALL
    ]
