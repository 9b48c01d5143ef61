"""Runs deploy/alerts.yaml over series of metrics, with Prometheus's own promtool."""

import re
import shutil
import subprocess
from pathlib import Path

import yaml

from tests.shared_data import unavailable

RULES = Path(__file__).resolve().parents[1] / "deploy/alerts.yaml"


def alerts_fired(series, minutes_apart, folder):
    """The names of all that ever fire. `series` has each one's samples; None is a missing one."""
    if not shutil.which("promtool"):
        unavailable("promtool")
    interval, length = f"{minutes_apart}m", f"{minutes_apart * max(map(len, series.values()))}m"
    fired = f'count by (alertname) (count_over_time(ALERTS{{alertstate="firing"}}[{length}]))'
    inputs = [
        {"series": name, "values": " ".join("stale" if v is None else f"{v:g}" for v in values)}
        for name, values in series.items()
    ]
    expects_none = {"expr": fired, "eval_time": length, "exp_samples": []}
    test = {"interval": interval, "input_series": inputs, "promql_expr_test": [expects_none]}
    whole = {"rule_files": [str(RULES)], "evaluation_interval": interval, "tests": [test]}
    (path := folder / "alerts_test.yaml").write_text(yaml.safe_dump(whole))
    done = subprocess.run(["promtool", "test", "rules", path], capture_output=True, text=True)
    names = set(re.findall(r'alertname="(\w+)"', done.stdout + done.stderr))
    assert bool(names) == bool(done.returncode), done.stdout + done.stderr
    return names
