"""The plots of the report and the trial, as PNG data URLs.

matplotlib is loaded by the first plot, so that a fit can load it while its trees grow.
"""

import base64
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Floats
from training.models.evaluation.scores import CalibrationBand
from training.models.regression.diagnostics import Frequencies
from training.reports.model.procedure import OUTLIER

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INK, _ALERT, _GREY = "#1f6f8b", "#c2410c", "#9aa5ad"


def _panel(across: str, up: str, inches: float = 4.4) -> "tuple[Figure, Axes]":
    """A picture with one panel, so that pictures can stand side by side, or stack on a phone."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(inches, 3.1), dpi=150)
    figure.subplots_adjust(left=0.7 / inches, right=0.97, bottom=0.16, top=0.96)
    panel = figure.subplots()
    panel.set(xlabel=across, ylabel=up)
    panel.spines[["top", "right"]].set_visible(False)
    return figure, panel


def _url(figure: "Figure") -> str:
    out = io.BytesIO()
    figure.savefig(out, format="png", metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(out.getvalue()).decode()}"


def calibration_plots(bands: Sequence[CalibrationBand], quantile: float) -> tuple[str, str]:
    """Plots how right the mean is, and the upper headcount, for each size of forecast."""
    predicted, observed, cover = np.array([(b.predicted, b.observed, b.cover) for b in bands]).T
    of_means, means = _panel("Predicted enrolment", "Mean enrolment")
    means.axline((0, 0), slope=1, color=_GREY)
    means.plot(predicted, observed, "o", color=_INK)
    of_covers, covers = _panel("Predicted enrolment", "Share covered")
    covers.axhline(quantile, color=_GREY)
    covers.plot(predicted, cover, "o", color=_INK)
    covers.set_ylim(min(cover.min(), quantile) - 0.1, 1.01)
    return _url(of_means), _url(of_covers)


def frequency_plot(found: Frequencies) -> str:
    figure, panel = _panel("Enrolment", "Meetings")
    shown = int(np.searchsorted(found.observed.cumsum(), 0.99 * found.observed.sum())) or 1
    counts = np.arange(shown) + found.first
    panel.fill_between(counts, found.observed[:shown], step="mid", color=_GREY, label="Observed")
    panel.plot(counts, found.expected[:shown], color=_INK, label="Predicted")
    panel.legend(frameon=False)
    return _url(figure)


def residual_plot(means: Floats, values: Floats, is_outlier: Flags, name: str) -> str:
    """Plots every meeting's residual against its prediction, however many there are."""
    from matplotlib.ticker import LogLocator, NullFormatter

    figure, panel = _panel("Predicted enrolment, log scale", f"{name} residual")
    for points, colour in ((~is_outlier, _INK), (is_outlier, _ALERT)):
        panel.plot(means[points], values[points], ".", ms=2.5, alpha=0.5, color=colour)
    panel.set_xscale("log")
    panel.xaxis.set_major_formatter("{x:g}")
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for edge in (-OUTLIER, OUTLIER):
        panel.axhline(edge, color=_GREY, linewidth=1)
    return _url(figure)


def trial_plot(days: pd.DataFrame) -> str:
    """Plots a meter's use on each day of a trial, beside that expected at design airflow."""
    from matplotlib.dates import DateFormatter

    figure, panel = _panel("", "Use a day", inches=8.8)
    panel.plot(days["expected"], color=_GREY, linewidth=1, label="Expected at design airflow")
    for chosen, mark, colour, label in (
        (~days["is_roomcast"], "x", _ALERT, "Design days"),
        (days["is_roomcast"], "o", _INK, "Roomcast's days"),
    ):
        panel.plot(days["use"][chosen], mark, ms=4, color=colour, label=label)
    panel.xaxis.set_major_formatter(DateFormatter("%d %b"))  # type: ignore[no-untyped-call]
    panel.set_ylim(0, 1.2 * days["use"].max())
    panel.legend(frameon=False, ncols=3, loc="upper center")
    return _url(figure)
