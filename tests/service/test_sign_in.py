"""Signing in, against an OpenID Connect provider on loopback."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from occupancy.errors import BadInput
from service.settings import read_settings
from tests.running import AS_WRITER, free_port, started, until
from tests.service.in_process import in_process
from tests.shared_data import unavailable

PROVIDER = Path(__file__).parents[2] / ".venv/provider/bin/oidc-provider-mock"
GROUPS = {"viewer": ["energy"], "operator": ["staff", "plant"], "stranger": ["staff"]}
AS_BROWSER = {"Accept": "text/html"}
BOOKING = {"room_id": "SCI-101", "date": "2025-09-09", "start": "18:00", "end": "21:00"}


@contextmanager
def provider(*options):
    if not PROVIDER.exists():
        unavailable("The OpenID Connect provider (`make test` installs it)")
    url = f"http://127.0.0.1:{(port := free_port())}"
    users = [f"--user-claims={json.dumps({'sub': n, 'groups': own})}" for n, own in GROUPS.items()]
    with started(PROVIDER, "--port", port, "--require-nonce=true", *users, *options):
        until(lambda: httpx.get(url, trust_env=False))
        yield url


@pytest.fixture(scope="module")
def issuer():
    with provider() as url:
        yield url


@contextmanager
def console(store, issuer, **changes):
    client = {"oidc_issuer": issuer, "oidc_client_id": "roomcast", "oidc_client_secret": "hush"}
    groups = {"oidc_viewers": "energy", "oidc_operators": "plant, bms"}
    with in_process(store, **client | groups | changes) as api:
        api.follow_redirects = False
        yield api


@pytest.fixture
def api(store, issuer):
    with console(store, issuer) as client:
        yield client


def way_back(api, name, to="zones"):
    """The address to which the provider sends someone who has signed in there."""
    there = api.get("/sign-in", params={"to": to}).headers["Location"]
    return httpx.post(there, data={"sub": name}, trust_env=False).headers["Location"]


def failures(caplog):
    return [each.facts["reason"] for each in caplog.records if each.message == "sign_in_failed"]


def statuses(api):
    """Of every route but those of signing in and out."""
    return {
        (method, url): api.request(method, url).status_code
        for route in iter_route_contexts(api.app.routes)
        if not (url := re.sub(r"\{.*?\}", "x", route.path)).startswith("/sign")
        for method in route.methods
    }


def test_an_operator_comes_back_to_their_page_and_signs_their_changes(api):
    assert "sign-in?to=zones" in api.get("/zones", headers=AS_BROWSER).headers["Location"]
    assert api.get(way_back(api, "operator")).headers["Location"] == "http://localhost/zones"
    form = BOOKING | {"headcount": "9"}
    assert api.post("/book", data=form, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert api.post("/book", data=form).status_code == 303
    assert [each.author for each in api.live.overrides.values()] == ["operator"]
    api.post("/sign-out")
    assert api.get("/zones").status_code == 401


def test_a_viewer_can_read_and_change_nothing(api):
    api.get(way_back(api, "viewer"))
    found = statuses(api)
    asks = {url for (method, url), status in found.items() if method != "GET" and status != 403}
    assert asks == {"/v1/forecast", "/v1/predict", "/v1/predict/batch"}
    assert (found["GET", "/history"], found["GET", "/upload"]) == (200, 403)


def test_someone_in_neither_group_sees_nothing_and_keys_still_work(api):
    refused = api.get(way_back(api, "stranger"), headers=AS_BROWSER)
    assert ("in no group" in refused.text, "SCI" in refused.text) == (True, False)
    is_open = {url for (_, url), status in statuses(api).items() if status != 401}
    assert is_open == {"/healthz", "/readyz"}
    assert api.get("/v1/rooms", headers=AS_WRITER).status_code == 200
    assert api.get("/v1/rooms", auth=("", "")).status_code == 401


def test_with_no_groups_nobody_may(store, issuer):
    with console(store, issuer, oidc_viewers="", oidc_operators="") as api:
        assert "in no group" in api.get(way_back(api, "operator")).text


@pytest.mark.parametrize("part", ["code", "state"])
def test_a_forged_way_back_fails(api, part):
    forged = httpx.URL(way_back(api, "operator")).copy_set_param(part, "forged")
    assert [api.get(url).status_code for url in (str(forged), "/zones")] == [403, 401]


def test_a_token_of_another_issuer_fails(api, caplog):
    back = way_back(api, "operator")
    api.app.state.provider.server_metadata["issuer"] = "https://another.example"
    assert (api.get(back).status_code, failures(caplog)) == (403, ["invalid_claim"])


def test_an_expired_token_fails(store, caplog):
    with provider("--token-max-age=-3600") as url, console(store, url) as api:
        assert api.get(way_back(api, "operator")).status_code == 403
    assert failures(caplog) == ["expired_token"]


def test_a_session_holds_on_a_replica_but_not_forged_or_after_eight_hours(api, store, issuer):
    api.get(way_back(api, "operator"))
    for secret, status in ("hush", 200), ("another", 401):
        with console(store, issuer, oidc_client_secret=secret) as other:
            other.cookies = api.cookies
            assert other.get("/zones").status_code == status
    api.clock.advance(hours=8)
    assert api.get("/zones").status_code == 401


def test_the_way_back_stays_on_the_console(api):
    back = api.get(way_back(api, "viewer", "//another.example")).headers["Location"]
    assert httpx.URL(back).host == "localhost"


def test_a_provider_that_is_down_stops_no_key(store):
    with console(store, f"http://127.0.0.1:{free_port()}") as api:
        assert api.get("/sign-in").status_code == 503
        assert api.get("/v1/rooms", headers=AS_WRITER).status_code == 200


def test_half_a_set_up_is_refused():
    with pytest.raises(BadInput, match="go together"):
        read_settings(oidc_operators="plant")
