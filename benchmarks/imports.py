"""`roomcast import` as a whole process, and how soon a running service answers from it."""

import time

from benchmarks.measure import show, show_command
from tests import campuses
from tests.running import serving, until


def main(folder):
    store = ["--store", folder / "uconn"]
    arguments = [*campuses.real("uconn", folder), *store, "--as-of"]
    show_command("import uconn", "import", *arguments, "2024-09-09")
    show_command("fit it", "fit", *store)
    show_command("fit again, with nothing new", "fit", *arguments, "2024-09-10")
    with serving(folder / "uconn") as client:

        def version():
            return client.get("/v1/model").json()["timetable"]["version"]

        before = version()
        show_command("import uconn again, under a service", "import", *arguments, "2024-09-11")
        imported = time.perf_counter()
        until(lambda: version() != before)
        show("until it is served", f"{time.perf_counter() - imported:.2f} s more")
    show_command("sources", "sources", *store)
    for times in ("first", "second"):
        show_command(
            f"import uva, {times} time",
            "import",
            campuses.sections("uva"),
            "--store",
            folder / "uva",
        )
    for buildings in (77, 770):
        arguments = campuses.synthetic(folder / "many", buildings, 1)
        rooms = len(campuses.rows(folder / "many/rooms.csv"))
        show_command(
            f"import {rooms:,} rooms", "import", *arguments, "--store", folder / str(rooms)
        )
