"""However exports are damaged, no class of the last good one gets too little air."""

import datetime as dt
from contextlib import suppress
from random import Random

import pytest

from occupancy.campus.clock import format_clock
from occupancy.errors import BadInput
from occupancy.forecast.snapshot import answer_room
from tests.occupancy.forecast.one_room import moment
from tests.training.inputs.importing.campus import is_short

COLUMNS = [
    "term",
    "subject",
    "course_number",
    "section",
    "status",
    "days",
    "start_time",
    "end_time",
    "building",
    "room",
    "enrollment",
]
SLOTS = [
    {
        "building": building,
        "room": room,
        "days": days,
        "start_time": format_clock(start),
        "end_time": format_clock(start + 50),
    }
    for building in ("SCI", "HUM")
    for room in ("10", "101", "102")
    for days in ("MWF", "TR")
    for start in range(8 * 60, 18 * 60, 90)
]
ROOMS = "building,room,room_capacity\n" + "".join(
    f"{b},{r},250\n" for b in ("SCI", "HUM") for r in (10, 101, 102)
)


def good_export(random):
    """Rows as registrars have them: some cross-listed, and some sections with two meetings."""
    rows = []
    for number, slot in enumerate(random.sample(SLOTS, 45)):
        course = {"term": "2025-fall", "course_number": 100 + number, "section": 1, "status": "A"}
        if rows and random.random() < 0.15:
            rows.append(rows[-1] | slot)
            continue
        for subject in random.sample(["BIO", "CHE", "ART"], random.choice([1, 1, 1, 2])):
            people = random.choice([3, 9, 25, 82, 110])
            rows.append(course | slot | {"subject": subject, "enrollment": people})
    return rows


def changed(rows, random):
    """The next good export, and the slots that its moves and cancellations free."""
    rows, taken = [dict(row) for row in rows if row["status"] == "A"], set(map(slot_of, rows))
    moved, cancelled = (slot_of(row) for row in random.sample(rows, 2))
    target = random.choice(
        [slot for slot in SLOTS if slot_of(slot) not in taken and slot_of(slot)[1:] != moved[1:]]
    )
    for row in rows:
        if slot_of(row) == cancelled:
            row["status"] = "Cancelled"
        elif slot_of(row) == moved:
            row.update(target)
    return rows, {moved, cancelled}


def damaged(rows, columns, random):
    kind = random.choice(["lose", "lower", "cut", "blank"])
    hit = [random.random() < random.choice([0.05, 0.15, 0.5]) for _ in rows]
    changes = {
        "lower": lambda row: {"enrollment": int(row["enrollment"] * random.random())},
        "blank": lambda row: {random.choice(["building", "room", "days", "enrollment"]): ""},
    }
    if kind == "cut":
        text = as_text(rows, columns)
        return text[: random.randrange(len(text) // 2, len(text))]
    if kind == "lose":
        return as_text([row for row, is_hit in zip(rows, hit, strict=True) if not is_hit], columns)
    pairs = zip(rows, hit, strict=True)
    return as_text([row | changes[kind](row) if is_hit else row for row, is_hit in pairs], columns)


def as_text(rows, columns):
    lines = [columns, *([str(row[name]) for name in columns] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def slot_of(row):
    return f"{row['building']}-{row['room']}", row["days"], row["start_time"], row["end_time"]


def forecasts(known, slot):
    """At the first and last minute of each of its meetings in the week of 22 September."""
    room_id, days, start, end = slot
    for day in (f"09-{22 + 'MTWRF'.index(letter)}" for letter in days):
        for at in (moment(f"{day}T{start}"), moment(f"{day}T{end}") - 60):
            yield answer_room(known.planner.directory.room(room_id), at, known).period.forecast


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_damaged_exports_leaves_a_class_short(empty, seed):
    random = Random(seed)
    columns, good = random.sample(COLUMNS, len(COLUMNS)), good_export(random)
    days = (str(dt.date(2025, 9, 12) + dt.timedelta(n)) for n in range(99))
    imported = [(as_text(good, columns), next(days))]
    empty.load(imported[0][0], ROOMS, imported[0][1])
    is_whole = True
    for _ in range(8):
        step, freed = random.choice(["damaged", "damaged", "good", "old"]), set()
        if step == "good":
            good, freed = changed(good, random)
        text = as_text(good, columns) if step == "good" else damaged(good, columns, random)
        if step == "old":
            text, as_of = random.choice(imported)
            as_of = random.choice([as_of, None])
        else:
            imported.append((text, as_of := next(days)))
        with suppress(BadInput):
            empty.load(text, as_of=as_of)
        is_whole &= step == "good"

        known, people = empty.snapshot(), {}
        for row in (row for row in good if row["status"] == "A"):
            people[slot_of(row)] = people.get(slot_of(row), 0) + row["enrollment"]
        for slot, enrolled in people.items():
            assert not any(is_short(each, enrolled) for each in forecasts(known, slot)), slot
        for slot in freed if is_whole else ():
            assert {each.basis for each in forecasts(known, slot)} == {"vacant"}, slot
