"""Feng's (2021) simulation of hurdle against zero-inflated NB: 200 samples of 300 in each cell.

Both intercepts are 1. The zero part's is the logit of a zero, as in the paper. Theta is our choice.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from scipy import special, stats

from benchmarks.measure import show
from training.models.regression import diagnostics, inference
from training.models.regression.design import Design, Observations
from training.models.regression.families import family_named
from training.models.regression.fitting import fit

SAMPLES, ROWS, THETA = 200, 300, 1.2
FAMILIES = ("hurdle_nb", "zinb")
_SLOPES = ((-2, -2), (-2, 2), (0, 0), (2, -2), (2, 2))


def main(_folder):
    cells = list(product(FAMILIES, ("binary", "normal"), _SLOPES))
    show("truth, covariate, slopes of the zero and the count part", _LEGEND)
    with ProcessPoolExecutor() as pool:
        for cell, shares in zip(cells, pool.map(_cell, cells), strict=True):
            show("{}, {}, {}".format(*cell), " ".join(f"{share:5.0%}" for share in shares))


_LEGEND = "rows deflated; truth wins by AIC, loses; wins by Vuong; residuals reject truth, rival"


def _cell(cell):
    truth, covariate, (zero_slope, count_slope) = cell
    random, found = np.random.default_rng(1), []
    for _ in range(SAMPLES):
        x = (
            random.normal(size=ROWS)
            if covariate == "normal"
            else 1.0 * random.integers(2, size=ROWS)
        )
        counts = stats.nbinom(THETA, THETA / (THETA + np.exp(1 + count_slope * x)))
        zero, is_hurdle = special.expit(1 + zero_slope * x), truth == "hurdle_nb"
        lowest = is_hurdle * counts.pmf(0)
        y = counts.ppf(random.uniform(lowest, 1, ROWS)).clip(is_hurdle) * (
            random.random(ROWS) > zero
        )
        design = Design.of_numbers({"x": x})
        data = Observations.of(y, design, zero=design)
        names = sorted(FAMILIES, key=lambda name: name != truth)
        own, rival = (fit(family_named(name), data, starts=1) for name in names)
        vuong, gap = inference.vuong(own, rival), rival.aic - own.aic
        wins = (gap > 4, gap < -4, bool(vuong and vuong.raw > 1.96))
        rejected = (diagnostics.normality(each) < 0.05 for each in (own, rival))
        found.append((np.mean(zero < lowest), *wins, *rejected))
    return np.mean(found, axis=0)
