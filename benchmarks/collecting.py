"""`roomcast collect` on many controllers, and how soon what it reads is served."""

import asyncio
import time
from contextlib import AsyncExitStack
from subprocess import DEVNULL

from benchmarks.measure import show
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from tests import campuses
from tests.running import ROOMCAST, environment, run, serving, started, until
from tests.service.publishing.bacnet_peers import controller, udp_port
from tests.training.inputs.collectors.devices import PPM, analog, rusty_controller

CONTROLLERS, POINTS_EACH = 100, 20


def main(folder):
    store = folder / "store"
    assert run("import", *campuses.real("uconn", folder), "--store", store).returncode == 0
    for stack in ("rusty-bacnet", "bacpypes3"):
        asyncio.run(_collect(stack, folder, store))


async def _collect(stack, folder, store):
    rooms = list(Store(store).timetable(Store(store).timetables.served()).rooms)
    lines, numbers = [(folder / "uconn.toml").read_text(), "[points]"], range(POINTS_EACH)
    async with AsyncExitStack() as running:
        for device in range(1, CONTROLLERS + 1):
            if stack == "bacpypes3":
                objects, place = (
                    [analog(n, 600) for n in numbers],
                    f"127.0.0.1:{(port := udp_port())}",
                )
                await running.enter_async_context(controller(port, *objects, device=device))
            else:
                objects = [(n, f"AI {n}", PPM, 600.0) for n in numbers]
                _, place = await running.enter_async_context(rusty_controller(device, *objects))
            for n in numbers:
                room, own = rooms[len(lines) % len(rooms)], f"{device}:analog-input,{n}@{place}"
                lines.append(f'"{own}" = {{ room = "{room}", kind = "co2_ppm", bacnet = "{own}" }}')
        (path := folder / "points.toml").write_text("\n".join(lines))
        assert run("import", "--campus", path, "--store", store).returncode == 0
        began = time.monotonic()
        done = await asyncio.to_thread(run, "collect", "--store", store)
        assert done.returncode == 0, done.stdout + done.stderr
        show(
            f"{len(lines) - 2:,} points on {CONTROLLERS} of {stack}",
            f"{time.monotonic() - began:.1f} s",
        )
        if stack == "bacpypes3":
            objects[-1].presentValue = 2500
            await asyncio.to_thread(_until_served, store, room)


def _until_served(store, room_id):
    """From the second in which the last point was read, amid all the others."""
    command = ROOMCAST, "collect", "--store", store
    with serving(store) as client:
        before = client.get(path := f"/v1/rooms/{room_id}/forecast").json()["design_headcount"]
        with started(*command, env=environment(), stdout=DEVNULL):
            until(lambda: client.get(path).json()["design_headcount"] > before)
            served = time.time()
    sensors = Database(store).readings.of_room(room_id, "co2_ppm")
    read = min(each.at[each.values.argmax()] for each in sensors if each.values.max() > 600)
    show("from reading high CO2 until it is served", f"under {served - read:.1f} s")
