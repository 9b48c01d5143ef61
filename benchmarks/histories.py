"""Many histories of the simulation in tests/simulation. `HISTORIES=FIRST:END` chooses the seeds.

`HISTORIES=0:1500:3` gives only those with a presence sensor, and `1:1500:5` those with a trial.
"""

import os
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import show
from tests.simulation import history


def main(_folder):
    seeds = range(*map(int, os.environ.get("HISTORIES", "0:1000").split(":")))
    began, mishaps, probes, failed = time.monotonic(), Counter(), 0, 0
    with ProcessPoolExecutor() as pool:
        for findings, happened, count in pool.map(_one, seeds):
            mishaps.update(happened)
            probes, failed = probes + count, failed + bool(findings)
            print(*findings[:1], end="\n" * bool(findings), flush=True)
    for name, count in mishaps.most_common():
        show(name, f"{count:,}")
    show("histories, and those with a finding", f"{len(seeds):,}, {failed:,}")
    show("mishaps, and visits to an occupied room", f"{mishaps.total():,}, {probes:,}")
    show("minutes", f"{(time.monotonic() - began) / 60:.1f}")


def _one(seed):
    with TemporaryDirectory() as folder:
        try:
            lived = history.run(seed, Path(folder))
        except Exception:
            return [f"seed {seed}: {traceback.format_exc()}"], [], 0
    return lived.findings, [type(each).__name__ for _, each in lived.happened], lived.probes
