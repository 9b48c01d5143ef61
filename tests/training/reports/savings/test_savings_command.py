import csv
import datetime as dt
import json
import shutil
from contextlib import closing

import pytest
import typer
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from occupancy.bookings.overrides import Override
from occupancy.campus.moments import start_of
from occupancy.sensors.record import AnswerChange, RecordedSpan, ServedAnswer
from occupancy.storage.database import Database
from occupancy.storage.savings import PAGE, latest_savings, savings_file
from occupancy.storage.store import Store
from tests import campuses
from tests.running import run
from tests.shared_data import unavailable
from tests.training.reports.savings.small_campus import (
    DESIGN_CFM,
    MONDAY,
    PRICES,
    case_of,
    meeting,
    room,
    timetable,
)
from training.cli.savings import keep_estimate, savings
from training.reports.savings.formatting import headline, rounded
from training.reports.savings.from_store import days_asked
from training.reports.savings.page import case_page

ONE_DAY = ("--from", MONDAY, "--to", MONDAY)
SAVED = {"heating_kwh", "cooling_kwh", "fan_kwh", "electricity_kwh", "gas_therms"}
HOSTILE = "=1+<img src=x>"
APP = typer.Typer()
APP.command()(savings)


def stored(folder, table):
    store = Store(folder)
    with store.locked():
        store.serve_timetable(table)
    return folder


@pytest.fixture
def folder(tmp_path):
    return stored(tmp_path / "store", timetable([room(1), room(2, zone=HOSTILE)], energy=PRICES))


@pytest.fixture
def ask(folder, epw):
    def invoke(*options, store=folder):
        return CliRunner().invoke(
            APP, list(map(str, ["--store", store, "--weather", epw, *options]))
        )

    return invoke


def moment(hour):
    return start_of(MONDAY, timetable().campus.zone, 60 * hour)


def test_it_runs_on_a_store_that_was_only_imported(tmp_path, epw):
    assert run("import", *campuses.small(tmp_path), "--store", tmp_path / "s").returncode == 0
    done = run("savings", "--store", tmp_path / "s", "--weather", epw, *ONE_DAY, "--json")
    found = json.loads(done.stdout)
    assert found["saved"]["heating_kwh"] > 0
    assert not {"cost", "kg_co2"} & (found["saved"].keys() | found["rows"][0].keys())


def test_json_has_the_figures_the_ranking_and_the_assumptions(ask):
    found = json.loads(ask(*ONE_DAY, "--json", "--by", "zone").stdout)
    assert found["saved"].keys() >= SAVED | {"cost", "kg_co2", "outdoor_air_share"}
    assert {row["zone"] for row in found["rows"]} == {"AHU", HOSTILE}
    assert found["range"]["low"]["cost"] < found["saved"]["cost"] < found["range"]["high"]["cost"]
    assert any("energy.cooling_cop = 4 (default)" in line for line in found["assumptions"])
    assert any("synthetic" in note for note in found["notes"])


def test_text_leads_with_the_answer_and_says_that_it_is_an_estimate(ask):
    lines = ask("--from", "2025-01-01").stdout.splitlines()
    assert lines[0].startswith("Roomcast would save about $")
    assert lines[0].endswith(" days of timetable, against design airflow.")
    assert "not a measurement" in lines[3]


def test_days_that_miss_every_term_say_which_to_ask_for(ask):
    printed = ask("--from", "2020-01-01").stdout
    assert printed.startswith("Roomcast would save nothing")
    assert "--from 2025-08-25 --to 2025-12-05" in printed


def test_csv_sums_to_the_campus_and_keeps_names_as_text(ask, tmp_path):
    found = json.loads(ask(*ONE_DAY, "--json", "--by", "zone", "--out", tmp_path / "a.csv").stdout)
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert {row["zone"] for row in rows} == {"AHU", f"'{HOSTILE}"}
    assert sum(float(row["cost"]) for row in rows) == pytest.approx(
        found["saved"]["cost"], abs=0.02
    )


def test_the_latest_result_is_kept_in_the_store(ask, folder, tmp_path, epw):
    assert latest_savings(folder) is None
    found = json.loads(ask(*ONE_DAY, "--json", "--out", tmp_path / "case.html").stdout)
    latest = latest_savings(folder)
    assert (latest.first_day, latest.saved.cost) == (MONDAY, found["saved"]["cost"])
    assert [row.name for row in latest.rows] == ["SCI-1", "SCI-2"]
    assert savings_file(folder, PAGE).read_bytes() == (tmp_path / "case.html").read_bytes()
    keep_estimate(folder, epw)
    assert (latest_savings(folder).last_day - latest_savings(folder).first_day).days >= 364


def test_a_store_that_cannot_be_written_to_still_gives_the_result(ask, folder):
    savings_file(folder, PAGE).parent.write_text("in the folder's way")
    done = ask(*ONE_DAY, "--json")
    assert json.loads(done.stdout)["saved"]["cost"] > 0
    assert (done.exit_code, "not kept" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--from", "2025-10-06", "--to", "2025-10-01"), "is before --from"),
        (("--from", "2015-10-06", "--to", "2025-10-01"), "over 5 years"),
        (("--to", "9999-12-31"), "is not between"),
        (("--from", "06/10/2025"), "--from"),
        (("--out", "case.pdf"), ".csv or .html"),
        ((*ONE_DAY, "--out", "no/such/folder.csv"), "cannot be written"),
        (("--served",), "no record"),
        (("--store", "no/such/store"), "holds no rooms"),
        (("--weather", __file__), "not an EPW"),
    ],
)
def test_bad_input_exits_2_and_keeps_nothing(ask, folder, options, cause):
    done = ask(*options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr
    assert latest_savings(folder) is None


def test_twelve_months_are_covered_unless_both_ends_are_given():
    today, leap_day = dt.date(2025, 6, 1), dt.date(2024, 2, 29)
    for given, ends in {
        (None, None): ("2024-06-01", "2025-05-31"),
        (leap_day, None): ("2024-02-29", "2025-02-27"),
        (None, leap_day): ("2023-03-01", "2024-02-29"),
    }.items():
        days = days_asked(*given, today)
        assert (str(days[0]), str(days[-1])) == ends


def test_an_operators_booking_is_replayed(ask, folder):
    with closing(Database(folder)) as database:
        database.open()
        database.overrides.put(Override("exam", "SCI-2", moment(7), moment(22), 50, False))
    rows = json.loads(ask(*ONE_DAY, "--json").stdout)["rows"]
    assert [(row["room_id"], row["cost"] > 0) for row in rows] == [
        ("SCI-1", True),
        ("SCI-2", False),
    ]


def test_served_counts_only_the_recorded_hours_with_a_valid_answer(ask, folder):
    vacant = ServedAnswer("vacant", 5, 7, 135, False, False, "SCI", 1600, 5, None)
    full = vacant._replace(basis="fallback", outdoor_air_cfm=565)
    changes = [AnswerChange("SCI-1", moment(-2), vacant), AnswerChange("SCI-1", moment(10), full)]
    with closing(Database(folder)) as database:
        database.open()
        assert database.record.write(RecordedSpan(moment(-2), moment(12)), changes, None)
    days = ("--from", MONDAY, "--to", MONDAY + dt.timedelta(1))
    found = json.loads(ask(*days, "--served", "--json").stdout)
    share = 3 * (DESIGN_CFM - 135) / (30 * DESIGN_CFM)
    assert [row["outdoor_air_share"] for row in found["rows"]] == [round(share, 4), 0]
    assert (found["answers"], found["days_without_timetable"]) == ("served", 1)
    assert found["design_air_shares"] == {"not_recorded": 0.9167, "not_valid": 0.0333}
    assert "holds nothing" in ask("--from", "2020-01-01", "--served").stderr


def test_a_loss_is_called_a_loss():
    full = [meeting(room(1), 60, start=7 * 60, end=22 * 60)]
    case = case_of(timetable(meetings=full, energy=PRICES))
    assert headline(case).startswith("Roomcast would cost about $")
    assert 'class="loss"' in case_page(case)


def test_figures_keep_three_digits():
    values = (1_234_567, 45.67, -8.64, 0.04, 999.7)
    assert [rounded(value) for value in values] == ["1,230,000", "46", "-8.6", "0", "1,000"]


def test_the_page_stands_alone_fits_a_phone_and_shows_names_as_text(ask, tmp_path):
    chromium = shutil.which("chromium") or unavailable("Chromium")
    ask("--from", "2025-01-01", "--out", tmp_path / "case.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, requests = browser.new_page(viewport={"width": 320, "height": 640}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "case.html").as_uri())
        assert requests == [(tmp_path / "case.html").as_uri()]
        assert page.locator("h1").inner_text().startswith("Roomcast would save about $")
        assert page.locator("img, script").count() == 0
        assert page.get_by_role("rowheader", name=HOSTILE).is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
