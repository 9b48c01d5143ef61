import datetime as dt
import gzip
import zipfile
from zoneinfo import ZoneInfo

import numpy as np
import psychrolib
import pytest

from occupancy.errors import BadInput
from tests.shared_data import shared
from training.reports.savings import moist_air
from training.reports.savings.weather import MAX_BYTES, read_weather


def with_cell(lines, line, column, text):
    cells = lines[line - 1].split(",")
    cells[column] = text
    return [*lines[: line - 1], ",".join(cells), *lines[line:]]


def test_a_real_year_gives_its_own_values():
    """The first hour of the file: -12.2 °C, with a dew point of -16.1 °C at 99,500 Pa."""
    weather = read_weather(shared("reference/energy/chicago.epw.gz"))
    assert (weather.place, weather.utc_offset_hours) == ("Chicago Ohare Intl Ap, IL, USA", -6)
    assert weather.year.temperature_c[0] == pytest.approx(-12.2)
    assert weather.year.humidity[0] == pytest.approx(0.00093, abs=0.00001)


def test_a_wall_gets_its_share_of_beam_sky_and_ground(epw, tmp_path):
    """A beam of 500 W/m2 that puts 300 on the ground has a level part of 400."""
    lines = epw.read_text().splitlines()
    for column, text in ((13, "400"), (14, "500"), (15, "100")):
        lines = with_cell(lines, 9, column, text)
    (tmp_path / "sunny.epw").write_text("\n".join(lines))
    sun = read_weather(tmp_path / "sunny.epw").year.sun_w_per_m2[0]
    assert sun == pytest.approx(400 / np.pi + 100 / 2 + 0.2 * 400 / 2)


def test_packed_and_resaved_files_read_alike(epw, tmp_path):
    content = epw.read_bytes()
    (tmp_path / "a.epw.gz").write_bytes(gzip.compress(content, 1))
    with zipfile.ZipFile(tmp_path / "a.ZIP", "w") as archive:
        archive.writestr("year/a.stat", "Statistics")
        archive.writestr("year/a.EPW", content)
        archive.writestr("__MACOSX/year/._a.EPW", "")
    (tmp_path / "b.epw").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b",,\r\n\r\n"))
    (tmp_path / "c.epw").write_bytes(content.replace(b"Made up", b"M\xfcnchen"))
    plain = read_weather(epw)
    for name in ("a.epw.gz", "a.ZIP", "b.epw", "c.epw"):
        weather = read_weather(tmp_path / name)
        assert weather.place == plain.place
        np.testing.assert_equal(weather.year, plain.year)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [], "not an EPW weather file"),
        (lambda lines: ["date,temperature", "2025-01-01,3"], "not an EPW weather file"),
        (lambda lines: [line.replace(",", ";") for line in lines], "other separators"),
        (lambda lines: lines[:4], "DATA PERIODS line is missing"),
        (lambda lines: lines[: 8 + 24 * 31], "cut short.*first being hour 1 of 1 February"),
        (lambda lines: [*lines[:-1], lines[-1][:70]], "line 8768: it is cut short"),
        (lambda lines: lines[:100] + lines[103:], "missing hours: it lacks 3 .*hour 21 of 4 Jan"),
        (lambda lines: lines + lines[8:], "line 8769: hour 1 of 1 January comes twice"),
        (lambda lines: with_cell(lines, 20, 6, "99.9"), "line 20: the dry-bulb .* is missing"),
        (lambda lines: with_cell(lines, 20, 7, ""), "line 20: the dew point is missing"),
        (lambda lines: with_cell(lines, 20, 6, "85"), '"85", not a number from -70 to 70'),
        (lambda lines: with_cell(lines, 20, 6, "nan"), '"nan", not a number'),
        (lambda lines: with_cell(lines, 20, 3, "0"), "line 20: .* hour from 1 to 24"),
        (lambda lines: with_cell(lines, 1, 9, "high"), "time zone and an elevation"),
    ],
)
def test_a_damaged_year_is_refused_with_its_cause(epw, tmp_path, damage, cause):
    (tmp_path / "bad.epw").write_text("\n".join(damage(epw.read_text().splitlines())))
    with pytest.raises(BadInput, match=cause):
        read_weather(tmp_path / "bad.epw")


def test_a_bad_archive_is_refused_with_its_cause(epw, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(epw.read_bytes(), 1)[:20_000])
    (tmp_path / "huge.gz").write_bytes(gzip.compress(bytes(MAX_BYTES + 1), 1))
    (tmp_path / "page.zip").write_text("<html>Not found</html>")
    for name, members in (("none.zip", ["a.ddy"]), ("two.zip", ["a.epw", "b.epw"])):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for member in members:
                archive.writestr(member, "")
    causes = {
        "cut.gz": "cut short or damaged",
        "huge.gz": "over 20 MB",
        "page.zip": "cannot be unpacked",
        "none.zip": "holds no .epw",
        "two.zip": "2 weather files",
        "absent.epw": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            read_weather(tmp_path / name)


def test_the_leap_day_repeats_the_day_before_and_moves_no_other(epw):
    days = [dt.date(2024, 2, 28), dt.date(2024, 2, 29), dt.date(2024, 3, 1), dt.date(2025, 3, 1)]
    before, leap_day, after, after_in_2025 = read_weather(epw).on(days, dt.UTC).temperature_c
    np.testing.assert_equal(leap_day, before)
    np.testing.assert_equal(after, after_in_2025)
    assert (after != before).any()


def test_summer_time_moves_the_weather_an_hour_later(epw):
    weather, july = read_weather(epw), [dt.date(2025, 7, 1)]
    standard, summer = (weather.on(july, zone) for zone in (dt.UTC, ZoneInfo("America/New_York")))
    np.testing.assert_equal(summer.temperature_c[0, 1:], standard.temperature_c[0, :-1])


def test_enthalpy_is_psychrolibs():
    assert moist_air.enthalpy(30.0, 0.015) == pytest.approx(
        psychrolib.GetMoistAirEnthalpy(30.0, 0.015), rel=1e-6
    )
