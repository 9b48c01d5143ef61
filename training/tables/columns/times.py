"""Finds when meetings start and end, in the columns that no header explained."""

from collections.abc import Callable

from occupancy.campus.weekdays import DAYS
from training.tables.cells.dates import DATE
from training.tables.cells.patterns import read_patterns
from training.tables.cells.times import CLOCK, TIME_RANGE, read_span, read_time
from training.tables.columns.choice import Choice, Column, preferring, without_repeats
from training.tables.columns.hints import Hint
from training.tables.columns.profile import MOST, Kind

TIME_FIELDS = ("times", "start_time", "end_time")
NEARLY_ALL = 0.9
_MAX_CLASS_MINUTES = 5 * 60


def choose_times(choice: Choice) -> None:
    if not has_times(choice):  # `Start Date` may hold the time as well
        for date, time in (
            ("dates", "start_time"),
            ("start_date", "start_time"),
            ("end_date", "end_time"),
        ):
            column = choice.taken.get((date, 0))
            if column and column.holds(Kind.MOMENT) and not choice.is_settled(time):
                choice.take(time, column)
    if has_times(choice) or choice.is_settled("start_time", "times"):
        return
    times = without_repeats(_time_columns(choice), start_minute)
    ranges = choice.free(Kind.TIME_RANGE) or choice.free(Kind.PATTERN)
    if not (ranges or times):
        ranges = [column for column in choice.free() if _has_times_among_text(column)]
    if ranges and len(times) < 2:
        choice.take_or_ask("times", ranges)
        return
    times = [column for column in times if not is_duration(column)]
    if choice.has("end_time") or len(times) == 1:
        starts = [column for column in times if not column.says(Hint.END)]
        choice.take_or_ask("start_time", preferring(starts, Hint.START))
    elif pair := ordered_pair(times, start_minute):
        choice.take("start_time", pair[0])
        choice.take("end_time", pair[1])
    elif times:
        choice.ask("start_time", times)
        choice.ask("end_time", times)
    elif pair := ordered_pair(_clock_numbers(choice), read_time, _MAX_CLASS_MINUTES):
        choice.take("start_time", pair[0])
        choice.take("end_time", pair[1])


def choose_end(choice: Choice) -> None:
    if not has_times(choice) or patterns_give(choice, "end_time"):
        return
    if choice.is_settled("end_time", "duration"):
        return
    start = choice.of("start_time", "times", "days")[0].values(start_minute)
    times = without_repeats([*_time_columns(choice), *_clock_numbers(choice)], start_minute)
    later = [c for c in times if (c.values(start_minute) - start).dropna().gt(0).mean() > 0.5]
    later = later or [c for c in choice.free(Kind.MOMENT) if c.says(Hint.END)]  # on a later day
    durations = [
        *choice.free(Kind.DURATION),
        *(column for column in choice.free(Kind.TIME) if is_duration(column)),
        *(column for column in choice.free(Kind.NUMBER) if column.says(Hint.DURATION)),
    ]
    if later:
        choice.take_or_ask("end_time", preferring(later, Hint.END))
    elif durations:
        choice.take_or_ask("duration", durations)
    elif (ranges := choice.free(Kind.TIME_RANGE, Kind.PATTERN)) and not choice.has("times"):
        choice.take_or_ask("times", ranges)
    elif others := choice.free(Kind.TIME, Kind.MOMENT):
        choice.ask("end_time", others, "classes start, but no column reads as their `end_time`")
    elif numbers := choice.free(Kind.NUMBER):
        doubt = "classes start, but no column reads as their `end_time` or `duration`"
        choice.ask("duration", numbers, doubt)


def has_times(choice: Choice) -> bool:
    in_other_cells = (c.holds(Kind.PATTERN, Kind.TIME_RANGE) for c in choice.of("days", *DAYS))
    return choice.has("times", "start_time") or any(in_other_cells)


def patterns_give(choice: Choice, part: str) -> bool:
    """Whether the cells that hold a whole meeting have this part of a `Pattern`."""
    return any(
        column.profile.share_where(lambda cell: getattr(read_patterns(cell)[0], part)) > 0.3
        for column in choice.of("days", "times", *DAYS)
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


def _time_columns(choice: Choice) -> list[Column]:
    hinted = [c for c in _clock_numbers(choice) if c.says(Hint.START, Hint.END, Hint.TIME)]
    return [*choice.free(Kind.TIME), *choice.free(Kind.MOMENT), *hinted]


def _clock_numbers(choice: Choice) -> list[Column]:
    """Such as 930 and 1315. Classes start and end on fives, where other numbers do not."""
    return [
        column
        for column in choice.free(Kind.CLOCK_NUMBER)
        if column.profile.share_where(lambda cell: cell[-1] in "0359" or "." in cell) > NEARLY_ALL
    ]
