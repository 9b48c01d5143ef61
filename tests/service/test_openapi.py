"""The OpenAPI spec, and the manual that /docs makes of it."""

import re
import subprocess
from typing import get_args

import pytest
from playwright.sync_api import expect, sync_playwright

from occupancy.forecast.warnings import WARNINGS
from occupancy.meeting import Basis
from tests.running import AS_WRITER, ROOMCAST, WRITE_KEY, program

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


@pytest.fixture
def spec(api):
    return api.get("/openapi.json").json()


def operations(spec):
    return {
        f"{method.upper()} {path}": operation
        for path, methods in spec["paths"].items()
        for method, operation in methods.items()
    }


def run_example(client, spec, name, **query):
    """Send what /docs puts in the operation's boxes, but for what is typed over it."""
    (method, path), operation = name.split(), operations(spec)[name]
    given = {"path": {}, "query": {}}
    for parameter in operation.get("parameters", ()):
        if "examples" in parameter:
            given[parameter["in"]][parameter["name"]] = parameter["examples"]["example"]["value"]
    body = None
    if "requestBody" in operation:
        examples = operation["requestBody"]["content"]["application/json"]["examples"]
        body = examples["example"]["value"]
    url = path.format(**given["path"])
    return client.request(method, url, params=given["query"] | query, json=body, headers=AS_WRITER)


def test_every_field_parameter_and_operation_is_described(spec):
    parts = dict(operations(spec))
    for name, operation in operations(spec).items():
        parts |= {f"{name} {each['name']}": each for each in operation.get("parameters", ())}
    for name, schema in spec["components"]["schemas"].items():
        parts |= {f"{name}.{key}": each for key, each in schema.get("properties", {}).items()}
    parts |= spec["components"]["securitySchemes"]
    assert {"Answer.design_headcount", "ReadKey", "GET /v1/overrides/{id} id"} <= set(parts)
    assert [name for name, part in parts.items() if not part.get("description")] == []


def test_every_basis_warning_and_group_of_routes_is_explained(spec):
    explained = re.findall(r"^\| `(\w+)` \| \w", spec["info"]["description"], re.MULTILINE)
    assert sorted(explained) == sorted([*get_args(Basis), *WARNINGS])
    used = {tag for operation in operations(spec).values() for tag in operation["tags"]}
    assert used == {tag["name"] for tag in spec["tags"]}


def test_each_operation_names_its_key_and_gives_its_errors_as_problems(spec):
    every = operations(spec)
    assert every["POST /v1/forecast"]["security"] == [{"ReadKey": []}]
    assert every["PUT /v1/overrides/{id}"]["security"] == [{"WriteKey": []}]
    assert {name for name in every if "security" not in every[name]} == {
        "GET /healthz",
        "GET /readyz",
    }
    assert "ProblemDetails" in spec["components"]["schemas"]
    assert "HTTPValidationError" not in spec["components"]["schemas"]
    assert set(every["POST /v1/forecast"]["responses"]) == {
        *("200", "401", "403", "404", "413", "422", "503")
    }


def with_something_to_lose(client):
    """Stores a reading and an override where the examples point. Gives a reader of all stored."""
    spec = client.get("/openapi.json").json()
    run_example(client, spec, "PUT /v1/overrides/{id}", dry_run=False).raise_for_status()
    reading = operations(spec)["POST /v1/counts"]["requestBody"]["content"]["application/json"]
    (real,) = reading["examples"]["example"]["value"]["counts"]
    client.post("/v1/counts", json={"counts": [real]}, headers=AS_WRITER).raise_for_status()

    def stored():
        counts = client.get("/v1/counts", params={"room_id": real["room_id"]}).json()["counts"]
        return counts, client.get("/v1/overrides").json()["overrides"]

    assert all(stored())
    return stored


def test_every_example_succeeds_and_changes_nothing(api, spec):
    stored = with_something_to_lose(api)
    before = stored()
    api.clock.advance(minutes=1)
    for name in operations(spec):
        assert run_example(api, spec, name).is_success, name
        assert stored() == before, name


def test_the_examples_show_their_effect_on_a_room_now(api, spec):
    before = run_example(api, spec, "POST /v1/forecast").json()
    assert (before["room_id"], before["basis"]) == ("SCI-101", "enrollment")
    (effect,) = run_example(api, spec, "POST /v1/counts").json()["effects"]
    assert effect["design_headcount"] > before["design_headcount"]

    run_example(api, spec, "PUT /v1/overrides/{id}", dry_run=False)
    after = run_example(api, spec, "GET /v1/rooms/{room_id}/forecast").json()
    assert (after["basis"], after["design_headcount"] > before["design_headcount"]) == (
        "override",
        True,
    )
    api.clock.advance(minutes=15)
    assert run_example(api, spec, "POST /v1/forecast").json()["basis"] == "enrollment"


def test_execute_succeeds_on_every_operation_in_a_browser_and_changes_nothing(sample):
    stored = with_something_to_lose(sample)
    before = stored()
    names = list(operations(sample.get("/openapi.json").json()))
    statuses, elsewhere = {}, []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.set_default_timeout(60_000)
        page.route(
            lambda url: not url.startswith(str(sample.base_url)),
            lambda route: (elsewhere.append(route.request.url), route.abort()),
        )
        page.goto(f"{sample.base_url}/docs")
        page.get_by_text("What each warning means").click()
        expect(page.get_by_role("cell", name="timetable_stale")).to_be_visible()

        page.get_by_role("button", name="Authorize", exact=True).click()
        form = page.locator(".auth-container").filter(has=page.get_by_text("WriteKey"))
        form.get_by_role("textbox").fill(WRITE_KEY)
        form.get_by_role("button", name="Apply credentials").click()
        form.get_by_role("button", name="Close").click()

        for block in page.locator(".opblock").all():
            method = block.locator(".opblock-summary-method").inner_text()
            path = block.locator(".opblock-summary-path").get_attribute("data-path")
            block.locator(".opblock-summary-control").click()
            block.get_by_role("button", name="Execute").click()
            status = block.locator(".live-responses-table tbody .response-col_status")
            statuses[f"{method} {path}"] = status.inner_text()
            block.locator(".opblock-summary-control").click()
    assert (sorted(statuses), elsewhere, stored()) == (sorted(names), [], before)
    assert {name: status for name, status in statuses.items() if status not in ("200", "204")} == {}


def test_schemathesis_finds_no_fault_and_nothing_outside_the_schema(sample, tmp_path):
    command = [ROOMCAST.with_name("schemathesis"), "run", f"{sample.base_url}/openapi.json"]
    options = [
        "--checks",
        CHECKS,
        "--seed",
        "1",
        "--max-examples",
        "20",
        "--phases",
        "examples,coverage,fuzzing",
    ]
    key = ["--header", f"Authorization: Bearer {WRITE_KEY}"]
    done = subprocess.run([*command, *options, *key], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert '"level": "error"' not in sample.log()
