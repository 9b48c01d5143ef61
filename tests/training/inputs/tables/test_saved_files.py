"""Files as people save them, and files that cannot be used."""

import datetime as dt
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from tests.training.inputs.tables.files import HEADER, read, slots
from training.inputs.records import read_records
from training.inputs.tables import limits

ROWS = [
    "2024-fall,BIO,101,1,MWF,13:15,14:05,Café,10,20",
    "2024-fall,BIO,102,1,TR,09:00,10:15,Café,11,8",
]
PLAIN = "\n".join([HEADER, *ROWS, ""])
MEETINGS = ["CAFÉ-10 MWF 13:15-14:05 20", "CAFÉ-11 TR 09:00-10:15 8"]


def workbook(sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@given(
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    titles=st.sampled_from([[], ["Class Schedule", ""], ["Run on 1/2/2025, 10:00"]]),
    between=st.sampled_from([[], [""], [",,,,,,,,,"], ["BIO 102 - Botany"], [HEADER]]),
    last=st.sampled_from([[], [""], ["Total,,,,,,,,,28"]]),
    case=st.sampled_from([str, str.upper]),
)
def test_a_file_reads_the_same_however_it_was_saved(
    tmp_path_factory, separator, newline, encoding, titles, between, last, case
):
    lines = [*titles, HEADER, ROWS[0], *between, ROWS[1], *last]
    text = case(newline.join(lines).replace(",", separator))
    assert slots(read(tmp_path_factory.mktemp("saved"), text.encode(encoding))) == MEETINGS


def test_a_workbook_has_a_term_on_each_sheet_and_typed_cells(tmp_path):
    header = HEADER.split(",")[1:]
    row = ["BIO", 101, 1, "MWF", dt.time(13, 15), dt.time(14, 5), "SCI", 10, 20.0]
    sheets = {"Notes": [["Read me"]], "Fall 2023": [header, row], "Spring 2024": [header, row]}
    records = read(tmp_path, workbook(sheets), "usage.xlsx")
    assert slots(records) == ["SCI-10 MWF 13:15-14:05 20"] * 2
    assert set(records.meetings["term"]) == {"2023-fall", "2024-spring"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("<html><table><tr><td>Room</td></tr></table></html>", "is a web page"),
        (PLAIN.replace("enrollment", "bodies"), "no filled column reads as `enrollment`"),
        (PLAIN.replace("Café,10", '"Café,10'), "quotation mark"),
        (b"\x00\x01\x02\xff" * 50, "neither text nor a workbook"),
        (b"PK\x03\x04 and no more", "cannot be opened as a workbook"),
        (HEADER + ",x" * limits.MAX_COLUMNS + "\n" + ROWS[0], "columns, and the limit"),
        (PLAIN + "\n" * limits.MAX_ROWS, "rows, and the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, content)


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(BadInput, match="bytes, and the limit"):
        read_records([tmp_path / "huge.csv"], None, [], CampusSettings())


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part in range(51):
            archive.writestr(f"xl/{part}.xml", bytes(limits.MAX_BYTES // 50))
    with pytest.raises(BadInput, match="once unpacked"):
        read(tmp_path, out.getvalue(), "packed.xlsx")


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(out := io.BytesIO())
    with pytest.raises(BadInput, match="cells up to its last"):
        read(tmp_path, out.getvalue(), "far.xlsx")


def test_readings_given_as_a_plain_file_are_passed_on(tmp_path):
    text = "Timestamp,Building,Room,Count\n2025-09-18T10:30,SCI,10,7\n"
    assert read(tmp_path, text).reading_files == [tmp_path / "sections.csv"]
