"""However a file is damaged, its placed, elsewhere and doubted rows add up to those given."""

import datetime as dt
import random

import pytest

from tests.training.inputs.importing.campus import HEADER, Campus
from training.inputs.importing.importer import Inputs, read_import

ROWS = 60
PLACES = ["SCI,101", "SCI,102", "HUM,1"] * 6 + ["ONLINE,", ",", "SCI,", "SCI,1O2", "Grange,Loft"]
JUNK = ["", "#REF!", "??", "TBA", "25:61", "Cancelled", "0", "a,b"]


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    campus = Campus(tmp_path_factory.mktemp("accounting"))
    campus.load()
    return campus


def damaged(row, rng):
    cells, at = row.split(","), rng.randrange(2, row.count(",") + 1)
    how = rng.choice(["cut", "lose", "spoil"])
    rest = [] if how == "cut" else [rng.choice(JUNK)] * (how == "spoil") + cells[at + 1 :]
    return ",".join(cells[:at] + rest)


def read(campus, name, lines, are_bookings):
    """The file's report, and the import."""
    path = campus.write(name, "\n".join(lines) + "\n")
    given = {"bookings": [str(path)]} if are_bookings else {"files": [path]}
    result = read_import(Inputs(**given, as_of=dt.date(2025, 9, 8)), campus.timetable)
    (report,) = result.records.report.files
    return report, result.updates[0].source


def accounted(report):
    return report.placed + sum(report.elsewhere.values()) + sum(report.doubted.values())


@pytest.mark.parametrize("are_bookings", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_rows_of_a_table_add_up(campus, seed, are_bookings):
    rng = random.Random(seed)
    rows = [
        f"2025-10-{1 + n % 28:02},Talk {n},10:{n:02},13:00,{rng.choice(PLACES)},9"
        if are_bookings
        else f"2025-fall,BIO,{100 + n},1,M,10:{n:02},13:00,{rng.choice(PLACES)},9"
        for n in range(ROWS)
    ]
    for at in rng.sample(range(ROWS), 2):
        rows[at] = damaged(rows[at], rng)
    header = "date,title,start,end,building,room,size" if are_bookings else HEADER
    report, source = read(campus, "table.csv", [header, *rows], are_bookings)
    assert accounted(report) == report.rows == ROWS
    assert len(list(source.entries())) == report.placed
    assert source.doubts or not report.doubted


@pytest.mark.parametrize("seed", range(12))
def test_the_events_of_a_calendar_add_up(campus, seed):
    rng, lines = random.Random(seed), []
    for n in range(ROWS):
        own = [f"UID:{n % 50}", f"DTSTART:20251001T10{n:02}00", "DTEND:20251001T130000"]
        own += [f"LOCATION:{rng.choice(PLACES).replace(',', ' ')}", f"SEQUENCE:{n % 3}"]
        own += rng.choice([[], [], ["STATUS:CANCELLED"], ["RRULE:FREQ=WEEKLY;COUNT=3"]])
        if rng.random() < 0.2:
            at = rng.randrange(len(own))
            own[at] = rng.choice(["", own[at][:-3], own[at].replace("T1", "X")])
        lines += ["BEGIN:VEVENT", *own, "END:VEVENT"]
    report, source = read(campus, "e.ics", ["BEGIN:VCALENDAR", *lines, "END:VCALENDAR"], True)
    assert (accounted(report), report.skipped) == (ROWS, {})
    assert len({entry.what.start.minute for entry in source.bookings}) >= report.placed > 0
