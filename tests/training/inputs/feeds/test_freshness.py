"""A feed that is synced for months stays fresh, and stores only what changes."""

import asyncio
from dataclasses import replace

import pytest

from occupancy.storage.store import KEPT_TIMETABLES
from tests.training.inputs.feeds.campus import Campus, at, calendar, event, feed
from tests.training.inputs.feeds.servers import reservation
from tests.training.inputs.feeds.year import fallback_share_of_a_year
from training.inputs.feeds.sync import Syncer


def test_an_unchanged_feed_stays_fresh_and_reaches_further_without_a_new_version(tmp_path, live):
    live.reservations = [reservation(n, "SCI 101", at(n, 9)) for n in (0, 1, 12)]
    campus = Campus(tmp_path, feed(live.url, "25live"))
    campus.sync()
    versions = campus.store.timetables.numbers()
    for _ in range(5):
        assert campus.sync(20).summary.endswith("unchanged")
    assert campus.store.timetables.numbers() == versions
    assert campus.people("SCI-101", at(5, 3)) == ("vacant", 0)
    assert campus.timetable.sources["events"].days == (at(-1, 0).date(), at(34, 0).date())


@pytest.mark.parametrize("damage", ["older timetable", "lost file", "damaged file"])
def test_only_the_version_that_was_checked_is_fresh(tmp_path, live, damage):
    campus = Campus(tmp_path, feed(live.url, "25live"))
    for number in (1, 2):
        live.reservations.append(reservation(number, "SCI 101", at(9, 8 + number)))
        campus.sync(1)
    campus.sync(48)
    if damage == "older timetable":
        campus.store.serve_timetable(campus.store.timetable(campus.store.timetables.served() - 1))
    elif damage == "lost file":
        (campus.store.folder / "feeds.json").unlink()
    else:
        (campus.store.folder / "feeds.json").write_text('{"events": {"synced": 99999999')
    assert campus.people("SCI-101", at(2, 23)) == ("fallback", 200)
    campus.sync()
    assert campus.people("SCI-101", at(2, 23)) == ("vacant", 0)


def test_old_versions_are_pruned(tmp_path, live):
    campus = Campus(tmp_path, feed(live.url, "25live"))
    for number in range(KEPT_TIMETABLES + 2):
        live.reservations.append(reservation(number, "SCI 101", at(number, 12)))
        campus.sync()
    assert len(campus.store.timetables.numbers()) == KEPT_TIMETABLES


@pytest.mark.parametrize(
    ("given", "asked", "value"),
    [
        ("ETag", "If-None-Match", '"v1"'),
        ("Last_Modified", "If-Modified-Since", "Mon, 06 Jan 2020 09:00:00 GMT"),
    ],
)
def test_requests_are_conditional_until_the_day_or_the_settings_change(
    tmp_path, server, given, asked, value
):
    server.body = calendar(event(1, "SCI 101", at(0, 20)), event(2, "Great Hall", at(0, 20)))
    server.headers = {given: value}
    server.fault = lambda r: r.send(b"", 304) if r.headers[asked] == value else server.answer(r)
    settings = feed(server.url, more="complete = true\nmax_age_hours = 2")
    campus = Campus(tmp_path, settings)
    campus.sync(15.5)
    assert [campus.sync(0.1).summary for _ in range(2)] == ["not modified"] * 2
    assert campus.people("SCI-101", at(1, 1, 40)) == ("vacant", 0)

    campus.set(settings + '[room_aliases]\nSCI-102 = ["Great Hall"]')
    campus.sync()
    assert campus.people("SCI-102", at(0, 20)) == ("booking", 40)
    campus.sync(0.4)
    conditional = [bool(request.headers[asked]) for request in server.requests]
    assert conditional == [False, True, True, False, False]


def test_a_change_in_the_second_of_the_reply_is_not_taken_for_the_last(tmp_path, server):
    body = calendar(event(1, "SCI 101", at(0, 20)))
    server.fault = lambda r: r.send(body, Last_Modified=r.date_time_string(2**32))
    campus = Campus(tmp_path, feed(server.url))
    campus.sync(), campus.sync()
    assert server.requests[1].headers["If-Modified-Since"] is None


def test_a_year_on_a_complete_feed_alone_is_seldom_in_doubt(tmp_path):
    assert 0 < fallback_share_of_a_year(tmp_path, every_days=15, buildings=1) < 0.05


def test_a_running_sync_waits_for_its_first_feed(tmp_path, server):
    campus = Campus(tmp_path)
    server.body = calendar(event(1, "SCI 101", at(0, 19)))

    async def configure_a_feed_meanwhile():
        outcomes = asyncio.Queue()
        syncer = Syncer(campus.store, outcomes.put_nowait, False, campus.now.timestamp)
        running = asyncio.create_task(syncer.every(0.01))
        assert "waiting" in (await asyncio.wait_for(outcomes.get(), 30)).summary
        campus.set(feed(server.url))
        assert not (await asyncio.wait_for(outcomes.get(), 30)).has_failed
        running.cancel()

    asyncio.run(configure_a_feed_meanwhile())
    assert campus.people("SCI-101", at(0, 19)) == ("booking", 200)


def test_a_room_with_a_new_alias_is_not_vacant_until_the_next_sync(tmp_path, server):
    campus = Campus(tmp_path, feed(server.url))
    server.body = calendar(event(1, "SCI 101", at(0, 19)), event(2, "The Annex", at(0, 19)))
    campus.sync()
    campus.set(feed(server.url) + '[room_aliases]\nSCI-102 = ["The Annex"]')
    assert campus.forecast("SCI-102", at(0, 19)).warnings[0] == "source_not_loaded"
    assert campus.people("SCI-101", at(0, 22)) == ("vacant", 0)
    campus.sync(1)
    assert campus.people("SCI-102", at(0, 19)) == ("booking", 40)
    assert campus.people("SCI-102", at(0, 22)) == ("vacant", 0)


def test_a_new_room_is_not_vacant_until_the_next_sync_of_an_unchanged_feed(tmp_path, server):
    campus = Campus(tmp_path, feed(server.url))
    server.body = calendar(event(1, "SCI 101", at(0, 19)), event(2, "SCI 310", at(1, 9)))
    campus.sync()
    new = replace(campus.timetable.rooms["SCI-102"], room_id="SCI-310", room="310")
    campus.change(lambda stored: replace(stored, rooms=stored.rooms | {"SCI-310": new}))
    assert campus.people("SCI-310", at(0, 22)) == ("fallback", 40)
    campus.sync(1)
    assert campus.people("SCI-310", at(0, 22)) == ("vacant", 0)
