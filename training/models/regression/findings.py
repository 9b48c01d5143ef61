"""What `roomcast compare` reports of several fits, as JSON and as text."""

import json
from collections.abc import Sequence
from itertools import combinations
from math import isfinite
from typing import Any

from occupancy.terminal import print_table
from training.models.regression import diagnostics, inference
from training.models.regression.comparison import best_fit, segments
from training.models.regression.families import LatentPoisson, Part, family_named, without_theta
from training.models.regression.fitting import Fit

Findings = dict[str, Any]
"""In the shape of the command's JSON."""


def findings(fits: Sequence[Fit]) -> Findings:
    """Describe each fit, and test each pair that was fitted to the same rows."""
    tests, vuongs = [], []
    for pair in combinations(fits, 2):
        small, large = sorted(pair, key=lambda each: each.n_params)
        if small.n != large.n:
            continue
        if _is_boundary_case(small, large):
            test = inference.likelihood_ratio(small, large, on_boundary=True)
            tests.append({"small": small.name, "large": large.name, **test._asdict()})
        if not _is_poisson_twin(small, large) and (found := inference.vuong(large, small)):
            vuongs.append({"first": large.name, "second": small.name, **found._asdict()})
    models = list(map(_described, fits))
    return {"models": models, "best": best_fit(fits).name, "lr": tests, "vuong": vuongs}


def _is_poisson_twin(small: Fit, large: Fit) -> bool:
    """Whether the small model is the large one with an infinite theta."""
    family = family_named(large.name)
    return "theta" in family.parts and without_theta(family).name == small.name


def _is_boundary_case(small: Fit, large: Fit) -> bool:
    """Whether the small model is the large one with one parameter fixed at its limit."""
    inflates = (small.name, large.name) in (("poisson", "zip"), ("nb", "zinb"))
    return _is_poisson_twin(small, large) or (inflates and large.n_params == small.n_params + 1)


def _described(found: Fit) -> Findings:
    family, is_whole = found.family, not (found.data.y % 1).any()
    dispersion = diagnostics.dispersion(found)
    with_terms: tuple[Part, ...] = ("count", "zero")
    tested = [part for part in with_terms if family.parts.count(part) == 1]
    described = {
        "family": found.name,
        "loglik": found.loglik,
        "n_params": found.n_params,
        "aic": found.aic,
        "bic": found.bic,
        "theta": found.theta,
        "converged": found.converged,
        "n": found.n,
        "theta_se": inference.theta_se(found),
        "boundaries": found.boundaries,
        "dispersion": dispersion.ratio,
        "dispersion_p": dispersion.p,
        "chi_square": diagnostics.chi_square(found)._asdict() if is_whole else None,
        "shapiro_p": diagnostics.normality(found) if is_whole else None,
        "zero_deflated_share": diagnostics.zero_deflated_share(found),
        "coefficients": [c._asdict() for c in inference.coefficients(found) if c.part != "theta"],
        "aliased": list(found.data.count.aliased),
        "wald": [
            {"part": part, "name": term, **test._asdict()}
            for part in tested
            for term, test in inference.wald_tests(found, part).items()
        ],
    }
    if isinstance(family, LatentPoisson):
        described["segments"] = [{"rate": r, "share": s} for r, s in segments(found)]
    return described


def as_json(found: Findings) -> str:
    """The findings as JSON, with null for any number that is not finite."""
    return json.dumps(json.loads(json.dumps(found), parse_constant=lambda _: None), indent=1)


def print_findings(found: Findings) -> None:
    models = sorted(found["models"], key=lambda model: (-model["n"], model["bic"]))
    for model in models:
        fitness = model["chi_square"]
        model["chi_square_p"] = fitness["p"] if fitness and fitness["valid"] else None
    columns = ("n", "loglik", "n_params", "aic", "bic", "theta", "dispersion")
    _print("Models, best first", models, "family", *columns, "chi_square_p", "shapiro_p")
    for model in models:
        notes = list(model["boundaries"])
        if not model["converged"]:
            notes.append("it did not converge")
        if (p := model["dispersion_p"]) is not None:
            notes.append(f"the test for overdispersion gives p = {_number(p)}")
        if share := model["zero_deflated_share"]:
            notes.append(f"{share:.0%} of rows are zero-deflated")
        if notes:
            print(f"{model['family']}: {'; '.join(notes)}.")
    _print("Likelihood-ratio tests, corrected for the boundary", found["lr"])
    against_best = [row for row in found["vuong"] if found["best"] in row.values()]
    _print("Vuong tests: above 1.96 favours the first, below -1.96 the second", against_best)
    best = next(model for model in models if model["family"] == found["best"])
    _print(f"Coefficients of {found['best']}, with 95% intervals", best["coefficients"])
    _print("Wald tests", best["wald"])
    _print("Segments", best.get("segments", []))
    if best["aliased"]:
        print(f"Left out as aliased: {', '.join(best['aliased'])}")
    print(f"\nBest by BIC: {found['best']}")


def _print(title: str, rows: list[Findings], *columns: str) -> None:
    if rows:
        names = columns or tuple(rows[0])
        print_table(title, names, ([_number(row[name]) for name in names] for row in rows))


def _number(value: object) -> str:
    if value is None or (isinstance(value, float) and not isfinite(value)):
        return "-"
    if isinstance(value, float) and value % 1:
        return f"{value:.3f}" if abs(value) >= 1 else f"{value:.3g}"
    return f"{value:.0f}" if isinstance(value, float) else str(value)
