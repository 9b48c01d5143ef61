"""Finds rooms, buildings, seats and areas in the columns that no header explained."""

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.categories import where
from training.inputs.tables.cells.places import BARE_NUMBER, is_nowhere
from training.inputs.tables.columns.assignment import Assignment, Column, without_repeats
from training.inputs.tables.columns.days_and_dates import DATE_FIELDS
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import MOST, Kind
from training.inputs.tables.columns.times import has_times, patterns_give
from training.inputs.tables.questions import quoted

_ABOUT_A_ROOM = (Hint.SEATS, Hint.KIND, Hint.AREA, Hint.NOT_A_MEETING, Hint.TIME, Hint.DAYS)
_MIN_ROWS_TO_JUDGE = 30
_MAX_CROWDED = 0.3
_MAX_CAMPUSES_A_ROOM = 1.5


def choose_room(assigned: Assignment, is_list: bool) -> None:
    """`is_list` says that the sheet lists rooms, each once."""
    room = assigned.taken.get(("room", 0))
    numbered = [column for column in _headed_as_rooms(assigned) if _is_numbered(column)]
    if room and numbered and not _is_numbered(room) and ("room", 0) not in assigned.names.named:
        assigned.ask("room", [room, *numbered], without="")  # `Location` may be the campus
    empty = assigned.taken.pop(("room", 0)) if room and not room.profile.cells else None
    if not (assigned.is_settled("room") or patterns_give(assigned, "room")):
        _find_room(assigned, is_list, is_sure=empty is not None)
    if empty and not assigned.has("room"):
        assigned.take("room", empty)
    if not (assigned.is_settled("room") or patterns_give(assigned, "room")):
        _ask_for_room(assigned, is_list)
    _find_building(assigned, is_list)
    _refuse_people_as_campus(assigned)
    _doubt_buildings_as_rooms(assigned)


def _is_numbered(column: Column) -> bool:
    return column.holds(Kind.CODE, Kind.NUMBER, Kind.WEEKS)


def _headed_as_rooms(assigned: Assignment) -> list[Column]:
    return [
        column
        for column in assigned.free(Kind.WORDS, Kind.NUMBER)
        if column.says(Hint.ROOM)
        and not column.says(*_ABOUT_A_ROOM)
        and not column.holds(Kind.FLAG)
    ]


def _codes(assigned: Assignment) -> list[Column]:
    codes = [c for c in assigned.free(Kind.CODE) if not c.says(Hint.COURSE, *_ABOUT_A_ROOM)]
    return [column for column in codes if not column.holds(Kind.TERM)]


def _find_room(assigned: Assignment, is_list: bool, is_sure: bool) -> None:
    """`is_sure` wants more than cells alone, as where the column headed as rooms is empty."""
    headed, codes = _headed_as_rooms(assigned), [] if is_sure else _codes(assigned)
    building = assigned.taken.get(("building", 0))
    if headed:
        numbered = [c for c in headed if c.holds(Kind.CODE)] or list(filter(_is_numbered, headed))
        assigned.take_or_ask("room", numbered or headed)
    elif building and building.holds(Kind.CODE) and not assigned.free(Kind.CODE, Kind.NUMBER):
        assigned.take("room", assigned.taken.pop(("building", 0)))
    elif (patterns := assigned.free(Kind.PATTERN)) and not assigned.has("times"):
        assigned.take("times", patterns[0])
        if not patterns_give(assigned, "room"):
            del assigned.taken["times", 0]
    elif len(codes) == 1 and (is_list or (not building and _is_reused(codes[0], assigned))):
        assigned.take("room", codes[0])


def _ask_for_room(assigned: Assignment, is_list: bool) -> None:
    codes, building = _codes(assigned), assigned.has("building")
    others = [c for c in assigned.free(Kind.NUMBER, Kind.WORDS) if c not in codes]
    others = [column for column in others if not column.says(Hint.NOT_A_MEETING, Hint.SEATS)]
    is_needed = is_list or not assigned.has("room_capacity", "capacity")
    if is_needed or (has_times(assigned) and (codes or building)):
        doubt = "no column reads as `room`"
        without = "" if is_needed else "for no room answers"
        assigned.ask("room", [*codes, *others], doubt, without=without)


def _is_reused(column: Column, assigned: Assignment) -> bool:
    """A room holds several classes, where a course's code is on few rows."""
    if column.holds(Kind.COURSE) and not assigned.has("course_number"):
        return False
    filled = column.raw[column.raw != ""]
    is_reused = len(filled) < _MIN_ROWS_TO_JUDGE or 2 * filled.nunique() < len(filled)
    return is_reused and 2 * len(filled) > len(column.raw)


def _find_building(assigned: Assignment, is_list: bool) -> None:
    """Bare numbers need their building, or every room 101 would be the same room."""
    rooms = assigned.of("room")
    if not rooms or assigned.is_settled("building"):
        return
    if (
        rooms[0].profile.share_where(
            lambda cell: BARE_NUMBER.fullmatch(cell.strip().split("\n")[0])
        )
        < MOST
    ):
        return
    labels = [c for c in assigned.free(Kind.WORDS, Kind.COUNT) if not c.holds(Kind.FLAG)]
    headed = [column for column in labels if column.says(Hint.BUILDING)]
    headed = headed or [c for c in _headed_as_rooms(assigned) if not _is_numbered(c)]
    if headed:
        assigned.take_or_ask("building", headed)
        return
    numbers = rooms[0].raw.nunique()
    labels = [c for c in labels if c.holds(Kind.WORDS) and c.raw.nunique() <= 2 * numbers]
    labels = [column for column in labels if not column.says(Hint.COURSE, Hint.NOT_A_MEETING)]
    if labels and not (is_list and numbers == len(rooms[0].raw)):
        labels.sort(key=lambda column: _rooms_with(column, rooms[0]))
        doubt = "rooms are bare numbers, and no column reads as `building`"
        assigned.ask("building", labels, doubt, without="if all are in one building")


def _rooms_with(building: Column, room: Column) -> float:
    """The true building makes few more rooms than there are numbers."""
    if len(building.profile.cells) == 1:
        return float("inf")
    return len(pd.concat([building.raw, room.raw], axis=1).drop_duplicates())


def _refuse_people_as_campus(assigned: Assignment) -> None:
    """A campus may be named like a person, but it stays with its rooms."""
    campus, room = assigned.taken.get(("campus", 0)), assigned.of("building", "room")
    if campus and room and campus.holds(Kind.MAYBE_NAME):
        campuses = campus.raw.groupby([column.raw for column in room], observed=True).nunique()
        if campuses.mean() > _MAX_CAMPUSES_A_ROOM:
            assigned.taken.pop(("campus", 0)).why_unused = "it may hold people's names"


def _doubt_buildings_as_rooms(assigned: Assignment) -> None:
    """Places without numbers that often hold three classes at once are not rooms."""
    room = assigned.taken.get(("room", 0))
    if not room or _is_numbered(room) or ("room", 0) in assigned.names.named:
        return
    fields = ("room", "building", "term", "days", "times", "start_time", "weeks", *DAYS)
    slots = pd.DataFrame({c.at: c.raw.cat.codes for c in assigned.of(*fields, *DATE_FIELDS)})
    sizes = slots[~where(room.cells, lambda cell: not cell or is_nowhere(cell))].value_counts()
    is_crowded = sizes[sizes > 2].sum() > max(_MIN_ROWS_TO_JUDGE, _MAX_CROWDED * sizes.sum())
    if has_times(assigned) and is_crowded:
        doubt = (
            f"{quoted(room.header)} has many classes in one place at once, so it may hold buildings"
        )
        assigned.ask(
            "room", [room, *_codes(assigned), *assigned.free(Kind.COUNT)], doubt, without=""
        )


def choose_room_facts(assigned: Assignment, is_list: bool) -> None:
    numbers = [column for column in assigned.free(Kind.NUMBER) if not column.holds(Kind.FLAG)]
    if not assigned.is_settled("room_capacity") and not (is_list and assigned.has("capacity")):
        seats = [column for column in numbers if column.says(Hint.SEATS)]
        if not is_list:
            seats = [column for column in seats if column.says(Hint.ROOM)]
        everyday = [column for column in seats if "exam" not in column.header.lower()]
        if is_list or len(seats) == 1:
            assigned.take_or_ask("room_capacity", everyday or seats)
        counts = [column for column in numbers if column.holds(Kind.COUNT)]
        facts = assigned.has("fixed_headcount", "zone", "space_type", "area_ft2", "area_m2")
        is_due = ("room_capacity", 0) in assigned.misfits or not facts
        if is_list and is_due and not assigned.is_settled("room_capacity"):
            assigned.ask("room_capacity", counts, "no column reads as `room_capacity`")
    if not assigned.is_settled("area_ft2", "area_m2"):
        _find_area(assigned, [c for c in assigned.free(Kind.NUMBER) if c.says(Hint.AREA)], is_list)


def _find_area(assigned: Assignment, areas: list[Column], is_list: bool) -> None:
    feet = [column for column in areas if column.says(Hint.SQUARE_FEET)]
    metres = [c for c in areas if c.says(Hint.SQUARE_METRES) or "sq m" in c.header.lower()]
    if feet or metres:
        assigned.take_or_ask("area_ft2" if feet else "area_m2", feet or metres)
    elif is_list and areas:
        doubt = "an area has no unit. If it is in square metres, name it as `area_m2` instead"
        assigned.ask("area_ft2", without_repeats(areas), doubt)
    elif is_list:
        for field in ("area_ft2", "area_m2"):
            if (field, 0) in assigned.misfits:
                assigned.ask(field, [])


def settle_capacity(assigned: Assignment) -> None:
    """`Seats` and `Capacity` are the room's at one campus, and the section's cap at the next."""
    if column := assigned.taken.pop(("capacity", 0), None):
        likely = not assigned.has("enrollment") or assigned.has("enrollment_cap")
        room = [each.cells for each in assigned.of("building", "room")]
        if not assigned.is_settled("room_capacity") and _is_the_rooms(column.cells, room, likely):
            assigned.take("room_capacity", column)
        elif not assigned.is_settled("enrollment_cap"):
            assigned.take("enrollment_cap", column)


def _is_the_rooms(capacity: pd.Series, room: list[pd.Series], likely: bool) -> bool:
    """A room's seats are the same on all its rows, and differ between rooms."""
    if not room:
        return likely
    rooms = capacity[capacity != ""].groupby(room, observed=True).agg(["size", "nunique"])
    steady = rooms["nunique"][rooms["size"] > 1] == 1
    if likely:
        return bool(len(steady) < 3 or steady.mean() > 0.5)
    return bool(len(steady) and steady.mean() >= 0.9 and capacity.nunique() > 1)
