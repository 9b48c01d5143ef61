"""Asks about the chosen columns: what a sheet still needs, and what it may have passed over."""

import re
from functools import cache

import pandas as pd

from occupancy.campus.directory import Directory
from occupancy.campus.weekdays import DAYS
from occupancy.names import match_key
from training.inputs.tables.categories import where
from training.inputs.tables.cells.languages import day_readings
from training.inputs.tables.cells.patterns import read_patterns
from training.inputs.tables.cells.places import LAB_WORD, is_nowhere
from training.inputs.tables.columns.assignment import DATE_FIELDS, Assignment, Column
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.columns.headers import (
    FURTHER_SLOTS,
    SLOT_FIELDS,
    Hint,
    header_words,
    role_of,
    setting_of,
)
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.scoring import KINDS, fits, is_duration
from training.inputs.tables.questions import quoted

_SLOT = ("term", "year", "part", "days", "times", "start_time", "weeks", *DAYS, *DATE_FIELDS)
_WHO = ("class_id", "subject", "course_number", "section", "enrollment")
_NUMBERED = (Kind.CODE, Kind.NUMBER, Kind.WEEKS, Kind.TIME_RANGE)
_REPEATS = re.compile(r"(bi-?)?weekly|daily|monthly|fortnightly|every .*|.*FREQ=.*", re.IGNORECASE)
_ONCE = re.compile(
    r"no?|false|0|once|single|never|one[- ](off|time)|does not repeat", re.IGNORECASE
)
_MIN_CLASSES, _MAX_CLASSES, _MIN_ROWS_A_VALUE = 60, 20_000, 10
_MAX_SHARING, _MAX_CROWDED = 0.5, 0.3
"""Cross-listing puts fewer classes than these in a room with one other, and with two."""
_MAX_REPEATED_ROOMS = 0.7
_SAMPLED_CELLS = 1000
_MIN_FIRST_DATES, _MAX_DAYS_OF_FIRST_DATES = 20, 21


def check_columns(assigned: Assignment, content: Content, time_zone: str, known: Directory) -> None:
    """Ask about what the chosen columns lack or miss. `time_zone` is the campus's, or empty."""
    if content == Content.READINGS:
        return
    _ask_for_room(assigned)
    if content == Content.ROOMS:
        _ask_for_room_facts(assigned)
    else:
        _ask_for_times(assigned, content == Content.BOOKINGS)
        _doubt_unused_columns(assigned, time_zone, known)
        _doubt_shared_rooms(assigned, content)
    _compare_with_earlier(assigned)


def _ask_for_room(assigned: Assignment) -> None:
    headed = [c for c in assigned.free(Kind.CODE, Kind.NUMBER) if c.says(Hint.ROOM)]
    headed = [c for c in headed if not (c.says(*Hint.about_a_room()) or c.holds(Kind.FLAG))]
    if room := assigned.taken.get(("room", 0)):
        if headed and not room.holds(*_NUMBERED) and not assigned.is_named("room"):
            assigned.ask("room", [room, *headed], without="")  # `Location` may be the campus
    elif assigned.lacks("room") and not assigned.patterns_give("room"):
        is_needed = assigned.is_room_list or not assigned.has("room_capacity")
        likely = [
            c
            for c in assigned.free(Kind.NUMBER, Kind.WORDS)
            if not c.says(Hint.NOT_A_MEETING, Hint.SEATS)
        ]
        if is_needed or (assigned.has_times and assigned.has("building")):
            likely.sort(key=lambda column: not column.holds(Kind.CODE))
            without = "" if is_needed else "for no room answers"
            assigned.ask("room", likely, "no column reads as `room`", without=without)


def _ask_for_room_facts(assigned: Assignment) -> None:
    room = assigned.taken.get(("room", 0))
    places = _codes(assigned.of("campus", "building", "room"))
    is_open = not assigned.is_named("room") and ("room", 0) not in assigned.questions
    if room and is_open and places.duplicated().mean() > _MAX_REPEATED_ROOMS:
        doubt = f"most rows repeat another's {quoted(room.header)}, so it may not hold the rooms"
        assigned.ask("room", [*assigned.free(Kind.CODE), room], doubt, without="")
    facts = assigned.has("fixed_headcount", "zone", "space_type", "area_ft2", "area_m2")
    if assigned.lacks("room_capacity") and (("room_capacity", 0) in assigned.misfits or not facts):
        doubt = "no column reads as `room_capacity`"
        assigned.ask("room_capacity", assigned.free(Kind.COUNT), doubt)
    areas = [column for column in assigned.free(Kind.NUMBER) if column.says(Hint.AREA)]
    if areas and assigned.lacks("area_ft2", "area_m2"):
        doubt = "an area has no unit. If it is in square metres, name it as `area_m2` instead"
        assigned.ask("area_ft2", areas, doubt)
    for field in ("area_ft2", "area_m2"):
        if (field, 0) in assigned.misfits and assigned.lacks("area_ft2", "area_m2"):
            assigned.ask(field, [])


def _ask_for_times(assigned: Assignment, are_bookings: bool) -> None:
    """Ask for missing times or days. A booking may last all day, but needs its dates."""
    if assigned.has_times and assigned.lacks_end:
        doubt = "classes start, but no column reads as their `end_time`"
        if times := assigned.free(Kind.TIME, Kind.MOMENT):
            assigned.ask("end_time", times, doubt)
        elif numbers := assigned.free(Kind.NUMBER):
            assigned.ask("duration", numbers, f"{doubt} or `duration`")
    is_timed = assigned.has_times or not assigned.lacks("start_time", "times")
    has_days = assigned.has_days or assigned.has_own_dates
    if is_timed != (has_days or not assigned.lacks("days", "dates", *DAYS)):
        known, field = ("times", "days") if is_timed else ("days", "start_time")
        short = assigned.free(Kind.WORDS, Kind.NUMBER, Kind.WEEKS)
        short = [column for column in short if not column.says(Hint.TITLE)]
        headed = [column for column in short if column.says(Hint.DAYS if is_timed else Hint.TIME)]
        if headed or (field, 0) in assigned.misfits or (assigned.free() and not are_bookings):
            doubt = f"there are {known}, but no column reads as `{field}`"
            assigned.ask(field, headed or short, doubt)
    _ask_about_misfits(assigned)
    is_dated = assigned.has_own_dates or assigned.patterns_give("dates")
    if are_bookings and not is_dated and assigned.lacks(*DATE_FIELDS, "weeks"):
        doubt = "bookings need dates, and no column reads as `start_date`"
        assigned.ask("start_date", assigned.free(Kind.DATE, Kind.MOMENT), doubt, without="")
    _complete_slots(assigned)


def _ask_about_misfits(assigned: Assignment) -> None:
    """Ask about columns of times or dates that cannot be read, where no other stands in."""
    clocks = ("times", "days", *DAYS) if assigned.patterns_give("end_time") else ("duration",)
    stand_ins = {"start_time": clocks, "end_time": clocks, "weeks": ("dates", "start_date")}
    stand_ins |= {"start_date": ("dates",), "end_date": ("dates",), "dates": ("start_date",)}
    for (field, slot), column in assigned.misfits.items():
        is_lacking = field in stand_ins and assigned.lacks(field, *stand_ins[field])
        if is_lacking and column in assigned.free():
            assigned.ask(field, [], slot=slot)


def _complete_slots(assigned: Assignment) -> None:
    """Ask for what a numbered meeting lacks: where `Days 1` has a `Room 1`, `Days 2` needs one."""
    numbered = {role: c for role, c in assigned.taken.items() if 0 < role[1] < FURTHER_SLOTS}
    models = {field: column for (field, _), column in reversed(numbered.items())}
    headed = {(m.field, m.slot) for c in assigned.columns if (m := assigned.names.match(c.header))}
    for slot in sorted({slot for _, slot in numbered}):
        for field, model in models.items():
            role = (field, slot)
            settled = {*assigned.taken, *assigned.questions}
            is_met = role in settled or (slot == 1 and (field, 0) in settled)
            if is_met or assigned.names.is_off(role):
                continue
            kinds = KINDS.get(field, (model.profile.kind,))
            alike = [] if role in headed or field in DAYS else assigned.free(*kinds)
            if alike or (role in assigned.misfits and field != "room_capacity"):
                assigned.ask(field, alike, f"meeting {slot} of each row has no `{field}`", slot)


def _doubt_unused_columns(assigned: Assignment, time_zone: str, known: Directory) -> None:
    """Ask about the unused columns that may change when or where a row meets."""
    slot = max([1, *(at for _, at in assigned.taken if at < FURTHER_SLOTS)]) + 1
    stems = {_stem(column) for column in assigned.of(*SLOT_FIELDS)} - {""}
    if not assigned.questions:
        assigned.ask_to_ignore(
            _other_meetings(assigned),
            "has other times than those that are read. If each row has a further meeting, name "
            f"its columns under [columns], as `days_{slot}`, `times_{slot}`, `start_time_{slot}`, "
            f"`end_time_{slot}` and `room_{slot}`",
        )
    if assigned.has_own_dates or not assigned.has("days", "times", *DAYS):
        assigned.ask_to_ignore(
            list(filter(_says_that_rows_repeat, assigned.free())),
            "says that rows repeat. Export a row for each date, or give each row its days of the "
            "week and its first and last date",
        )
    zones = (column for column in assigned.free() if column.says(Hint.TIME_ZONE))
    assigned.ask_to_ignore(
        [column for column in zones if set(column.profile.cells) != {time_zone}],
        "may put the times on another clock than the campus's. If so, export them in local time, "
        "or with offsets, as in 2025-09-12T22:00Z",
    )
    assigned.ask_to_ignore(
        [
            c
            for c in assigned.free(Kind.CODE, Kind.WORDS)
            if _holds_further_rooms(c, assigned, known)
        ],
        "has other rooms than those that are read. If they are used too, name it under [columns], "
        f"as `room_{slot}`",
    )
    assigned.ask_to_ignore(
        [column for column in assigned.free() if _stem(column) in stems],
        "is numbered like columns that are read, but is not read itself. Export a row for each "
        "meeting, or name each meeting's columns under [columns], as `days_2`, `room_2` and so on",
    )


def _other_meetings(assigned: Assignment) -> list[Column]:
    """Unused days and times that mostly differ from those in use."""
    other_days = [c for c in assigned.free(Kind.DAYS) if len(c.profile.weekdays) > 2]
    kinds = (Kind.PATTERN, Kind.TIME_RANGE, Kind.TIME) if other_days else (Kind.PATTERN,)
    others = []
    for column in assigned.free(*kinds) if assigned.has_times else ():
        starts, used = column.start_minutes, assigned.of("start_time", "times", "days", "end_time")
        same = sum((starts == each.start_minutes for each in used), starts < 0) > 0
        known = [each.values(_days_as_number) for each in assigned.of("days", "times")]
        if column.holds(Kind.PATTERN) and any(each.notna().any() for each in known):
            days = column.values(_days_as_number)
            same &= sum((days == each for each in known), days.isna()) > 0
        if same[starts.notna()].mean() < 0.5 and not is_duration(column):
            others.append(column)
    return others and others + other_days


def _days_as_number(cell: str) -> int:
    letters = next(iter(day_readings(read_patterns(cell)[0].days).values()), "")
    return sum(2 ** DAYS.index(day) for day in letters)


def _says_that_rows_repeat(column: Column) -> bool:
    if column.says(Hint.REPEATS):
        return not all(map(_ONCE.fullmatch, column.profile.cells))
    return not column.says(Hint.TITLE) and column.profile.share_where(_REPEATS.fullmatch) > 0.5


def _holds_further_rooms(column: Column, assigned: Assignment, known: Directory) -> bool:
    """Whether an unused column holds rooms, and not just another spelling of each row's own."""
    if not assigned.has("room") or column.says(*Hint.about_a_room()):
        return False
    if not column.says(Hint.COURSE) and _names_other_rooms(column, assigned, known):
        return True
    is_headed = column.says(Hint.ROOM) or LAB_WORD.fullmatch(column.header)
    if not (is_headed and column.holds(Kind.CODE)):
        return False
    rooms = [each.raw for each in assigned.of("building", "room")]
    filled, own = column.cells[column.cells != ""].astype(str), assigned.of("room")[0].cells
    is_another = filled.isin(own) & (filled != own[filled.index].astype(str))
    varies = filled.groupby(rooms, observed=True).transform("nunique") > 1
    return bool((is_another | varies).mean() > 0.5)


def _names_other_rooms(column: Column, assigned: Assignment, known: Directory) -> bool:
    """Whether a column mostly holds rooms of the campus or of other rows, as `Moved To` may."""

    @cache
    def key(name: str) -> str:
        room = known.room(name)
        return match_key(room.room_id if room else name)

    filled = column.cells[column.cells != ""].head(_SAMPLED_CELLS)
    parts = [each.cells for f in ("building", "room") for each in assigned.of(f)[:1]]
    own = zip(*(each[filled.index].tolist() for each in parts), strict=True)
    listed = zip(*(each.head(_MAX_CLASSES).tolist() for each in parts), strict=True)
    rooms = {key(" ".join(row)) for row in set(listed)} | known.by_name.keys()
    others = sum(
        key(cell) in rooms and key(cell) != key(" ".join(row))
        for cell, row in zip(filled.tolist(), own, strict=True)
    )
    return 2 * others > len(filled)


def _stem(column: Column) -> str:
    """A header without its number; empty if it has none."""
    words = header_words(column.header)
    stem = [word for word in words if not word.isdecimal()]
    return " ".join(stem) if stem != list(words) else ""


def _doubt_shared_rooms(assigned: Assignment, content: Content) -> None:
    """Ask where classes crowd one place or a few dates, since a column was misread or missed."""
    room, dates = assigned.taken.get(("room", 0)), assigned.taken.get(("dates", 0))
    named, are_sections = assigned.names.named, content == Content.SECTIONS
    if are_sections and dates and dates.holds(Kind.DATE) and assigned.has("days", *DAYS):
        days = assigned.day_numbers(dates).dropna()
        is_one_week = 0 < days.quantile(0.9) - days.min() < _MAX_DAYS_OF_FIRST_DATES
        if is_one_week and len(days) >= _MIN_FIRST_DATES and ("dates", 0) not in named:
            doubt = f"{quoted(dates.header)} may hold each class's only date, or the first of many"
            assigned.ask("dates", [dates], doubt, without="if classes meet every week")
    if not (room and assigned.has_times) or assigned.questions:
        return
    slot = assigned.of("campus", "building", "room", *_SLOT)
    rows = _codes([*slot, *assigned.of(*_WHO)])
    rows = rows[~where(room.cells, lambda cell: not cell or is_nowhere(cell))]
    rows = rows[rows[room.at] % (len(rows) // _MAX_CLASSES + 1) == 0]  # whole rooms, as a sample
    classes = rows.drop_duplicates()[list({column.at for column in slot})]
    if not room.holds(*_NUMBERED) and ("room", 0) not in named:
        sizes = classes.value_counts()
        if sizes[sizes > 2].sum() > max(_MIN_CLASSES / 2, _MAX_CROWDED * len(classes)):
            doubt = f"{quoted(room.header)} has many classes at once, so it may hold buildings"
            assigned.ask("room", [room, *assigned.free(Kind.CODE, Kind.COUNT)], doubt, without="")
            return
    shared = _sharing(classes) if are_sections and len(classes) >= _MIN_CLASSES else 0
    if shared > _MAX_SHARING:
        parting = filter(_may_part_classes, assigned.free())
        assigned.ask_to_ignore(
            [column for column in parting if _sharing(classes.join(_codes([column]))) < shared / 2],
            f"tells apart the {shared:.0%} of classes that share their room and time with another. "
            "If it holds terms, weeks or buildings, name it under [columns], as `term`, `weeks` or "
            "`building`",
        )


def _may_part_classes(column: Column) -> bool:
    """Whether a column may hold terms, weeks or buildings: it has few values, and no sizes."""
    if column.says(Hint.PEOPLE, Hint.SEATS, Hint.NOT_A_MEETING):
        return False
    is_an_amount = column.holds(Kind.NUMBER) and not column.holds(Kind.TERM)
    is_headed = column.says(Hint.TERM, Hint.WEEKS, Hint.BUILDING)
    most = len(column.raw) / _MIN_ROWS_A_VALUE
    if is_an_amount and not is_headed:
        most = 0 if column.says(Hint.NOT_ENROLLED) else min(most, 4)
    return column.raw.nunique() <= most


def _codes(columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame({column.at: column.raw.cat.codes for column in columns})


def _sharing(slots: pd.DataFrame) -> float:
    """The share of rows that are like another."""
    return float(slots.duplicated(keep=False).mean())


def _compare_with_earlier(assigned: Assignment) -> None:
    """Ask where a column that placed or sized earlier files' classes would no longer do so."""
    choices, by_header = assigned.choices, {c.header: c for c in assigned.columns}
    for key in choices.earlier:
        role = role_of(key)
        if not role or role in assigned.names.named or role in assigned.questions:
            continue
        now = assigned.taken.get(role)
        was = by_header.get(choices.differs(key, now.header if now else ""))
        if not (was and was.profile.cells and role[0] in (*SLOT_FIELDS, "enrollment", "term")):
            continue
        if not now and was in assigned.free() and fits(role[0], was):
            assigned.taken[role] = was
        else:
            doubt = f"in earlier files with this header, {quoted(was.header)} was `{key}`"
            assigned.ask(role[0], [was, now] if now else [was], doubt, role[1], may_recall=False)
    choices.chosen |= {
        setting_of(role): "" for role, own in assigned.names.named.items() if not own
    }
    choices.chosen |= {
        setting_of(role): c.header for role, c in assigned.taken.items() if c.profile.cells
    }
