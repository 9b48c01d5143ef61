"""The gate that keeps a clearly worse model from being served."""

from collections.abc import Sequence

import numpy as np

from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from training.models.current_model import CurrentModel, Holdout
from training.models.enrollment.backtest import BacktestTrial, before_registration
from training.models.evaluation.scores import pinball_losses

CLEARLY_WORSE = 1.15
_STANDARD_ERRORS = 3
_MAX_KEPT = 3000


def holdout(trial: BacktestTrial) -> Holdout:
    """An even sample of a trial's meetings, for the next model to be tried on."""
    meetings = trial.meetings[:: 1 + len(trial.meetings) // _MAX_KEPT]
    return Holdout(trial.label, meetings, _uppers(trial.model, meetings))


def model_objection(current: CurrentModel, new: Model, trial: BacktestTrial | None) -> str | None:
    """Why the new model should not replace the served one; None if it may.

    Both are tried on the served one's holdout, and on a term that it has not seen. Where the new
    model has seen the rows that it is tried on, that can only flatter it.
    """
    served, kept = current.model, current.holdout
    if served.enrollment and not new.enrollment:
        return "it has no settled enrolment to learn from, and the served model had"
    if served.quantile != new.quantile:
        return None
    contests = []
    if kept:
        rival = trial.model if trial and trial.label == kept.label else new
        contests.append((kept, _uppers(rival, kept.meetings)))
    if trial and trial.meetings[0].term not in current.terms:
        own = holdout(trial)
        contests.append((own._replace(uppers=_uppers(served, own.meetings)), own.uppers))
    for (label, meetings, old_uppers), new_uppers in contests:
        people = [meeting.enrollment for meeting in meetings]
        old, now = (pinball_losses(people, each, new.quantile) for each in (old_uppers, new_uppers))
        doubt = _STANDARD_ERRORS * np.std(now - old) / np.sqrt(len(people))
        if now.mean() > max(CLEARLY_WORSE * old.mean(), old.mean() + doubt):
            return f"its pinball loss on {label} is {now.mean():.2f}, up from {old.mean():.2f}"
    return None


def _uppers(model: Model, meetings: Sequence[Meeting]) -> list[int]:
    return [forecast.upper for forecast in model.forecast(list(map(before_registration, meetings)))]
