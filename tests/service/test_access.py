import os
import re
import socket
import ssl

import httpx
import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts

from occupancy.errors import BadInput
from service import server
from service.settings import Settings, read_settings
from service.web.access import Access
from service.web.routing import api_router
from tests.running import AS_WRITER, WRITE_KEY, certificate, free_port, run, serving
from tests.service.in_process import in_process

AS_READER = {"Authorization": "Bearer the-read-key"}
NO_COUNTS = {"url": "/v1/counts", "json": {"counts": []}}


@pytest.mark.parametrize(
    "header", [{"X-Forwarded-For": "127.0.0.1"}, {"Forwarded": "for=x"}, {"Host": "bms.example"}]
)
def test_without_a_read_key_nothing_is_answered_through_a_proxy_or_another_name(api, header):
    assert api.get("/v1/rooms", headers=header).status_code == 403
    assert api.get("/healthz", headers=header).status_code == 200


def test_without_a_read_key_no_host_but_loopback_is_served(store, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    monkeypatch.setattr(server, "start_logging", lambda _: None)
    settings = Settings(store=store, host="0.0.0.0", read_key="")  # other commands may read them
    with pytest.raises(BadInput, match="Set ROOMCAST_READ_KEY"):
        server.run(settings)


def test_an_option_outranks_its_variable_and_leaves_the_environment_alone(monkeypatch):
    monkeypatch.setenv("ROOMCAST_PORT", "1234")
    monkeypatch.setenv("ROOMCAST_WORKERS", "3")
    settings = read_settings(port=4321, workers=None, ssl_keyfile_password="hush")
    assert (settings.port, settings.workers) == (4321, 3)
    assert "hush" not in os.environ.values()


@pytest.fixture
def guarded(store):
    with in_process(store, read_key="the-read-key") as client:
        yield client


def test_writes_always_need_the_write_key(api, store):
    assert api.post(**NO_COUNTS).status_code == 401
    assert api.post("/v1/counts", content="{ not JSON").status_code == 401
    assert api.post(**NO_COUNTS, auth=("anyone", WRITE_KEY)).status_code == 200
    with in_process(store, write_key="") as client:
        assert client.post(**NO_COUNTS, headers=AS_WRITER).status_code == 403
        assert client.post(**NO_COUNTS, auth=("", "")).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "http://bms.example", "X-Forwarded-Host": "bms.example"}, 200),
    ],
    ids=str,
)
def test_another_sites_page_cannot_write_with_a_remembered_password(guarded, headers, status):
    assert guarded.post(**NO_COUNTS, auth=("", WRITE_KEY), headers=headers).status_code == status


@pytest.mark.parametrize(
    ("access", "method"),
    [
        (None, "POST"),
        (None, "GET"),
        (Access.OPEN, "POST"),
        (Access.READ, "POST"),
        (Access.ASK, "PUT"),
        (Access.ASK, "DELETE"),
        (Access.WRITE, "GET"),
    ],
)
def test_a_new_route_needs_the_write_key_unless_its_router_opens_it(guarded, access, method):
    router = api_router(access, "New") if access else APIRouter()
    router.add_api_route("/v1/new", lambda: "done", methods=[method])
    guarded.app.include_router(router)
    keys = ({}, AS_READER, AS_WRITER | {"Sec-Fetch-Site": "cross-site"}, AS_WRITER)
    statuses = [guarded.request(method, "/v1/new", headers=key).status_code for key in keys]
    assert statuses == [401, 403, 403, 200]


def test_only_the_probes_are_open_and_only_three_posts_take_the_read_key(guarded):
    is_open, takes_read_key = set(), set()
    for route in iter_route_contexts(guarded.app.routes):
        url = re.sub(r"\{.*?\}", "x", route.path)
        for method in route.methods:
            if guarded.request(method, url).status_code != 401:
                is_open.add(url)
            status = guarded.request(method, url, headers=AS_READER).status_code
            if method != "GET" and status != 403:
                takes_read_key.add(url)
    assert is_open == {"/healthz", "/readyz"}
    assert takes_read_key == {"/v1/forecast", "/v1/predict", "/v1/predict/batch"}


@pytest.mark.parametrize("path", ["/", "/rooms/SCI-1O1", "/nowhere", "/v1/predict"])
def test_without_the_key_no_error_tells_of_the_routes_or_the_campus(guarded, path):
    response = guarded.get(path, headers={"Accept": "text/html"})
    assert (response.status_code, "www-authenticate" in response.headers) == (401, True)
    assert "SCI-10" not in response.text


def test_a_browser_that_sends_the_read_key_is_asked_for_the_write_key(guarded):
    response = guarded.post(**NO_COUNTS, headers=AS_READER | {"Accept": "text/html"})
    assert (response.status_code, "www-authenticate" in response.headers) == (401, True)


def test_a_key_may_hold_any_letters(store):
    with in_process(store, read_key="clé: 鍵") as client:
        assert client.get("/v1/rooms", auth=("", "clé: 鍵")).status_code == 200
        assert client.get("/v1/rooms", headers={"Authorization": "Basic !!="}).status_code == 401


def test_a_read_key_from_a_file_guards_all_but_the_probes_over_tls(store, tmp_path):
    (tmp_path / "key").write_text("the-read-key\n")
    public, private = certificate(tmp_path)
    options = ("--ssl-certfile", public, "--ssl-keyfile", private)
    variables = {"ROOMCAST_READ_KEY_FILE": tmp_path / "key", "ROOMCAST_LOG_LEVEL": "debug"}
    trusted = ssl.create_default_context(cafile=public)
    with serving(store, *options, verify=trusted, **variables) as client:
        for path in ("/", "/docs", "/metrics", "/v1/rooms", "/openapi.json"):
            assert client.get(path).status_code == 401
            assert client.get(path, auth=("", "the-read-kez")).status_code == 401
            assert client.get(path, auth=("", "the-read-key")).status_code == 200
        assert client.get("/v1/rooms/the-read-key/forecast", headers=AS_READER).status_code == 404
        assert client.post(**NO_COUNTS, headers=AS_READER).status_code == 403
        assert client.post(**NO_COUNTS, headers=AS_WRITER).status_code == 200
        assert "the-read-ke" not in client.log()
        assert WRITE_KEY not in client.log()
        with pytest.raises(httpx.TransportError):
            client.get(client.base_url.copy_with(scheme="http"))


@pytest.mark.parametrize(
    ("options", "variables", "words"),
    [
        (["--ssl-certfile", __file__], {}, "TLS certificate"),
        (["--mqtt", "http://u:hush@127.0.0.1"], {}, "--mqtt must read like"),
        ([], {"ROOMCAST_DATABASE_URL": "mysql://u:hush@127.0.0.1/x"}, "postgresql://"),
        ([], {"ROOMCAST_WORKERS": "none"}, "ROOMCAST_WORKERS"),
    ],
)
def test_a_wrong_setting_stops_the_start_and_echoes_no_secret(store, options, variables, words):
    done = run("serve", "--store", store, "--port", free_port(), *options, **variables)
    assert (done.returncode, words in done.stderr, "hush" in done.stderr) == (2, True, False)


def test_a_port_in_use_is_a_clear_error(small, store):
    done = run("serve", "--store", store, "--port", small.base_url.port)
    assert (done.returncode, "Cannot listen" in done.stderr) == (2, True)
