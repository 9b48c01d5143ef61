"""The container's health check."""

import ssl
import subprocess
import sys

from tests.running import certificate, environment, free_port, serving


def probe(**variables):
    command = [sys.executable, "-m", "service.probe"]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True)


def test_a_service_with_an_empty_store_a_key_and_tls_is_healthy(tmp_path):
    public, private = certificate(tmp_path)
    tls = {"ROOMCAST_SSL_CERTFILE": public, "ROOMCAST_SSL_KEYFILE": private}
    trusted = ssl.create_default_context(cafile=public)
    options = {"probe": "/healthz", "verify": trusted, "ROOMCAST_READ_KEY": "a-read-key"}
    with serving(tmp_path / "store", **options, **tls) as client:
        assert probe(ROOMCAST_PORT=client.base_url.port, **tls).returncode == 0
        assert probe(ROOMCAST_PORT=client.base_url.port).returncode == 1


def test_a_plain_service_is_healthy(small):
    assert probe(ROOMCAST_PORT=small.base_url.port).returncode == 0


def test_no_service_is_unhealthy_and_the_probe_says_why():
    done = probe(ROOMCAST_PORT=free_port())
    assert (done.returncode, "refused" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
