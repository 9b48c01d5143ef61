"""From a sheet of sections, or of counted meetings, to one row for each section, room and slot."""

import datetime as dt
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.bookings.calendar import MAX_UNBROKEN_DAYS
from occupancy.campus.vocabulary import component_name, level_name
from occupancy.campus.weekdays import DAYS, day_letters
from occupancy.errors import BadInput
from occupancy.meeting import NO_TIME
from training.sources.registrar.terms import read_terms
from training.tables.categories import constant, distinct, mapped, texts, where
from training.tables.cells.dates import is_day_first, read_date
from training.tables.cells.days import day_style
from training.tables.cells.times import HALF_DAY, UNSCHEDULED, read_span, read_time
from training.tables.rows import Rows

_CANCELLED = re.compile(r"cancel.*|canc|cncl|deleted", re.IGNORECASE)
_WHOLE_COURSE = re.compile(r"([^\W\d][^\d]*?)[-_* ]*(\d\w*)(?:[-_* ]+(\w+))?(?: .*)?")
_ONLINE = re.compile(r"on-?line|remote|virtual|zoom|internet|\bweb", re.IGNORECASE)
_EARLIEST_CLASS = 6 * 60


class Sections(NamedTuple):
    placed: pd.DataFrame
    unplaced: pd.DataFrame
    """Rows that show that a room may be in use, but not when or whether. `why` says which."""
    cancelled: pd.DataFrame
    """Rows that show that a section has left its room: cancelled, or moved online."""
    damaged_terms: set[str]
    """Terms with a row so broken that its room is not known."""


class Status(NamedTuple):
    cancelled: Flags
    unclear: Flags
    """Rows with people, and a code that may or may not mean cancelled."""


def read_sections(rows: Rows, counted: bool = False) -> Sections:
    table, layout, summary = rows.table, rows.layout, rows.summary
    has_rooms = bool((table["room"] != "").any())
    has_times = bool((table["start_time"] != "").any())
    has_ends = bool((table["end_time"] != "").any())
    has_days = bool((table["days"] != "").any())
    if not (has_rooms or layout.has("room_capacity")):
        raise BadInput(
            f"{layout.sheet} has no column of rooms or of seats. Add `building` and `room`, or "
            "`room_capacity`; or name the column under [columns] in campus.toml."
        )
    online = where(table["room"], _ONLINE.search) | where(table["building"], _ONLINE.search)
    rows.read_rooms()
    for field in ("enrollment", "enrollment_cap"):
        rows.numbers(field)
    read_dates(rows)
    _read_times(rows)
    read_days(rows)
    read_courses(rows)
    if counted:
        rows.numbers("headcount")
        rows.refuse((table["start_date"] == 0).to_numpy(), "start_date", "is empty")
    else:
        table["headcount"] = -1

    nowhere = np.zeros(len(table), bool)
    cancelled, unclear = Status(nowhere, nowhere) if counted else read_status(rows)
    spans_days = (table["end_date"] - table["start_date"]).between(1, MAX_UNBROKEN_DAYS - 1)
    roomless = (table["room"] == "" if has_rooms else table["room_capacity"] == 0).to_numpy()
    wanted = ~cancelled & ~(roomless & (has_rooms | (rows.fault == 0)))
    broken = rows.broken(wanted)
    unclear = unclear & wanted & ~broken
    untimed = (
        wanted
        & ~broken
        & (
            (has_times & (table["start_time"] == NO_TIME))
            | (has_ends & (table["end_time"] == NO_TIME))
            | (has_days & (table["days"] == "") & ~spans_days)
        ).to_numpy()
    )
    summary.leave_out("cancelled", table[cancelled & ~broken])
    summary.leave_out("no room", table[~wanted & ~cancelled & ~broken])
    summary.leave_out("no time", table[untimed])
    summary.leave_out("unclear status", table[unclear & ~untimed])

    used = table if wanted.all() and not broken.any() else table[wanted & ~rows.is_damaged].copy()
    if counted and not layout.has("term"):
        used["term"] = constant("", len(used))
    else:
        used["term"], guessed = read_terms(used, layout.sheet, rows.campus)
        for label, name in guessed.items():
            if name:
                summary.note(f"Term {name} is {f'read from {label}' if label else 'inferred'}.")
    # Elsewhere, `campus` tends to be the section's: two may share one room.
    is_standard = layout.headers.get(("start_time", 0), "").lower() == "start_time"
    used["campus_of_room"] = is_standard or layout.has("room_capacity")
    out = (broken | untimed | unclear)[used.index]
    reasons = ("is broken", "has no time", "has an unclear status")
    why = np.select([broken, untimed], reasons[:2], reasons[2])[used.index]
    unplaced = used.assign(why=why)[out & (broken | (table["enrollment"] != 0))[used.index]]
    left = table[(cancelled | (roomless & online)) & ~rows.is_damaged].assign(campus_of_room=False)
    left["term"] = _terms_like(left, table, used)
    damaged_terms = set(used["term"]) if rows.is_damaged.any() else set()
    if damaged_terms:
        summary.note("A row's cells have shifted, so no room is taken as vacant in its term.")
    return Sections(used[~out] if out.any() else used, unplaced, left, damaged_terms)


def _terms_like(
    left: pd.DataFrame, table: pd.DataFrame, used: pd.DataFrame
) -> "pd.Categorical[str]":
    """The term of rows that were left out: the one term of the used rows with the same cell."""
    terms = used["term"].astype(str).groupby(table["term"].astype(str)[used.index]).unique()
    only = {cell: names[0] for cell, names in terms.items() if len(names) == 1}
    return mapped(left["term"], lambda cell: only.get(cell, "?"))


def read_status(rows: Rows) -> Status:
    """`C` is also "closed", and `X` "cross-listed", so a letter cancels only an empty section."""
    status, enrolled = rows.table["status"], rows.table["enrollment"].to_numpy() > 0
    if rows.layout.header("status").lower().startswith("cancel"):
        flagged = where(status, lambda flag: flag.upper() in ("Y", "YES", "TRUE", "1", "X"))
        return Status(flagged, np.zeros_like(flagged))
    letter = where(status, lambda code: code.upper() == "C")
    is_closed = where(status, lambda code: code.upper() in ("O", "X")).any()
    if is_closed or 2 * enrolled[letter].sum() > letter.sum():
        letter[:] = False
    letter |= where(status, lambda code: code.upper() == "X")
    return Status(where(status, _CANCELLED.fullmatch) | (letter & ~enrolled), letter & enrolled)


def read_dates(rows: Rows) -> None:
    table = rows.table
    cells = [*table["start_date"].cat.categories, *table["end_date"].cat.categories]
    day_first = is_day_first(cells, rows.campus.files.date_order, str(rows.layout.sheet))
    for field in ("start_date", "end_date"):
        rows.numbers(field, lambda text: read_date(text, day_first))
        table[field] = table[field].clip(lower=0)
    backwards = (table["end_date"] > 0) & (table["end_date"] < table["start_date"])
    rows.refuse(backwards.to_numpy(), "end_date", "is before the first date")


def _read_times(rows: Rows) -> None:
    table = rows.table
    marked = any(where(table[name], HALF_DAY.search).any() for name in ("start_time", "end_time"))
    for field in ("start_time", "end_time"):  # on its own first, so that a fault names the column
        rows.read([field], read_time, 0)
    spans, codes = rows.read(["start_time", "end_time"], read_span, (NO_TIME, NO_TIME))
    table["start_time"], table["end_time"] = np.array(spans)[codes].T
    early = table["start_time"].between(60, _EARLIEST_CLASS - 1)
    if not marked and early.mean() > 0.1 and max(map(max, spans)) < 13 * 60:
        raise BadInput(
            f"{rows.layout.sheet}, row {table['row'][early].iloc[0]}: the times have no AM or PM, "
            "and none is after 12:59. Export them on the 24-hour clock, or with AM and PM."
        )


def read_days(rows: Rows) -> None:
    """A one-off booking is on its date, whatever its days say."""
    table = rows.table
    style = day_style(table["days"], rows.campus.files, str(rows.layout.sheet))
    letters, codes = rows.read(
        ["days"], lambda text: "" if UNSCHEDULED.fullmatch(text) else day_letters(text, style), ""
    )
    first = table["start_date"].to_numpy()
    undayed = np.array([not each for each in letters])[codes]
    one_off = undayed & (first > 0) & (first == table["end_date"].to_numpy())
    weekday = (first - dt.date.min.toordinal()) % 7
    table["days"] = texts([*letters, *DAYS], np.where(one_off, len(letters) + weekday, codes))


def read_courses(rows: Rows) -> None:
    table, layout = rows.table, rows.layout
    if layout.has("course_number") and layout.header("course_number") != "course_number":
        cells, codes = distinct(table, ["subject", "course_number", "section"])
        split = zip(*(_course(*cell) for cell in cells), strict=True)
        table["subject"], table["course_number"], table["section"] = (
            texts(c, codes) for c in split
        )
    table["component"] = mapped(table["component"], component_name)
    table["level"] = mapped(table["level"], level_name)
    if not layout.has("level") and layout.has("course_number"):
        threshold = rows.campus.files.graduate_from
        table["level"] = mapped(table["course_number"], lambda n: _level(n, threshold))
        rows.summary.note(
            f"Level comes from the course number: graduate from {threshold or '500 or 5000'}. "
            "[files] graduate_from sets this."
        )


def _course(subject: str, number: str, section: str) -> tuple[str, str, str]:
    """`BIO 101-02` in one cell is a subject, a number and a section."""
    found = _WHOLE_COURSE.fullmatch(number)
    if not found or (subject and found[1].upper() != subject.upper()):
        return subject, number, section
    return found[1], found[2], section or found[3] or ""


def _level(course_number: str, threshold: int | None) -> str:
    if not (digits := re.search(r"[1-9]\d{0,8}", course_number)):
        return ""
    graduate_from = threshold or 5 * 10 ** max(len(digits[0]) - 1, 2)
    return "graduate" if int(digits[0]) >= graduate_from else "undergraduate"
