"""The files in deploy/. No container engine is needed."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

import roomcast
from occupancy.storage.store import Store
from tests import campuses
from tests.running import ROOMCAST, environment

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def kubernetes_commands():
    for thing in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text()):
        spec = thing["spec"].get("jobTemplate", thing)["spec"]
        for container in spec.get("template", {}).get("spec", {}).get("containers", ()):
            yield container.get("command", [])


def test_every_image_that_names_a_version_names_this_release():
    release = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]["version"]
    texts = (path.read_text() for path in DEPLOY.iterdir())
    assert set(re.findall(r"roomcast:(\d[\w.]*)", "".join(texts))) == {release}


def test_compose_builds_its_image_once_and_never_pulls_a_strangers():
    assert [name for name, service in SERVICES.items() if "build" in service] == ["service"]
    assert {service["pull_policy"] for service in SERVICES.values()} == {"build", "never"}


@pytest.mark.parametrize(
    "commands",
    [[each.get("command", []) for each in SERVICES.values()], list(kubernetes_commands())],
    ids=["compose", "kubernetes"],
)
def test_the_jobs_that_keep_running_are_real_commands(commands):
    jobs = [command[1:] for command in commands if command[:1] == ["roomcast"]]
    assert [job[0] for job in jobs] == ["sync", "collect", "schedules"]
    for words in jobs:
        command = get_command(roomcast.app)
        while not words[0].startswith("--"):
            command, words = command.commands[words[0]], words[1:]
        assert float(command.make_context("job", list(words)).params["every"]) == float(words[1])


def test_a_folder_of_exports_is_imported_source_by_source(tmp_path):
    campuses.small(tmp_path)
    for folder in ("sections", "bookings"):
        (tmp_path / folder).mkdir()
    shutil.move(tmp_path / "sections.csv", tmp_path / "sections/fall 2025.csv")
    exam = "date,start_time,end_time,building,room\n2025-12-09,09:00,12:00,SCI,101\n"
    (tmp_path / "bookings/exams.csv").write_text(exam)
    (tmp_path / "as-of").write_bytes(b"2025-09-08\r\n")
    path = f"{ROOMCAST.parent}:{environment()['PATH']}"
    variables = environment(PATH=path, ROOMCAST_STORE=tmp_path / "store")
    subprocess.run([DEPLOY / "from-exports", "import", tmp_path], env=variables, check=True)

    store = Store(tmp_path / "store")
    timetable = store.timetable(store.timetables.served())
    dates = {name: str(source.exported) for name, source in timetable.sources.items()}
    assert dates == {"2025-fall": "2025-09-08", "exams": "2025-09-08"}
    assert timetable.rooms["SCI-101"].zone == "AHU-1"
