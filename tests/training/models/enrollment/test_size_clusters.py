from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import silhouette_score

from training.models.enrollment.size_clusters import size_clusters

SEATS = st.lists(st.integers(1, 300), min_size=1, max_size=12).map(lambda n: np.array(n, float))


def cost(seats, medoids):
    return np.abs(seats[:, None] - medoids).min(axis=1).sum()


@settings(max_examples=200)
@given(SEATS, st.integers(1, 5))
def test_k_medoids_equals_brute_force(seats, k):
    choices = combinations(set(seats), min(k, len(set(seats))))
    assert cost(seats, size_clusters(seats, k).medoids) == min(cost(seats, c) for c in choices)


@given(SEATS.filter(lambda seats: len(set(seats)) > 3))
def test_the_silhouette_is_scikit_learns(seats):
    found = size_clusters(seats, 3)
    expected = silhouette_score(seats[:, None], list(map(found.of, seats)), metric="manhattan")
    assert found.silhouette == pytest.approx(expected)


def test_k_is_chosen_by_silhouette():
    found = size_clusters(np.array([19, 20, 21, 99, 100, 101, 199, 200, 201.0]))
    assert found.medoids == (20, 100, 200)
    assert found.labels == ["1-60 seats", "61-150 seats", "151+ seats"]
