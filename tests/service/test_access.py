import ssl

import httpx
import pytest

from service.settings import Settings
from tests.running import AS_WRITER, WRITE_KEY, certificate, free_port, run, serving

NO_COUNTS = {"url": "/v1/counts", "json": {"counts": []}}


@pytest.mark.parametrize(
    "header", [{"X-Forwarded-For": "127.0.0.1"}, {"Forwarded": "for=x"}, {"Host": "bms.example"}]
)
def test_without_a_read_key_nothing_is_answered_through_a_proxy_or_another_name(small, header):
    assert small.get("/v1/rooms", headers=header).status_code == 403
    assert small.get("/healthz", headers=header).status_code == 200


def test_without_a_read_key_no_host_but_loopback_is_accepted():
    with pytest.raises(ValueError, match="set ROOMCAST_READ_KEY"):
        Settings(host="0.0.0.0", read_key="")


def test_writes_always_need_the_write_key(small, store):
    assert small.post(**NO_COUNTS).status_code == 401
    assert small.post(**NO_COUNTS, auth=("anyone", WRITE_KEY)).status_code == 200
    from_a_page = AS_WRITER | {"Sec-Fetch-Site": "cross-site"}
    assert small.post(**NO_COUNTS, headers=from_a_page).status_code == 403
    with serving(store, ROOMCAST_WRITE_KEY="") as client:
        assert client.post(**NO_COUNTS, headers=AS_WRITER).status_code == 403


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
        reader = {"Authorization": "Bearer the-read-key"}
        assert client.get("/v1/rooms/the-read-key/forecast", headers=reader).status_code == 404
        assert client.post(**NO_COUNTS, headers=reader).status_code == 403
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
