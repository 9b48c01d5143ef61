"""Stores and databases as releases wrote them. Never remake one: add the next beside it.

format_1 is a synthetic campus of one building, fitted with counts, after one override and one
posted count. format_2 adds an events file, a feed, a held class, a renamed room, a closed building,
CO2 and motion. format_3 adds a decision, a policy, a trial, full air, a closure's exception, named
sensors and airflow. Each answers.json holds requests, and what that release answered.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.running import run, serving

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
LABORATORY, FEED = "SCI-302/forecast?at=2025-11-12T10:00", "SCI-301/forecast?at=2027-01-03T02:00Z"
CHANGED = {
    ("format_1", LABORATORY): {"design_headcount": 24, "outdoor_air_cfm": 448.8},
    ("format_2", LABORATORY): {"design_headcount": 28, "outdoor_air_cfm": 488.8},
    ("format_2", FEED): {"warnings": ["outside_term", "class_size_unknown"]},
}
"""As CHANGELOG.md says: a laboratory gets no 30%, and an answer names every doubt."""
READINGS = {"format_1": "1", "format_2": "4,763", "format_3": "2,387"}


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)
def test_a_released_store_opens_whole_and_can_be_fitted_on(released, tmp_path):
    store = shutil.copytree(released / "store", tmp_path / "store")
    with serving(store) as client:
        for path, body, answer in json.loads((released / "answers.json").read_text()):
            found = client.request("POST" if body else "GET", path, json=body).json()
            answer |= CHANGED.get((released.name, path.removeprefix("/v1/rooms/")), {})
            had_more_for_area = released.name in ("format_1", "format_2")
            if had_more_for_area and found.get("valid") and "outdoor_air_cfm" in answer:
                less = answer["outdoor_air_cfm"] - 0.3 * found["outdoor_air_area_cfm"]
                answer["outdoor_air_cfm"] = pytest.approx(less, abs=0.15)
            assert {key: found.get(key) for key in answer} == answer
        assert client.get("/report").is_success
        assert "unavailable" not in client.log()
    done = run("fit", "--store", store)
    assert (done.returncode, "not compared" in done.stderr) == (0, False)
    assert f"Read {READINGS[released.name]} readings from the database" in done.stdout
