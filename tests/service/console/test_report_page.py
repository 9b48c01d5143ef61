"""The served report says which model it is of, and drops the figures that no longer hold."""

import shutil
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from occupancy.storage.store import Store
from tests.service.in_process import in_process

RELEASED = Path(__file__).parents[2] / "released/format_1/store"


@pytest.fixture
def api(sample_store, tmp_path):
    with in_process(shutil.copytree(sample_store, tmp_path / "s"), "2025-11-12T10:00-05:00") as api:
        yield api


def test_it_opens_with_the_version_and_what_is_delivered(api):
    page = api.get("/report").text
    parts = ("Version 1 is being served", "delivers today", "than design airflow.", "How sure")
    assert sorted(parts, key=page.index) == list(parts)


def test_after_a_rollback_no_old_multiplier_or_saving_is_shown(api):
    store = api.live.store
    timetable = store.timetable(store.timetables.served())
    campus = timetable.campus.model_copy(update={"safety_multiplier": Decimal("1.75")})
    store.serve_timetable(replace(timetable, campus=campus))
    store.models.promote(store.add_model(store.model(1), {}, {}))
    store.models.roll_back()
    api.live.follow_store()
    page = api.get("/report").text.partition("<main")[2]
    for words in ("Version 2 is newer", "multiplier is 1.75", "are left out", "How sure that is"):
        assert words in page
    for words in ("of 1.30", "by 1.30", "times 1.30", "over a term", "Air / design"):
        assert words not in page


def test_an_earlier_releases_report_loses_its_verdict_and_saving(tmp_path):
    with in_process(shutil.copytree(RELEASED, tmp_path / "store")) as api:
        page = api.get("/report").text
    assert ("An earlier release" in page, "The nine models" in page) == (True, True)
    assert ("of what" in page, "Design all day" in page) == (False, False)


def test_a_damaged_report_is_not_shown(api):
    (Store(api.live.store.folder).models.folder / "1/report.html").write_text("<script>")
    page = api.get("/report").text
    assert ("cannot be read" in page, "<script>" in page) == (True, False)
