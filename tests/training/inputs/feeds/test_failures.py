"""A feed that fails changes nothing, and ages."""

import gzip

import pytest

from tests.running import certificate
from tests.training.inputs.feeds.campus import NOW, Campus, at, calendar, event, feed
from tests.training.inputs.feeds.servers import (
    PASSWORD,
    SIGN_IN_PAGE,
    Server,
    answering,
    reservation,
)
from training.inputs.feeds import client
from training.inputs.feeds.kinds import feed_of

SECRET = "private-4f9a1c77d2"
FAULTS = {
    "no body": lambda _: answering(),
    "sign-in page": lambda _: answering(SIGN_IN_PAGE),
    "no events": lambda s: answering(calendar() if s.body else b'{"space_reservations": {}}'),
    "half, as if whole": lambda s: s.send_half,
    "broken off": lambda s: s.break_off,
    "hang": lambda s: s.hang,
    "trickle": lambda s: s.trickle,
    "500": lambda _: answering(status=500),
    "401": lambda _: answering(status=401),
    "unasked 304": lambda _: answering(status=304),
    "other JSON": lambda _: answering(b'{"results": {"error": "expired"}}'),
    "redirect loop": lambda s: answering(status=302, Location=s.url),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", ["25live", "icalendar"])
def test_no_booked_room_loses_air_and_fallback_begins_at_max_age(
    tmp_path, live, server, kind, fault
):
    live.reservations = [reservation(n, "SCI 102", at(n, 12), expected_count=40) for n in range(9)]
    server.body = calendar(*(event(n, "SCI 102", at(n, 12)) for n in range(9)))
    own = live if kind == "25live" else server
    settings = "complete = true\nmax_age_hours = 18"
    campus = Campus(tmp_path, feed(own.url, kind, more=settings))
    assert not campus.sync().has_failed
    if fault in ("hang", "trickle"):
        campus.set(feed(own.url, kind, more=f"{settings}\ntimeout_seconds = 0.15"))
    before = campus.timetable

    own.fault = FAULTS[fault](own)
    outcome = campus.sync(after_hours=1, force=True)
    assert outcome.has_failed
    assert "unexpected" not in outcome.summary
    assert campus.timetable == before
    assert campus.people("SCI-102", at(0, 12)) == ("booking", 40)
    assert campus.people("SCI-102", at(1, 1, 59)) == ("vacant", 0)
    assert campus.people("SCI-102", at(1, 2)) == ("fallback", 40)


def test_a_well_formed_reply_with_half_the_bookings_holds_them_and_ages(tmp_path, live):
    live.reservations = [reservation(n, "SCI 102", at(0, 9 + n), 30) for n in range(10)]
    campus = Campus(tmp_path, feed(live.url, "25live"))
    campus.sync()
    live.reservations[5:] = [reservation(20, "SCI 101", at(0, 20), expected_count=150)]
    assert campus.sync(after_hours=0.5).held == 5
    assert campus.forecast("SCI-102", at(0, 18)).warnings == ("class_size_unknown", "withdrawn")
    assert campus.people("SCI-101", at(0, 20)) == ("booking", 150)
    assert campus.people("SCI-102", at(1, 7, 59))[0] == "vacant"
    assert campus.people("SCI-102", at(1, 8)) == ("fallback", 40)


def test_an_expired_account_that_answers_with_no_events_never_loads(tmp_path, live):
    live.reservations, live.is_expired = [reservation(1, "SCI 101", at(0, 12))], True
    campus = Campus(tmp_path, feed(live.url, "25live"))
    assert "account expires" in campus.sync().summary
    assert campus.forecast("SCI-101", NOW).warnings[0] == "source_not_loaded"


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([event(1, "SCI 101", at(-60, 9))], "no longer kept up"),
        ([event(1, "", at(1, 9))], "set `room`"),
        ([event(1, "Boathouse", at(1, 9))], "none of its bookings names a room"),
    ],
)
def test_a_calendar_that_books_no_room_never_loads(tmp_path, server, events, message):
    server.body = calendar(*events)
    campus = Campus(tmp_path, feed(server.url))
    assert message in campus.sync().summary
    assert campus.timetable.sources == {}


def test_one_rooms_calendar_may_have_a_quiet_month(tmp_path, server):
    server.body = calendar(event(1, "", at(-60, 9)))
    campus = Campus(tmp_path, feed(server.url, more='complete = true\nroom = "COM 251"'))
    assert not campus.sync().has_failed
    assert campus.people("COM-251", at(0, 23)) == ("vacant", 0)
    assert campus.people("SCI-101", at(0, 23)) == ("fallback", 200)


def test_a_passing_failure_is_tried_again_and_a_refusal_is_not(tmp_path, server):
    server.body = calendar(event(1, "SCI 101", at(1, 9)))
    campus = Campus(tmp_path, feed(server.url))
    server.faults = [answering(status=503), server.break_off]
    assert not campus.sync().has_failed
    server.fault = answering(status=403)
    assert "403 Forbidden" in campus.sync().summary
    assert len(server.requests) == 4


def test_a_hanging_feed_holds_up_no_other(tmp_path, server):
    server.body = calendar(event(1, "SCI 101", at(1, 9)))
    with Server() as slow:
        campus = Campus(tmp_path, feed(slow.url, name="slow") + feed(server.url))

        def wait_until_the_other_is_stored(request):
            while not (campus.outcomes or slow.closing.wait(0.02)):
                pass
            request.send(b"", 404)

        slow.fault = wait_until_the_other_is_stored
        campus.sync()
    assert [(each.name, each.has_failed) for each in campus.outcomes] == [
        ("events", False),
        ("slow", True),
    ]
    assert "404" in campus.outcomes[1].summary


@pytest.mark.parametrize(
    "fault",
    [answering(b" " * 2001), answering(gzip.compress(b" " * 2001), Content_Encoding="gzip")],
)
def test_a_reply_past_the_limit_is_refused(tmp_path, server, monkeypatch, fault):
    monkeypatch.setattr(client, "MAX_BYTES", 2000)
    server.fault = fault
    assert "its reply is over" in Campus(tmp_path, feed(server.url)).sync().summary


def test_a_password_follows_a_redirect_only_on_its_own_host(tmp_path, live, server):
    campus = Campus(tmp_path, feed(live.url, "25live", more=""))
    live.faults = [
        answering(status=307, Location="/elsewhere"),
        answering(status=302, Location=f"{server.url}/sign-in"),
    ]
    server.body = SIGN_IN_PAGE
    assert "sign-in page" in campus.sync().summary
    assert all(request.headers["Authorization"] for request in live.requests)
    assert [request.headers["Authorization"] for request in server.requests] == [None]


def test_a_secret_address_reaches_no_other_host_message_or_file(tmp_path, server, monkeypatch):
    monkeypatch.setenv("FEED_URL", f"{server.url}/{SECRET}/basic.ics")
    campus = Campus(tmp_path, '[feeds.events]\nkind = "icalendar"\nurl_env = "FEED_URL"')
    with Server(calendar(event(1, "SCI 101", at(1, 9)))) as other:
        server.faults = [
            answering(status=302, Location=f"{other.url}/sso?next=%2F{SECRET}%2Fbasic.ics"),
            answering(SECRET.encode()),
            answering(SECRET.encode(), 404),
            answering(status=302, Location=f"{other.url}/moved.ics"),
        ]
        outcomes = [campus.sync() for _ in range(4)]
    assert [each.has_failed for each in outcomes] == [True, True, True, False]
    assert SECRET not in repr([(each.path, each.headers.items()) for each in other.requests])
    assert SECRET not in repr(outcomes) + campus.stored_text()


def test_https_needs_a_trusted_certificate_and_is_never_left(tmp_path, server, monkeypatch):
    files = certificate(tmp_path)
    with Server(calendar(event(1, "SCI 101", at(1, 9))), files) as secure:
        campus = Campus(tmp_path, feed(secure.url.replace("https", "webcal")))
        assert "SSL_CERT_FILE" in campus.sync().summary
        monkeypatch.setenv("SSL_CERT_FILE", str(files[0]))
        monkeypatch.setattr(client, "trusted", client.trusted.__wrapped__)
        assert not campus.sync().has_failed
        secure.fault = answering(status=301, Location=server.url)
        assert "unencrypted" in campus.sync().summary
    assert server.requests == []


def test_a_password_is_not_sent_in_the_clear(tmp_path):
    settings = Campus(tmp_path, feed("http://example.edu/run", "25live")).timetable.campus
    with pytest.raises(client.FeedError, match="unencrypted") as refusal:
        feed_of(settings.feeds["events"]).address()
    assert PASSWORD not in str(refusal.value)
