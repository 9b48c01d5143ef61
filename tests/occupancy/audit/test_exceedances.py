import csv
import datetime as dt
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.audit.campus import audit_campus, rooms_with_high_co2
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.planner import Planner
from occupancy.model.fitted import Model
from occupancy.sensors.runs import seconds_within, stretches
from occupancy.sensors.window import Window
from occupancy.storage.database import Database
from tests.shared_data import shared
from training.inputs.report import Report
from training.inputs.sensors.counts import place_counts, read_count_files
from training.inputs.tables.memory import Memory

SDU = "data/sensors/sdu2017.csv"
CAMPUS = CampusSettings(timezone="Europe/Copenhagen")


def counted_by_hand(limit):
    """Each run of rows over the limit, straight from the file."""
    with shared(SDU).open(newline="") as file:
        rows = list(csv.DictReader(file))
    for (room, is_over), run in groupby(rows, lambda r: (r["room"], float(r["co2_ppm"]) > limit)):
        if is_over:
            run = list(run)
            start = dt.datetime.fromisoformat(run[0]["timestamp"]).replace(tzinfo=CAMPUS.zone)
            peak = max(float(row["co2_ppm"]) for row in run)
            yield f"OU44-{room.upper()}", start.timestamp(), 60 * len(run), round(peak)


@pytest.fixture(scope="module")
def sdu(tmp_path_factory):
    store = tmp_path_factory.mktemp("sdu")
    files = read_count_files([shared(SDU)], CAMPUS, Memory({}, CAMPUS.files))
    place_counts(files, None, Timetable(CAMPUS), Report()).store(store)
    return Database(store)


@pytest.mark.parametrize("limit", [600, 800, 1000, 1600])
def test_exceedances_in_real_rooms_equal_an_independent_count(sdu, limit):
    campus = CampusSettings(timezone=CAMPUS.zone, co2_above_outdoors={"classroom": limit - 400})
    rooms = [Room(f"OU44-ROOM{n}", "OU44", f"Room{n}", 84, space_type="classroom") for n in "1234"]
    planner = Planner(Timetable(campus, {room.room_id: room for room in rooms}), Model(0.95))
    year = Window.of(dt.date(2001, 1, 1), dt.date(2001, 12, 31), campus.zone)
    found = audit_campus(sdu, planner, year).co2_exceedances
    expected = sorted(counted_by_hand(limit))
    assert [(e.room_id, e.start, e.end - e.start, e.peak_ppm) for e in found] == expected
    assert set(rooms_with_high_co2(sdu, planner, year)) == {each[0] for each in expected}
    assert expected or limit == 1600


_TIMES = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 12)))


@given(_TIMES, _TIMES)
def test_overlapping_stretches_count_each_second_once(one, other):
    def as_stretches(times):
        starts, lengths = np.array(times, np.int64).reshape(-1, 2).T
        return stretches([(starts, starts + lengths)])

    seconds = [{s + n for s, length in times for n in range(length)} for times in (one, other)]
    assert seconds_within(as_stretches(one), as_stretches(other)).sum() == len(
        seconds[0] & seconds[1]
    )
