"""Each command as a whole process, on small and large inputs."""

import pandas as pd

from benchmarks.measure import process_cost, show, show_command
from tests import campuses
from tests.running import ROOMCAST


def main(folder):
    show("--help", f"{min(process_cost(ROOMCAST, '--help').seconds for _ in range(5)):.2f} s")
    for name in ("uvm", "uconn", "uva"):
        show_command(f"fit {name}", "fit", campuses.sections(name), "--store", folder / name)
    show_command("fit 10x uva", "fit", _many_uvas(folder, 10 * 71_856), "--store", folder / "large")
    for name in ("uvm", "uva"):
        show_command(f"evaluate {name}", "evaluate", campuses.sections(name))
    for buildings in (77, 770):
        arguments = campuses.synthetic(folder / "many", buildings, 1)
        rooms = len(campuses.rows(folder / "many/rooms.csv"))
        show_command(f"fit {rooms:,} rooms", "fit", *arguments, "--store", folder / str(rooms))
    arguments = campuses.synthetic(folder / "counted", 65, 1, 421)
    show_command("fit a million readings", "fit", *arguments, "--store", folder / "counted/store")
    show_command("sample", "sample", folder / "sample")
    for command in (["list"], ["promote", 1], ["prune"]):
        show_command(f"models {command[0]}", "models", *command, "--store", folder / "uva")


def _many_uvas(folder, rows):
    """Copies of uva, each in rooms of its own, as if the university were larger."""
    uva = pd.read_csv(campuses.sections("uva"), dtype=str)
    copies = (uva.assign(room=uva["room"] + chr(65 + n)) for n in range(1 + rows // len(uva)))
    pd.concat(copies).head(rows).to_csv(folder / f"{rows}.csv", index=False)
    return folder / f"{rows}.csv"
