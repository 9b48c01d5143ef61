from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.sensors.readings import Series
from service.state.snapshot_updates import under_present_ids, with_readings

ROOMS = {f"B-{n}": Room(f"B-{n}", "B", n, 30) for n in ("5", "6", "56")}
CAMPUS = CampusSettings(combined_rooms={"B-56": ["B-5", "B-6"]})


def rooms_reached(room_id):
    high = Series.of(room_id, "co2_ppm", [100], [2000])
    return set(with_readings({}, [high], (), Timetable(CAMPUS, ROOMS).directory, now=100))


def test_a_sensor_in_a_combined_room_reaches_its_parts_and_one_in_a_part_the_whole():
    assert rooms_reached("B-56") == {"B-5", "B-6", "B-56"}
    assert rooms_reached("B-5") == {"B-5", "B-56"}


def test_fresh_readings_follow_a_renamed_room_and_reach_its_whole():
    held = with_readings(
        {}, [Series.of("OLD-5", "headcount", [9], [70])], (), Timetable().directory, 9
    )
    renamed = Timetable(CAMPUS, ROOMS, former_ids={"OLD-5": "B-5"})
    readings = [held["OLD-5"][0]._replace(room_id="B-5")]
    assert under_present_ids(held, renamed.directory) == {"B-5": readings, "B-56": readings}
