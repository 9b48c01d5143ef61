"""From a sheet of sections, or of counted meetings, to one row for each section, room and slot."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.bookings.calendar import MAX_UNBROKEN_DAYS
from occupancy.meeting import NO_TIME
from training.inputs.registrar.courses import read_courses
from training.inputs.registrar.terms import read_terms
from training.inputs.registrar.when import (
    apply_weeks,
    place_single_dates,
    read_class_times,
    read_dates,
    read_days,
)
from training.inputs.tables.categories import constant, group_numbers, mapped, where
from training.inputs.tables.rows import Rows

_WHAT = r"(class|section|course|event|booking|reservation)"
_CANCELLED = re.compile(
    rf"({_WHAT} )?(cancel(l?ed|ad[oa])?|canc|cncl|deleted)( {_WHAT})?\W*", re.IGNORECASE
)
"""Only the plain words: `Cancellation requested` may still take place."""
_SECTION = ["term", "year", "subject", "course_number", "section", "class_id"]
_ONLINE = re.compile(r"on-?line|remote|virtual|zoom|internet|\bweb", re.IGNORECASE)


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
    has_ends = bool(((table["end_time"] != "") | (table["duration"] != "")).any())
    has_days = bool((table["days"] != "").any())
    table["is_online"] = where(table["room"], _ONLINE.search) | where(
        table["building"], _ONLINE.search
    )
    rows.read_rooms()
    for field in ("enrollment", "enrollment_cap"):
        rows.numbers(field)
    read_courses(rows)
    _share_sizes(table)
    read_dates(rows)
    read_class_times(rows)
    read_days(rows)
    place_single_dates(rows, are_weekly=not counted)
    apply_weeks(rows)
    table = rows.table
    online = table.pop("is_online").to_numpy()
    if counted:
        rows.numbers("headcount")
        rows.refuse((table["start_date"] == 0).to_numpy(), "start_date", "is empty")
    else:
        table["headcount"] = -1

    nowhere = np.zeros(len(table), bool)
    cancelled, unclear = Status(nowhere, nowhere) if counted else read_status(rows)
    spans_days = (table["end_date"] - table["start_date"]).between(1, MAX_UNBROKEN_DAYS - 1)
    roomless = (~table["names_a_room"] if has_rooms else table["room_capacity"] == 0).to_numpy()
    may_have_seats = (rows.fault > 0) & (not has_rooms and layout.has("room_capacity"))
    wanted = ~cancelled & (~roomless | may_have_seats)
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
        used["term"], guessed = read_terms(used, layout.sheet, rows.campus, summary.questions)
        for label, name in guessed.items():
            if name:
                summary.note(f"Term {name} is {f'read from {label}' if label else 'inferred'}.")
    lacking = [
        name
        for name, has in (
            ("times", has_times),
            ("ends", has_ends),
            ("days", (table["days"] != "").any()),
        )
        if not has
    ]
    if has_rooms and lacking and not counted:
        summary.note(f"{layout.sheet} gives no {' or '.join(lacking)}, so it makes no timetable.")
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


def _share_sizes(table: pd.DataFrame) -> None:
    """A section's size may stand only on the first of its rows."""
    is_numbered = (table["class_id"] != "") | (
        (table["section"] != "") & (table["course_number"] != "")
    )
    for field in ("enrollment", "enrollment_cap"):
        if (is_blank := is_numbered & (table[field] < 0)).any():
            largest = table[field].groupby(group_numbers(table, _SECTION)).transform("max")
            table[field] = table[field].mask(is_blank, largest)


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
