"""The simulation can fail: it catches faults of release 0.2.0 when they are put back.

Each is given the one kind of mishap that shows it, so that a few histories are enough.
"""

import pytest

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.overrides import Override
from occupancy.forecast import day_plan, rules, sensed, snapshot
from occupancy.sensors import presence
from occupancy.storage.database import database
from occupancy.storage.unstored import Unstored
from occupancy.storage.versions import NewestServed, Versions
from occupancy.ventilation import room
from service.changes import overrides, readings
from service.state import live
from service.state.store_reader import StoreReader
from tests.simulation import history, mishaps
from training.inputs.importing import listings


def answering(patch, changed):
    """Have every answer made by `changed`, which is handed the rules' own function first."""
    for module in (day_plan, snapshot):
        patch.setattr(module, "answer", lambda *facts: changed(rules.answer, *facts))


def a_small_booking_lowers_a_doubtful_gap(patch):
    def changed(answer, start, end, needs, doubts, *rest):
        is_booked = any(need.kind == "booking" for need in needs)
        kept = [each for each in doubts if not (is_booked and each.cause == "not_set_up")]
        return answer(start, end, needs, kept, *rest)

    answering(patch, changed)


def a_class_is_valid_under_a_feed_that_never_synced(patch):
    def changed(answer, start, end, needs, doubts, *rest):
        is_class = any(need.kind == "class" for need in needs)
        kept = [each for each in doubts if not (is_class and each.warning == "source_not_loaded")]
        return answer(start, end, needs, kept, *rest)

    answering(patch, changed)


def doubt_makes_an_overfull_class_not_valid(patch):
    patch.setitem(rules.RULES, "unclear", rules.RULES["unclear"]._replace(may_be_valid=False))


def a_rooms_own_design_airflow_is_ignored(patch):
    patch.setattr(rules, "design_air", lambda s: room.design_air(s._replace(listed_design_cfm=0)))


def a_broken_row_runs_no_fan_at_night(patch):
    patch.setattr(listings, "at_likely_times", lambda *_: [])


def an_events_export_that_stopped_is_past(patch):
    patch.setattr(Coverage, "goes_on", lambda _, source: source.kind == "feed")


def a_room_that_no_source_named_is_vacant(patch):
    patch.setattr(Coverage, "is_named", lambda *_: True)


def the_old_timetable_is_served_as_valid(patch):
    read = StoreReader.timetable
    patch.setattr(StoreReader, "timetable", lambda self: (read(self)[0], []))


def a_reply_that_could_not_be_stored_is_forgotten(patch):
    patch.setattr(Unstored, "mark", lambda *_: None)


def a_deleted_pointer_drops_the_other_sources(patch):
    patch.setattr(NewestServed, "served", Versions.served)


def an_older_database_is_believed(patch):
    marker = database.Database._marker
    patch.setattr(
        database.Database,
        "_marker",
        lambda self, state: marker(self, state._replace(overrides_revision=0)),
    )


def a_count_is_lost_while_the_database_is_down(patch):
    patch.setattr(live.LiveState, "_hold", lambda *_: None)


def a_slow_sensor_raises_nothing(patch):
    patch.setattr(readings, "as_arrived", lambda *_: [])


def a_closure_may_take_a_month_of_term(patch):
    patch.setattr(overrides, "MAX_CLOSED_TERM_DAYS", 31)


def a_closure_sets_aside_later_bookings(patch):
    patch.setattr(Override, "knew", lambda *_: True)


FAULTS = {
    a_small_booking_lowers_a_doubtful_gap: mishaps.BuildingNotDeclared,
    a_class_is_valid_under_a_feed_that_never_synced: mishaps.FeedNeverSynced,
    doubt_makes_an_overfull_class_not_valid: mishaps.TimeToBeAnnounced,
    a_rooms_own_design_airflow_is_ignored: mishaps.SensorClockOff,
    a_broken_row_runs_no_fan_at_night: mishaps.UnreadableSize,
    an_events_export_that_stopped_is_past: mishaps.ExportsStop,
    a_room_that_no_source_named_is_vacant: mishaps.RoomThatNoSourceNames,
    the_old_timetable_is_served_as_valid: mishaps.TimetableDamaged,
    a_reply_that_could_not_be_stored_is_forgotten: mishaps.DiskFull,
    a_deleted_pointer_drops_the_other_sources: mishaps.PointerDeleted,
    an_older_database_is_believed: mishaps.OlderDatabaseRestored,
    a_count_is_lost_while_the_database_is_down: mishaps.DiskFull,
    a_slow_sensor_raises_nothing: mishaps.SensorClockOff,
    a_closure_may_take_a_month_of_term: mishaps.ClosureMistyped,
    a_closure_sets_aside_later_bookings: mishaps.SensorClockOff,
}
FIRST_SEEDS = {
    a_room_that_no_source_named_is_vacant: 4,
    a_count_is_lost_while_the_database_is_down: 10,
    a_broken_row_runs_no_fan_at_night: 12,
    an_events_export_that_stopped_is_past: 20,
}
"""Where the search begins for the faults that few histories show."""


@pytest.mark.parametrize("put_back", FAULTS, ids=lambda fault: fault.__name__)
def test_a_fault_that_is_put_back_is_caught(put_back, monkeypatch, tmp_path):
    put_back(monkeypatch)
    seeds = range(first := FIRST_SEEDS.get(put_back, 2), first + 24)
    lived = (history.run(seed, tmp_path / str(seed), [FAULTS[put_back]]) for seed in seeds)
    findings = next((each.findings for each in lived if each.findings), [])
    assert findings
    print(findings[0].splitlines()[0])


@pytest.mark.parametrize(
    ("module", "name", "value", "seed", "finding"),
    [
        (presence, "MAX_MISSED", 5, 9, "missed two classes"),
        (sensed, "COUNT_FRESH_SECONDS", 3600, 3, "is silent"),
    ],
)
def test_a_looser_rule_for_quiet_rooms_is_caught(
    module, name, value, seed, finding, monkeypatch, tmp_path
):
    monkeypatch.setattr(module, name, value)
    seeds = range(seed, 150, history.SENSED_EVERY)
    lived = (history.run(seed, tmp_path / str(seed), [mishaps.ClosureMistyped]) for seed in seeds)
    found = next((each.findings[0] for each in lived if each.findings), "")
    assert finding in found
