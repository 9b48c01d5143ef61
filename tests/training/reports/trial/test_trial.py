"""The trial, from its settings to its page. SCI-101 has 60 seats, and 510 cfm at design."""

import datetime as dt
import json
import random
from collections import Counter

import pandas as pd
import pytest

from occupancy.campus.settings.trial import TrialSettings
from service.publishing.schedules.plan import plans
from service.publishing.schedules.wall_clock import Command
from tests.campuses import SMALL_SETTINGS
from tests.running import AS_WRITER, run
from tests.sensing import now_in, sense, serve_for
from tests.service.in_process import in_process
from training.cli.importing import import_files
from training.sample.weather import write_weather

TRIAL = TrialSettings(buildings=("Science Hall",), start=dt.date(2025, 9, 8), weeks=8, seed=7)
SETTINGS = """
[trial]
buildings = ["Science Hall"]
start = 2025-09-08
weeks = 8
seed = 7
[energy]
prices = { gas_therm = 1.2 }
kg_co2 = { gas_therm = 5.3 }
[zones.AHU-1]
stop_when_vacant = true
schedule = "1:1@127.0.0.1"
"""
DESIGN_DAYS = [day for day in TRIAL.days if TRIAL.draws_design("Science Hall", day)]
DESIGN_MONDAY = next(day for day in DESIGN_DAYS if day.weekday() == 0)
OUR_MONDAY = next(day for day in TRIAL.days[::7] if day not in DESIGN_DAYS)


@pytest.fixture
def store(store):
    (campus := store.with_name("campus.toml")).write_text(SMALL_SETTINGS + SETTINGS)
    import_files(campus=campus, store=store)
    return store


def meter(store, name, saving, header="gas kWh"):
    choose, days = random.Random(name), pd.date_range("2024-09-02", TRIAL.end)
    is_ours = [day.date() in TRIAL.days and day.date() not in DESIGN_DAYS for day in days]
    use = [round(choose.gauss(1000, 30) * (1 - saving * each)) for each in is_ours]
    pd.Series(use, days, name=header).to_csv(path := store.with_name(name), index_label="date")
    return "--meter", f"SCI={path}"


def test_of_each_weekday_in_a_fortnight_one_date_goes_each_way():
    drawn = set()
    for seed in range(30):
        trial = TRIAL.model_copy(update={"seed": seed})
        for building in ("A", "B"):
            days = [n for n, day in enumerate(trial.days) if trial.draws_design(building, day)]
            assert Counter((n // 14, n % 7) for n in days) == Counter(
                (fortnight, weekday) for fortnight in range(4) for weekday in range(7)
            )
            drawn.add(tuple(days))
    assert len(drawn) == 60


def test_the_lots_of_a_trial_under_way_never_change():
    assert [day.day for day in DESIGN_DAYS[:7]] == [9, 10, 11, 15, 19, 20, 21]


def test_a_design_day_is_design_airflow_and_alarms_nobody(store):
    with in_process(store, f"{DESIGN_MONDAY}T03:00-04:00") as api:
        closure = {"building": "SCI", "closed": True, "start": f"{DESIGN_MONDAY}T12:00"}
        closure["end"] = f"{DESIGN_MONDAY}T15:00"
        api.put("/v1/overrides/a", json=closure, headers=AS_WRITER).raise_for_status()
        periods = api.get("/v1/rooms/SCI-101/schedule").json()["periods"]
        assert {(p["basis"], p["outdoor_air_cfm"]) for p in periods} == {("fallback", 510)}
        assert all("trial" in each["warnings"] for each in periods)
        assert "trial" not in api.get("/v1/doubts").text
        assert "design day" not in api.get("/").text.partition("<main")[2].split("</section>")[0]
        assert "Science Hall, design" in api.get("/savings").text

        sense(api, headcount=58)
        assert now_in(api)["outdoor_air_cfm"] == 510
        sense(api, headcount=70)
        assert (now_in(api)["valid"], now_in(api)["outdoor_air_cfm"] > 510) == (True, True)
        api.clock.set(f"{OUR_MONDAY}T14:00-04:00")
        assert now_in(api)["basis"] == "vacant"


def test_a_design_day_leaves_a_controller_to_its_weekly_schedule(store):
    with in_process(store) as api:
        for day, between in ((DESIGN_MONDAY, Command.WEEKLY), (OUR_MONDAY, Command.OFF)):
            api.clock.set(f"{day}T03:00-04:00")
            (plan,) = plans(api.live.snapshot, int(api.clock()), True)
            assert [plan.days[day][60 * hour] for hour in (4, 9, 15)] == [
                between,
                Command.ON,
                between,
            ]


def test_a_saving_is_shown_in_energy_money_and_carbon_and_on_the_console(store):
    write_weather(weather := store.with_name("synthetic.epw"))
    run(
        "savings",
        "--store",
        store,
        "--weather",
        weather,
        "--from",
        "2025-09-08",
        "--to",
        "2025-09-09",
    )
    with in_process(store, f"{OUR_MONDAY}T06:00-04:00") as api:
        serve_for(api, minutes=16 * 60)
    meters = *meter(store, "<b>.csv", 0.1), *meter(store, "b.csv", 0, "electricity kWh")
    page = store.with_name("trial.html")
    found = json.loads(run("trial", "--store", store, *meters, "--json", "--out", page).stdout)

    assert found["days"]["Science Hall"][str(DESIGN_MONDAY)] == "design"
    gas, electricity = found["meters"]
    assert gas["low"] < 0.1 < gas["high"] < 0.13
    assert (gas["verdict"], electricity["verdict"]) == ("shown", "not yet shown")
    assert gas["kwh"]["saved"] == pytest.approx(5600, rel=0.2)
    assert min(gas["cost"]["saved"], gas["kg_co2"]["saved"], gas["estimated_kwh"]) > 0
    assert found["total"]["saved_share"] == pytest.approx(0.05, abs=0.015)
    departed = {each["day"] for each in found["departures"]}
    assert departed == {str(d) for d in TRIAL.days if d not in (*DESIGN_DAYS, OUR_MONDAY)}
    assert "&lt;b&gt;.csv" in page.read_text() and "data:image" in page.read_text()
    with in_process(store) as api:
        assert "less than days at design airflow" in api.get("/savings").text
        assert api.get("/savings/trial").text == page.read_text()


def test_a_past_year_tells_how_long_a_trial_would_take(small_store, store):
    printed = run("trial", "--store", small_store, *meter(store, "a.csv", 0), "--saving", 1).stdout
    weeks = int(printed.partition("would need ")[2].split()[0])
    assert 24 <= weeks <= 44  # by the usual formula, 32
    refused = run("trial", "--store", store, "--meter", "Science=a.csv")
    assert (refused.returncode, "Science Hall" in refused.stderr) == (2, True)
