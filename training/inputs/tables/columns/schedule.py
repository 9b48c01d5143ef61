"""Completes a timetable's columns, and asks about what is missing or left over."""

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.languages import day_readings
from training.inputs.tables.cells.patterns import read_patterns
from training.inputs.tables.columns.allowed_cells import KINDS
from training.inputs.tables.columns.assignment import Assignment
from training.inputs.tables.columns.days_and_dates import (
    DATE_FIELDS,
    choose_dates,
    choose_days,
    choose_weeks,
    has_own_dates,
)
from training.inputs.tables.columns.headers import FURTHER_SLOTS
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.times import (
    TIME_FIELDS,
    choose_end,
    choose_times,
    has_times,
    is_duration,
    patterns_give,
    start_minute,
)
from training.inputs.tables.questions import quoted

_NOT_A_MEETING = "its header says that it is not about when a class meets"


def choose_schedule(assigned: Assignment) -> None:
    whens = (Kind.TIME, Kind.TIME_RANGE, Kind.PATTERN, Kind.DATE, Kind.DATES, Kind.MOMENT)
    for column in assigned.free(*whens, Kind.WEEKS, Kind.DURATION):
        if column.says(Hint.NOT_A_MEETING):
            column.why_unused = _NOT_A_MEETING
    choose_times(assigned)
    choose_end(assigned)
    choose_days(assigned)
    choose_dates(assigned)
    choose_weeks(assigned)


def ask_for_the_rest(assigned: Assignment, are_bookings: bool) -> None:
    """A timetable needs both times and days, and every meeting of each row.

    A booking may last all day, or for days, so only a column headed so is asked about.
    """
    timed = has_times(assigned) or assigned.is_settled("start_time")
    has_days = assigned.is_settled("days", *DAYS, *DATE_FIELDS[:1]) or patterns_give(
        assigned, "days"
    )
    has_days = has_days or has_own_dates(assigned)
    short = [
        c for c in assigned.free(Kind.WORDS, Kind.NUMBER, Kind.WEEKS) if not c.says(Hint.TITLE)
    ]
    if timed != has_days:
        known, field, hint = (
            ("times", "days", Hint.DAYS) if timed else ("days", "start_time", Hint.TIME)
        )
        headed = [column for column in short if column.says(hint)]
        if headed or (field, 0) in assigned.misfits or (assigned.free() and not are_bookings):
            doubt = f"there are {known}, but no column reads as `{field}`"
            assigned.ask(field, headed or short, doubt)
    for (field, slot), column in assigned.misfits.items():
        is_met = assigned.is_settled(field, *_stand_ins(assigned, field))
        is_needed = field in (*TIME_FIELDS[1:], *DATE_FIELDS, "weeks") and not is_met
        if is_needed and column in assigned.free():
            assigned.ask(field, [], slot=slot)
    _complete_slots(assigned)
    _ask_about_other_meetings(assigned)


def _stand_ins(assigned: Assignment, field: str) -> tuple[str, ...]:
    if field in TIME_FIELDS:
        return ("times", "days", *DAYS) if patterns_give(assigned, "end_time") else ("duration",)
    return ("dates", "start_date") if field in ("dates", "weeks") else ("dates",)


def _complete_slots(assigned: Assignment) -> None:
    """Where `Days 1` has a `Room 1`, `Days 2` needs a room too."""
    numbered = {place: c for place, c in assigned.taken.items() if 0 < place[1] < FURTHER_SLOTS}
    slots = sorted({slot for _, slot in numbered})
    models = {field: column for (field, _), column in reversed(numbered.items())}
    headed = {(m.field, m.slot) for c in assigned.columns if (m := assigned.names.match(c.header))}
    for slot in slots:
        for field, model in models.items():
            place = (field, slot)
            is_met = place in assigned.taken or (slot == 1 and (field, 0) in assigned.taken)
            if is_met or assigned.names.is_off(place) or place in assigned.questions:
                continue
            kinds = KINDS.get(field, (model.profile.kind,))
            alike = [] if place in headed or field in DAYS else assigned.free(*kinds)
            if alike or (place in assigned.misfits and field != "room_capacity"):
                assigned.ask(field, alike, f"meeting {slot} of each row has no `{field}`", slot)


def _ask_about_other_meetings(assigned: Assignment) -> None:
    """Unused days and times that differ from those in use may be each row's second meeting."""
    is_left = assigned.free(Kind.PATTERN, Kind.DAYS)
    if assigned.questions or not (has_times(assigned) and is_left):
        return
    used = [c.values(start_minute) for c in assigned.of("start_time", "times", "days", "end_time")]
    used_days = [column.values(_days_as_number) for column in assigned.of("days", "times")]
    used_days = [days for days in used_days if days.notna().any()]
    other_days = [c for c in assigned.free(Kind.DAYS) if len(c.profile.weekdays) > 2]
    kinds = (Kind.PATTERN, Kind.TIME_RANGE, Kind.TIME) if other_days else (Kind.PATTERN,)
    others = []
    for column in assigned.free(*kinds):
        starts = column.values(start_minute)
        same = sum((starts == known for known in used), starts < 0) > 0
        if column.holds(Kind.PATTERN) and used_days:
            days = column.values(_days_as_number)
            same &= sum((days == known for known in used_days), days.isna()) > 0
        if same[starts.notna()].mean() < 0.5 and not is_duration(column):
            others.append(column)
    if others:
        slot = max([1, *(at for _, at in assigned.taken if at < FURTHER_SLOTS)]) + 1
        assigned.ask_to_ignore(
            [*others, *other_days],
            f"{quoted(others[0].header)} has other times than those that are read. "
            f"If each row has a further meeting, name its columns under [columns], as `days_{slot}`"
            f", `times_{slot}`, `start_time_{slot}`, `end_time_{slot}` and `room_{slot}`.",
        )


def _days_as_number(cell: str) -> int:
    letters = next(iter(day_readings(read_patterns(cell)[0].days).values()), "")
    return sum(2 ** DAYS.index(day) for day in letters)
