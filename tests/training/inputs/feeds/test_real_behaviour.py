"""Calendars and their servers as they really behave."""

import asyncio
import time
from email.utils import formatdate

import pytest

from tests.training.inputs.feeds.campus import NOW, Campus, at, calendar, event, feed, vevent
from tests.training.inputs.feeds.servers import answering, reservation
from training.inputs.feeds.sync import Syncer

LONG_LIVED = "complete = true\nmax_age_hours = 999"
BOOKED = event(1, "SCI 101", at(0, 19))


@pytest.mark.parametrize(
    ("limit", "vacant_days"),
    [
        ("Date limit 2025-10-13 - 2025-10-26", 7),
        ("Date limit 13.10.2025 - 02.11.2025", 14),
        ("Datumgräns 2025-10-13 - 2025-10-20", 1),
        ("Date limit 1/1/2025 - 11/12/2025", 24),
        ("Date limit 2025-08-01 - 2025-08-31", 0),
        ("Date limit 2025-10-27 - 2025-12-31", 0),
        ("Date limit 2025-10-13 - 2025-99-99", 0),
        ("Date limit 2025-08-25 - 2030-09-15", 31),
        ("Week 42: 2025-10-13 \N{EN DASH} 2025-10-26.", 7),
        ("Date limit 2025-10-13 - 2025-\r\n 10-26", 7),
        ("Date limit -", 31),
        ("Exported - 2025-10-01", 31),
    ],
)
def test_a_calendar_vouches_only_as_far_as_it_is_published(tmp_path, server, limit, vacant_days):
    server.body, server.headers = calendar(f"X-WR-CALDESC:{limit}", BOOKED), {"ETag": '"v1"'}
    server.fault = lambda r: r.send(b"", 304) if r.headers["If-None-Match"] else server.answer(r)
    campus = Campus(tmp_path, feed(server.url, more=LONG_LIVED))
    assert bool(campus.sync().notes) == (vacant_days < 31)
    assert campus.sync(0.1).summary == "not modified"
    edge = [campus.people("SCI-101", at(day, 23))[0] for day in (vacant_days - 1, vacant_days)]
    assert edge[1] == "fallback"
    assert edge[0] == "vacant" or not vacant_days
    assert campus.people("SCI-101", at(0, 19)) == ("booking", 200)


def test_a_booking_that_vanishes_as_the_address_changes_was_not_deleted(tmp_path, server):
    server.body = calendar(BOOKED, event(2, "SCI 101", at(9, 23)))
    campus = Campus(tmp_path, feed(server.url))
    campus.sync()
    server.body = calendar(BOOKED)
    campus.set(feed(f"{server.url}?other"))
    assert campus.sync(1).held == 1


def test_a_booking_that_falls_beyond_the_limit_was_not_deleted(tmp_path, server):
    server.body = calendar(BOOKED, event(2, "SCI 101", at(9, 23)))
    campus = Campus(tmp_path, feed(server.url, more=LONG_LIVED))
    campus.sync()
    server.body = calendar("X-WR-CALDESC:Date limit 2025-10-13 - 2025-10-26", BOOKED)
    assert campus.sync(1).held == 1


@pytest.mark.parametrize("every_minutes", [5, 29, 50])
def test_a_server_that_says_not_modified_to_everything_is_read_whole_hourly(
    tmp_path, server, every_minutes
):
    server.body, server.headers = calendar(BOOKED), {"ETag": '"v1"'}
    server.fault = lambda r: r.send(b"", 304) if r.headers["If-None-Match"] else server.answer(r)
    campus = Campus(tmp_path, feed(server.url))
    campus.sync()
    server.body = calendar(BOOKED, event(2, "SCI 102", at(0, 19)))
    for _ in range(60 // every_minutes):
        campus.sync(every_minutes / 60)
    assert campus.people("SCI-102", at(0, 19)) == ("booking", 40)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(tmp_path, server, as_date):
    asked = []

    def throttle_once(request):
        asked.append(time.monotonic())
        request.date_time_string = lambda: formatdate(10**9, usegmt=True)
        pause = formatdate(10**9 + 1, usegmt=True) if as_date else "1"
        (server.answer if asked[1:] else answering(status=429, Retry_After=pause))(request)

    server.body, server.fault = calendar(BOOKED), throttle_once
    assert not Campus(tmp_path, feed(server.url)).sync().has_failed
    assert asked[1] - asked[0] >= 1


def test_a_long_pause_is_kept_over_later_rounds(tmp_path, server):
    server.body, server.faults = calendar(BOOKED), [answering(status=503, Retry_After="900")]
    campus, outcomes, now = Campus(tmp_path, feed(server.url)), [], [NOW.timestamp()]
    syncer = Syncer(campus.store, outcomes.append, False, lambda: now[0])

    async def every_five_minutes():
        for _ in range(4):
            await syncer.once()
            yield len(server.requests)
            now[0] += 300

    async def requests():
        return [each async for each in every_five_minutes()]

    assert asyncio.run(requests()) == [1, 1, 1, 2]
    assert "a pause of 900 s" in outcomes[0].summary


def test_exchange_online_gets_an_agent_like_a_browsers_and_another_can_be_set(tmp_path, server):
    def as_exchange(request):
        agent = request.headers["User-Agent"]
        is_browser = agent.startswith("Mozilla/5.0 (") and "Chrome/" in agent
        (server.answer if is_browser else answering(status=302, Location="/errorfe.aspx"))(request)

    server.body, server.fault = calendar(BOOKED), as_exchange
    campus = Campus(tmp_path, feed(server.url))
    assert not campus.sync().has_failed
    campus.set(feed(server.url, more='user_agent = "Facilities/1"'))
    assert campus.sync().has_failed
    agents = [request.headers["User-Agent"] for request in server.requests]
    assert (agents[0].split()[-1], agents[1]) == ("Roomcast", "Facilities/1")


def zone(name, standard, daylight=None):
    def part(kind, month, before, after):
        rule = f"RRULE:FREQ=YEARLY;BYDAY={month}"
        offsets = f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"
        return f"BEGIN:{kind}", "DTSTART:16010101T020000", *offsets, rule, f"END:{kind}"

    winter = part("STANDARD", "1SU;BYMONTH=11", daylight or standard, standard)
    summer = part("DAYLIGHT", "2SU;BYMONTH=3", standard, daylight) if daylight else ()
    return "\r\n".join(["BEGIN:VTIMEZONE", f"TZID:{name}", *winter, *summer, "END:VTIMEZONE"])


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(
    ("own_zone", "start", "hours"),
    [
        (zone("EST", "-0500", "-0400"), "TZID=EST:20251021T020000", [2]),
        (zone("EST", "-0500", "-0400"), 'TZID="EST":20251021T020000', [2]),
        (zone("", "+0000", "+0000"), "TZID=:20251021T060000", [2]),
        (zone("", "-0500", "-0400"), 'TZID="":20251021T020000', [2]),
        (zone("America/New_York", "-0600", "-0600"), "TZID=America/New_York:20251021T020000", [2]),
        ("CALSCALE:GREGORIAN", "TZID=EST:20251021T020000", [2, 3]),  # either may be meant
        (zone("EST5EDT", "-0500"), "TZID=EST5EDT:20251021T020000", [2, 3]),
        (zone("CET", "+0100"), "TZID=CET:20251021T090000", [4]),
    ],
    ids=range(8),
)
def test_a_calendars_own_zone_is_read(tmp_path, server, own_zone, start, hours, repeats):
    lines = "UID:1", "LOCATION:SCI 101", f"DTSTART;{start}", "DURATION:PT1H"
    server.body = calendar(own_zone, vevent(*lines, *["RRULE:FREQ=DAILY"] * repeats))
    campus = Campus(tmp_path, feed(server.url))
    assert campus.sync().notes == ()
    assert [hour for hour in range(6) if campus.people("SCI-101", at(1, hour, 30))[1]] == hours


@pytest.mark.parametrize(
    ("kind", "people"),
    [
        ("Non-Academic Event", 40),
        ("Class Reunion", 40),
        ("Academic Advising", 40),
        ("Finals Party", 40),
        ("Test Prep Workshop", 40),
        ("Lecture", 40),
        ("Academic Course", 4),
        ("Section - Lab", 4),
        ("Final Exam", 4),
        ("Make-up Exam", 4),
    ],
)
def test_sign_ups_are_the_size_only_of_a_class_or_an_exam(tmp_path, live, kind, people):
    sizes = {"event_type_name": kind, "registered_count": 4}
    live.reservations = [reservation(1, "SCI 102", at(0, 23), **sizes)]
    campus = Campus(tmp_path, feed(live.url, "25live"))
    campus.sync()
    assert campus.people("SCI-102", at(0, 23)) == ("booking", people)


def in_new_york(name, *clocks):
    return f"{name};TZID=America/New_York:" + ",".join(f"20251021T{each}00" for each in clocks)


def session(place, start, end, *lines):
    times = in_new_york("DTSTART", start), in_new_york("DTEND", end)
    return vevent("UID:1", f"LOCATION:{place}", *times, *lines)


@pytest.mark.parametrize(("gone", "kept"), [("1400", 18), ("1800", 14)])
@pytest.mark.parametrize("is_an_exdate", [True, False])
def test_a_cancelled_session_takes_no_other_that_is_the_zones_offset_away(
    tmp_path, server, gone, kept, is_an_exdate
):
    lines = [in_new_york("RDATE", "1800"), *[in_new_york("EXDATE", gone)] * is_an_exdate]
    cancelled = session(
        "SCI 101", gone, gone, in_new_york("RECURRENCE-ID", gone), "STATUS:CANCELLED"
    )
    series = [session("SCI 101", "1400", "1450", *lines), *[cancelled] * (not is_an_exdate)]
    server.body = calendar(*series)
    campus = Campus(tmp_path, feed(server.url, more=LONG_LIVED))
    campus.sync()
    found = [campus.people("SCI-101", at(1, hour, 20))[0] for hour in (kept, int(gone[:2]))]
    assert found == ["booking", "vacant"]


@pytest.mark.parametrize("has_series", [True, False])
@pytest.mark.parametrize("other", ["STATUS:CONFIRMED", "STATUS:CANCELLED"])
def test_an_event_in_two_rooms_is_changed_in_each_by_itself(tmp_path, server, has_series, other):
    changes = in_new_york("RECURRENCE-ID", "1800")
    events = [session("SCI 102", "1800", "2300", changes, "SEQUENCE:1")]
    events.append(session("SCI 101", "1800", "2300", changes, "SEQUENCE:2", other))
    for place in ("SCI 101", "SCI 102") * has_series:
        events.append(session(place, "1800", "2000", "RRULE:FREQ=WEEKLY"))
    server.body = calendar(*events)
    campus = Campus(tmp_path, feed(server.url, more=LONG_LIVED))
    campus.sync()
    assert campus.people("SCI-102", at(1, 22)) == ("booking", 40)
    assert (campus.people("SCI-101", at(1, 19))[0] == "booking") == ("CONFIRMED" in other)


def test_an_event_that_drops_out_overnight_keeps_its_air(tmp_path, server):
    later = event(3, "SCI 101", at(5, 19))
    server.body = calendar(
        later, event(2, "SCI 102", at(0, 18), 18 * 60), event(4, "SCI 102", at(4, 9))
    )
    campus = Campus(tmp_path, feed(server.url))
    campus.sync(15)
    server.body = calendar(later, event(4, "SCI 102", at(4, 9)))
    assert campus.sync(2).held == 1
