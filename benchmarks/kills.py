"""Kills `fit` at 50 random points. After each, a new service must answer from the store."""

import random
import subprocess
import time

from benchmarks.measure import process_cost, show
from tests import campuses
from tests.running import ROOMCAST, serving, started

KILLS = 50


def main(folder):
    store, chance = folder / "store", random.Random(0)
    command = [ROOMCAST, "fit", *campuses.small(folder), "--store", store]
    seconds = process_cost(*command).seconds
    served = in_writing = 0
    for kill in range(KILLS):
        with started(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
            if kill % 2:  # writing takes milliseconds, so half the kills wait for it to begin
                before = (store / "models").stat().st_mtime_ns
                while job.poll() is None and (store / "models").stat().st_mtime_ns == before:
                    pass
            time.sleep(chance.uniform(0, 0.01 if kill % 2 else seconds))
            in_writing += kill % 2 and job.poll() is None
            job.kill()
        with serving(store) as client:
            answer = client.get("/v1/rooms/SCI-101/forecast?at=2025-09-08T09:10").json()
            served += answer["design_headcount"] == 52 and "unavailable" not in client.log()
    process_cost(*command)
    show(f"{KILLS} kills, {in_writing} of them once writing had begun", f"{served} stores served")
