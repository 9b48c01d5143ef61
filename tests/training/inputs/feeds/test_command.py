"""`roomcast sync` as an operator runs it, on today's clock."""

import datetime as dt
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from roomcast import app
from tests.campuses import SMALL_ROOMS
from tests.running import ROOMCAST, environment, serving, started, until
from tests.training.inputs.feeds.campus import ZONE, calendar, event, feed
from tests.training.inputs.feeds.servers import PASSWORD, PERSONAL, answering, reservation

TOMORROW = dt.datetime.now(ZONE).replace(hour=12, minute=0, second=0) + dt.timedelta(1)


def roomcast(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def rooms_only(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    (folder / "rooms.csv").write_text(SMALL_ROOMS)
    done = roomcast("import", "--rooms", folder / "rooms.csv", "--store", folder / "store")
    assert done.exit_code == 0, done.output
    return folder / "store"


@pytest.fixture
def sync(rooms_only, tmp_path):
    """Runs it on a store that has only a room list, first writing any settings."""
    store = shutil.copytree(rooms_only, tmp_path / "store")

    def run(*options, settings=None):
        if settings is not None:
            campus = tmp_path / "campus.toml"
            campus.write_text(f'timezone = "{ZONE}"\ntimetable_complete = true\n{settings}')
            options = (*options, "--campus", campus)
        return roomcast("sync", "--store", store, *options)

    run.store = store
    return run


def files_of(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def test_exit_codes_say_done_held_or_unreachable(sync, live):
    days = [TOMORROW + dt.timedelta(n) for n in range(10)]
    live.reservations = [reservation(n, "SCI 101", day) for n, day in enumerate(days)]
    live.reservations.append(reservation(10, "SCI 1O2", TOMORROW))
    first = sync(settings=feed(live.url, "25live"))
    assert first.exit_code == 0
    assert "events: 10 bookings in 1 room" in first.stdout
    assert 'SCI-102 = ["SCI 1O2"]' in first.stdout
    versions = sorted((sync.store / "timetables").iterdir())
    assert sync(settings=feed(live.url, "25live")).exit_code == 0
    assert sorted((sync.store / "timetables").iterdir()) == versions

    del live.reservations[:5]
    assert (sync().exit_code, sync("--force").exit_code) == (3, 0)
    live.fault, before = answering(status=500), files_of(sync.store)
    failed = sync()
    assert (failed.exit_code, files_of(sync.store)) == (4, before)
    assert "Error: events: it answered 500" in failed.stderr


ADDRESS = '[feeds.events]\nkind = "icalendar"\nurl = "https://example.edu/a.ics"\n'


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "name no feed"),
        ('[feeds.events]\nkind = "icalendar"', "give either url, or url_env"),
        ('[feeds.events]\nkind = "icalendar"\nurl_env = "NEVER_SET"', "NEVER_SET that url_env"),
        (f'[feeds.events]\nkind = "icalendar"\nurl_env = "https://{PASSWORD}"', "not the secret"),
        (ADDRESS.replace("https://", "file:///"), "an address begins with"),
        (ADDRESS.replace("//", f"//me:{PASSWORD}@"), "use username and password_env"),
        (ADDRESS + f'password = "{PASSWORD}"', "named by password_env"),
        (ADDRESS + 'username = "me"', "go together"),
        (ADDRESS + 'room = "SCI-1O1"', "Did you mean SCI-101"),
    ],
)
def test_settings_that_cannot_work_are_refused_and_change_nothing(sync, settings, message):
    before = files_of(sync.store)
    done = sync(settings=settings)
    assert (done.exit_code, files_of(sync.store)) == (2, before)
    assert message in done.stderr
    assert PASSWORD not in done.output


@pytest.mark.parametrize("minutes", ["0", "-5", "nan", "1e9"])
def test_an_impossible_interval_is_refused(sync, minutes):
    assert "--every takes minutes" in sync("--every", minutes).stderr


def test_a_running_service_follows_a_running_sync_with_no_registrar_or_model(sync, server, live):
    """The hanging feed is one room's, and the other goes stale in 5 s unless it is confirmed."""
    server.body = calendar(event(1, "SCI 101", TOMORROW))
    settings = feed(server.url, more="complete = true\nmax_age_hours = 0.0014")
    live.fault = answering(status=404)
    assert (
        sync(settings=settings + feed(live.url, name="slow", more='room = "L/L CM 115"')).exit_code
        == 4
    )
    live.fault = live.hang
    command = ROOMCAST, "sync", "--every", 0.005, "--store", sync.store
    with serving(sync.store, probe="/healthz") as client:

        def forecast():
            return client.get("/v1/rooms/SCI-102/forecast").json()

        until(lambda: "timetable_stale" in forecast()["warnings"])
        versions = sorted((sync.store / "timetables").iterdir())
        with started(*command, env=environment(), stdout=subprocess.PIPE, text=True) as process:
            until(lambda: "timetable_stale" not in forecast()["warnings"])
            assert sorted((sync.store / "timetables").iterdir()) == versions
            now = dt.datetime.now(ZONE) - dt.timedelta(minutes=5)
            server.body = calendar(event(1, "SCI 101", TOMORROW), event(2, "SCI 102", now))
            answer = until(lambda: (found := forecast())["basis"] == "booking" and found)
        assert (answer["design_headcount"], answer["valid"]) == (52, True)
        assert (
            'roomcast_source_age_seconds{kind="feed",source="events"}'
            in client.get("/metrics").text
        )
    assert process.returncode == 0
    assert PERSONAL not in process.stdout.read()
