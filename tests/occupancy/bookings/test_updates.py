"""What an update may not do unseen, and what an undone decision leaves."""

from dataclasses import replace

import pytest

from occupancy.bookings.deciding import decide, undecide
from occupancy.bookings.holds import freed_by
from occupancy.campus.decisions import Decision
from tests.training.inputs.importing.campus import CLASSES, HEADER, VACANT, Campus, sections
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.tables.questions import Unanswered


@pytest.fixture
def campus(tmp_path):
    return Campus(tmp_path)


def with_components(last):
    rows = [f"{row},LEC" for row in CLASSES[:-1]] + [f"{CLASSES[-1]},{last}"]
    return sections(*rows, header=f"{HEADER},component")


@pytest.mark.parametrize("later", [with_components("LEC"), sections(*CLASSES)])
def test_a_lab_that_is_relabelled_keeps_its_room_a_laboratory_until_a_person_says(campus, later):
    campus.load(with_components("LAB"))
    for day in ("09-09", "09-10"):
        before = campus.timetable
        campus.load(later, as_of=day)
        assert campus.people("HUM-1", "09-11T20:00") == (30, "laboratory")
    campus.change(decide, [Decision(("not_laboratories",), "HUM-1", "")])
    assert campus.people("HUM-1", "09-11T20:00") == VACANT
    assert [each.what for each in freed_by(campus.timetable, before)] == ["a guessed laboratory"]


def test_a_room_that_changes_zone_is_among_what_is_freed(campus):
    rooms = "building,room,room_capacity,zone\nSCI,101,200,{}\nSCI,102,60,A\nHUM,1,30,B\n"
    campus.load(sections(*CLASSES), rooms.format("A"))
    before = campus.timetable
    campus.load(rooms=rooms.format("B"))
    (freed,) = freed_by(campus.timetable, before)
    assert (freed.room_ids, freed.what, freed.state) == (
        ("SCI-101",),
        "zone A",
        "now listed with B",
    )


def test_an_undone_answer_is_asked_for_again(campus):
    header = HEADER.replace("enrollment", "alpha,beta")
    file = campus.write("fall.csv", sections(*(f"{row},1" for row in CLASSES), header=header))
    inputs, answer = Inputs([file]), Decision(("columns", "enrollment"), "beta", "")
    store_import(replace(inputs, decisions=[answer]), campus.store)
    campus.change(undecide, answer.id)
    with pytest.raises(Unanswered):
        store_import(inputs, campus.store)
