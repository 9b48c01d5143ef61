"""A real campus's export, spoilt in each way, leaves no class short, and the next one mends it."""

import datetime as dt
import math
import shutil

import pytest

from occupancy.bookings.holds import holds_by_source
from occupancy.names import slug
from tests import campuses
from tests.faults import exports
from tests.faults.exports import as_file, short_classes
from tests.service.console.reading import rows_of
from tests.service.in_process import in_process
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


def test_the_consoles_figures_are_the_apis(imported):
    def is_near(shown, found):
        """The API rounds to a tenth, and a page to a whole."""
        return abs(int(shown.split()[0].replace(",", "")) - found["outdoor_air_cfm"]) < 0.6

    with in_process(imported.store.folder, "2024-09-10T10:00-04:00") as api:
        rooms = {each["room_id"]: each for each in api.get("/v1/rooms/forecast").json()["rooms"]}
        pages = (api.get(f"/rooms?page={n + 1}") for n in range(math.ceil(len(rooms) / 60)))
        lines = [row for page in pages for row in rows_of(page, "Rooms through the day") if row[1:]]
        assert sorted(row[0] for row in lines if is_near(row[2], rooms[row[0]])) == sorted(rooms)
        for name, _, _, at_full_air, air, *_ in rows_of(api.get("/zones"), "Buildings"):
            total = api.get(f"/v1/buildings/{slug(name)}/forecast").json()
            assert (is_near(air, total), int(at_full_air)) == (True, total["rooms_at_full_air"])
        for room_id in sorted(rooms)[::12]:
            periods = api.get(f"/v1/rooms/{room_id}/schedule").json()["periods"]
            for row in rows_of(api.get(f"/rooms/{room_id}"), "Every answer of the day"):
                period = [each for each in periods if each["start"][11:16] <= row[0][:5]][-1]
                assert (is_near(row[5], period), int(row[4])) == (True, period["design_headcount"])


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
