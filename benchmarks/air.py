"""Outdoor air over a term on two real campuses, with their timetables taken to be complete."""

import json

from benchmarks.measure import show
from tests import campuses
from tests.running import run


def main(folder):
    for name in ("uvm", "uconn"):
        found = json.loads(run("evaluate", *campuses.real(name, folder), "--json").stdout)
        air = found["scores"]["air"]
        ways = air["by_building"]["All buildings"]
        show(f"{name}: room-hours at full air", f"{ways.pop('fallback_share'):.1%}")
        for way, cfm in ways.items():
            work = f"{name}, {air['days']} days of {air['term']}: {way}"
            show(work, f"{cfm:,.0f} cfm, {cfm / ways['design_all_day']:.0%}")
