import pytest

from tests.training.inputs.feeds.servers import PASSWORD, Server, TwentyFiveLive
from training.inputs.feeds import client


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("FEED_PASSWORD", PASSWORD)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def live():
    with TwentyFiveLive() as running:
        yield running
