"""From a sheet of sections, or of counted meetings, to one row for each section, room and slot."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.bookings.calendar import MAX_UNBROKEN_DAYS
from occupancy.campus.weekdays import DAYS
from occupancy.meeting import NO_TIME
from occupancy.sensors.readings import HAND, sensor_name
from training.inputs.registrar.courses import read_courses
from training.inputs.registrar.terms import read_terms
from training.inputs.registrar.when import (
    apply_weeks,
    place_single_dates,
    read_class_times,
    read_dates,
    read_days,
)
from training.inputs.report import RowOutcome
from training.inputs.tables.categories import constant, group_numbers, mapped, stacked, where
from training.inputs.tables.rows import Rows

_WHAT = r"(class|section|course|event|booking|reservation)"
_CANCELLED = re.compile(
    rf"({_WHAT} )?(cancel(l?ed|ad[oa])?|canc|cncl|deleted)( {_WHAT})?[^\w?]*", re.IGNORECASE
)
"""Only the plain words: `Cancellation requested` may still take place."""
BROKEN, SHIFTED, NO_TIME_GIVEN = "is broken", "has shifted cells", "has no time"
UNCLEAR_STATUS, NO_ROOM_GIVEN = "has an unclear status", "names no room for one of its times"
_SECTION = ["term", "year", "subject", "course_number", "section", "class_id"]
_ONLINE = re.compile(r"on-?line|remote|virtual|zoom|internet|\bweb", re.IGNORECASE)


class Sections(NamedTuple):
    placed: pd.DataFrame
    unplaced: pd.DataFrame
    """Rows that may use a room, without saying when, where or whether. `why` says which."""
    cancelled: pd.DataFrame
    """Rows that show that a section has left its room.

    It `is_called_off` there if it is cancelled or online. Otherwise its time only lacks a room.
    """


class RowStatus(NamedTuple):
    cancelled: Flags
    unclear: Flags
    """Rows with people, and a code that may or may not mean cancelled."""


def read_sections(rows: Rows, counted: bool = False) -> Sections:
    table, layout = rows.table, rows.layout
    has_rooms = bool((table["room"] != "").any())
    has_times = bool((table["start_time"] != "").any())
    has_ends = bool(((table["end_time"] != "") | (table["duration"] != "")).any())
    has_days = bool((table["days"] != "").any())
    rows.read_rooms()
    for field in ("enrollment", "enrollment_cap"):
        rows.numbers(field)
    read_courses(rows)
    _share_sizes(table)
    _borrow_rooms(table)
    read_dates(rows)
    read_class_times(rows)
    read_days(rows)
    place_single_dates(rows, are_weekly=not counted)
    apply_weeks(rows)
    table = rows.table
    if counted:
        rows.numbers("headcount")
        headers = (name for (field, _), name in layout.headers.items() if field == "headcount")
        is_by_hand = HAND in map(sensor_name, headers)
        table["sensor"] = mapped(table["sensor"], lambda n: HAND if is_by_hand else sensor_name(n))
        rows.refuse((table["start_date"] == 0).to_numpy(), "start_date", "is empty")
    else:
        table["headcount"], table["sensor"] = -1, constant("", len(table))

    nowhere = np.zeros(len(table), bool)
    cancelled, unclear = RowStatus(nowhere, nowhere) if counted else read_status(rows)
    spans_days = (table["end_date"] - table["start_date"]).between(1, MAX_UNBROKEN_DAYS - 1)
    lacks_time = (
        (has_times & (table["start_time"] == NO_TIME))
        | (has_ends & (table["end_time"] == NO_TIME))
        | (has_days & (table["days"] == "") & ~spans_days)
    ).to_numpy()
    is_borrowed = table["is_borrowed"].to_numpy() & ~lacks_time
    roomless = (~table["names_a_room"] if has_rooms else table["room_capacity"] == 0).to_numpy()
    may_have_seats = (rows.fault > 0) & (not has_rooms and layout.has("room_capacity"))
    wanted = ~cancelled & (~roomless | may_have_seats | is_borrowed)
    broken = rows.broken(wanted)
    unknown = wanted & ~broken & has_rooms & (is_borrowed | (table["room"] == "").to_numpy())
    unclear, untimed = unclear & wanted & ~broken, lacks_time & wanted & ~broken
    rows.account(
        {
            RowOutcome.BROKEN: broken,
            RowOutcome.CANCELLED: cancelled,
            RowOutcome.NO_ROOM: ~wanted,
            RowOutcome.UNKNOWN_PLACE: unknown,
            RowOutcome.NO_TIME: untimed,
            RowOutcome.UNCLEAR_STATUS: unclear,
            RowOutcome.NO_VALUE: (table["headcount"] < 0).to_numpy() & counted,
        }
    )
    count_weekdays(rows, wanted & ~(broken | untimed | unclear | unknown))
    has = {"times": has_times, "ends": has_ends, "days": (table["days"] != "").any()}
    if has_rooms and not counted and (lacking := [name for name in has if not has[name]]):
        rows.note(f"It gives no {' or '.join(lacking)}, so it makes no timetable.")

    reasons = {BROKEN: broken, NO_ROOM_GIVEN: unknown, NO_TIME_GIVEN: untimed}
    reasons[UNCLEAR_STATUS] = unclear
    table["is_called_off"] = cancelled | (roomless & where(table["place"], _ONLINE.search))
    has_left = (table["is_called_off"] | (roomless & (table["start_time"] != NO_TIME))).to_numpy()
    return _as_sections(rows, wanted & ~(unknown & untimed), reasons, has_left, counted)


def _as_sections(
    rows: Rows, wanted: Flags, reasons: dict[str, Flags], has_left: Flags, counted: bool
) -> Sections:
    """The rows with their terms, as placed, unplaced or gone. The first of `reasons` is a `why`."""
    table, layout, damaged = rows.table, rows.layout, rows.is_damaged
    out = np.any(list(reasons.values()), axis=0)
    # Elsewhere, `campus` tends to be the section's: two may share one room.
    is_standard = layout.headers.get(("start_time", 0), "").lower() == "start_time"
    table["campus_of_room"] = is_standard or layout.has("room_capacity")
    is_used = wanted & ~damaged
    used = table if is_used.all() else table[is_used].copy()
    used["term"] = (
        constant("", len(used)) if counted and not layout.has("term") else _terms(used, rows)
    )
    is_doubted = is_used & out & (reasons[BROKEN] | (table["enrollment"] != 0).to_numpy())
    why = np.select([holds[is_doubted] for holds in reasons.values()], list(reasons), "")
    blank = constant("", int(damaged.sum()))
    shifted = table[damaged].assign(why=SHIFTED, building=blank, room=blank)
    shifted["term"] = _terms_like(shifted, table, used)
    if damaged.any():
        rows.note("A row's cells have shifted, so no room is taken as vacant in its term.")
    unplaced = stacked([used[is_doubted[is_used]].assign(why=why), shifted])
    left = table[has_left & ~damaged].assign(campus_of_room=False)
    left["term"] = _terms_like(left, table, used)
    return Sections(used[~out[is_used]] if out.any() else used, unplaced, left)


def count_weekdays(rows: Rows, placed: Flags) -> None:
    """Report the meetings on each day of the week, where a misread code shows."""
    counts = rows.table["days"][placed].value_counts()
    days = {day: sum(n for days, n in counts.items() if day in str(days)) for day in DAYS}
    if any(days.values()):
        rows.report.values["meetings on each weekday"] = days


def _terms(used: pd.DataFrame, rows: Rows) -> "pd.Categorical[str]":
    terms, guessed = read_terms(used, rows.layout.sheet, rows.campus, rows.choices.questions)
    for label, name in guessed.items():
        if name:
            rows.note(f"Term {name} is {f'read from {label}' if label else 'inferred'}.")
    return terms


def _borrow_rooms(table: pd.DataFrame) -> None:
    """Give a time with a blank room, such as an exam's, the room of its section's other times."""
    is_blank = (table["place"] == "") & where(table["start_time"], lambda cell: cell[:1].isdigit())
    owners = table["row"]
    if is_blank.any():
        owners = owners.mask(_are_numbered(table), -1 - group_numbers(table, _SECTION))
    lending = owners[(table["room"] != "") & bool(is_blank.any())].drop_duplicates()
    lenders = pd.Series(lending.index, lending)
    own = pd.Series(np.arange(len(table)))
    at = owners.map(lenders).where(is_blank).fillna(own).astype(int)
    table["is_borrowed"] = at != own
    for field in ("building", "room"):
        table[field] = table[field].array.take(at)


def _are_numbered(table: pd.DataFrame) -> "pd.Series[bool]":
    """The rows that say which section they are of."""
    return (table["class_id"] != "") | ((table["section"] != "") & (table["course_number"] != ""))


def _share_sizes(table: pd.DataFrame) -> None:
    """Fill in blank sizes from a section's other rows, since only the first may have one."""
    is_numbered = _are_numbered(table)
    for field in ("enrollment", "enrollment_cap"):
        if (is_blank := is_numbered & (table[field] < 0)).any():
            largest = table[field].groupby(group_numbers(table, _SECTION)).transform("max")
            table[field] = table[field].mask(is_blank, largest)


def _terms_like(
    left: pd.DataFrame, table: pd.DataFrame, used: pd.DataFrame
) -> "pd.Categorical[str]":
    """The term of rows that were left out: the one term of the used rows with the same cell."""
    pairs = used[["term"]].assign(cell=table["term"]).drop_duplicates()
    only = {cell: term for term, cell in pairs.drop_duplicates("cell", keep=False).to_numpy()}
    return mapped(left["term"], lambda cell: only.get(cell, "?"))


def read_status(rows: Rows) -> RowStatus:
    """Which rows are cancelled, and which may be.

    `C` is also "closed", and `X` "cross-listed", so a letter cancels only an empty section.
    """
    status, enrolled = rows.table["status"], rows.table["enrollment"].to_numpy() > 0
    rows.count_values("statuses", status)
    if rows.layout.header("status").lower().startswith("cancel"):
        flagged = where(status, lambda flag: flag.upper() in ("Y", "YES", "TRUE", "1", "X"))
        return RowStatus(flagged, np.zeros_like(flagged))
    letter = where(status, lambda code: code.upper() == "C")
    is_closed = where(status, lambda code: code.upper() in ("O", "X")).any()
    if is_closed or 2 * enrolled[letter].sum() > letter.sum():
        letter[:] = False
    letter |= where(status, lambda code: code.upper() == "X")
    is_empty = ~enrolled & (rows.fault == 0)  # a size that cannot be read is no zero
    return RowStatus(where(status, _CANCELLED.fullmatch) | (letter & is_empty), letter & ~is_empty)
