"""Reads when each row meets: its dates, times, days and weeks."""

import datetime as dt
from collections.abc import Callable

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.meeting import MINUTES_A_DAY, NO_TIME
from training.inputs.registrar.terms import ask_for_term, middle_of, named_terms
from training.inputs.tables.categories import is_empty, texts, where
from training.inputs.tables.cells.dates import date_order, lacks_year, read_date
from training.inputs.tables.cells.days import day_reader
from training.inputs.tables.cells.patterns import CUT_SHORT
from training.inputs.tables.cells.times import HALF_DAY, read_duration, read_span, read_time
from training.inputs.tables.cells.weeks import read_weeks
from training.inputs.tables.columns.headers import header_words
from training.inputs.tables.questions import Question, quoted
from training.inputs.tables.rows import Rows

_NOON = 12 * 60
_ONE_O_CLOCK = 60
_DAWN = 6 * 60
_EARLIEST_START = 6 * 60 + 30
_LATEST_EVENING_START = 8 * 60 + 30
_ONE_PM = 13 * 60
_NO_HALF_DAY = "has no AM or PM, and may be either. Add it, or write the time as 06:00 or 18:00"
_HALF_A_YEAR = 182
_MAX_DAYS_FROM_TERM = 110
_MAX_HOURS = 12
_NO_WEEKS = [(-1, -1)]


def read_dates(rows: Rows) -> None:
    table = rows.table
    cells = [*table["start_date"].cat.categories, *table["end_date"].cat.categories]
    order = date_order(cells, rows.choices)
    if any(map(lacks_year, cells)):
        _read_dates_without_years(rows, order)
    else:
        for field in ("start_date", "end_date"):
            table[field] = rows.values([field], lambda text: read_date(text, order), 0)
    backwards = (table["end_date"] > 0) & (table["end_date"] < table["start_date"])
    rows.refuse(backwards.to_numpy(), "end_date", "is before the first date")


def _read_dates_without_years(rows: Rows, order: str) -> None:
    """Read dates whose year comes from the row's other date, or else from its term."""
    table = rows.table
    table["named_term"] = named_terms(table, rows.layout.sheet, rows.campus)

    def read(first: str, last: str, term: str, label: str) -> tuple[int, int]:
        if last and not lacks_year(last):
            end = read_date(last, order)
            return read_date(first, order, end - _HALF_A_YEAR), end
        if not term and lacks_year(first or last):
            header = rows.layout.header("dates" if rows.layout.has("dates") else "start_date")
            why = f"the dates of {quoted(header)} have no year"
            rows.choices.questions.append(ask_for_term(rows.layout.sheet, label, why))
        near = middle_of(term, rows.campus) if term else dt.date.today().toordinal()
        start = read_date(first, order, near)
        return start, read_date(last, order, start + _HALF_A_YEAR if start else near)

    spans = rows.values(["start_date", "end_date", "named_term", "term"], read, (0, 0))
    table["start_date"], table["end_date"] = spans.T
    del table["named_term"]


def _read_times(rows: Rows, read: Callable[[str, str], tuple[int, int]] = read_span) -> None:
    """Read the starts and ends as minutes. A row that has no end takes it from its duration."""
    table = rows.table
    for field in ("start_time", "end_time"):  # on its own first, so that a fault names the column
        rows.read([field], read_time, 0)
    start, end = rows.values(["start_time", "end_time"], read, (NO_TIME, NO_TIME)).T
    if not is_empty(table["duration"]):
        unit = _unit_minutes(rows)
        minutes = rows.values(["duration"], lambda text: read_duration(text, unit), 0)
        lasts = (end == NO_TIME) & (start != NO_TIME) & (minutes > 0)
        end = np.where(lasts, (start + minutes - 1) % MINUTES_A_DAY + 1, end)
    table["start_time"], table["end_time"] = start, end


def read_class_times(rows: Rows) -> None:
    """Read the times of classes. None starts at 2:00 at night, so such a time has lost its PM.

    Where the other mornings have AM, a bare `7:00` may have lost either.
    """
    table = rows.table
    is_marked, is_bare = _have_half_days(table), _are_bare(table, "start_time")
    has_colon = where(table["start_time"], lambda text: ":" in text)  # `600` is on a 24-hour clock
    _read_times(rows)
    start = table["start_time"].to_numpy()
    is_early = (start >= _ONE_O_CLOCK) & (start < _DAWN) & ~is_marked
    if is_early.any() and not is_marked.any() and not _has_afternoons(table, ~is_marked):
        raise BadInput(
            f"{rows.layout.sheet}, row {table['row'][is_early].iloc[0]}: the times have no AM or "
            "PM, and none is after 12:59. Export them on the 24-hour clock, or with AM and PM."
        )
    is_early |= (start >= _DAWN) & (start < _EARLIEST_START) & has_colon
    if (is_marked & (start >= 0) & (start < _NOON)).any() and not _has_afternoons(
        table, ~is_marked
    ):
        is_early |= (start >= _DAWN) & (start <= _LATEST_EVENING_START) & has_colon
    rows.refuse(is_early & is_bare, "start_time", _NO_HALF_DAY)


def read_booking_times(rows: Rows) -> None:
    """Read the times of bookings. `7:00` may be either, unless the sheet shows a 24-hour clock."""
    table = rows.table
    is_marked = _have_half_days(table)
    bare_start, bare_end = _are_bare(table, "start_time"), _are_bare(table, "end_time")
    has_zeros = where(table["start_time"], lambda text: text.startswith("0")) & ~is_marked
    _read_times(rows, _read_booking_span)
    start, end = table["start_time"].to_numpy(), table["end_time"].to_numpy()
    is_24_hour = has_zeros.any() or _has_afternoons(table, ~is_marked)
    earliest = _EARLIEST_START if is_24_hour else _LATEST_EVENING_START + 1
    rows.refuse(
        bare_start & (start >= _ONE_O_CLOCK) & (start < earliest), "start_time", _NO_HALF_DAY
    )
    passes_noon = (end >= _ONE_O_CLOCK) & (end < start) & (start < _ONE_PM)
    is_one_day = (table["end_date"] <= table["start_date"]).to_numpy()
    rows.refuse(bare_end & passes_noon & is_one_day, "end_time", _NO_HALF_DAY)


def _read_booking_span(start_text: str, end_text: str) -> tuple[int, int]:
    """As `read_span`, but a booking may end at any time of a later day."""
    start, end = read_time(start_text), read_time(end_text)
    try:
        return read_span(start_text, end_text) if start != end else (start, end)
    except ValueError:
        return start, end


def _have_half_days(table: pd.DataFrame) -> Flags:
    """The rows with AM or PM on either time, while times are still text."""
    return where(table["start_time"], HALF_DAY.search) | where(table["end_time"], HALF_DAY.search)


def _are_bare(table: pd.DataFrame, field: str) -> Flags:
    """The times with neither AM or PM nor a leading zero, while they are still text."""
    return ~_have_half_days(table) & ~where(table[field], lambda text: text.startswith("0"))


def _has_afternoons(table: pd.DataFrame, among: Flags) -> bool:
    return bool((table[["start_time", "end_time"]].to_numpy()[among] >= _ONE_PM).any())


def _unit_minutes(rows: Rows) -> int:
    """The minutes in one unit of durations that are bare numbers: by the header, or their size."""
    words = header_words(rows.layout.header("duration"))
    if any(word.startswith("min") for word in words):
        return 1
    cells = (cell.replace(",", ".") for cell in rows.table["duration"].cat.categories)
    longest = max(
        (float(cell) for cell in cells if cell.replace(".", "", 1).isdecimal()), default=0
    )
    if longest > _MAX_HOURS and not {"hours", "hrs"} & set(words):
        return 1
    if 0 < longest < 0.5:  # a spreadsheet's fraction of a day
        return MINUTES_A_DAY
    if longest:
        rows.note(f"{quoted(rows.layout.header('duration'))} is read as hours.")
    return 60


def read_days(rows: Rows) -> None:
    """Read the days as letters. With neither days nor last dates, a row is on its first date."""
    table = rows.table
    if (is_cut := table["days"] == CUT_SHORT).any():
        raise BadInput(
            f"{rows.layout.sheet}, row {table['row'][is_cut].iloc[0]}: {quoted(CUT_SHORT)} hides a "
            "section's other meetings. Export a row for each, with its days, times and room."
        )
    letters, codes = rows.read(["days"], read := day_reader(table["days"], rows.choices), "")
    is_read = np.array(letters, bool)[codes]
    rows.count_values("day codes", table["days"][is_read], lambda code: f"{code} = {read(code)}")
    table["days"] = texts(letters, codes)
    if not table["end_date"].any() and is_empty(table["days"]):
        table["end_date"] = table["start_date"]


def place_single_dates(rows: Rows, are_weekly: bool) -> None:
    """Give a row with one date that date's weekday, unless most rows' days contradict their dates.

    `are_weekly` says that the rows are sections, which may meet every week.
    """
    table = rows.table
    first = table["start_date"].to_numpy()
    is_single = (first > 0) & (first == table["end_date"].to_numpy())
    weekday = (first - dt.date.min.toordinal()) % 7
    letters, codes = table["days"].cat.categories.tolist(), table["days"].cat.codes.to_numpy()
    has_day = np.array([[day in each for day in DAYS] for each in letters], bool)[codes, weekday]
    sizes = np.array(list(map(len, letters)))[codes]
    disagrees = is_single & (sizes > 0) & ~(has_day & (sizes == 1))
    are_most = disagrees.sum() > max(1, (sizes > 0).sum() / 2)
    if not are_weekly:  # where most disagree, they are such as the days of an exam's class
        table["other_days"] = table["days"].astype(str).where(disagrees & ~are_most, "")
    elif are_most:
        table.loc[is_single, ["start_date", "end_date"]] = 0
        rows.note(
            "The one date of each row disagrees with its days, so it is not used, and classes run "
            "all term."
        )
        return
    table["days"] = texts(
        [*letters, *DAYS], np.where(is_single & ~has_day, len(letters) + weekday, codes)
    )


def apply_weeks(rows: Rows) -> None:
    """Make a row of each unbroken run of a row's weeks, with that run's first and last date."""
    if is_empty(rows.table["weeks"]):
        return
    lists, codes = rows.read(["weeks"], lambda text: read_weeks(text) or _NO_WEEKS, _NO_WEEKS)
    picks = rows.repeat(codes, list(map(len, lists)))
    first, last = np.array([run for runs in lists for run in runs])[picks].T
    table = rows.table
    terms = named_terms(table, rows.layout.sheet, rows.campus)
    starts = [_week_one(rows, term, last[terms == term]) for term in terms.categories]
    week_one = np.array(starts)[terms.codes]
    is_numbered = (first >= 0) & (week_one > 0)
    table["start_date"] = np.where(is_numbered, week_one + 7 * (first - 1), table["start_date"])
    table["end_date"] = np.where(is_numbered, week_one + 7 * last - 1, table["end_date"])


def _week_one(rows: Rows, term: str, weeks: np.ndarray) -> int:
    """The first day of week 1: a Monday, unless the setting is a Sunday. 0 if it is not known."""
    setting, sheet = rows.campus.files.week_one, rows.layout.sheet
    weeks, header = weeks[weeks >= 0], quoted(rows.layout.header("weeks"))
    day = setting.get(term) if isinstance(setting, dict) else setting
    if not len(weeks):
        return 0
    if day is None:
        doubt = f"{sheet}: {header} holds week numbers, from {weeks.min()} to {weeks.max()}."
        by_term = isinstance(setting, dict) and term
        table, key = ("files.week_one", quoted(term)) if by_term else ("files", "week_one")
        hint = (
            'the Monday of week 1, as YYYY-MM-DD. If they are not, put weeks = "" under [columns]'
        )
        rows.choices.questions.append(Question(f"{doubt} When is week 1?", table, key, hint))
        return 0
    start = day.toordinal() - day.weekday() % 6
    usual = dt.date.fromordinal(start + 7 * int(np.median(weeks) - 1))
    if term and abs(usual.toordinal() - middle_of(term, rows.campus)) > _MAX_DAYS_FROM_TERM:
        raise BadInput(
            f"{sheet}: with week_one = {day}, the weeks of {term} come to about {usual}, outside "
            f'that term. Correct it, or give each term its own: [files.week_one] "{term}" = DATE.'
        )
    rows.note(f"Week 1 starts on {dt.date.fromordinal(start)}{f' in {term}' * bool(term)}.")
    return start
