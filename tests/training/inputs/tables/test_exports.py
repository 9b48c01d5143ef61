"""Six real exports, against the meetings that were derived from them separately."""

import pytest

from tests.campuses import rows
from tests.running import run
from tests.shared_data import shared

EXPORTS = {
    "uvm": ["2025 Fall.csv", "rooms.csv"],
    "uconn": ["new_data.csv"],
    "uno": ["Fall2022.csv", "PKIRooms.csv"],
    "mdc": ["Room usage_2237-2247-2257.xlsx", "Facilities.xlsx"],
    "psu_colleges": ["CLE-GSE-201303.csv", "GP_DPT-classrooms-201304.csv"],
    "uva": ["2018_fall.csv"],
}


@pytest.mark.parametrize("campus", EXPORTS)
def test_an_export_gives_its_expected_meetings_with_no_settings(campus, tmp_path):
    sections, *rooms = (shared(f"exports/{campus}/{name}") for name in EXPORTS[campus])
    done = run(
        "check", sections, *(["--rooms", *rooms] * len(rooms)), "--out", tmp_path / "out.csv"
    )
    assert done.returncode == 0, done.stderr
    expected = rows(shared(f"exports/{campus}/expected.csv"))
    columns = sorted({name for row in expected for name in row})

    def table(meetings):
        return sorted([row.get(name, "") for name in columns] for row in meetings)

    assert table(rows(tmp_path / "out.csv")) == table(expected)
