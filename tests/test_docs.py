"""The examples in the README and the docs, run as they are written."""

import json
import re
import subprocess
from pathlib import Path

import httpx
import pytest
from typer.main import get_command

from occupancy.forecast.warnings import BASES, CAUSES, DOUBTS, WARNINGS
from roomcast import app
from service.settings import Settings
from tests.running import ROOMCAST, WRITE_KEY, environment, free_port, program, started, until
from training.inputs.campus_file import read_campus

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def shell(script, **variables):
    path = f"{ROOMCAST.parent}:{environment()['PATH']}"
    variables = environment(PATH=path, **variables)
    return subprocess.check_output(["bash", "-ec", script], env=variables, text=True)


@pytest.fixture(scope="module")
def demo():
    port, variables = free_port(), environment(ROOMCAST_WRITE_KEY=WRITE_KEY)
    with started(ROOMCAST, "demo", "--port", port, env=variables):
        until(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success, 240)
        yield f"127.0.0.1:{port}"


def curl(script, address):
    program("curl")
    return json.loads(
        shell(script.replace("localhost:8000", address), ROOMCAST_WRITE_KEY=WRITE_KEY)
    )


def test_the_readmes_request_gets_the_answer_that_it_shows(demo):
    (request,) = [block for block in blocks(PAGES[0], "sh") if block.startswith("curl")]
    assert curl(request, demo) == json.loads(blocks(PAGES[0], "json")[0])


def test_the_demo_has_a_class_today(demo):
    periods = curl("curl -s localhost:8000/v1/rooms/SCI-101/schedule", demo)["periods"]
    assert all(period["valid"] for period in periods)
    assert any(period["occupied"] for period in periods)


def test_the_demo_has_a_week_of_record_with_a_finding(demo):
    audit = curl("curl -s localhost:8000/v1/audit", demo)
    assert audit["hours_by_basis"]["vacant"] > 1000
    assert ("SCI-103", 35) in {
        (each["room_id"], each["headcount"]) for each in audit["unbooked_use"]
    }


def test_every_request_on_the_api_page_succeeds(demo):
    answers = [curl(block, demo) for block in blocks(ROOT / "docs/api.md", "sh")]
    assert [answer.get("detail") for answer in answers] == [None] * 3


def test_the_polling_recipe_gives_design_airflow_on_any_failure(demo):
    program("jq")
    recipe = ROOT / "docs/recipes/poll.sh"
    assert 0 < float(shell(f"{recipe} http://{demo} SCI-101 9999")) < 9999
    for asked in (f"{demo} SCI-302", f"{demo} NO-1", f"127.0.0.1:{free_port()} SCI-101"):
        assert shell(f"{recipe} http://{asked} 9999") == "9999\n"


def test_every_toml_example_is_a_valid_campus(tmp_path):
    examples = [block for page in PAGES for block in blocks(page, "toml")]
    assert len(examples) >= 3
    for example in examples:
        (tmp_path / "campus.toml").write_text(example)
        assert read_campus(tmp_path / "campus.toml") != read_campus(None)


def documented_names():
    """Each whole word that the docs set as code. A word in prose, or part of one, is not enough."""
    text = "".join(page.read_text() for page in PAGES)
    code = re.findall(r"```toml\n(.*?)```|```.*?```|`([^`\n]+)`", text, re.DOTALL)
    words = re.findall(r"[\w-]+", re.sub("#.*", "", "\n".join(map("".join, code))))
    return {word.removeprefix("ROOMCAST_") for word in words}


def test_every_basis_setting_and_command_is_documented():
    settings = (*type(read_campus(None)).model_fields, *map(str.upper, Settings.model_fields))
    assert {*BASES, *settings, *get_command(app).commands} - documented_names() == set()


def test_the_docs_give_every_warning_the_cause_and_cure_that_the_product_gives():
    row = r"^(?:\| ([\w ]+) )?\| `(\w+)` \|(.*)\|(.*)\|$"
    rows = re.findall(row, (ROOT / "docs/rooms.md").read_text(), re.MULTILINE)
    documented = {code: (cause, text.strip(), cure.strip()) for cause, code, text, cure in rows}
    for code, each in WARNINGS.items():
        cause = CAUSES[each.cause] if code in DOUBTS else ""
        assert documented.get(code) == (cause, each.meaning, each.cure)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
