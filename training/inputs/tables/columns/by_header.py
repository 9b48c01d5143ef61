"""The first step in choosing columns: each field takes the best header whose cells fit it."""

import re
from collections import defaultdict

from occupancy.campus.vocabulary import LEVELS
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.names import match_key
from training.inputs.tables.columns.allowed_cells import KINDS, fits, holds_faculties, holds_names
from training.inputs.tables.columns.assignment import Assignment, Column, without_repeats
from training.inputs.tables.columns.header_lookup import FieldSlot, setting_of
from training.inputs.tables.columns.headers import (
    FURTHER_SLOTS,
    SLOT_FIELDS,
    Match,
    header_key,
    header_words,
)
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import MOST, Kind
from training.inputs.tables.questions import quoted

_SURE = 10
"""A header that ranks under this means its field at every campus."""
_PEOPLE_COLUMN = "it is about people"
_DEPARTMENT = frozenset({"department", "dept"})
_SUBJECT = re.compile(r"[A-Z][A-Z &]{1,7}")


def choose_by_header(assigned: Assignment) -> None:
    _take_named(assigned)
    ranked: dict[FieldSlot, list[tuple[int, Column]]] = defaultdict(list)
    for column in assigned.columns:
        if column in assigned.taken.values():
            continue
        found = assigned.names.match(column.header)
        if assigned.names.ignores(column.header):
            column.why_unused = "[files] ignore_columns names it"
        elif found and found.field not in DAYS:
            _consider(assigned, column, _by_cells(found, column), ranked)
        elif column.says(Hint.PERSON) or column.holds(Kind.NAME):
            column.why_unused = _PEOPLE_COLUMN
    _number_repeated_headers(assigned, ranked)
    for place, candidates in ranked.items():
        _take_best(assigned, place, candidates)
    _settle_division(assigned)
    _take_department_as_subject(assigned)
    _release_lone_dates(assigned)


def _take_named(assigned: Assignment) -> None:
    for place, header in assigned.names.named.items():
        named = [
            c for c in assigned.columns if header and header_key(c.header) == header_key(header)
        ]
        named.sort(key=lambda column: (column.header != header, not column.profile.cells))
        if place[0] == "room" and len(named) == 2 and named[0].header == named[1].header:
            assigned.taken.setdefault(("building", place[1]), named.pop(0))
        if not named:
            continue
        if named[0].profile.share(Kind.NAME) > 0.5:
            raise BadInput(
                f"{assigned.sheet}: {quoted(header)} holds people's names, which are never kept. "
                f"Name another column as `{setting_of(place)}` in campus.toml."
            )
        assigned.taken[place] = named[0]


def _by_cells(found: Match, column: Column) -> Match:
    """Headers that mean one thing at one campus and another at the next."""
    words, profile = header_words(column.header), column.profile
    if found.field == "enrollment_cap" and column.holds(Kind.OUT_OF) and words[0][:3] == "enr":
        return Match("enrollment", found.rank)
    if found.field == "course_number" and "section" in words and not column.holds(Kind.COURSE):
        return Match("section", found.rank) if found.rank >= _SURE else found
    if found.field == "level" and profile.share_where(lambda c: c.isdecimal() and len(c) > 2) > 0.5:
        return Match("course_number", 2 * _SURE)
    if found.field == "times" and column.holds(Kind.TIME, Kind.MOMENT):
        return found._replace(field="start_time", rank=found.rank + 2 * _SURE)
    return found


def _consider(
    assigned: Assignment,
    column: Column,
    found: Match,
    ranked: dict[FieldSlot, list[tuple[int, Column]]],
) -> None:
    field, place, profile = found.field, (found.field, found.slot), column.profile
    is_faculty = field == "acad_group" and "faculty" in header_words(column.header)
    is_title = field == "course_number" and not column.holds(Kind.CODE, Kind.NUMBER, Kind.COURSE)
    if not profile.cells:
        if field in ("enrollment", "room"):  # nobody has joined yet; all is taught online
            ranked[place].append((10 * _SURE + found.rank, column))
        elif (column.cells != "").any():  # all `TBA`
            ranked[place].append((10 * _SURE, column))
    elif field not in KINDS and (
        holds_names(field, column.header, profile) or (is_faculty and not holds_faculties(profile))
    ):
        column.why_unused = "it may hold people's names"
    elif field == "building" and not column.says(Hint.BUILDING) and column.holds(Kind.MAYBE_NAME):
        return  # `Hall`: it is asked about if the rooms need a building
    elif fits(field, profile) and not (is_title and found.rank >= _SURE):
        ranked[place].append((found.rank, column))
    elif found.rank < _SURE:
        assigned.misfits.setdefault(place, column)


def _number_repeated_headers(
    assigned: Assignment, ranked: dict[FieldSlot, list[tuple[int, Column]]]
) -> None:
    """`Room, Room` is a building and a room. `Days, Room, Days, Room` is two meetings."""
    for (field, slot), candidates in list(ranked.items()):
        best = min(candidates, key=lambda each: each[0])
        same = [each for each in candidates if each[1].header == best[1].header]
        if len(same) < 2 or field not in SLOT_FIELDS or (field, slot) in assigned.taken:
            continue
        if field == "room" and same[1][1].at == same[0][1].at + 1:
            ranked["building", slot].append((2 * _SURE, same[0][1]))
            candidates.remove(same[0])
        elif not slot:
            for number, again in enumerate(same[1:], 2):
                ranked[field, number].append(again)
                candidates.remove(again)


def _take_best(
    assigned: Assignment, place: FieldSlot, candidates: list[tuple[int, Column]]
) -> None:
    field, slot = place

    def order(candidate: tuple[int, Column]) -> tuple[int, bool, int, bool]:
        rank, column = candidate
        has_no_numbers = field == "room" and not column.holds(Kind.CODE, Kind.NUMBER)
        is_a_name = field == "building" and "code" not in header_words(column.header)
        return rank // _SURE, has_no_numbers, rank, is_a_name

    candidates = sorted(candidates, key=order)
    rank, best = candidates[0]
    if place not in assigned.taken:
        assigned.take(field, best, slot)
        rivals = [column for own, column in candidates if own // _SURE == rank // _SURE]
        if field in ("enrollment", "headcount") and len(rivals := without_repeats(rivals)) > 1:
            if len({column.header for column in rivals}) == 1:
                name = quoted(best.header)
                raise BadInput(f"{assigned.sheet} has two columns named {name}. Rename one.")
            assigned.ask(field, rivals, without="")
    for _, column in candidates:
        if column is not assigned.taken[place] and field not in SLOT_FIELDS:
            column.why_unused = f"{quoted(assigned.taken[place].header)} is `{field}`"


def _settle_division(assigned: Assignment) -> None:
    if column := assigned.taken.pop(("division", 0), None):
        is_level = all(match_key(cell) in LEVELS for cell in column.profile.cells)
        assigned.taken.setdefault(("level" if is_level else "acad_group", 0), column)


def _take_department_as_subject(assigned: Assignment) -> None:
    """Without its `Dept`, BIO 101 would be the same course as CHEM 101."""
    numbers = assigned.of("course_number")
    if assigned.is_settled("subject") or not numbers or numbers[0].holds(Kind.COURSE):
        return
    for column in assigned.columns:
        is_department = not _DEPARTMENT.isdisjoint(header_words(column.header))
        is_spare = column.why_unused.endswith("`acad_group`") or column in assigned.of("acad_group")
        if is_department and is_spare and column.profile.share_where(_SUBJECT.fullmatch) >= MOST:
            column.why_unused = ""
            assigned.take("subject", column)
            return


def _release_lone_dates(assigned: Assignment) -> None:
    """An `Exam Date` without a time or a room is no meeting. `Date 1` and `Date 2` are two."""
    slots = {slot for _, slot in assigned.taken if slot}
    timed = {slot for field, slot in assigned.taken if "date" not in field}
    for place in list(assigned.taken):
        is_one_of_many = place[1] < FURTHER_SLOTS and len(slots) > 1
        if place[1] in slots - timed and not is_one_of_many:
            assigned.taken.pop(place).why_unused = "it has no time or room to go with it"
