"""The report's plots, as PNG data URLs."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from occupancy.arrays import Floats
from training.regression.diagnostics import Frequencies
from training.report.study import OUTLIER

_INK, _ALERT, _GREY = "#1f6f8b", "#c2410c", "#9aa5ad"
_MAX_POINTS = 6000


def _panels(*labels: tuple[str, str]) -> tuple[Figure, Any]:
    figure = Figure(figsize=(9, 3.2), dpi=110)
    panels = figure.subplots(1, len(labels), squeeze=False)[0]
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.16, top=0.96, wspace=0.25)
    for panel, (across, up) in zip(panels, labels, strict=True):
        panel.set(xlabel=across, ylabel=up)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _url(figure: Figure) -> str:
    out = io.BytesIO()
    figure.savefig(out, format="png", metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(out.getvalue()).decode()}"


def calibration_plot(bands: Sequence[Mapping[str, float]], quantile: float) -> str:
    predicted, observed, cover = np.array([list(band.values()) for band in bands]).T
    across = "Predicted headcount, by tenths"
    figure, (means, covers) = _panels((across, "Mean enrolment"), (across, "Share covered"))
    means.axline((0, 0), slope=1, color=_GREY)
    means.plot(predicted, observed, "o", color=_INK)
    covers.axhline(quantile, color=_GREY)
    covers.plot(predicted, cover, "o", color=_INK)
    covers.set_ylim(min(cover.min(), quantile) - 0.1, 1.01)
    return _url(figure)


def frequency_plot(found: Frequencies) -> str:
    figure, (panel,) = _panels(("Enrolment", "Meetings"))
    shown = int(np.searchsorted(found.observed.cumsum(), 0.99 * found.observed.sum())) or 1
    counts = np.arange(shown) + found.first
    panel.fill_between(counts, found.observed[:shown], step="mid", color=_GREY, label="Observed")
    panel.plot(counts, found.expected[:shown], color=_INK, label="Predicted")
    panel.legend(frameon=False)
    return _url(figure)


def residual_plot(means: Floats, residuals: Mapping[str, Floats]) -> str:
    figure, panels = _panels(*(("Predicted enrolment", f"{name} residual") for name in residuals))
    shown = slice(None, None, 1 + len(means) // _MAX_POINTS)
    for panel, values in zip(panels, residuals.values(), strict=True):
        beyond = np.abs(values[shown]) > OUTLIER
        for points, colour in ((~beyond, _INK), (beyond, _ALERT)):
            panel.plot(
                means[shown][points], values[shown][points], ".", ms=3, alpha=0.5, color=colour
            )
        for edge in (-OUTLIER, OUTLIER):
            panel.axhline(edge, color=_GREY, linewidth=1)
    return _url(figure)
