"""What every benchmark shares: how to time, and how to print a figure."""

import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.running import ROOMCAST


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs: the one that the rest of the machine disturbed least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process_cost(*command: object) -> Cost:
    """Wall time and peak memory of a whole process, which must succeed."""
    timed = ["time", "--format", "%e %M", *map(str, command)]  # GNU time
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return Cost(seconds, kilobytes / 1024)


def show(work: str, figure: str) -> None:
    print(f"{work:<64} {figure}", flush=True)


def show_command(work: str, *arguments: object) -> None:
    """Run `roomcast`, and print its time and memory."""
    show(work, "{:.1f} s, {:.0f} MB".format(*process_cost(ROOMCAST, *arguments)))


def resident_megabytes(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
