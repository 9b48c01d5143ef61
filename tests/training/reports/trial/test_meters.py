"""Meters as people export them. Each file holds the same four weeks."""

import numpy as np
import pandas as pd
import pytest

from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from training.inputs.meters import read_meter, read_temperatures

CAMPUS = CampusSettings(timezone="America/New_York")
HOURS = pd.date_range("2025-09-01", periods=28 * 24, freq="h")
HOURLY = pd.Series(np.random.default_rng(0).integers(20, 90, len(HOURS)), HOURS)
DAILY = HOURLY.resample("D").sum()
REGISTER = pd.Series(
    np.append(0, HOURLY.cumsum()), pd.date_range(HOURS[0], periods=len(HOURS) + 1, freq="h")
)


def csv(values, header="timestamp,gas kWh", when="%Y-%m-%d %H:%M", separator=","):
    rows = (f"{at:{when}}{separator}{value}" for at, value in values.items())
    return "\n".join([header, *rows])


@pytest.fixture
def read(tmp_path):
    def meter(text, reader=lambda path, campus: read_meter(path, "SCI", campus)):
        (path := tmp_path / "export.csv").write_text(text)
        return reader(path, CAMPUS)

    return meter


@pytest.mark.parametrize(
    "text",
    [
        csv(HOURLY),
        csv(DAILY, "Date,Gas (kWh)", "%m/%d/%Y"),
        csv(DAILY[::-1], "Account;12\nMeter;SCI main\n\nDATE;GAS KWH", "%d.%m.%Y", ";"),
        csv(DAILY / 1000, "date,gas MWh", "%Y-%m-%d"),
        csv(HOURLY, "date,time,gas kWh", "%Y-%m-%d,%H:%M"),
        csv(HOURLY.shift(4, "h"), when="%Y-%m-%dT%H:%M:00Z"),
        csv(pd.concat([HOURLY, HOURLY[:50]])),
        csv(DAILY.map("7,{}".format), "date,HUM gas kWh,SCI gas kWh", "%Y-%m-%d"),
        csv(HOURLY.shift(freq="h"), "Interval End,gas kWh"),
        csv(DAILY.shift(freq="D"), "timestamp (interval ending),gas kWh"),
        csv(DAILY, "Gas meter 7 in kWh\nRead date,value", "%Y-%m-%d"),
        csv(pd.concat([HOURLY, HOURLY.shift(30, "min")]), "timestamp,gas kW"),
        csv(
            pd.concat([HOURLY.map("SCI,{}".format), HOURLY.map("HUM,9{}".format)]),
            "timestamp,meter,gas kWh",
        ),
        csv(DAILY.map("{},".format), "date,gas kWh,remark").replace(",\n", ",SCI shut\n", 3),
        csv(REGISTER + 500_000),
        csv((REGISTER + 90_001) % 100_000),
        csv((REGISTER + 5).resample("D").first()),
    ],
    ids=range(17),
)
def test_every_layout_gives_the_same_days(read, text):
    meter = read(text)
    assert meter.daily.to_dict() == pytest.approx(DAILY.to_dict())
    assert (meter.is_energy, meter.fuel) == (True, "gas")


@pytest.mark.parametrize(
    ("values", "lost"),
    [
        (HOURLY.drop(HOURS[50:60]), [3]),
        (HOURLY.mask(HOURS.day == 3, 0), [3]),
        (HOURLY.astype(object).mask(HOURS.day == 3, "No Data"), [3]),
        (HOURLY.mask(HOURS == "2025-09-03 12:00", 999_999), [3]),
        ((REGISTER + 5).drop(HOURS[60:84]), [3, 4]),
        ((REGISTER + 5).mask(REGISTER.index.day == 3, 0), []),
        (REGISTER + 400_000 - 401_000 * (REGISTER.index >= "2025-09-03 12:00"), [3]),
    ],
    ids=[
        "a gap",
        "zeros",
        "words",
        "a spike",
        "a register's gap",
        "a register's zeros",
        "a new meter",
    ],
)
def test_a_day_that_is_not_whole_is_left_out_and_no_other_changes(read, values, lost):
    daily = read(csv(values)).daily
    assert set(DAILY.index.difference(daily.index).day) >= set(lost)
    assert len(daily) >= 26
    assert daily.tolist() == pytest.approx(DAILY[daily.index].tolist(), abs=int(HOURLY.max()))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (csv(DAILY[::7]), "every 7 days"),
        (csv(DAILY.map("7,{}".format), "date,north,south"), '"north", "south"'),
        ("gas\n4\n5\n", "no column of times"),
        (csv(pd.concat([DAILY, DAILY + 1])), "several values"),
        (csv((REGISTER + 5)[12::24]), "six hours of midnight"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_by_the_day_is_refused_with_the_cause(read, text, words):
    with pytest.raises(BadInput, match=words):
        read(text)


@pytest.mark.parametrize(
    ("header", "degrees"), [("temperature", 5), ("Temp (°F)", 41), ("OAT F", 41)]
)
def test_temperatures_are_in_celsius(read, header, degrees):
    text = csv((0 * HOURLY + degrees).mask(HOURS.hour == 3, -9999), f"timestamp,{header}")
    assert read(text, read_temperatures).tolist() == pytest.approx([5] * 28)
