"""What the question before a closure says of laboratories."""

from tests.service.console.reading import main_text, post
from tests.service.in_process import in_process
from tests.training.inputs.importing.campus import CLASSES, HEADER, sections

TWO_LABORATORIES = """\
building,room,room_capacity,space_type
SCI,101,200,
SCI,102,60,laboratory
HUM,1,30,laboratory
"""
WINTER = "2026-winter = { start = 2025-12-08, end = 2026-02-27 }"
OVER_THE_CHANGE_OF_TERM = {"date": "2025-12-05", "last_date": "2025-12-10"}


def question(campus, **form):
    with in_process(campus.store.folder) as api:
        return main_text(post(api, "/close", **form))


def load_a_laboratory_of_one_term(campus, term):
    rows = [
        f"{each},BIO,101,1,MWF,09:00,11:50,SCI,101,82,{'LAB' if each == term else 'LEC'}"
        for each in ("2025-fall", "2026-winter")
    ]
    campus.set(tables=WINTER)
    campus.load(sections(*rows, header=f"{HEADER},component"))


def test_a_laboratory_that_loses_air_is_named_though_another_keeps_it(empty):
    empty.set(tables='[[policies]]\nbuildings = ["HUM"]\nset_back_labs = true')
    empty.load(sections(*CLASSES), TWO_LABORATORIES)
    asked = question(empty, scope="campus", date="2025-09-09")
    assert "It lowers a laboratory's air: HUM-1 ." in asked
    assert "1 laboratory keeps its full air: SCI-102 ." in asked


def test_a_room_that_becomes_a_laboratory_during_its_closure_is_named(empty):
    load_a_laboratory_of_one_term(empty, "2026-winter")
    asked = question(empty, scope="room", room_id="SCI-101", **OVER_THE_CHANGE_OF_TERM)
    assert "It lowers a laboratory's air: SCI-101 ." in asked


def test_a_room_that_stops_being_a_laboratory_is_not_said_to_keep_its_air(empty):
    load_a_laboratory_of_one_term(empty, "2025-fall")
    asked = question(empty, scope="building", building="SCI", **OVER_THE_CHANGE_OF_TERM)
    assert "keeps its full air" not in asked
    assert "SCI-101 BIO 101 Mon 8 Dec 2025" in asked
