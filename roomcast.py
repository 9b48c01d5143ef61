"""The `roomcast` command. It only mounts the commands of the two sides."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from occupancy.terminal import command_group, prepare_process
from service.command import serve
from training.cli.fitting import check, compare, evaluate, fit, fit_sample, sample
from training.cli.models import models


def demo(port: Annotated[int, Option(help="The HTTP port.")] = 8000) -> None:
    """Fit the synthetic sample campus and serve it."""
    with TemporaryDirectory(prefix="roomcast-demo-") as folder:
        store = fit_sample(Path(folder))
        print(f"Serving the synthetic sample campus on port {port}.", flush=True)
        serve(store, port=port)


app = command_group("How many people to ventilate each classroom for.")
app.callback()(prepare_process)
for command in (fit, serve, check, evaluate, compare, demo, sample):
    app.command()(command)
app.add_typer(models, name="models")

if __name__ == "__main__":
    app()
