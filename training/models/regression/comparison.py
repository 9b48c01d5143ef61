"""Fits several families to one table, and picks the best."""

from collections.abc import Sequence

import numpy as np

from occupancy.errors import BadInput
from training.models.regression.design import Observations
from training.models.regression.families import Family, LatentPoisson, family_named
from training.models.regression.fitting import Fit, fit

_TAKE_FRACTIONS = {"poisson", "nb"}
_BIC_TOLERANCE = 1e-5


def _usual_families(data: Observations) -> list[str]:
    """The families that suit some whole counts."""
    names = ["poisson", "nb"]
    if data.y.all():
        names += ["truncated_poisson", "truncated_nb"]
    else:
        names += ["zip", "zinb", "hurdle_poisson", "hurdle_nb"]
    if len(data.count.names) == 1:
        names += ["latent_poisson_2", "latent_poisson_3"]
    return names


def fit_families(data: Observations, names: Sequence[str]) -> list[Fit]:
    """Fit each named family or, with no names, those that suit the data."""
    names = list(dict.fromkeys(names or _usual_families(data)))
    families = list(map(family_named, names))
    fractions = data.y[data.y % 1 > 0]
    if fractions.size and not _TAKE_FRACTIONS.issuperset(names):
        raise BadInput(
            f"The count {fractions[0]:g} is not a whole number. "
            "Correct it or, for averages, pass --families poisson,nb."
        )
    for family in families:
        if (wanted := _parameters(family, data)) > (rows := data.weights.sum()):
            raise BadInput(
                f"{family.name} has more parameters ({wanted}) than rows ({rows:g}). "
                "Use fewer terms, or more data."
            )
    return [fit(family, data) for family in families]


def _parameters(family: Family, data: Observations) -> int:
    """How many a family would have. A column that no row uses does not count."""
    designs = {"count": data.count, "zero": data.zero}
    used = {part: int((abs(d.matrix).sum(axis=0) > 0).sum()) for part, d in designs.items()}
    return sum(used.get(part, 1) for part in family.parts)


def best_fit(fits: Sequence[Fit]) -> Fit:
    """The first fit with the lowest BIC, among those that used the most rows."""
    most_rows = max(each.n for each in fits)
    comparable = [each for each in fits if each.n == most_rows]
    lowest_bic = min(each.bic for each in comparable)
    return next(each for each in comparable if each.bic < lowest_bic + _BIC_TOLERANCE)


def segments(found: Fit) -> list[tuple[float, float]]:
    """A latent-class fit's mean rates, rising, each with its share."""
    family = found.family
    assert isinstance(family, LatentPoisson)
    rates = np.average(np.exp(found.etas[: family.segments]), axis=1, weights=found.data.weights)
    return sorted(zip(rates.tolist(), family.shares(found.etas).tolist(), strict=True))
