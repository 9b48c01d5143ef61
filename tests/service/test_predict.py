import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service.in_process import in_process

KEYS = {
    *("valid", "predicted_headcount", "upper_headcount", "design_headcount", "quantile"),
    *(f"outdoor_air{part}_{unit}" for part in ("_people", "_area", "") for unit in ("cfm", "ls")),
    *("safety_multiplier", "basis", "model_version", "warnings"),
}
COUNTED = {"room_id": "SCI-101", "start_time": "10:00", "enrollment": 100}


@pytest.fixture(scope="module")
def sample(sample_store, tmp_path_factory):
    store = shutil.copytree(sample_store, tmp_path_factory.mktemp("predict") / "store")
    with in_process(store, now="2025-11-12T09:00-05:00") as client:
        yield client


def predict(client, **question):
    return client.post("/v1/predict", json=question).raise_for_status().json()


def test_the_worked_example_of_40_people_in_1000_square_feet(sample):
    found = predict(sample, room_capacity=60, enrollment=39, area_ft2=1000)
    assert [found[f"{name}_headcount"] for name in ("upper", "design")] == [40, 52]
    assert [found[f"outdoor_air{part}_cfm"] for part in ("_people", "_area", "")] == [390, 60, 450]
    assert found["outdoor_air_ls"] == 212.4


def test_a_point_that_may_mark_thousands_is_refused(sample):
    reply = sample.post("/v1/predict", json={"room_capacity": 900, "enrollment": "1.000"})
    assert (reply.status_code, "without a point" in reply.text) == (422, True)


@pytest.mark.parametrize(
    ("question", "basis"),
    [
        ({"room_capacity": 60, "subject": None, "level": ""}, "room_profile"),
        ({"room_capacity": 60, "model": "suny"}, "room_profile"),
        ({"building": "sci", "room": 101, "start_time": "2:00 PM"}, "class_profile"),
        ({"room_capacity": 60, "acad_group": "Science", "model": "rit"}, "class_profile"),
        ({"room_capacity": 60, "enrollment_cap": 30, "enrollment": 0}, "course_history"),
        (COUNTED | {"date": "2025-08-27"}, "enrollment"),
        (COUNTED | {"date": "2025-11-12"}, "attendance"),
    ],
)
def test_every_answer_has_the_same_keys_and_names_its_basis(sample, question, basis):
    found = predict(sample, **question)
    assert (set(found), found["basis"], found["valid"]) == (KEYS, basis, True)
    assert None not in found.values()


@pytest.mark.parametrize(("component", "cfm_a_person"), [("lab", 10), ("lecture", 7.5)])
def test_lab_work_in_an_untyped_room_gets_a_laboratorys_air(sample, component, cfm_a_person):
    found = predict(sample, room_capacity=60, enrollment=39, component=component)
    assert found["outdoor_air_people_cfm"] == 52 * cfm_a_person


def test_a_full_room_keeps_its_thirty_percent(sample):
    assert predict(sample, room_capacity=60, enrollment=59)["design_headcount"] == 78


@pytest.mark.parametrize("model", ["rit", "suny", None])
def test_300_enrolled_in_30_seats_get_air_for_300_whatever_the_model(sample, model):
    found = predict(sample, room_capacity=30, enrollment=300, model=model)
    assert (found["upper_headcount"], found["design_headcount"]) == (301, 392)
    assert found["basis"] == "enrollment"


@given(
    question=st.fixed_dictionaries(
        {"enrollment": st.integers(1, 900), "room_capacity": st.integers(1, 600)},
        optional={
            "model": st.sampled_from(["rit", "suny"]),
            "enrollment_cap": st.integers(0, 99),
            "room_id": st.just("SCI-101"),
            "start_time": st.just("10:00"),
            "date": st.sampled_from(["2025-08-27", "2025-11-12"]),
        },
    )
)
def test_only_attendance_gives_fewer_people_than_are_enrolled(sample, question):
    found = predict(sample, **question)
    if found["basis"] != "attendance":
        assert found["upper_headcount"] > question["enrollment"]
        assert found["predicted_headcount"] > question["enrollment"]


def test_a_batch_gives_the_single_answers_in_order(sample):
    classes = [{"room_capacity": 20 + n, "model": [None, "rit"][n % 2]} for n in range(9)]
    found = sample.post("/v1/predict/batch", json={"classes": classes}).json()
    assert found == {"results": [predict(sample, **each) for each in classes]}


def test_concurrent_requests_each_get_their_own_answer_or_error(sample):
    def ask(n):
        question = {"room_capacity": 500, "enrollment": n} if n % 5 else {"room_id": "NO-1"}
        return sample.post("/v1/predict", json=question).json().get("upper_headcount")

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(100))) == [n + 1 if n % 5 else None for n in range(100)]


@pytest.mark.parametrize("content_type", ["text/plain", "application/x-www-form-urlencoded"])
def test_json_is_read_whatever_its_content_type(sample, content_type):
    body, headers = '{"room_capacity": 60}', {"Content-Type": content_type}
    assert sample.post("/v1/predict", content=body, headers=headers).json()["valid"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{}", "room_capacity: Give the room's seats"),
        (b'{"room_capasity": 60}', "Did you mean room_capacity"),
        (b'{"room_id": "SCI-1O1"}', "room_id: There is no room"),
        (b'{"room_capacity": 60, "area_ft2": 2.84}', "area_ft2: It is too small for 60 seats"),
        (b'{"room_id": "SCI-101", "area_m2": 1.2}', "area_m2: It is too small"),
        (b"", "body"),
        (b"null", "body"),
        (b"[]", "body"),
        (b'{"room_capacity": 0}', "room_capacity"),
        (b'{"room_capacity": true}', "not true or false"),
        (b'{"room_capacity": NaN}', "room_capacity"),
        (b'{"room_capacity": 9, "area_ft2": 1e999}', "area_ft2"),
        (b'{"room_capacity": 9, "start_time": "25:10"}', "time of day"),
        (b'{"room_capacity": 9, "subject": "%s"}' % (b"x" * 201), "200 characters"),
        (b'{"subject": "\\ud800"}', "body"),
        (b"\xff\xfe", "body"),
        (b"[" * 50_000, "body"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_a_problem_that_names_the_field(sample, body, words):
    response = sample.post("/v1/predict", content=body)
    assert (response.status_code, response.json()["valid"]) == (422, False)
    assert response.headers["content-type"] == "application/problem+json"
    assert words in response.json()["detail"]


def test_a_batch_is_refused_by_position_and_by_length(sample):
    def detail(classes):
        return sample.post("/v1/predict/batch", json={"classes": classes}).json()["detail"]

    assert detail([{"room_capacity": 9}, {}]).startswith("classes[1].room_capacity")
    assert "at most 10000" in detail([{"room_capacity": 9}] * 10_001)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_past_the_limit_is_refused(sample, is_chunked):
    chunks = [b" " * 10**6] * 11
    response = sample.post(
        "/v1/predict/batch", content=iter(chunks) if is_chunked else b"".join(chunks)
    )
    assert response.status_code == 413


def test_the_model_route_reports_the_backtest_beside_its_baselines(sample):
    scores = sample.get("/v1/model").json()["scores"]
    assert {"Roomcast", "all seats", "section cap", "published regression"} <= set(
        scores["backtest"]["overall"]
    )
    assert {"by_size", "by_level", "by_building", "calibration"} <= set(scores["backtest"])
    assert {"by_room", "by_week"} <= set(scores["shadow"])
