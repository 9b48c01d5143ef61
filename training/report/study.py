"""The RIT study's procedure, run on the campus's own meetings."""

from collections.abc import Iterator
from itertools import pairwise
from math import exp

import numpy as np

from training.enrollment.regressions import RIT_TERMS, Study
from training.evaluation.printing import Table
from training.regression import diagnostics, inference
from training.regression.comparison import best_fit, segments
from training.regression.design import Observations
from training.regression.families import LatentPoisson, Poisson
from training.regression.fitting import Fit, fit

_ADDED = (("acad_group",), ("room_capacity",), ("level",), ("days",), ("time", "size", "building"))
_MAIN = tuple(term for terms in _ADDED for term in terms)
_MIN_IN_CLUSTER = 30
_MAX_SEGMENTS = 5
_SHOWN_OUTLIERS = 40
OUTLIER = 2


def figure(value: float | None, digits: int = 2) -> str:
    return "-" if value is None or not np.isfinite(value) else f"{value:,.{digits}f}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else figure(p, 3)


def _fit_cells(found: Fit) -> tuple[str, ...]:
    ratio = diagnostics.dispersion(found).ratio
    numbers = (
        figure(found.aic, 0),
        figure(ratio),
        figure(found.theta),
        figure(inference.theta_se(found)),
    )
    return (str(found.n_params), *numbers)


_FIT_HEADER = ("Parameters", "AIC", "Dispersion", "Theta", "SE of theta")


def model_table(study: Study, rit: Fit) -> tuple[str, Table]:
    """The verdict of the dispersion test, and the nine models."""
    poisson = study.fit(_MAIN, Poisson())
    fits = {"1. Poisson, all main terms": poisson, "2. NB, constant": study.fit(())}
    terms: tuple[str, ...] = ()
    for number, added in enumerate(_ADDED, 3):
        terms += added
        fits[f"{number}. + {' + '.join(added)}"] = study.fit(terms)
    main = list(fits.values())[-1]
    crossed = (*_MAIN, "acad_group:level", "acad_group:room_capacity")
    fits["8. acad_group * (level + room_capacity) + time + days + size + building"] = study.fit(
        crossed
    )
    fits["9. acad_group * (level + size) + room_capacity + time + building"] = rit
    ordered = list(fits.values())
    nested = [inference.likelihood_ratio(*pair).p for pair in pairwise(ordered[1:8])]
    rows = [
        (name, *_fit_cells(found), p_value(p))
        for (name, found), p in zip(fits.items(), (None, None, *nested, None), strict=True)
    ]
    ratio, p = diagnostics.dispersion(poisson)
    against = inference.likelihood_ratio(poisson, main, on_boundary=True).p
    finding = "are" if p is not None and p < 0.05 else "are not shown to be"
    verdict = (
        f"The Poisson model's Pearson dispersion is {figure(ratio)} (p {p_value(p)}), so the "
        f"counts {finding} overdispersed. Against the NB with the same terms, the "
        f"likelihood-ratio p, halved for the boundary, is {p_value(against)}. "
        f"The lowest AIC is that of model {min(fits, key=lambda name: fits[name].aic)[0]}."
    )
    return verdict, Table(
        "The nine models", ("Model", *_FIT_HEADER, "LR p, against the row above"), list(rows)
    )


def cluster_table(study: Study) -> Table:
    sizes, rows = study.sizes, []
    clusters = np.array([sizes.of(meeting.room_capacity) for meeting in study.meetings])
    for at, label in enumerate(sizes.labels):
        own = [m for m, cluster in zip(study.meetings, clusters, strict=True) if cluster == at]
        cells = ("-",) * len(_FIT_HEADER)
        if len(own) >= _MIN_IN_CLUSTER:
            cells = _fit_cells(Study.of_meetings(own, sizes).fit(RIT_TERMS[:-2]))
        rows.append((label, figure(sizes.medoids[at], 0), f"{len(own):,}", *cells))
    header = ("Cluster", "Medoid", "Meetings", *_FIT_HEADER)
    return Table("Each size cluster, fitted apart with the main terms", header, list(rows))


def segment_table(study: Study) -> Table:
    sizes, meetings = np.unique(study.people, return_counts=True)
    data = Observations.of(sizes, weights=meetings.astype(float))
    most = min(_MAX_SEGMENTS, (len(sizes) + 1) // 2)
    best = best_fit([fit(LatentPoisson(k), data, starts=2) for k in range(1, most + 1)])
    rows = [(figure(rate, 1), f"{share:.1%}") for rate, share in segments(best)]
    title = f"Class sizes as Poisson segments: the best of 1 to {most} by BIC"
    return Table(title, ("Mean class size", "Share of meetings"), list(rows))


def coefficient_tables(name: str, found: Fit) -> Iterator[Table]:
    tests = [
        (t.name, figure(t.statistic, 1), str(t.df), p_value(t.p))
        for t in inference.wald_tests(found)
    ]
    yield Table(
        f"{name}: Wald tests", ("Term", "Chi-square", "Degrees of freedom", "p"), list(tests)
    )
    rows = [
        (
            c.name,
            *(figure(exp(v) if v < 20 else None, 3) for v in (c.estimate, c.low, c.high)),
            p_value(c.p),
        )
        for c in inference.coefficients(found)
        if c.part == "count"
    ]
    title = f"{name}: rate ratios, with {len(found.data.count.aliased)} aliased columns left out"
    yield Table(title, ("Term", "Rate ratio", "95% from", "to", "p"), list(rows))


def residuals(found: Fit) -> dict[str, np.ndarray]:
    room = np.sqrt(1 - diagnostics.leverages(found)).clip(min=0.05)
    return {
        "Pearson": diagnostics.pearson_residuals(found) / room,
        "Deviance": diagnostics.deviance_residuals(found) / room,
    }


def outlier_table(study: Study, found: Fit, pearson: np.ndarray) -> Table:
    beyond = np.flatnonzero(np.abs(pearson) > OUTLIER)
    means, rows = found.family.mean(found.etas), []
    for at in beyond[np.argsort(-np.abs(pearson[beyond]))][:_SHOWN_OUTLIERS]:
        m = study.meetings[at]
        numbers = (
            str(m.room_capacity),
            str(m.enrollment),
            figure(means[at], 1),
            figure(pearson[at], 1),
        )
        rows.append((m.room_id, f"{m.subject} {m.course_number}", m.term, *numbers))
    title = f"The {len(rows)} furthest of {len(beyond):,} outliers"
    return Table(
        title, ("Room", "Course", "Term", "Seats", "Enrolled", "Predicted", "Residual"), list(rows)
    )
