"""Notifications from two replicas, to a real mail server."""

import pytest

from occupancy.errors import BadInput
from service.notifications.addresses import addresses
from service.notifications.notifier import Notifier
from service.settings import Settings
from service.state.live import new_state
from tests import mail
from tests.databases import postgres, postgres_url, url  # noqa: F401
from tests.running import until
from tests.service.in_process import MONDAY_MORNING, Clock, in_process
from tests.training.inputs.importing.campus import CLASSES, sections

BROKEN = "2025-fall has lost too much at once"


@pytest.fixture
def inbox():
    with mail.inbox() as messages:
        yield messages


class Replicas:
    def __init__(self, campus, inbox, database_url=""):
        self.clock = Clock(MONDAY_MORNING)
        settings = Settings(
            store=campus.store.folder,
            notify=inbox.address,
            database_url=database_url,
            public_url="https://roomcast.example.edu/",
        )
        self.states = [new_state(settings, self.clock) for _ in range(2)]
        self._notifiers = [Notifier(settings, live) for live in self.states]

    def run(self, rounds=3, seconds=15):
        for _ in range(rounds):
            self.clock.advance(seconds=seconds)
            for live, notifier in zip(self.states, self._notifiers, strict=True):
                live.follow_store()
                live.follow_database()
                live.write_record()
                notifier.work()


def test_a_broken_budget_is_told_once_and_once_when_it_is_over(campus, inbox, url):  # noqa: F811
    replicas = Replicas(campus, inbox, url)
    replicas.run()
    assert campus.load(sections(CLASSES[0])).needs_an_operator
    replicas.run()
    Replicas(campus, inbox, url).run()
    assert inbox.subjects == [BROKEN]
    assert "https://roomcast.example.edu/sources#held" in inbox[0].get_body().get_content()
    campus.load(sections(*CLASSES))
    replicas.run(5)
    assert inbox.subjects == [BROKEN, f"no longer so: {BROKEN}"]


def test_a_running_service_tells_by_itself(campus, inbox):
    campus.load(sections(CLASSES[0]))
    with in_process(campus.store.folder, notify=inbox.address):
        assert until(lambda: inbox.subjects) == [BROKEN]


def test_a_message_that_is_refused_is_sent_later(campus, inbox):
    campus.load(sections(CLASSES[0]))
    replicas, inbox.is_refusing = Replicas(campus, inbox), True
    replicas.run()
    inbox.is_refusing = False
    replicas.run(3, 200)
    assert inbox.subjects == [BROKEN]


def test_a_lost_database_is_told_once_though_it_cannot_note_that(campus, inbox):
    Replicas(campus, inbox).run(1)
    (campus.store.folder / "roomcast.db").rename(campus.folder / "moved.db")
    Replicas(campus, inbox).run(4, 200)
    assert inbox.subjects == ["The database is failing"]


def test_a_database_that_is_back_is_told_once(campus, inbox):
    Replicas(campus, inbox).run(1)
    database = campus.store.folder / "roomcast.db"
    moved = database.rename(campus.folder / "moved.db")
    Replicas(campus, inbox).run(4, 200)
    moved.replace(database)
    Replicas(campus, inbox).run()
    assert inbox.subjects == ["The database is failing", "no longer so: The database is failing"]


def test_the_digest_gives_what_was_sent_against_design_airflow(campus, inbox):
    replicas = Replicas(campus, inbox)
    replicas.run(24, 600)
    replicas.clock.set("2025-09-15T06:59:30-04:00")
    replicas.run(1)
    assert inbox.subjects == []
    replicas.run()
    assert inbox.subjects == ["the week of 2025-09-08"]
    body = inbox[0].get_body().get_content()
    assert "% less outdoor air than design airflow" in body
    assert "It did not run for 9" in body


def test_an_address_that_cannot_be_read_is_refused_without_repeating_it():
    with pytest.raises(BadInput, match="Apprise addresses") as error:
        addresses(Settings(notify="nonsense://hush"))
    assert "hush" not in str(error.value)
