"""The published regressions that a campus's data allows."""

from dataclasses import dataclass

from occupancy.model.regressions import Regression
from occupancy.model.sizes import SizeClusters
from training.models.data import TrainingData
from training.models.enrollment.regressions import FittedRegression, Study, fit_rit, fit_suny


@dataclass(frozen=True)
class PublishedFits:
    """The fitted regressions, with what the report needs to explain them."""

    study: Study | None
    """The settled meetings as the RIT regression sees them, if there are any."""
    fitted: dict[str, FittedRegression]
    """By name: `suny` with rooms' average enrolments, and `rit` with settled meetings."""

    def regression(self, name: str) -> Regression | None:
        return self.fitted[name].regression if name in self.fitted else None


def fit_published(data: TrainingData, sizes: SizeClusters) -> PublishedFits:
    study, fitted = None, {}
    if data.rooms:
        fitted["suny"] = fit_suny(data.rooms, sizes)
    if data.meetings:
        study = Study.of_meetings(data.meetings, sizes)
        fitted["rit"] = fit_rit(study)
    return PublishedFits(study, fitted)
