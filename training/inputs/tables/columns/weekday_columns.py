"""Finds the columns of a file that has one for each day of the week."""

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.languages import weekday_headings
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.headers import ColumnRole, header_key
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.scoring import fits
from training.inputs.tables.questions import quoted

_MIN_DAYS = 4
_WORKING_DAYS = DAYS[:5]


def choose_weekday_columns(assigned: Assignment) -> None:
    free = [column for column in assigned.unused if not column.why_unused]
    found = _in_a_row(free) or _by_name(assigned, free)
    found = {
        role: column
        for role, column in found.items()
        if fits(role[0], column) and not assigned.names.is_off(role)
    }
    if assigned.has(*DAYS) or len({day for day, _ in found}) >= _MIN_DAYS:
        assigned.taken = found | assigned.taken
    for slot in {slot for day, slot in assigned.taken if day in DAYS}:
        _settle_slot(assigned, slot)


def _by_name(assigned: Assignment, free: list[Column]) -> dict[ColumnRole, Column]:
    found: dict[ColumnRole, Column] = {}
    for column in free:
        match = assigned.names.match(column.header)
        if match and match.field in DAYS:
            found.setdefault((match.field, match.slot), column)
    return found


def _in_a_row(free: list[Column]) -> dict[ColumnRole, Column]:
    """The days' columns, known by their order: `M T W T F S S`, or `Lun Mar Mié Jue Vie`."""
    headings = [header_key(column.header) for column in free]
    weeks = weekday_headings(headings)
    return {
        (day, slot if len(weeks) > 1 else 0): free[at]
        for slot, week in enumerate(weeks, 1)
        for day, at in week.items()
    }


def _settle_slot(assigned: Assignment, slot: int) -> None:
    """Keep either the days' own columns or the one column of days, and miss no day."""
    own = {day: c for (day, at), c in assigned.taken.items() if day in DAYS and at == slot}
    missing = _missing_days(assigned, own, slot)
    days = assigned.taken.get(("days", slot))
    has_the_times = days and days.holds(Kind.PATTERN) and not assigned.has("start_time", "times")
    if days and (missing or has_the_times or ("days", slot) in assigned.names.named):
        for day in own:
            assigned.taken.pop((day, slot)).why_unused = f"{quoted(days.header)} is `days`"
        return
    if days:
        assigned.taken.pop(("days", slot)).why_unused = "each day has a column of its own"
    for day, candidates in missing.items():
        assigned.ask(day, candidates, "the other days have columns, and one has none", slot)


def _missing_days(
    assigned: Assignment, own: dict[str, Column], slot: int
) -> dict[str, list[Column]]:
    """The days that have no column, where an unused one may be theirs."""
    marks = {cell for column in own.values() for cell in column.profile.cells}
    alike = [
        column
        for column in assigned.free(Kind.FLAG, Kind.DAYS, Kind.TIME_RANGE)
        if fits("M", column) and (marks & set(column.profile.cells) or not column.holds(Kind.FLAG))
    ]
    positions = {column.at for column in own.values()}
    beside = [c for c in alike if not positions.isdisjoint((c.at - 1, c.at + 1))]
    absent = [day for day in DAYS if day not in own and not assigned.names.is_off((day, slot))]
    if not set(absent).isdisjoint(_WORKING_DAYS):
        beside = []
    return {day: found for day in absent if (found := alike if day in _WORKING_DAYS else beside)}
