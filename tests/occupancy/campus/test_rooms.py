from hypothesis import given
from hypothesis import strategies as st

from occupancy.campus.rooms import numbered
from occupancy.names import match_key, slug

IDS = st.sets(st.text("AB-12", min_size=1, max_size=4), max_size=8)


def test_an_id_is_building_and_room_and_matches_loosely():
    assert slug("L/L CM", "115") == "L-L-CM-115"
    assert match_key("sci 010") == match_key("SCI-10") != match_key("SCI-100")


@given(st.lists(IDS, max_size=5))
def test_a_rooms_number_never_changes_and_is_never_given_again(timetables):
    numbers = {}
    for rooms in timetables:
        earlier, numbers = numbers, numbered(rooms, numbers)
        assert numbers.items() >= earlier.items()
        assert len(set(numbers.values())) == len(numbers) >= len(rooms)


def test_a_new_room_does_not_take_a_number_in_use():
    taken = numbered(["SCI-101"], {})["SCI-101"]
    assert numbered(["SCI-101"], {"GONE-1": taken})["SCI-101"] != taken
