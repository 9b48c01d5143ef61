"""Runs the peers that are written in R."""

import os
import shutil
import subprocess

from benchmarks.measure import show

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
_TIMED = """
timed <- function(name, repeats, work) {
  seconds <- min(replicate(repeats, system.time(found <<- suppressWarnings(work()))[["elapsed"]]))
  cat(name, seconds, sprintf("%.4f", logLik(found)), "\\n")
}
"""


def has_r():
    return bool(RSCRIPT or show("R", "not run: put Rscript on the PATH, or set RSCRIPT"))


def timed_in_r(code):
    """The seconds and log-likelihood of each `timed(name, repeats, function)` in the code."""
    if not has_r():
        return {}
    done = subprocess.run([RSCRIPT, "-"], input=_TIMED + code, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    lines = map(str.split, done.stdout.splitlines())
    return {name: (float(seconds), float(loglik)) for name, seconds, loglik in lines}
