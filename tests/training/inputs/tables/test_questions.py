"""What is asked, and that one round of answers is enough."""

import tomllib

import pytest

from occupancy.errors import BadInput
from tests.training.inputs.tables.files import table
from tests.training.inputs.tables.reading import meetings_of, questions_of, records_of, saved
from training.inputs.tables.questions import BLANK

UNCLEAR = """\
Term,Days,Time,Room,Bodies,Comments,Start Date,End Date
AY5,TH,9:00-10:00,SCI 10,20,none yet,09/03/2024,09/03/2025
AY6,MW,9:00-10:00,SCI 11,31,see the office,01/06/2025,05/02/2025
"""


def pasted(message, *answers):
    """The piece of campus.toml that a message ends in, with its blanks filled in."""
    text = message.partition("--campus:")[2]
    assert text.count(BLANK) == len(answers)
    for answer in answers:
        text = text.replace(BLANK, answer, 1)
    return text


def test_all_questions_come_at_once_and_their_answers_settle_the_file(tmp_path):
    path = saved(tmp_path, UNCLEAR.replace("09/03/2025", "12/06/2024"))
    questions, message = questions_of(path)
    assert list(questions) == ["enrollment", "date_order", "th_means"]
    assert questions["enrollment"].details[0] == '"Bodies": 20, 31'
    assert meetings_of(path, toml=pasted(message, "Bodies", "month-first", "R")) == [
        "SCI-10 R 09:00-10:00 20 2024-09-03 2024-12-06",
        "SCI-11 MW 09:00-10:00 31 2025-01-06 2025-05-02",
    ]


def test_every_unknown_term_is_asked_for_and_none_is_guessed(tmp_path):
    path = saved(tmp_path, table({"term": "202410"}, {"term": "202420"}))
    _, message = questions_of(path)
    assert tomllib.loads(pasted(message, BLANK, BLANK))["files"]["terms"] == {
        "202410": BLANK,
        "202420": BLANK,
    }
    records = records_of(path, toml=pasted(message, "2023-fall", "2024-spring"))
    assert set(records.meetings["term"]) == {"2023-fall", "2024-spring"}


def test_several_files_are_each_asked_under_their_own_name(tmp_path):
    first = saved(tmp_path, table({"enrollment": None, "Bodies": 20}), "a [1].csv")
    second = saved(tmp_path, table({"enrollment": None, "Bodies": 3, "N": 9, "room": 11}), "b.csv")
    _, message = questions_of(first, second)
    found = meetings_of(first, second, toml=pasted(message, "Bodies", "N"))
    assert [each.split()[-1] for each in found] == ["20", "9"]


def test_a_pattern_of_names_outranks_the_setting_for_all_files(tmp_path):
    path = saved(tmp_path, table({"A": 1, "B": 2}), "Fall.CSV")
    toml = '[columns]\nenrollment = "A"\n[columns."f*.csv"]\nenrollment = "B"'
    assert meetings_of(path, toml=toml) == ["SCI-10 MWF 13:15-14:05 2"]


def test_a_blank_that_is_pasted_as_it_stands_is_refused(tmp_path):
    with pytest.raises(BadInput, match="fill in the blank"):
        records_of(saved(tmp_path, table({})), toml=f'[columns]\nenrollment = "{BLANK}"')


def test_a_file_with_no_enrolment_is_read_once_that_is_said(tmp_path):
    path = saved(tmp_path, table({"enrollment": None, "Comments": "none"}))
    questions, message = questions_of(path)
    assert questions["enrollment"].hint.startswith("its header")
    assert meetings_of(path, toml=pasted(message, "")) == ["SCI-10 MWF 13:15-14:05 0"]


@pytest.mark.parametrize(
    ("change", "key", "answer", "meetings"),
    [
        ({"days": None, "Jw": "Q2"}, "days", '[columns]\ndays = ""', 1),
        ({"days": "2"}, "monday_is", "[files]\nmonday_is = 1", 1),
        ({"days": "T-R"}, "hyphen_means", '[files]\nhyphen_means = "and"', 1),
        ({"building": None, "Qx": "SCI"}, "building", '[columns]\nbuilding = "Qx"', 1),
        ({"end_time": None, "Qx": "50"}, "duration", '[columns]\nduration = "Qx"', 1),
        ({"Start Date": "Sep"}, "start_date", '[columns]\nstart_date = ""', 1),
        ({"Qx": "2024-09-17"}, "dates", '[columns]\ndates = ""', 1),
        ({"Qx": "TR 9:00-10:00"}, "ignore_columns", '[files]\nignore_columns = ["Qx"]', 1),
        ({"Qx": "TR 9:00-10:00"}, "ignore_columns", '[columns]\ndays_2 = "Qx"', 2),
    ],
)
def test_what_may_place_a_class_is_never_passed_over(tmp_path, change, key, answer, meetings):
    path = saved(tmp_path, table(change))
    assert list(questions_of(path)[0]) == [key]
    assert len(meetings_of(path, toml=answer)) == meetings


def test_a_day_whose_column_has_an_unknown_header_is_asked_for(tmp_path):
    marks = {"days": None, "Mon": "Y", "Qx": "Y", "Wed": "N", "Thu": "N", "Fri": "Y"}
    path = saved(tmp_path, table(marks))
    assert list(questions_of(path)[0]) == ["tuesday"]
    assert meetings_of(path, toml='[columns]\ntuesday = "Qx"') == ["SCI-10 MTF 13:15-14:05 20"]


def test_a_question_shows_no_name(tmp_path):
    names = {"Qa": "Placeholder, A.", "Qb": "Name Withheld", "Instructor": "Withheld"}
    _, message = questions_of(saved(tmp_path, table({"room": None} | names)))
    assert "Placeholder" not in message
    assert "Withheld" not in message


def test_a_week_one_that_puts_a_term_in_another_season_is_refused(tmp_path):
    rows = [{"Weeks": "1-12"}, {"Weeks": "1-12", "term": "2025-spring"}]
    path = saved(tmp_path, table(*rows))
    with pytest.raises(BadInput, match="outside that term"):
        records_of(path, toml="[files]\nweek_one = 2024-09-09")
    own = '[files.week_one]\n"2024-fall" = 2024-09-09\n"2025-spring" = 2025-01-15'
    assert [each[-21:] for each in meetings_of(path, toml=own)] == [
        "2024-09-09 2024-12-01",
        "2025-01-13 2025-04-06",
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda n: {"room": None, "Combined Section(s)": f"BIO {n % 4}01-1"},
        lambda n: {"room": None, "Qx": f"BIO {n}01-1" * (n % 5 == 0)},
        lambda n: {"room": ["Quarry Hall", "Oaks Hall"][n % 2]},
    ],
)
def test_courses_and_buildings_are_not_taken_for_rooms(tmp_path, change):
    rows = [{"building": None, "course_number": n} | change(n) for n in range(200)]
    assert list(questions_of(saved(tmp_path, table(*rows)))[0]) == ["room"]


def test_dates_that_may_be_only_the_first_of_weekly_classes_are_asked_about(tmp_path):
    days = [{"days": "MTWRF"[n % 5], "Date": f"2024-09-0{2 + n % 5}", "room": n} for n in range(30)]
    path = saved(tmp_path, table(*days))
    assert list(questions_of(path)[0]) == ["dates"]
    assert "2024" not in "".join(meetings_of(path, toml='[columns]\ndates = ""'))
