"""Each rule of deploy/alerts.yaml fires on its trouble, and none on an ordinary day."""

import pytest
import yaml

from tests.alerts import RULES, alerts_fired

SAMPLES = 2 * 24 * 12
"""Two days, five minutes apart."""
DAY = 86_400
TERM = '{source="2025-fall",kind="term"}'
SHORTFALLS = 'roomcast_shortfalls_total{above="design_headcount"}'


def ending_in(value, before=0):
    return [before] * (SAMPLES - 24) + [value] * 24


ORDINARY = {
    'up{job="roomcast"}': ending_in(1, 1),
    "roomcast_ready": ending_in(1, 1),
    "roomcast_rooms": ending_in(200, 200),
    "roomcast_rooms_in_doubt": ending_in(55, 40),
    "roomcast_model_age_seconds": ending_in(90 * DAY, 90 * DAY),
    f"roomcast_source_held_bookings{TERM}": ending_in(52, 52),
    f"roomcast_source_over_budget{TERM}": ending_in(0),
    f"roomcast_source_age_seconds{TERM}": ending_in(8 * DAY, DAY),
    f"roomcast_source_fresh_seconds{TERM}": ending_in(7 * DAY, 14 * DAY),
    'roomcast_counter_doubted{room_id="A",reason="unproven"}': ending_in(1, 1),
    'roomcast_sensor_clock_seconds{room_id="A"}': ending_in(90, 90),
    "roomcast_counts_total": list(range(0, 10 * SAMPLES, 10)),
    SHORTFALLS: ending_in(20),
}
TROUBLES = [
    ("RoomcastDown", 'up{job="roomcast"}', ending_in(0, 1)),
    ("RoomcastSourceFailing", 'roomcast_source_failing{source="database"}', ending_in(1)),
    ("RoomcastBudgetBroken", f"roomcast_source_over_budget{TERM}", ending_in(1)),
    ("RoomcastSourceGoingStale", f"roomcast_source_fresh_seconds{TERM}", ending_in(DAY, 9 * DAY)),
    ("RoomcastSourceGoingStale", 'roomcast_source_fresh_seconds{source="new"}', ending_in(0)),
    ("RoomcastFullAirJumped", "roomcast_rooms_in_doubt", ending_in(70, 40)),
    ("RoomcastCounterDoubted", 'roomcast_counter_doubted{reason="low"}', ending_in(1)),
    ("RoomcastCo2Stuck", 'roomcast_co2_stuck{room_id="A"}', ending_in(1)),
    ("RoomcastSensorClockWrong", 'roomcast_sensor_clock_seconds{room_id="A"}', ending_in(-3600)),
    ("RoomcastPublisherDown", 'roomcast_publisher_up{protocol="mqtt"}', ending_in(0, 1)),
    ("RoomcastPublisherBehind", 'roomcast_publisher_backlog{protocol="mqtt"}', ending_in(9)),
    ("RoomcastShortOfAir", SHORTFALLS, ending_in(200)),
]


def test_an_ordinary_day_with_holds_and_an_old_model_fires_nothing(tmp_path):
    assert alerts_fired(ORDINARY, 5, tmp_path) == set()


@pytest.mark.parametrize(("alert", "name", "values"), TROUBLES, ids=[each[0] for each in TROUBLES])
def test_a_trouble_fires_its_own_alert_alone(tmp_path, alert, name, values):
    assert alerts_fired(ORDINARY | {name: values}, 5, tmp_path) == {alert}


def test_every_rule_has_a_trouble():
    (group,) = yaml.safe_load(RULES.read_text())["groups"]
    assert {rule["alert"] for rule in group["rules"]} == {each[0] for each in TROUBLES}
