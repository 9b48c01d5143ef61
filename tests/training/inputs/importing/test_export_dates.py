"""An export's date, and what its age does to the answers."""

import datetime as dt

import pytest

from occupancy.errors import BadInput
from tests.training.inputs.importing.campus import CLASSES, VACANT, sections
from training.inputs.importing.importer import Inputs, store_import


def exported(campus):
    return campus.timetable.sources["2025-fall"].exported


def test_a_file_that_is_imported_again_keeps_its_first_date(campus, capsys):
    campus.load(sections(*CLASSES), as_of=None)
    assert "exported 2025-09-08 (when this content was first seen)" in capsys.readouterr().out
    assert campus.people("SCI-101", "09-15T09:20") == (83, "enrollment")
    assert campus.people("SCI-101", "10-28T15:00") == (200, "timetable_stale")


@pytest.mark.parametrize("is_claimed_new", [False, True])
def test_an_export_is_never_newer_than_its_file(empty, is_claimed_new):
    today = dt.datetime.now(dt.UTC).date()
    path = empty.write("old.csv", sections(*CLASSES), days_old=50)
    store_import(Inputs([path], as_of=today if is_claimed_new else None), empty.store)
    assert (today - exported(empty)).days == 50


def test_an_older_export_is_refused_unless_forced(campus):
    before = campus.timetable
    with pytest.raises(BadInput, match=r"from 2025-09-01 \(--as-of\).*--force"):
        campus.load(sections(*CLASSES[1:]), as_of="09-01")
    assert campus.timetable == before
    campus.load(sections(*CLASSES[1:]), as_of="09-01", force=True)
    assert exported(campus) == dt.date(2025, 9, 1)


def test_an_old_file_that_comes_back_without_a_date_is_refused(campus):
    campus.load(sections(*CLASSES).replace(",82", ",90"), as_of="09-12")
    with pytest.raises(BadInput, match="first seen"):
        campus.load(sections(*CLASSES), as_of=None)


def test_an_unchanged_import_stores_no_new_version(campus):
    campus.load(sections(*CLASSES))
    version = campus.store.timetables.served()
    campus.load(sections(*CLASSES))
    assert campus.store.timetables.served() == version


def test_a_stale_export_makes_fallback_of_its_classes_too(empty):
    empty.load(sections(*CLASSES), as_of="08-25")
    assert empty.people("SCI-101", "11-17T09:20") == (200, "timetable_stale")


@pytest.mark.parametrize(
    ("complete", "as_of", "expected"),
    [
        ("true", "12-20", VACANT),
        ("true", "09-08", (200, "timetable_stale")),
        ('["HUM"]', "12-20", (200, "timetable_incomplete")),
    ],
)
def test_a_closed_day_needs_a_complete_building_and_a_fresh_export(
    empty, complete, as_of, expected
):
    empty.set("closed = [[2025-12-22, 2026-01-02]]", complete=complete)
    empty.load(sections(*CLASSES), as_of=as_of)
    assert empty.people("SCI-101", "12-24T10:00") == expected


@pytest.mark.parametrize("closed", ["2025-10-13, 2026-10-14", "2025-12-22, 2027-01-02"])
def test_a_closed_range_with_a_mistyped_year_is_refused(campus, closed):
    campus.set(f"closed = [[{closed}]]")
    with pytest.raises(BadInput, match="looks mistyped"):
        campus.load(sections(*CLASSES))


@pytest.mark.parametrize(
    "settings",
    [
        {"top": "closed = [[2025-12-24, 2026-02-01]]"},
        {"tables": '[periods]\nb = { start = 2025-12-24, end=2026-02-01, sources=["2025-fall"]}'},
    ],
)
def test_a_break_does_not_erase_a_loaded_term_that_has_no_dates(empty, settings):
    empty.set(**settings)
    spring = [row.replace("2025-fall", "2026-spring") for row in CLASSES]
    empty.load(sections(*CLASSES, *spring), as_of="12-30")
    assert empty.people("SCI-101", "12-31T09:20") == VACANT
    assert empty.people("SCI-101", "2026-01-12T09:20") == (200, "outside_term")
