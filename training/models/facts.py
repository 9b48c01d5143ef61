"""The facts that describe a trained model: its data, its regressions and its scores."""

from dataclasses import asdict, dataclass
from typing import Any

from occupancy.model.sizes import SizeClusters
from training.models.evaluation.air import TermAir
from training.models.evaluation.scores import Scorecard


@dataclass(frozen=True)
class DataFacts:
    """What a model was learned from."""

    fingerprint: str
    rows_read: int
    left_out: dict[str, int]
    """The number of rows, by reason."""
    meetings: int
    terms: dict[str, int]
    """The number of meetings, by term."""
    unsettled_terms: dict[str, str]
    """Why each term's enrolment is not yet learned from."""
    rooms: int
    rooms_with_estimated_seats: int
    counted_classes: int
    counted_until: str
    """The last counted class's ISO date, or empty."""
    dead_sensor_days: int


@dataclass(frozen=True)
class RegressionFacts:
    """How a published regression fitted."""

    rows: int
    parameters: int
    theta: float | None
    """None where it is infinite."""
    theta_se: float | None
    aic: float
    converged: bool


@dataclass(frozen=True)
class ModelFacts:
    """All that a fit prints and stores about a model. A score is None where nothing was tested."""

    data: DataFacts
    libraries: dict[str, str]
    """Their versions."""
    size_clusters: SizeClusters
    regressions: dict[str, RegressionFacts]
    counts: dict[str, str]
    """For `attendance` and `informal_use`, where there were counts: whether it is served."""
    unproven_counters: list[str]
    """Room ids."""
    backtest: Scorecard | None
    shadow: Scorecard | None
    air: TermAir | None

    def as_json(self) -> dict[str, Any]:
        """In the shape of the stored manifest, which is also that of `evaluate --json`."""
        return {
            "data": asdict(self.data),
            "libraries": self.libraries,
            "size_clusters": asdict(self.size_clusters) | {"labels": self.size_clusters.labels},
            "regressions": {name: asdict(each) for name, each in self.regressions.items()},
            "counts": self.counts,
            "unproven_counters": self.unproven_counters,
            "scores": {
                "backtest": self.backtest.as_json() if self.backtest else {},
                "shadow": self.shadow.as_json() if self.shadow else {},
                "air": self.air or {},
            },
        }
