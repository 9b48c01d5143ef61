"""Runs the peers that are written in R."""

import os
import shutil
import subprocess

from benchmarks.measure import show

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
PATIENCE = 120
_TIMED = """
timed <- function(repeats, work) {
  seconds <- min(replicate(repeats, system.time(found <<- suppressWarnings(work()))[["elapsed"]]))
  cat(seconds, sprintf("%.4f", logLik(found)), "\\n")
}
"""


def has_r():
    return bool(RSCRIPT or show("R", "not run: put Rscript on the PATH, or set RSCRIPT"))


def timed_in_r(name, repeats, setup, fit):
    """Under its name, the seconds that a fit takes and the log-likelihood that it reaches."""
    if not has_r():
        return {}
    script = f"{_TIMED}{setup}\ntimed({repeats}, function() {fit})"
    try:
        out = subprocess.check_output([RSCRIPT, "-"], input=script, text=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return {f"{name}, stopped unfinished": (PATIENCE, float("nan"))}
    return {name: tuple(map(float, out.split()))}
