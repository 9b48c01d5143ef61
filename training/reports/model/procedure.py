"""The RIT study's procedure, run on the campus's own meetings."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Flags, Floats
from training.models.enrollment.regressions import RIT_TERMS, Study
from training.models.evaluation.printing import TextTable
from training.models.regression import diagnostics, inference
from training.models.regression.comparison import best_fit, segments
from training.models.regression.design import Observations
from training.models.regression.families import LatentPoisson, Poisson
from training.models.regression.fitting import Fit, fit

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


def model_table(study: Study, rit: Fit) -> tuple[str, TextTable]:
    """What the dispersion test finds, in words, and a table of the study's nine models."""
    poisson = study.fit(_MAIN, Poisson())
    fits = {"1. Poisson, all main terms": poisson, "2. NB, constant only": study.fit(())}
    terms: tuple[str, ...] = ()
    for number, added in enumerate(_ADDED, 3):
        terms += added
        fits[f"{number}. + {' + '.join(added)}"] = study.fit(terms)
    main = list(fits.values())[-1]
    crossed = (*_MAIN, "acad_group:level", "acad_group:room_capacity")
    eighth = "8. acad_group * (level + room_capacity) + time + days + size + building"
    fits[eighth] = study.fit(crossed)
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
        f"The Poisson model's Pearson dispersion is {figure(ratio)} (p is {p_value(p)}), so the "
        f"counts {finding} overdispersed. Against the NB with the same terms, the "
        f"likelihood-ratio p, halved for the boundary, is {p_value(against)}. "
        f"The lowest AIC is that of model {min(fits, key=lambda name: fits[name].aic)[0]}."
    )
    return verdict, TextTable(
        "The nine models", ("Model", *_FIT_HEADER, "LR p, against the row above"), rows
    )


def cluster_table(study: Study) -> TextTable:
    sizes, rows = study.sizes, []
    clusters = np.array([sizes.of(meeting.room_capacity) for meeting in study.meetings])
    for at, label in enumerate(sizes.labels):
        own = [m for m, cluster in zip(study.meetings, clusters, strict=True) if cluster == at]
        cells = ("-",) * len(_FIT_HEADER)
        if len(own) >= _MIN_IN_CLUSTER:
            cells = _fit_cells(Study.of_meetings(own, sizes).fit(RIT_TERMS[:-2]))
        rows.append((label, figure(sizes.medoids[at], 0), f"{len(own):,}", *cells))
    header = ("Cluster", "Medoid", "Meetings", *_FIT_HEADER)
    return TextTable("Each size cluster, fitted apart with the main terms", header, rows)


def segment_table(study: Study) -> TextTable:
    sizes, meetings = np.unique(study.people, return_counts=True)
    data = Observations.of(sizes, weights=meetings.astype(float))
    most = min(_MAX_SEGMENTS, (len(sizes) + 1) // 2)
    best = best_fit([fit(LatentPoisson(k), data, starts=2) for k in range(1, most + 1)])
    rows = [(figure(rate, 1), f"{share:.1%}") for rate, share in segments(best)]
    title = f"Class sizes as Poisson segments: the best of 1 to {most} by BIC"
    return TextTable(title, ("Mean class size", "Share of meetings"), rows)


class Residuals(NamedTuple):
    """A fit's means and residuals, each residual divided by the root of one less its leverage."""

    means: Floats
    pearson: Floats
    deviance: Floats

    @classmethod
    def of(cls, found: Fit) -> "Residuals":
        spread = np.sqrt(1 - diagnostics.leverages(found)).clip(min=0.05)
        pearson = diagnostics.pearson_residuals(found) / spread
        deviance = diagnostics.deviance_residuals(found) / spread
        return cls(found.family.mean(found.etas), pearson, deviance)

    @property
    def sizes(self) -> Floats:
        return np.maximum(np.abs(self.pearson), np.abs(self.deviance))

    @property
    def is_outlier(self) -> Flags:
        """Whether either residual is too large. The plots and the table share this one rule."""
        return self.sizes > OUTLIER


def outlier_table(study: Study, residuals: Residuals) -> TextTable:
    outliers, rows = np.flatnonzero(residuals.is_outlier), []
    for at in outliers[np.argsort(-residuals.sizes[outliers])][:_SHOWN_OUTLIERS]:
        meeting = study.meetings[at]
        people = str(meeting.room_capacity), str(meeting.enrollment)
        numbers = (figure(values[at], 1) for values in residuals)
        rows.append((meeting.label, meeting.room_id, meeting.term, *people, *numbers))
    title = f"The {len(rows)} furthest of {len(outliers):,} outliers"
    header = ("Course", "Room", "Term", "Seats", "Enrolled", "Predicted", "Pearson", "Deviance")
    return TextTable(title, header, rows)
