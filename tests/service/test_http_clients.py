"""Clients that offer to upgrade a plain connection to HTTP/2. Niagara's is Java's."""

import json
import subprocess

import pytest

from tests.running import program

BODY = '{"room_id": "SCI-101", "at": "2025-09-08T09:10"}'
JAVA_CLIENT = """
import java.net.URI;
import java.net.http.*;

public class Client {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        var sized = HttpRequest.BodyPublishers.ofString(arguments[1]);
        var chunked = HttpRequest.BodyPublishers.fromPublisher(sized);
        for (var body : new HttpRequest.BodyPublisher[] {sized, chunked, sized}) {
            var request = HttpRequest.newBuilder(URI.create(arguments[0])).POST(body).build();
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }
}
"""


def design_headcounts(command):
    lines = subprocess.check_output(command, text=True, timeout=120).splitlines()
    return [json.loads(line).get("design_headcount") for line in lines]


def test_javas_default_client_is_answered(small, tmp_path):
    (tmp_path / "Client.java").write_text(JAVA_CLIENT)
    url = f"{small.base_url}/v1/forecast"
    assert design_headcounts([program("java"), tmp_path / "Client.java", url, BODY]) == [52] * 3


@pytest.mark.parametrize("options", [[], ["--header", "Transfer-Encoding: chunked"]], ids=str)
def test_curl_asking_for_http2_is_answered(small, options):
    curl = [program("curl"), "--silent", "--noproxy", "*", "--http2", "--data", BODY, *options]
    assert design_headcounts([*curl, f"{small.base_url}/v1/forecast"]) == [52]


def test_an_offer_to_upgrade_does_not_fill_the_log(small):
    upgrade = {"Connection": "Upgrade", "Upgrade": "h2c"}
    assert small.post("/v1/forecast", content=BODY, headers=upgrade).status_code == 200
    assert "pgrade" not in small.log()
    assert "WebSocket" not in small.log()
