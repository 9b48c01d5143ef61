import json
import time
from dataclasses import replace
from itertools import pairwise

import pytest

from occupancy.bookings.entry import Entry
from occupancy.bookings.holds import accept, holds_by_source
from occupancy.bookings.source import Source
from occupancy.campus.rooms import Room
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from tests.training.inputs.feeds.campus import NOW, Campus, at
from tests.training.inputs.feeds.graph import Graph, error, meeting
from tests.training.inputs.feeds.servers import PASSWORD, PERSONAL, SIGN_IN_PAGE, answering
from training.inputs.events import FeedError
from training.inputs.feeds.kinds import feed_of

NIGHT = at(0, 23)
TERM = "[terms]\n2025-fall = { start = 2025-08-25, end = 2025-12-05 }\n"
DENIED = error("ErrorAccessDenied", 403)


@pytest.fixture
def graph():
    """SCI 101 is booked each evening, SCI 102 tonight, and SCI 103 never."""
    evenings = [meeting(day, at(day, 19)) for day in range(25)]
    with Graph(
        {"SCI 101": evenings, "SCI 102": [meeting("late", NIGHT)], "SCI 103": []}
    ) as running:
        yield running


@pytest.fixture
def campus(tmp_path, graph):
    return Campus(tmp_path, graph.feed())


def with_classes(campus, graph, *room_ids):
    """A registrar's term, and a feed that is not complete."""
    campus.set(TERM + graph.feed(""))
    times = {"term": "2025-fall", "days": "TR", "start_time": 600, "end_time": 675}
    sizes = {"room_capacity": 20, "enrollment": 9, "settled": True}
    classes = (Entry(Meeting(room_id=each, **times, **sizes)) for each in room_ids)
    term = Source("2025-fall", "term", NOW.date(), tuple(classes))
    campus.change(lambda stored: replace(stored, sources={term.name: term}))


def dismiss(campus, room_id):
    holds = holds_by_source(campus.timetable)["events"]
    ids = [each.id for each in holds if each.room_ids == (room_id,)]
    campus.change(lambda stored: accept(stored, ["events"], ids))


def test_a_booking_fills_the_seats_and_an_empty_calendar_is_vacant(campus):
    assert campus.sync().summary == "26 bookings in 2 rooms, to 2025-11-19"
    assert campus.people("SCI-102", NIGHT) == ("booking", 40)
    assert campus.people("SCI-103", NIGHT) == ("vacant", 0)
    assert campus.people("SCI-101", at(20, 19, 45)) == ("booking", 200)  # the clocks have gone back
    assert campus.sync(1).summary.endswith("unchanged")


def test_only_times_and_status_are_fetched_and_no_secret_is_stored(campus, graph):
    campus.sync()
    asked = {each.query["$select"] for each in graph.requests if "calendarView" in each.path}
    assert asked == {"iCalUId,start,end,isAllDay,isCancelled,responseStatus"}
    stored = campus.stored_text()
    assert not [each for each in (PERSONAL, PASSWORD, "token-0", "sci101@") if each in stored]


@pytest.mark.parametrize(
    ("status", "people"),
    [
        ({"response": "declined"}, 0),
        ({"isCancelled": True}, 0),
        ({"response": "tentativelyAccepted", "showAs": "tentative"}, 40),
        ({"response": "notResponded"}, 40),
        ({"response": "organizer", "showAs": "free"}, 40),
        ({"responseStatus": None, "isCancelled": None}, 40),
    ],
    ids=str,
)
def test_only_a_declined_or_cancelled_booking_frees_its_room(campus, graph, status, people):
    campus.sync()
    graph.calendars["SCI 102"] = [meeting("late", NIGHT, **status)]
    assert campus.sync(1).held == 0
    assert campus.people("SCI-102", NIGHT)[1] == people


def test_a_meeting_that_one_room_declines_keeps_the_room_that_accepts(campus, graph):
    campus.sync()
    graph.calendars["SCI 103"] = [meeting("late", NIGHT, response="declined")]
    campus.sync(1)
    assert [campus.people(room, NIGHT)[1] for room in ("SCI-102", "SCI-103")] == [40, 0]


@pytest.mark.parametrize("day", [0, 30])
def test_an_all_day_booking_takes_its_date_on_the_campuss_clock(campus, graph, day):
    start, end = (
        {"dateTime": f"{at(each, 0):%Y-%m-%d}T00:00:00.0000000", "timeZone": "UTC"}
        for each in (day, day + 1)
    )
    graph.calendars["SCI 103"] = [meeting(1, NOW, isAllDay=True) | {"start": start, "end": end}]
    campus.set(graph.feed("complete = true\nmax_age_hours = 999"))
    campus.sync()
    assert campus.people("SCI-103", at(day, 23, 30)) == ("booking", 40)


def test_a_booking_whose_time_cannot_be_read_doubts_only_its_room(campus, graph):
    graph.calendars["SCI 103"] = [meeting(1, NOW) | {"start": None}]
    campus.sync()
    assert [campus.people(room, NIGHT)[0] for room in ("SCI-101", "SCI-103")] == [
        "vacant",
        "fallback",
    ]


def test_a_room_may_be_named_apart_from_its_building(campus, graph):
    graph.calendars["Room 251"], graph.buildings["Room 251"] = [meeting(1, NIGHT)], "COM"
    campus.sync()
    assert campus.people("COM-251", NIGHT) == ("booking", 30)


@pytest.mark.parametrize("links_places", [False, True])
def test_every_page_is_read_within_graphs_limits_while_tokens_expire(campus, graph, links_places):
    rooms = [Room(f"BIG-{n}", "BIG", str(n), 10, listed=True) for n in range(100, 297)]
    campus.change(
        lambda stored: replace(stored, rooms=stored.rooms | {r.room_id: r for r in rooms})
    )
    graph.calendars |= {f"BIG {room.room}": [meeting(room.room, NIGHT)] for room in rooms}
    graph.calendars["SCI 103"] = [meeting(n, at(n // 10, 9 + n % 10)) for n in range(250)]
    graph.page_size, graph.links_places, graph.uses_of_a_token = 100, links_places, 60
    outcome = campus.sync()
    assert outcome[1:] == ("473 bookings in 200 rooms, to 2025-11-19", (), 0, False, False)
    assert (len(graph.tokens), graph.most_at_once) == (4, 1)


def test_a_throttled_room_is_asked_again_when_graph_says(campus, graph):
    asked = []

    def throttle(request):
        asked.append(time.monotonic())
        error("TooManyRequests", 429, Retry_After="0.128")(request)

    graph.failing["SCI 102"] = [throttle] * 4
    assert not campus.sync().has_failed
    assert campus.people("SCI-102", NIGHT) == ("booking", 40)
    assert min(later - each for each, later in pairwise(asked)) >= 0.128


FAILURES = {
    "denied": lambda _: DENIED,
    "no mailbox": lambda _: error("MailboxNotEnabledForRESTAPI", 404),
    "down": lambda _: error("ServiceUnavailable", 503),
    "throttled for long": lambda _: error("TooManyRequests", 429, Retry_After="600"),
    "token refused": lambda _: error("InvalidAuthenticationToken", 401),
    "no list": lambda _: answering(b"{}"),
    "web page": lambda _: answering(SIGN_IN_PAGE),
    "hang": lambda graph: graph.hang,
    "second page fails": lambda graph: linking(f"{graph.url}/users/gone/calendarView"),
    "page links to itself": lambda graph: lambda r: linking(graph.url[:-5] + r.path)(r),
}


def linking(link):
    return answering(json.dumps({"value": [], "@odata.nextLink": link}).encode())


@pytest.mark.parametrize("failure", FAILURES)
def test_a_room_whose_calendar_fails_is_unseen_and_keeps_its_bookings(campus, graph, failure):
    campus.sync()
    campus.set(graph.feed("complete = true\n" + "timeout_seconds = 1" * (failure == "hang")))
    graph.failing["SCI 101"] = FAILURES[failure](graph)
    graph.calendars["SCI 103"] = [meeting("new", NIGHT)]
    outcome = campus.sync(1)
    assert (outcome.has_failed, outcome.held, outcome.needs_an_operator) == (True, 0, False)
    assert "1 room could not be read, and cannot be vacant: SCI-101" in outcome.summary
    assert campus.forecast("SCI-101", NIGHT).warnings[0] == "hidden_from_feed"
    assert campus.people("SCI-101", at(0, 19)) == ("booking", 200)
    assert campus.people("SCI-103", NIGHT) == ("booking", 40)
    assert campus.people("SCI-102", at(1, 3)) == ("vacant", 0)
    graph.failing.clear()
    assert not campus.sync(1).has_failed
    assert campus.people("SCI-101", NIGHT) == ("vacant", 0)


def test_a_room_with_two_mailboxes_or_a_whole_is_unseen_if_either_fails(campus, graph):
    campus.set(graph.feed() + '[room_aliases]\nSCI-102 = ["Old Library"]')
    graph.calendars |= {"Old Library": [], "SCI 101 & 103": []}
    graph.failing = {"Old Library": DENIED, "SCI 101 & 103": DENIED}
    campus.sync()
    assert {campus.people(f"SCI-10{n}", at(1, 3))[0] for n in (1, 2, 3)} == {"fallback"}


def test_a_room_whose_calendar_fails_cannot_be_dismissed(campus, graph):
    graph.failing["SCI 102"] = DENIED
    campus.sync()
    with pytest.raises(BadInput, match="cannot be read"):
        dismiss(campus, "SCI-102")
    assert 'For "SCI 102", ' in campus.sync(1).summary


def test_a_room_that_loses_one_of_two_mailboxes_is_unseen_until_an_operator_says(campus, graph):
    graph.calendars["SCI 101 & 103"] = [meeting("both", NIGHT)]
    campus.sync()
    del graph.calendars["SCI 101 & 103"]
    assert [campus.sync(1).held, campus.sync(1).held] == [2, 2]
    assert campus.people("SCI-103", NIGHT) == ("booking", 40)
    assert campus.people("SCI-103", at(1, 3))[0] == "fallback"
    dismiss(campus, "SCI-103")
    campus.sync(1)
    assert [campus.people(room, at(1, 3))[0] for room in ("SCI-101", "SCI-103")] == [
        "fallback",
        "vacant",
    ]
    assert campus.forecast("SCI-103", at(2, 3)).warnings[0] == "timetable_stale"


def test_a_failing_room_that_is_not_ours_is_no_failure(campus, graph):
    graph.calendars["Boathouse"], graph.failing["Boathouse"] = [], DENIED
    assert not campus.sync().has_failed


def test_a_room_that_leaves_the_list_is_unseen_and_its_bookings_are_held(campus, graph):
    campus.sync()
    del graph.calendars["SCI 102"]
    assert campus.sync(1).held == 1
    assert campus.people("SCI-102", NIGHT) == ("booking", 40)
    campus.sync(force=True)
    assert campus.forecast("SCI-102", at(1, 3)).warnings[0] == "hidden_from_feed"


def test_a_classroom_that_graph_does_not_list_is_unseen_until_an_operator_says(campus, graph):
    with_classes(campus, graph, "SCI-103", "COM-251")
    del graph.calendars["SCI 103"]
    assert "--only ID" in campus.sync().notes[1]
    assert [campus.people(room, NIGHT)[0] for room in ("SCI-103", "COM-251")] == [
        "fallback",
        "vacant",
    ]
    campus.change(lambda stored: accept(stored, ["events"]))
    assert campus.people("SCI-103", NIGHT)[0] == "fallback"
    dismiss(campus, "SCI-103")
    assert (campus.sync(1).notes, campus.people("SCI-103", NIGHT)) == ((), ("vacant", 0))

    graph.calendars["SCI 103"], graph.failing["SCI 103"] = [], DENIED
    campus.sync(1)
    assert campus.people("SCI-103", NIGHT)[0] == "fallback"


def test_a_complete_feed_does_not_speak_for_a_room_that_is_said_not_to_be_in_it(campus, graph):
    campus.sync()
    del graph.calendars["SCI 103"]
    campus.sync(1)
    dismiss(campus, "SCI-103")
    assert campus.forecast("SCI-103", NIGHT).warnings[0] == "outside_term"


def test_a_building_with_no_booking_yet_still_needs_the_feed_fresh_and_whole(campus, graph):
    with_classes(campus, graph, "CASE-134", "CASE-221A")
    graph.calendars["CASE 134"] = []
    campus.sync()
    assert campus.people("CASE-134", NIGHT) == ("vacant", 0)
    assert campus.forecast("CASE-221A", NIGHT).warnings[0] == "hidden_from_feed"
    assert campus.forecast("CASE-134", at(1, 23)).warnings[0] == "timetable_stale"


@pytest.mark.parametrize("dates", [TERM, ""], ids=["dated", "undated"])
def test_a_stale_term_gives_full_air_beside_a_complete_feed(campus, graph, dates):
    with_classes(campus, graph, "SCI-102")
    campus.set(dates + graph.feed())
    campus.sync()
    assert campus.people("SCI-103", NIGHT) == ("vacant", 0)
    campus.sync(20 * 24)
    answer = campus.forecast("SCI-103", at(20, 23))
    assert (answer.basis, answer.warnings) == ("fallback", ("timetable_stale",))


def test_a_tenant_whose_names_match_no_room_never_loads(campus, graph):
    graph.calendars = {"Everest": [], "Denali": []}
    outcome = campus.sync()
    assert (outcome.has_failed, campus.timetable.sources) == (True, {})
    assert "Everest" in "".join(outcome.notes)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (None, "sign-in was refused (AADSTS7000215)"),
        (answering(SIGN_IN_PAGE), "sign-in was refused"),
        (answering(b"{}"), "sign-in was refused"),
        (answering(status=503), "503"),
    ],
)
def test_a_failed_sign_in_changes_nothing_and_shows_no_secret(campus, graph, fault, message):
    campus.sync()
    before, graph.secret, graph.fault = campus.timetable, "another", fault
    outcome = campus.sync(1)
    assert (outcome.has_failed, campus.timetable) == (True, before)
    assert message in outcome.summary
    assert PASSWORD not in outcome.summary


def test_a_missing_permission_is_named(campus, graph):
    graph.fault = lambda request: (DENIED if "places" in request.path else graph.answer)(request)
    assert "Place.Read.All" in campus.sync().summary


def test_a_token_goes_to_no_other_host(campus, graph, server):
    graph.failing = {
        "SCI 101": linking(f"{server.url}/next"),
        "SCI 102": answering(status=302, Location=server.url),
    }
    assert "2 rooms could not be read" in campus.sync().summary
    assert [request.headers["Authorization"] for request in server.requests] == [None]


def test_the_addresses_are_microsofts_own_and_are_never_unencrypted(tmp_path):
    lines = 'kind = "microsoft365"\ntenant = "example.edu"\nclient_id = "1"\n'
    lines = f'[feeds.events]\n{lines}client_secret_env = "FEED_PASSWORD"\n'

    def address(more=""):
        return feed_of(Campus(tmp_path, lines + more).timetable.campus.feeds["events"]).address()

    assert address().url == "https://graph.microsoft.com/v1.0"
    assert address().auth._token_url == (
        "https://login.microsoftonline.com/example.edu/oauth2/v2.0/token"
    )
    for setting in ("url", "token_url"):
        with pytest.raises(FeedError, match="unencrypted"):
            address(f'{setting} = "http://example.edu/"')
