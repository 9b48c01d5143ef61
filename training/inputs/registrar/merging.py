"""Merges sections into meetings: everyone in one room at one time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Ints
from occupancy.meeting import MAX_PEOPLE, NO_TIME, PLACEHOLDERS
from occupancy.names import match_key
from training.inputs.report import Report
from training.inputs.tables.categories import first_rows, group_numbers, mapped

_WHEN = ["term", "room_id", "days", "start_time", "end_time", "start_date", "end_date", "sensor"]
_COURSE = ["subject", "course_number"]
_SECTION = [*_COURSE, "section", "class_id"]
_PEOPLE = ["enrollment", "enrollment_cap", "room_capacity", "headcount"]
_MERGED_BY = [*_WHEN, *_SECTION, *_PEOPLE, "part", "source", "row"]
_PLACE = ["when", "alone", "part"]
_SPENT = [*_PEOPLE, "area_ft2", "area_m2", "avg_enrollment", "slot"]
_MIN_TWIN_GROUPS = 10
_TWIN_SHARE = 0.25


class Merged(NamedTuple):
    meetings: pd.DataFrame
    parts: pd.DataFrame
    """Each section, with the position of its `meeting`, and its `people`: -1 for a blank."""


def merge_sections(rows: pd.DataFrame, cross_listed: str | None, report: Report) -> Merged:
    """Sum the sections of each slot under the first course in sorted order.

    `alternate` marks a meeting that shares its slot with a larger one in another part of the
    term, where no dates tell them apart.
    """
    order = np.lexsort([rows[name].cat.codes for name in reversed(_SECTION[:3])])
    whole, rows = rows, rows[_MERGED_BY].iloc[order]
    is_dayless = (rows["days"] == "") & (rows["start_date"] == 0)
    is_blank = (rows["enrollment"] < 0).to_numpy()
    slotless = (rows["room_id"] == "") | (rows["start_time"] == NO_TIME) | is_dayless
    rows = rows.assign(
        enrollment=rows["enrollment"].clip(lower=0),
        enrollment_cap=rows["enrollment_cap"].clip(lower=0),
        when=group_numbers(rows, _WHEN),
        alone=np.where(slotless, np.arange(1, len(rows) + 1), 0),
        part=rows["part"].cat.codes.where(rows["start_date"] == 0, -1),
    )
    rows["slot"] = group_numbers(rows, _PLACE)
    slots = rows["slot"].to_numpy()
    in_shared = np.bincount(slots)[slots] > 1
    shared = rows[in_shared]
    repeated = _repeated(shared)
    if again := int(repeated.sum()):
        report.notes.append(f"Counted once, as they repeat a meeting: {again:,} rows.")
    counted = np.ones(len(rows), bool)
    counted[in_shared] = ~repeated
    is_a_part = counted.copy()
    counted[in_shared & counted] = ~_repeats_a_total(shared[~repeated], cross_listed, report)

    def summed(values: pd.Series) -> Ints:
        return np.bincount(slots, values * counted).astype(int).clip(max=MAX_PEOPLE)

    def largest(name: str) -> Ints:
        values = np.full(slots.max(initial=-1) + 1, -1)
        np.maximum.at(values, slots, rows[name].to_numpy())
        return values

    uncapped = summed(rows["enrollment_cap"].isin(PLACEHOLDERS)) > 0
    first = first_rows(slots)
    meetings = whole.drop(columns=_SPENT).iloc[order[first]]
    meetings = meetings.assign(
        enrollment=summed(rows["enrollment"]),
        enrollment_cap=np.where(uncapped, 0, summed(rows["enrollment_cap"])),
        largest_cap=np.where(uncapped, 0, largest("enrollment_cap")),
        room_capacity=largest("room_capacity"),
        headcount=largest("headcount"),
    )
    alternate = _alternates(rows[_PLACE].iloc[first], meetings["enrollment"])
    people = np.where(is_blank, -1, rows["enrollment"] * counted)
    parts = rows[_SECTION].assign(meeting=slots, people=people)[is_a_part]
    return Merged(meetings.assign(alternate=alternate).reset_index(drop=True), parts)


def _repeated(rows: pd.DataFrame) -> Flags:
    """The rows that repeat a section: for each instructor, or in a second export if no larger.

    Only a section's own number proves a repeat: two sections of one course may be alike.
    """
    rows = rows.assign(**{name: mapped(rows[name], match_key) for name in _SECTION[:3]})
    named = (rows[["section", "class_id"]] != "").any(axis=1)
    rows["id"] = group_numbers(rows, ["slot", *_SECTION])
    rows = rows.sort_values("enrollment", ascending=False, kind="stable")
    again = rows.duplicated(["id", "enrollment"])
    again |= rows["source"] != rows.groupby("id")["source"].transform("first")
    return (again.reindex(named.index) & named).to_numpy()


def _repeats_a_total(rows: pd.DataFrame, setting: str | None, report: Report) -> Flags:
    """Rows that give their cross-listed group's total again.

    A term is taken to do so where many groups have one enrolment and cap on all their courses
    without being full, which chance does not explain.
    """
    rows = rows.assign(course=group_numbers(rows, _COURSE))
    slots = rows.groupby("slot")
    spread = slots[["course", "enrollment", "enrollment_cap"]].transform("nunique")
    twins = spread["enrollment"] == 1
    later = rows.duplicated("slot")
    if setting:
        return (twins & later & (setting == "total")).to_numpy()
    twins &= (spread["enrollment_cap"] == 1) & (spread["course"] == slots["slot"].transform("size"))
    telling = twins & (rows["enrollment"] >= 5) & (rows["enrollment"] != rows["enrollment_cap"])
    groups = ~later & (spread["course"] > 1)
    evidence = telling[groups].groupby(rows["term"], observed=True).agg(["sum", "mean"])
    terms = evidence.index[
        (evidence["sum"] >= _MIN_TWIN_GROUPS) & (evidence["mean"] >= _TWIN_SHARE)
    ]
    if len(terms):
        report.notes.append(
            f"In {', '.join(terms) or 'these files'}, cross-listed rows repeat their total, "
            'so equal ones count once. [files] cross_listed = "own" sums them.'
        )
    return (twins & later & rows["term"].isin(terms)).to_numpy()


def _alternates(meetings: pd.DataFrame, enrolled: pd.Series) -> pd.Series:
    """The meetings that share a slot with a larger one in another part of the term.

    The commonest part is taken for the whole term, which runs alongside every other.
    """
    alternate = pd.Series(False, meetings.index)
    if meetings["part"].nunique() > 1:
        meetings, parts = meetings.assign(enrollment=enrolled), meetings["part"]
        short = meetings[(parts != parts.mode()[0]) & (parts >= 0) & (meetings["alone"] == 0)]
        short = short[short["enrollment"] > 0].sort_values("enrollment", ascending=False)
        alternate[short.index] = short.duplicated("when")
    return alternate
