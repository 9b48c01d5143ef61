"""Takes the columns that campus.toml names, and those whose headers spell a field."""

import re
from collections import defaultdict

from occupancy.campus.vocabulary import LEVELS
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.names import match_key
from training.inputs.tables.columns.assignment import Assignment, Column, without_repeats
from training.inputs.tables.columns.headers import (
    SLOT_FIELDS,
    ColumnRole,
    HeaderMatch,
    Hint,
    header_key,
    header_words,
    setting_of,
)
from training.inputs.tables.columns.profile import MOST, Kind
from training.inputs.tables.columns.scoring import BY_CELLS, SURE, fits, may_hold_names
from training.inputs.tables.questions import quoted

MAY_BE_NAMES = "it may hold people's names"
_SUBJECT = re.compile(r"[A-Z][A-Z &]{1,7}")


def take_named(assigned: Assignment) -> None:
    """Take the columns that campus.toml names."""
    for role, header in assigned.names.named.items():
        named = [
            c
            for c in assigned.columns
            if header and header_key(header) in (header_key(c.header), f"column{c.at + 1}")
        ]
        named.sort(key=lambda column: (column.header != header, not column.profile.cells))
        if role[0] == "room" and len(named) == 2 and named[0].header == named[1].header:
            assigned.taken.setdefault(("building", role[1]), named.pop(0))
        if named and role[0] != "bms_point" and named[0].profile.share(Kind.NAME) > 0.5:
            raise BadInput(
                f"{assigned.sheet}: {quoted(header)} holds people's names, which are never kept. "
                f"Name another column as `{setting_of(role)}` in campus.toml."
            )
        if named:
            assigned.taken[role] = named[0]


def take_spelt(assigned: Assignment) -> None:
    """Give each field the best of its known spellings whose cells fit."""
    ranked: dict[ColumnRole, dict[Column, int]] = defaultdict(dict)
    matches = {column: assigned.names.match(column.header) for column in assigned.unused}
    has_subjects = any(found and found.field == "subject" for found in matches.values())
    for column, found in matches.items():
        if assigned.names.ignores(column.header):
            column.why_unused = "[files] ignore_columns names it"
        elif column.header == "#" and column.raw.is_unique and not has_subjects:
            column.why_unused = "it numbers the rows"
        elif found and found.field not in DAYS:
            found = _by_cells(found, column)
            if _is_a_candidate(assigned, column, found):
                rank = found.rank if column.profile.cells else found.rank + BY_CELLS
                ranked[found.field, found.slot][column] = rank
        elif column.says(Hint.PERSON) or column.holds(Kind.NAME):
            column.why_unused = "it is about people"
    for (field, slot), own in list(ranked.items()):
        first, *again = (c for c in own if c.header == min(own, key=own.__getitem__).header)
        if not again or field not in SLOT_FIELDS or (field, slot) in assigned.taken:
            continue
        if field == "room" and again[0].at == first.at + 1:  # `Room, Room`
            ranked["building", slot][first] = own.pop(first) + 2 * SURE
        elif not slot:  # `Days, Room, Days, Room`
            for number, column in enumerate(again, 2):
                ranked[field, number][column] = own.pop(column)
    for role, own in ranked.items():
        _take_best(assigned, role, own)
    _settle_labels(assigned)


def _by_cells(found: HeaderMatch, column: Column) -> HeaderMatch:
    """A match corrected by the cells, for headers whose meaning differs between campuses."""
    words, cells = header_words(column.header), column.profile.cells
    if found.field == "enrollment_cap" and column.holds(Kind.OUT_OF) and words[0][:3] == "enr":
        return HeaderMatch("enrollment", found.rank)
    if found.field == "course_number" and "section" in words and not column.holds(Kind.COURSE):
        return HeaderMatch("section", found.rank) if found.rank >= SURE else found
    if found.field == "level" and column.profile.share_where(re.compile(r"\d{3,}").fullmatch) > 0.5:
        return HeaderMatch("course_number", 2 * SURE)
    if found.field == "division":
        are_levels = all(match_key(cell) in LEVELS for cell in cells)
        return HeaderMatch("level" if are_levels else "acad_group", 3 * SURE)
    if found.field == "times" and column.holds(Kind.TIME, Kind.MOMENT):
        return found._replace(field="start_time", rank=found.rank + 2 * SURE)
    return found


def _is_a_candidate(assigned: Assignment, column: Column, found: HeaderMatch) -> bool:
    field, role = found.field, (found.field, found.slot)
    is_title = field == "course_number" and not column.holds(Kind.CODE, Kind.NUMBER, Kind.COURSE)
    codes = assigned.choices.settings.days if field == "days" else {}
    if not column.profile.cells:  # all `TBA`, or nobody has joined yet
        if field != "room" and (field == "enrollment" or (column.cells != "").any()):
            return True
        assigned.empty.setdefault(role, column)
    elif may_hold_names(field, column):
        column.why_unused = MAY_BE_NAMES
    elif field == "building" and not column.says(Hint.BUILDING) and column.holds(Kind.MAYBE_NAME):
        return False  # `Hall`: it is asked about if the rooms need a building
    elif (fits(field, column) or codes) and not (is_title and found.rank >= SURE):
        return True
    elif found.rank < SURE:
        assigned.misfits.setdefault(role, column)
    return False


def _take_best(assigned: Assignment, role: ColumnRole, ranks: dict[Column, int]) -> None:
    field = role[0]

    def order(column: Column) -> tuple[int, bool, int, bool]:
        has_no_numbers = field == "room" and not column.holds(Kind.CODE, Kind.NUMBER)
        is_a_name = field == "building" and "code" not in header_words(column.header)
        return ranks[column] // SURE, has_no_numbers, ranks[column], is_a_name

    best = min(ranks, key=order)
    rivals = [column for column in sorted(ranks, key=order) if order(column)[0] == order(best)[0]]
    is_open = role not in assigned.taken and field in ("enrollment", "headcount")
    if is_open and len(rivals := without_repeats(rivals)) > 1:
        if len({column.header for column in rivals}) == 1:
            for column in rivals:  # only their places tell them apart
                column.header = f"column {column.at + 1}"
        assigned.ask(field, rivals, without="")
    taken = assigned.taken.setdefault(role, best)
    for column in ranks:
        if column is not taken and field not in SLOT_FIELDS:
            column.why_unused = f"{quoted(taken.header)} is `{field}`"


def _settle_labels(assigned: Assignment) -> None:
    """Take `Dept` for a missing subject, or BIO 101 would be the same course as CHEM 101."""
    numbers, groups = assigned.of("course_number"), assigned.of("acad_group")
    if assigned.lacks("subject") and numbers and not numbers[0].holds(Kind.COURSE):
        for column in assigned.columns:
            is_spare = column in groups or column.why_unused.endswith("`acad_group`")
            is_department = is_spare and {"department", "dept"} & set(header_words(column.header))
            if is_department and column.profile.share_where(_SUBJECT.fullmatch) >= MOST:
                assigned.taken.setdefault(("subject", 0), column)
