"""Each public data set is fitted by the command and answered by the service."""

import datetime as dt
import math

import pytest

from occupancy.model.informal import hour_cell
from occupancy.names import slug
from occupancy.storage.store import Store
from tests import campuses
from tests.running import serving
from tests.shared_data import shared

STRANGERS = [
    {"room_capacity": seats, "model": model, **more}
    for seats in (1, 35, 5000)
    for model in (None, "suny")
    for more in ({}, {"acad_group": "Alchemy", "building": "Tower", "campus": "Moon"})
]


def answers(store, classes):
    with serving(store) as client:
        response = client.post("/v1/predict/batch", json={"classes": classes})
    found = response.raise_for_status().json()["results"]
    assert all(each["valid"] and math.isfinite(each["outdoor_air_cfm"]) for each in found)
    assert all(each["design_headcount"] >= each["upper_headcount"] >= 1 for each in found)
    return found


@pytest.mark.parametrize("name", ["uvm", "uconn", "psu_colleges"])
def test_a_section_file_fits_serves_and_covers_unseen_meetings(name, tmp_path):
    campuses.fitted([campuses.sections(name)], tmp_path)
    own = [row | {"enrollment": None} for row in campuses.rows(campuses.sections(name))[-500:]]
    answers(tmp_path, [*own, *(row | {"model": "rit"} for row in own), *STRANGERS])
    scores = Store(tmp_path).models.manifest(1)["scores"]["backtest"]["overall"]
    assert scores["Roomcast"]["cover"] >= 0.94
    assert scores["Roomcast"]["pinball"] < scores["published regression"]["pinball"]


def test_room_averages_alone_answer_at_least_the_seats(tmp_path):
    campuses.fitted(["--rooms", shared("data/rooms/uconn_rooms.csv")], tmp_path)
    for asked, found in zip(STRANGERS, answers(tmp_path, STRANGERS), strict=True):
        assert asked["model"] or found["upper_headcount"] >= asked["room_capacity"]


def test_unsw_counts_alone_teach_attendance(tmp_path):
    campuses.fitted(["--counts", shared("data/counts/unsw.csv")], tmp_path)
    last = campuses.rows(shared("data/counts/unsw.csv"))[-1]
    asked = {key: last[key] for key in ("date", "start_time", "building", "room", "enrollment")}
    assert answers(tmp_path, [asked])[0]["basis"] == "attendance"
    assert (
        Store(tmp_path).models.manifest(1)["scores"]["shadow"]["overall"]["Roomcast"]["cover"]
        >= 0.94
    )


def test_two_weeks_of_ucd_counts_are_too_few_so_enrolment_stays(tmp_path):
    campuses.fitted(["--counts", shared("data/counts/ucd.csv")], tmp_path)
    last = campuses.rows(shared("data/counts/ucd.csv"))[-1]
    asked = {key: last[key] for key in ("date", "start_time", "building", "room")}
    assert answers(tmp_path, [asked | {"enrollment": 50}, *STRANGERS])[0]["upper_headcount"] == 51


def test_informal_use_learned_from_robods_earlier_days_covers_its_later_ones(tmp_path):
    header, *lines = shared("data/counts/robod.csv").read_text().splitlines(True)
    days = sorted({line[:10] for line in lines})
    cut = days[len(days) * 2 // 3]
    (tmp_path / "earlier.csv").write_text(header + "".join(x for x in lines if x < cut))
    (tmp_path / "campus.toml").write_text('timezone = "Asia/Singapore"')
    files = ["--counts", tmp_path / "earlier.csv", "--campus", tmp_path / "campus.toml"]
    campuses.fitted(files, tmp_path / "store")
    informal, covered = Store(tmp_path / "store").model(1).informal, []
    for row in campuses.rows(shared("data/counts/robod.csv")):
        if row["timestamp"] >= cut:
            clock = dt.datetime.fromisoformat(row["timestamp"])
            hours = informal.rooms[slug(row["building"], row["room"])]
            default = (0, 4 if 7 <= clock.hour < 22 else 0)  # a tenth of 40 seats in open hours
            _, upper = hours.get(hour_cell(clock.weekday(), clock.hour), default)
            covered.append(int(row["headcount"]) <= upper)
    assert sum(covered) / len(covered) >= 0.94
