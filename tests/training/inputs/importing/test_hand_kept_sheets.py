"""Bookings as people keep them by hand: no row that names a room is lost without a word."""

import datetime as dt

import openpyxl
import pytest

from occupancy.errors import BadInput
from tests.training.inputs.importing.campus import CLASSES, Campus, sections
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.tables.questions import Unanswered

HEADER = "Organization,Room,Date,Start,End,Attendees,Status"
CHESS = "Chess club,SCI 101,2025-09-09,19:00,21:00,4,"


@pytest.fixture
def campus(tmp_path):
    campus = Campus(tmp_path)
    campus.load(sections(*CLASSES))
    return campus


@pytest.mark.parametrize("status", ["", "Cancelled"])
def test_a_row_with_its_own_room_takes_no_size_or_status_from_above(campus, status):
    campus.load(events=f"{HEADER}\n{CHESS}{status}\nCareers,SCI 102,2025-09-10,19:00,21:00,,")
    assert campus.people("SCI-102", "09-10T19:30") == (60, "class_size_unknown")


def test_a_report_by_room_may_name_each_room_once(campus):
    rows = [CHESS, "Choir,,2025-09-10,19:00,21:00,50,", "Film,SCI 102,2025-09-10,19:00,21:00,9,"]
    campus.load(events="\n".join([HEADER, *rows]))
    assert campus.people("SCI-101", "09-10T19:30") == (50, "booking")


@pytest.mark.parametrize("header", ["New room", "Moved to", "Rain location"])
def test_a_column_of_other_known_rooms_is_asked_about(campus, header):
    with pytest.raises(Unanswered, match="has other rooms"):
        campus.load(events=f"{HEADER},{header}\n{CHESS},HUM 1\n{CHESS.replace('-09,', '-10,')},")


def test_a_second_table_with_its_columns_in_another_order_is_refused(campus):
    first = [CHESS.replace("-09,", f"-{day},") for day in range(10, 30)]
    second = ["Room,Organization,Date,Start,End,Attendees,Status"]
    second.append("SCI 102,Choir,2025-09-10,19:00,21:00,50,")
    with pytest.raises(BadInput, match="row 22: a second table begins"):
        campus.load(events="\n".join([HEADER, *first, *second]))


def test_a_hidden_sheet_is_read_if_it_has_rooms_and_times(campus, tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        book.active: [HEADER, CHESS],
        book.create_sheet("Clubs"): [HEADER, "Choir,SCI 102,2025-09-10,19:00,21:00,50,"],
        book.create_sheet("Choices"): ["Room,Seats", "SCI 101,120", "SCI 102,60"],
    }
    for sheet, rows in sheets.items():
        sheet.sheet_state = "visible" if sheet is book.active else "hidden"
        for row in rows:
            sheet.append(row.split(","))
    book.save(file := tmp_path / "events.xlsx")
    store_import(Inputs(bookings=[str(file)], as_of=dt.date(2025, 9, 8)), campus.store)
    assert campus.people("SCI-102", "09-10T19:30") == (50, "booking")
