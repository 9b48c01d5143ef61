"""An ordinary term is quiet: a college's real schedule, imported on each night that it changed.

It is also imported every Sunday, changed or not.
"""

import csv
import datetime as dt
import lzma
import time
from collections import defaultdict

import pytest
import time_machine

from occupancy.campus.moments import days_from, start_of
from occupancy.storage.database import Database
from service.monitoring.state_metrics import StateMetrics
from service.notifications.notifier import Notifier
from service.settings import Settings
from service.state.live import LiveState
from tests import mail
from tests.alerts import alerts_fired
from tests.faults.exports import as_file, people_air, short_classes
from tests.shared_data import shared
from tests.training.inputs.importing.campus import Campus

TERMS = {
    "2019-fall": (dt.date(2019, 9, 5), dt.date(2019, 12, 11)),
    "2024-spring": (dt.date(2024, 2, 7), dt.date(2024, 5, 14)),
}
SCRAPES = range(4 * 60, 24 * 60 + 4 * 60, 12 * 60)
"""The minutes of each day at which the metrics are read."""


def exports_of(term):
    exports = defaultdict(list)
    with lzma.open(shared(f"data/nights/stolaf-{term}.csv.xz"), "rt") as file:
        for row in csv.DictReader(file):
            exports[dt.date.fromisoformat(row.pop("exported"))].append(row)
    return exports


def campus_in(folder, term):
    folder.mkdir()
    campus, (first, last) = Campus(folder), TERMS[term]
    settings = 'timezone = "America/Chicago"\ntimetable_complete = true\n'
    campus.write("campus.toml", f"{settings}terms.{term} = {{ start = {first}, end = {last} }}")
    return campus


def scrape(live, now):
    metrics = StateMetrics(live, now).collect()
    for sample in (sample for metric in metrics for sample in metric.samples):
        labels = ",".join(f'{name}="{value}"' for name, value in sample.labels.items())
        yield f"{sample.name}{{{labels}}}", sample.value


@pytest.fixture
def inbox():
    with mail.inbox() as messages:
        yield messages


@pytest.mark.parametrize("term", TERMS)
def test_a_real_term_needs_no_operator_and_holds_little(tmp_path, inbox, term):
    exports, campus, last = exports_of(term), campus_in(tmp_path / "each", term), TERMS[term][1]
    live = LiveState(campus.store, Database(campus.store.folder), lambda: time.time())
    rows, scrapes, notifier = None, [], Notifier(Settings(notify=inbox.address), live)
    for day in days_from(min(exports), last):
        rows = exports.get(day, rows)
        with time_machine.travel(
            dt.datetime.combine(day, dt.time(15), dt.UTC), tick=False
        ) as clock:
            if day in exports or day.weekday() == 6:
                assert not campus.load(as_file(rows), "", str(day)).needs_an_operator, day
            live.follow_store()
            live.follow_database()
            for _ in range(2 if day.weekday() == 0 else 0):
                live.write_record()
                clock.shift(600)
            notifier.work()
        zone = live.snapshot.planner.campus.zone
        scrapes += (dict(scrape(live, start_of(day, zone, minute))) for minute in SCRAPES)
        if day in exports:
            assert not short_classes(rows, live.snapshot, day)[:3], day
    series = {name: [each.get(name) for each in scrapes] for name in set().union(*scrapes)}
    assert alerts_fired(series, SCRAPES.step, tmp_path) == set()
    assert len(set(inbox.subjects)) == len(inbox) >= 13
    assert all(each.startswith("the week of") for each in inbox.subjects)

    fresh = campus_in(tmp_path / "fresh", term)
    fresh.load(as_file(rows), "", str(last))
    week = last - dt.timedelta(6), last
    excess = people_air(campus.snapshot(), *week) / people_air(fresh.snapshot(), *week) - 1
    print(f"{len(campus.timetable.sources[term].held)} held, {excess:.2%} more people-air")
    assert excess < 0.02
