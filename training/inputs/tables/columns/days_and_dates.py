"""Finds the days, dates and weeks of meetings, in the columns that no header explained."""

import datetime as dt
from collections.abc import Callable

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.dates import ANY_DATE, is_day_first, read_date
from training.inputs.tables.cells.days import NUMBERED_DAYS
from training.inputs.tables.cells.languages import day_readings, language_of
from training.inputs.tables.cells.weeks import read_weeks
from training.inputs.tables.columns.assignment import (
    Assignment,
    Column,
    preferring,
    without_repeats,
)
from training.inputs.tables.columns.headers import header_words
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.times import (
    NEARLY_ALL,
    has_times,
    ordered_pair,
    patterns_give,
)
from training.inputs.tables.questions import Unanswered, quoted

DATE_FIELDS = ("dates", "start_date", "end_date")
_MIN_TERM_DAYS = 28
_MIN_LAST_WEEK = 7
_MAX_DAYS_OF_FIRST_DATES = 21
_MANY_CLASSES = 20
_ANY_SUMMER = dt.date(2000, 7, 1).toordinal()


def choose_days(assigned: Assignment) -> None:
    if assigned.is_settled("days", *DAYS) or patterns_give(assigned, "days"):
        return
    # `F` and `S` may be terms, and `M` and `F` sexes; three days, or a longer name, are days.
    named = [
        column
        for column in assigned.free(Kind.DAYS)
        if len(column.profile.weekdays) > 2
        or column.says(Hint.DAYS)
        or min(map(len, column.profile.cells)) > 2
    ]
    numbered = [
        column
        for column in assigned.free(Kind.COUNT, Kind.WEEKS)
        if column.says(Hint.DAYS) and all(map(NUMBERED_DAYS.fullmatch, column.profile.cells))
    ]
    if not named and has_own_dates(assigned):
        return
    assigned.take_or_ask(
        "days", preferring(named, Hint.DAYS) or assigned.free(Kind.PATTERN) or numbered
    )


def choose_dates(assigned: Assignment) -> None:
    _pair_date_with_end(assigned)
    if assigned.is_settled("dates") or patterns_give(assigned, "dates"):
        return
    has_start, has_end = assigned.is_settled("start_date"), assigned.is_settled("end_date")
    is_dated = any(column.holds(Kind.MOMENT) for column in assigned.of("start_time"))
    if is_dated or (has_start and has_end):
        return
    if lists := assigned.free(Kind.DATES):
        assigned.take_or_ask("dates", lists)
        return
    serial = [c for c in assigned.free(Kind.DATE_NUMBER) if c.says(Hint.START, Hint.END)]
    dates = [*assigned.free(Kind.DATE), *serial]
    read = _date_reader(dates)
    dates = without_repeats(dates, read)
    if has_start or has_end:
        _choose_other_date(assigned, dates, "end_date" if has_start else "start_date")
    elif len(dates) == 1:
        _choose_only_date(assigned, dates[0], read)
    elif (pair := ordered_pair(dates, read)) and _spans_classes(pair, read):
        assigned.take("start_date", pair[0])
        assigned.take("end_date", pair[1])
    elif dates:
        assigned.ask("start_date", dates)
        assigned.ask("end_date", dates)


def _pair_date_with_end(assigned: Assignment) -> None:
    """Beside an `End Date` and no `Start Date`, a `Date` is the first of several."""
    date = assigned.taken.get(("dates", 0))
    if not (date and date.holds(Kind.DATE)) or assigned.is_settled("start_date"):
        return
    ends = [column for column in assigned.free(Kind.DATE) if column.says(Hint.END)]
    if ("end_date", 0) in assigned.taken:
        assigned.take("start_date", assigned.taken.pop(("dates", 0)))
    elif ends and not assigned.is_settled("end_date"):
        assigned.ask("end_date", ends, "no header says which column is `end_date`")


def choose_weeks(assigned: Assignment) -> None:
    if weeks := assigned.taken.get(("weeks", 0)):
        is_named = ("weeks", 0) in assigned.names.named
        may_be_a_count = not (is_named or weeks.profile.share(Kind.WEEKS))
        if has_own_dates(assigned) or (may_be_a_count and assigned.has(*DATE_FIELDS)):
            assigned.taken.pop(("weeks", 0)).why_unused = "the rows have dates of their own"
        elif may_be_a_count and "weeks" in header_words(weeks.header):
            doubt = "a column may say in which week a class meets, or for how many"
            assigned.ask("weeks", [weeks], doubt, without="for how many")
        return
    if assigned.is_settled("weeks") or has_own_dates(assigned) or not has_times(assigned):
        return
    lists = [
        column
        for column in assigned.free(Kind.WEEKS, Kind.COUNT)
        if column.profile.share(Kind.WEEKS) > 0.2
        and column.values(_last_week).max() >= _MIN_LAST_WEEK
        and (column.says(Hint.WEEKS) or not column.says(Hint.NOT_A_MEETING, Hint.NOT_ENROLLED))
    ]
    numbers = [c for c in assigned.free(Kind.COUNT) if c.says(Hint.WEEKS) and not c.says(Hint.DAYS)]
    if lists:
        assigned.take_or_ask("weeks", preferring(lists, Hint.WEEKS))
    elif numbers and not assigned.has(*DATE_FIELDS):
        assigned.ask("weeks", numbers, "a column may say in which weeks classes meet")


def doubt_first_dates(assigned: Assignment) -> None:
    """Many classes on the dates of a week or two may be weekly ones, each with its first date."""
    column = assigned.taken.get(("dates", 0))
    if not (column and column.holds(Kind.DATE) and assigned.has("days", *DAYS)):
        return
    days = _day_numbers(column).dropna()
    is_one_week = 0 < days.quantile(0.9) - days.min() < _MAX_DAYS_OF_FIRST_DATES
    if is_one_week and len(days) >= _MANY_CLASSES and ("dates", 0) not in assigned.names.named:
        doubt = f"{quoted(column.header)} may hold each class's only date, or the first of many"
        assigned.ask("dates", [column], doubt, without="if classes meet every week")


def _last_week(cell: str) -> int:
    return max((last for _, last in read_weeks(cell)), default=0)


def has_own_dates(assigned: Assignment) -> bool:
    """Whether each row is on one date, and so needs no days."""
    starts, ends = assigned.of("start_date"), assigned.of("end_date")
    if starts and ends:
        return _day_numbers(ends[0]).sub(_day_numbers(starts[0])).median() <= 1
    return (
        any(column.holds(Kind.MOMENT) for column in assigned.of("start_time"))
        or any(not column.holds(Kind.DATES) for column in assigned.of("dates"))
        or (bool(starts) and not assigned.has("days", *DAYS))
        or (patterns_give(assigned, "dates") and not patterns_give(assigned, "days"))
    )


def _day_numbers(column: Column) -> "pd.Series[float]":
    return column.values(_date_reader([column]))


def _date_reader(columns: list[Column]) -> Callable[[str], int]:
    """Good enough to compare columns. The order of day and month is asked about later."""
    cells = [d for c in columns for cell in c.profile.cells for d in ANY_DATE.findall(cell)]
    try:
        day_first = is_day_first(cells, None, "")
    except Unanswered:
        day_first = False
    return lambda cell: read_date(cell, day_first, near=_ANY_SUMMER)


def _choose_other_date(assigned: Assignment, dates: list[Column], field: str) -> None:
    dates = preferring(dates, Hint.END if field == "end_date" else Hint.START)
    known = assigned.of("start_date", "end_date")
    if len(dates) == 1 and known:
        pair = (known[0], dates[0]) if field == "end_date" else (dates[0], known[0])
        if _spans_classes(pair, _date_reader(list(pair))):
            assigned.take(field, dates[0])
            return
    if dates:
        assigned.ask(field, dates, f"no header says which column is `{field}`")


def _spans_classes(pair: tuple[Column, Column], read: Callable[[str], int]) -> bool:
    """Classes run for one day or for weeks. A few days are more likely some deadline."""
    days = (pair[1].values(read) - pair[0].values(read)).median()
    return bool(days == 0 or days >= _MIN_TERM_DAYS)


def _choose_only_date(assigned: Assignment, column: Column, read: Callable[[str], int]) -> None:
    """A lone date is the meeting's where the row has no days, or names that date's weekday."""
    days = assigned.taken.get(("days", 0))
    if "term" in header_words(column.header):
        column.why_unused = "it is the term's date, and not a meeting's"
    elif column.says(Hint.START) and (days or assigned.has(*DAYS)):
        assigned.take("start_date", column)
    elif not (days or assigned.has(*DAYS) or patterns_give(assigned, "days")):
        if len(column.profile.cells) > 1:
            assigned.take("dates", column)
        else:
            assigned.ask("dates", [column], "one date is on every row, and may be the meetings'")
    elif days and _share_on_their_day(days, column.values(read)) >= NEARLY_ALL:
        assigned.take("dates", column)
    else:
        assigned.ask("dates", [column], "a column of dates may or may not say when classes meet")


def _share_on_their_day(days: Column, dates: "pd.Series[float]") -> float:
    language = language_of(days.profile.cells)

    def weekday(cell: str) -> int:
        letters = day_readings(cell).get(language, "")
        return DAYS.index(letters) + 1 if len(letters) == 1 else 0

    return float(((dates - 1) % 7 + 1 == days.values(weekday))[dates.notna()].mean())
