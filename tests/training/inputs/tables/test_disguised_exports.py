"""An export with columns renamed, reordered and padded gives its meetings or a question."""

import datetime as dt
import itertools
import random

import pytest

from tests.training.inputs.tables.reading import meetings_in, meetings_of, records_of, saved
from training.inputs.tables.questions import Unanswered

SURNAMES = ["Placeholder", "Withheld", "Unnamed", "Anonymous", "Nobody"]
NAME_FORMS = ["{}, Zed", "Zed {}", "Z. {}", "Dr {}", "{}@example.edu", "{}, Z.\nUnnamed, Y."]
NAME_HEADERS = ["Faculty", "Instructor", "Dept", "School", "Name", "Type", "Hall", "Campus", "Who"]
JUNK = {
    "Credits": lambda rng: rng.choice(["3", "4", "1-6"]),
    "Waitlist": lambda rng: rng.randrange(5),
    "Fee": lambda rng: f"{rng.random() * 90:.2f}",
    "Honors": lambda rng: rng.choice("YN"),
    "Title": lambda rng: rng.choice(["Rocks and Stars", "Words", "Topics in Physics 2"]),
    "Last Updated": lambda rng: dt.date(2024, 7, rng.randrange(1, 29)),
    "Notes": lambda rng: rng.choice(["", "Meets, at times, on Monday.\nBring boots, a hat."]),
    "Blank": lambda rng: "",
}


def export(layout):
    """Columns of 36 sections in six rooms, two of which share each number."""
    rng = random.Random(0)
    rooms = itertools.product(["SCI", "ART"], ["101", "215", "330"])
    slots = itertools.product(rooms, ["MWF", "TR"], [9, 13, 16])
    rows = []
    for n, ((building, room), days, hour) in enumerate(slots):
        start, end = f"{hour}:00", f"{hour + 1}:15"
        first, last = rng.choice([("2024-08-26", "2024-12-06"), ("2024-10-14", "2024-12-06")])
        row = {"Term": "Fall 2024", "Subject": rng.choice(["BIO", "GEOL"]), "Course": 100 + 7 * n}
        row |= {"Enrolled": rng.randrange(5, 40), "Max Enrl": rng.choice([40, 45])}
        when = {"Start Time": start, "End Time": end, "Start Date": first, "End Date": last}
        place = {"Building": building, "Room": room}
        if layout == "columns":
            row |= {"Days": days} | when | place
        elif layout == "marks":
            names = zip("MTWRF", ["Mon", "Tue", "Wed", "Thu", "Fri"], strict=True)
            row |= {name: "NY"[day in days] for day, name in names} | when | place
        else:
            row |= {"Days1": f"{days} {start}-{end}", "Room1": f"{building} {room}"}
            row |= {"Days2": f"Sa {start}-{end}" * (n < 3), "Room2": "GYM 1" * (n < 3)}
            row |= {"Dates": f"{first} - {last}"}
        rows.append(row)
    return [[name, *(row[name] for row in rows)] for name in rows[0]]


def disguised(columns, rng):
    rows = len(columns[0]) - 1
    columns = [list(column) for column in columns]
    for name in rng.sample(sorted(JUNK), rng.randrange(4)):
        columns.append([name, *(JUNK[name](rng) for _ in range(rows))])
    for name in rng.sample(NAME_HEADERS, rng.randrange(1, 3)):
        form = rng.choice(NAME_FORMS)
        columns.append([name, *(form.format(rng.choice(SURNAMES)) for _ in range(rows))])
    share = rng.choice([0.05, 0.15, 0.4])
    for letters, column in zip(itertools.product("xyzq", repeat=3), columns, strict=False):
        if rng.random() < share:
            column[0] = "Q" + "".join(letters)
        column[0] = rng.choice([str, str.upper, str.lower, " {} ".format])(column[0])
        column[1:] = map(rng.choice(["{}", " {}", "{}  "]).format, column[1:])
    rng.shuffle(columns)
    return list(zip(*columns, strict=True))


@pytest.mark.parametrize("layout", ["columns", "marks", "numbered"])
def test_a_disguised_export_gives_the_same_meetings_or_a_question(tmp_path, layout):
    columns = export(layout)
    expected = meetings_of(saved(tmp_path, zip(*columns, strict=True)))
    assert len(expected) == 36 + 3 * (layout == "numbered")
    unaided = []

    for seed in range(30):
        path = saved(tmp_path, disguised(columns, random.Random(seed)))
        try:
            records = records_of(path)
            kept = f"{records.meetings.to_csv()} {records.rooms} {records.report}"
            assert meetings_in(records) == expected
            unaided.append(seed)
        except Unanswered as questions:
            kept = str(questions)
        assert not [name for name in SURNAMES if name.lower() in kept.lower()]
    assert len(unaided) >= 5  # or asking about everything would pass
