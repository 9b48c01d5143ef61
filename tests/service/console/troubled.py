"""A campus with something to show on every page, and markup wherever users' text can go."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import date

from occupancy.model.counters import CounterDoubt
from occupancy.model.fitted import Model
from tests.sensing import every, serve_for
from tests.service.console.browsing import site
from tests.training.inputs.importing.campus import CLASSES, Campus, sections
from training.cli.savings import keep_estimate
from training.sample.weather import write_weather

MARKUP = "<img src=x>"
ROOMS = f"""\
building,room,room_capacity,zone,space_type,fixed_headcount
SCI,101,200,AHU-1,,
SCI,102,60,AHU-1,,
SCI,LAB,24,{MARKUP}/2,laboratory,
SCI,9,4,AHU-1,,3
HUM,1,30,,,
{MARKUP} Center for Interdisciplinary Engineering,1001,1200,,,
"""
MORE_CLASSES = [
    f"2025-fall,{MARKUP},1,1,M,14:00,17:00,SCI,LAB,18",
    "2025-fall,STA,200,1,,,,SCI,102,25",
]
EVENTS = "room,date,start,end,size\nSCI 101,2025-09-08,18:00,21:00,150\n"
ENERGY = "[energy]\nprices = { electricity_kwh = 0.12, gas_therm = 1.10 }"


@contextmanager
def troubled_site(folder):
    """On Monday 2025-09-08 at 09:30, after an hour of service."""
    campus = Campus(folder)
    campus.set(tables=ENERGY, complete='["SCI"]')
    campus.load(sections(*CLASSES, *MORE_CLASSES), ROOMS, as_of="09-05", events=EVENTS)
    campus.load(sections(CLASSES[0], *CLASSES[2:], *MORE_CLASSES))
    doubt = CounterDoubt("stuck", date(2025, 9, 1), "It has read 2 since noon each day.")
    model = replace(Model(0.95), doubted_counters={"SCI-102": doubt})
    campus.store.models.promote(campus.store.add_model(model, {}, {}))
    write_weather(folder / "weather.epw")
    keep_estimate(campus.store.folder, folder / "weather.epw")
    with site(campus.store.folder, "2025-09-08T08:30-04:00") as served:
        serve_for(served, minutes=60)
        readings = [
            *every(10, "2025-09-08T08:40", 5, headcount=130),
            *every(10, "2025-09-08T08:00", 7, co2_ppm=900),
            *every(10, "2025-09-08T09:10", 3, co2_ppm=1900),
            *every(15, "2025-09-07T19:00", 58, "HUM-1", co2_ppm=2100),
        ]
        served.api.post("v1/counts", json={"counts": readings}).raise_for_status()
        for name, override in {
            MARKUP: {"room_id": "HUM-1", "headcount": 20, "reason": MARKUP},
            "repairs": {"room_id": "SCI-102", "closed": True},
        }.items():
            times = {"start": "2025-09-08T15:00", "end": "2025-09-08T17:00"}
            served.api.put(f"v1/overrides/{name}", json=override | times).raise_for_status()
        yield served
