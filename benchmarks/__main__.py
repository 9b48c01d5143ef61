"""`python -m benchmarks [PART...]` times everything, or some parts, beside the peers."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from occupancy.terminal import prepare_process

PARTS = (
    "regressions",
    "simulation",
    "histories",
    "counters",
    "presence",
    "harder_campuses",
    "air",
    "savings",
    "energyplus",
    "proof",
    "reading",
    "imports",
    "commands",
    "feeds",
    "sensors",
    "collecting",
    "serving",
    "zones",
    "changes",
    "console",
    "soak",
    "kills",
)

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
prepare_process()
for part in sys.argv[1:] or PARTS:
    print(f"\n{part}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        import_module(f"benchmarks.{part}").main(Path(folder))
