"""The `roomcast` command. It only mounts the commands of the two sides."""

import os
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Exit, Option

from occupancy.terminal import command_group, prepare_process
from service.command import serve
from service.publishing.schedules.command import schedules
from training.cli.check import check
from training.cli.copies import backup, restore, settings
from training.cli.fetching import collect, sync
from training.cli.fitting import compare, evaluate, fit
from training.cli.importing import import_files, rooms_group, sources
from training.cli.models import models
from training.cli.sample import estimate_savings_soon, fit_sample, sample
from training.cli.savings import savings, trial
from training.cli.sensors import audit, counts, database

_REAL_SYSTEMS = (
    "ROOMCAST_DATABASE_URL",
    "ROOMCAST_BACNET",
    "ROOMCAST_MQTT",
    "ROOMCAST_NOTIFY",
    "ROOMCAST_OIDC",
)


def demo(port: Annotated[int, Option(help="The HTTP port.")] = 8000) -> None:
    """Fit the synthetic sample campus and serve it, on this machine only."""
    for name in [name for name in os.environ if name.startswith(_REAL_SYSTEMS)]:
        del os.environ[name]  # a trial closure must never reach a real database or BMS
    password = "your ROOMCAST_WRITE_KEY as the password"
    if not (os.environ.get("ROOMCAST_WRITE_KEY") or os.environ.get("ROOMCAST_WRITE_KEY_FILE")):
        os.environ["ROOMCAST_WRITE_KEY"] = key = secrets.token_hex(6)
        password = f"this password: {key}"
    with TemporaryDirectory(prefix="roomcast-demo-") as folder:
        store = fit_sample(Path(folder))
        estimate_savings_soon(Path(folder))
        print(f"\nThe synthetic sample campus is at http://localhost:{port}")
        print(f"To book or close a room, log in with any name and {password}", flush=True)
        serve(store, host="127.0.0.1", port=port)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"roomcast {version('roomcast')}")
        raise Exit


def main(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    prepare_process()


app = command_group("How many people to ventilate each classroom for.")
app.callback()(main)
app.command("import")(import_files)
for command in (
    check,
    fit,
    serve,
    sources,
    sync,
    collect,
    savings,
    trial,
    audit,
    evaluate,
    compare,
    demo,
    sample,
    settings,
    backup,
    restore,
):
    app.command()(command)
app.add_typer(rooms_group, name="rooms")
app.add_typer(models, name="models")
app.add_typer(counts, name="counts")
app.add_typer(database, name="database")
app.add_typer(schedules, name="schedules")

if __name__ == "__main__":
    app()
