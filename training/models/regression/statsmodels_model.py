"""Our likelihoods as a statsmodels model, so that its standard errors and tests apply to them."""

import numpy as np
from statsmodels.base.model import GenericLikelihoodModel, LikelihoodModelResults

from occupancy.arrays import Floats
from training.models.regression.fitting import Fit
from training.models.regression.solver import LikelihoodProblem


class CountModel(GenericLikelihoodModel):  # type: ignore[misc]
    """Wraps a problem, which keeps its own designs, since statsmodels takes no sparse ones."""

    def __init__(self, problem: LikelihoodProblem) -> None:
        self.problem = problem
        names = [
            f"{part}{position}:{name}"
            for position, part in enumerate(problem.family.parts)
            for name in problem.designs[position].names
        ]
        super().__init__(problem.data.y, extra_params_names=names)

    def loglikeobs(self, params: Floats) -> Floats:
        return np.asarray(self.problem.data.weights * self.problem.log_probability(params).value)

    def score(self, params: Floats) -> Floats:
        return self.problem.score(self.problem.log_probability(params))

    def hessian(self, params: Floats) -> Floats:
        return -self.problem.information(self.problem.log_probability(params))


def as_results(fit: Fit) -> LikelihoodModelResults:
    """statsmodels' results at our solver's maximum."""
    model = CountModel(fit.problem)
    return LikelihoodModelResults(model, fit.params, normalized_cov_params=fit.covariance)
