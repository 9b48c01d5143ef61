"""Readings from files are stored, listed and deleted by command."""

import pytest
from typer.testing import CliRunner

from roomcast import app

READINGS = """\
room_id,at,headcount,co2_ppm,motion
SCI-101,2025-09-08T09:25:00-04:00,31,900,
SCI-101,2025-09-09T12:00:00-04:00,0,,1
"""
MEETINGS = """\
date,start_time,end_time,building,room,enrollment,headcount
2025-09-09,13:00,14:15,SCI,102,14,12
2025-09-11,13:00,14:15,SCI,102,14,9
"""


@pytest.fixture
def command(store, tmp_path):
    def command(*arguments, counts="", status=0):
        if counts:
            (tmp_path / "counts.csv").write_text(counts)
            arguments = (*arguments, "--counts", tmp_path / "counts.csv")
        done = CliRunner().invoke(app, [*map(str, arguments), "--store", str(store)])
        assert done.exit_code == status, done.output
        return done.output

    return command


def test_imported_readings_are_listed_as_a_file_that_imports_the_same(command):
    assert "Stored 4 readings." in command("import", counts=READINGS)
    assert command("counts", "list", "sci 101") == READINGS
    assert "Stored 0 readings; 4 more were there already" in command("import", counts=READINGS)
    assert command("counts", "list").count("SCI-101") == 3


def test_deleting_takes_the_days_and_the_kind_named(command):
    command("import", counts=READINGS)
    narrowed = ("--kind", "headcount", "--to", "2025-09-08")
    assert "Deleted 1 " in command("counts", "delete", "SCI-101", *narrowed)
    assert command("counts", "list", "SCI-101") == READINGS.replace(",31,", ",,")
    assert "--from" in command("counts", "delete", "SCI-101", "--from", "9/8/25", status=2)
    assert "Did you mean" in command("counts", "delete", "SCI-1O1", status=2)


def test_counted_meetings_are_stored_and_a_later_fit_learns_from_all(command):
    command("import", counts=READINGS)
    assert "Stored 2 counted meetings" in command("import", counts=MEETINGS)
    assert "3 counted classes" in command("fit")
    assert "Deleted 1 " in command("counts", "delete", "SCI-102", "--from", "2025-09-10")
    assert "2 counted classes" in command("fit")


def test_a_refused_import_stores_no_reading(command, tmp_path):
    (tmp_path / "other.csv").write_text("Timestamp,Count\n2025-09-08 09:00,5\n")
    command("import", "--counts", f"NO-1={tmp_path / 'other.csv'}", counts=READINGS, status=2)
    assert "no such readings" in command("counts", "list")


def test_readings_follow_a_renamed_room(command):
    command("import", counts=READINGS)
    command("rooms", "rename", "SCI-101", "SCI-111")
    assert command("counts", "list", "SCI-111") == READINGS.replace("SCI-101", "SCI-111")


def test_a_lost_database_stops_counts_and_audits_but_not_the_timetable(command, store, tmp_path):
    command("import", counts=READINGS)
    (store / "roomcast.db").unlink()
    for refused in (["audit"], ["counts", "list"], ["database", "check"]):
        assert "start-afresh" in command(*refused, status=2)
    command("import", counts=READINGS, status=2)
    assert "without the stored readings" in command("fit")
    command("database", "start-afresh")
    assert "Readings: 0." in command("database", "check")
