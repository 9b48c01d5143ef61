"""`import`, `sources` and `rooms rename` as commands, under a running service."""

from tests import campuses
from tests.campuses import SMALL_SECTIONS
from tests.running import run, serving, until

MONDAY = "/v1/rooms/SCI-101/forecast?at=2025-09-15T09:20"


def test_a_campus_runs_on_imports_alone(tmp_path):
    store = ["--store", tmp_path / "store"]
    assert run("import", *campuses.small(tmp_path), *store).returncode == 0
    with serving(tmp_path / "store") as client:
        assert client.get(MONDAY).json()["upper_headcount"] == 40

        without_biology = SMALL_SECTIONS.replace(SMALL_SECTIONS.splitlines(True)[1], "")
        done = run("import", *campuses.small(tmp_path, without_biology), *store)
        assert done.returncode == 0
        assert "0 added, 0 moved, 0 cancelled, 1 held" in done.stdout
        assert "laboratory (1): SCI-LAB1" in done.stdout
        assert until(lambda: "withdrawn" in client.get(MONDAY).json()["warnings"])
        assert "BIO 101, Mon Wed Fri 09:00-09:50, 39 people" in run("sources", *store).stdout

        assert run("sources", "accept", *store).returncode == 0
        assert until(lambda: client.get(MONDAY).json()["basis"] == "vacant")

        assert run("rooms", "rename", "SCI-101", "SCI-100", *store).returncode == 0
        assert until(lambda: client.get(MONDAY).json()["room_id"] == "SCI-100")

        assert run("sources", "drop", "2025-fall", *store).returncode == 0
        assert until(lambda: "term_not_loaded" in client.get(MONDAY).json()["warnings"])


def test_a_wrong_name_or_an_empty_store_exits_2(store, tmp_path):
    for arguments, words in [
        (["sources", "drop", "2031-fall", "--store", store], "The store has: 2025-fall"),
        (["sources", "drop", "--store", store], "Name the source"),
        (["sources", "--store", tmp_path / "none"], "holds no timetable"),
        (["import", "--store", tmp_path / "none"], "Name a file"),
        (["import", "--bookings", "exams=absent.csv", "--store", tmp_path / "none"], "absent.csv"),
    ]:
        done = run(*arguments)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "none").exists()
