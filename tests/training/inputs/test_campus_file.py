import pytest

from occupancy.errors import BadInput
from training.inputs.campus_file import read_campus


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timezone = 'Mars/Olympus'", "timezone.*not a time zone"),
        ("time_zone = 'UTC'", "Did you mean timezone"),
        ("quantile = 95", "quantile"),
        ("safety_multiplier = 0.3", "safety_multiplier"),
        ("\nquantile = = 1", "line 2"),
        ("open_hours = ['07:00', '25:00']", "open_hours.*time of day"),
        ("closed = [[2025-12-22, 2025-01-02]]", "closed.*before it starts"),
        ("[terms]\nautumn = { start = 2025-08-25, end = 2025-12-05 }", "terms.autumn.*2025-fall"),
        ("[terms]\ntimezone = 'UTC'", "move `timezone` above"),
        ("[follows]\n2025-10-14 = 'MW'", "follows.2025-10-14.*one letter"),
        ("[ventilation.gym]\ncfm_per_person = 20", "space types are"),
        ("[feeds.a]\nkind = 'outlook'", "feeds.a.kind: the kinds of feed are 25live, icalendar"),
        ("[feeds.a]\nkind = 'microsoft365'", "feeds.a.tenant: Field required"),
        ("[feeds.a]\nkind = 'microsoft365'\nclient_secret = 'x'", "named by client_secret_env"),
        ("[feeds.a]\nkind = 'icalendar'\nurl_env = 'A'\ntenant = 'x'", "a.tenant: there is no"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "campus.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        read_campus(tmp_path / "campus.toml")


def test_the_multiplier_keeps_its_decimal_text(tmp_path):
    (tmp_path / "campus.toml").write_text("\ufeffsafety_multiplier = 1.1\r\n")
    assert str(read_campus(tmp_path / "campus.toml").safety_multiplier) == "1.1"
