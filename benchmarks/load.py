"""HTTP load from wrk, on loopback: one thread, 16 connections, and many different requests."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

_SCRIPT = """
local all, at = {}, 0
function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("^(%S+) (.*)$")
    local method = body == "" and "GET" or "POST"
    all[#all + 1] = wrk.format(method, path, {["Content-Type"] = "application/json"}, body)
  end
end
function request() at = at % #all + 1; return all[at] end
"""


class Load(NamedTuple):
    rate: float
    requests: int
    failed: int


def load(url, requests, seconds=3, connections=16):
    """`requests` are paths, each with a JSON body or None."""
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "load.lua"), Path(folder, "requests")
        script.write_text(_SCRIPT)
        lines.write_text("".join(f"{p} {json.dumps(b) if b else ''}\n" for p, b in requests))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", script]
        out = subprocess.check_output([*command, str(url), "--", lines], text=True)
    failures = " ".join(re.findall(r"(?:Socket errors|responses):(.*)", out))
    return Load(
        float(re.search(r"Requests/sec:\s*(\S+)", out)[1]),
        int(re.search(r"(\d+) requests in", out)[1]),
        sum(map(int, re.findall(r"\d+", failures))),
    )


def rate(url, requests, **options):
    found = load(url, requests, **options)
    if found.failed:
        raise SystemExit(f"{found.failed} requests to {requests[0][0]} failed")
    return found.rate
