"""A real campus's export, spoilt in each way, leaves no class short, and the next one mends it."""

import datetime as dt
import shutil

import pytest

from occupancy.bookings.holds import holds_by_source
from tests import campuses
from tests.faults import exports
from tests.faults.exports import as_file, short_classes
from tests.shared_data import shared
from tests.training.inputs.importing.campus import Campus

MONDAY = dt.date(2024, 9, 16)
SETTINGS = """\
timezone = "America/New_York"
timetable_complete = true
terms.2024-fall = { start = 2024-08-26, end = 2024-12-06 }
"""


@pytest.fixture(scope="module")
def rows():
    return [row | {"status": "Active"} for row in campuses.rows(shared("data/sections/uconn.csv"))]


@pytest.fixture(scope="module")
def imported(rows, tmp_path_factory):
    campus = Campus(tmp_path_factory.mktemp("uconn"))
    campus.write("campus.toml", SETTINGS)
    campus.load(as_file(rows), "", "2024-09-09")
    return campus


@pytest.mark.parametrize(
    "nights",
    [
        *([each] for each in exports.WHOLESALE),
        [exports.a_room_renumbered],
        [exports.a_few_broken, exports.those_few_lost],
        [exports.three_at_once, exports.times_shifted],
    ],
    ids=lambda nights: "-".join(each.__name__ for each in nights),
)
def test_no_class_is_short_and_a_whole_export_leaves_no_trace(rows, imported, tmp_path, nights):
    campus = Campus(tmp_path)
    shutil.copytree(imported.folder, tmp_path, dirs_exist_ok=True)
    for day, spoilt in enumerate(nights, 10):
        result = campus.load(as_file(spoilt(rows)), as_of=f"2024-09-{day}")
        assert result.needs_an_operator == (nights[0] is not exports.a_few_broken)
    assert not short_classes(rows, campus.snapshot(), MONDAY)[:3]

    assert not campus.load(as_file(rows), as_of="2024-09-14").needs_an_operator
    now, before = campus.timetable, imported.timetable
    assert holds_by_source(now) == holds_by_source(before)
    assert now.rooms == before.rooms
    assert now.sources["2024-fall"].meetings == before.sources["2024-fall"].meetings
