"""The stored report: a verdict that tells set-ups apart, and statistics that read alone."""

import re

import numpy as np
import pytest

from occupancy.meeting import Meeting
from training.models.enrollment.regressions import Study, fit_rit
from training.models.enrollment.size_clusters import cluster_rooms
from training.models.evaluation.scores import Score, Scorecard
from training.reports.model.coefficients import coefficients
from training.reports.model.headlines import CoveredShare, Guesses, air_headline, forecast_headline
from training.reports.model.procedure import Residuals, outlier_table

KNOWN, GUESSED = Guesses(rooms=50, seats=0, areas=0), Guesses(rooms=50, seats=50, areas=50)


def scored(meetings, cover, pinball=1):
    return Score(rows=meetings, pinball=pinball, mae=0, cover=cover, short=0, air=1)


@pytest.mark.parametrize(
    ("cfm", "guesses", "words", "needs_caution"),
    [
        (820, KNOWN, "18% less outdoor air than design airflow", False),
        (980, KNOWN, "2% less", False),
        (1000, KNOWN, "saves no outdoor air", True),
        (1070, KNOWN, "7% more", True),
        (820, GUESSED, "very roughly 18% less", True),
    ],
)
def test_the_verdict_is_what_is_delivered_against_design(cfm, guesses, words, needs_caution):
    total = {"design_all_day": 1000, "roomcast": cfm}
    found = air_headline({"term": "2025-fall", "by_building": {"All buildings": total}}, guesses)
    assert (words in found.text, found.needs_caution) == (True, needs_caution)


@pytest.mark.parametrize(
    ("meetings", "cover", "guesses", "words"),
    [
        (3000, 0.96, KNOWN, "The forecasts held on"),
        (15, 1.0, KNOWN, "only 15 meetings"),
        (3000, 0.96, GUESSED, "guessed seats"),
        (150, 0.93, KNOWN, "Not yet clear"),
        (3000, 0.90, KNOWN, "ran low"),
        (15, 0.6, KNOWN, "ran low"),
    ],
)
def test_confidence_follows_the_evidence(meetings, cover, guesses, words):
    overall = {"Roomcast": scored(meetings, cover, 1), "all seats": scored(meetings, 1, 2)}
    found = forecast_headline(Scorecard(overall, {}), 0.95, guesses)
    assert words in found.text


def test_the_interval_is_wilsons():
    """Newcombe (1998), Statistics in Medicine 17, table II: 81 of 263."""
    found = CoveredShare.of(scored(263, 81 / 263))
    assert (found.low, found.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.fixture(scope="module")
def fitted():
    """7,000 meetings whose mean grows by 0.3% a seat, mostly of BIO, and one far too large."""
    random = np.random.default_rng(0)
    meetings = [
        Meeting(seats, acad_group=group, enrollment=int(random.poisson(30 * np.exp(0.003 * seats))))
        for seats, group in zip(
            random.integers(20, 300, 7000).tolist(),
            random.choice(["ART", "BIO"], 7000, p=[0.3, 0.7]).tolist(),
            strict=True,
        )
    ]
    meetings[1] = meetings[1]._replace(enrollment=400, subject="BIG", course_number="1")
    study = Study.of_meetings(meetings, cluster_rooms(meetings, 1))
    return study, *fit_rit(study)


def test_ratios_name_their_reference_and_can_be_told_from_their_intervals(fitted):
    found = coefficients(*fitted[1:])
    assert found.references == {"acad_group": "BIO"}
    (seats,) = [row for row in found.ratios.rows if "per 10 more seats" in row[0]]
    ratio, low, high = map(float, seats[1:4])
    assert low < ratio < high
    assert ratio == pytest.approx(np.exp(0.03), abs=0.002)


def test_the_table_lists_the_outliers_that_the_plots_mark(fitted):
    study, _, found = fitted
    residuals = Residuals.of(found)
    table = outlier_table(study, residuals)
    assert (table.rows[0][0], table.header[-2:]) == ("BIG 1", ("Pearson", "Deviance"))
    assert f"of {residuals.is_outlier.sum():,} outliers" in table.title
    for values in (residuals.pearson, residuals.deviance):
        assert residuals.is_outlier[np.abs(values) > 2].all()


def test_the_file_stands_alone_with_its_date_and_its_terms_explained(sample_store):
    page = (sample_store / "models/1/report.html").read_text()
    assert re.search(r"Fitted on \d{4}-\d\d-\d\d", page)
    for words in ("Rochester Institute of Technology (RIT)", "New York (SUNY)", "Reference levels"):
        assert words in page
    assert re.findall(r'(?:src|href)="(?!data:|#)', page) == []
