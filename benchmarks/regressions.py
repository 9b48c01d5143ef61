"""The solver beside R and statsmodels. Each starts from a table in memory."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.discrete.count_model import ZeroInflatedNegativeBinomialP
from statsmodels.discrete.truncated_model import HurdleCountModel

from benchmarks.measure import best_seconds, process_cost, show
from benchmarks.rscript import RSCRIPT, has_r, timed_in_r
from occupancy.campus.settings.campus import CampusSettings
from occupancy.model.regressions import variables
from tests import campuses
from tests.running import ROOMCAST
from training.inputs.records import as_meetings, read_records
from training.models.enrollment.regressions import RIT_TERMS, Study
from training.models.enrollment.size_clusters import cluster_rooms
from training.models.regression.comparison import fit_families
from training.models.regression.formula import observations

_TERMS = "x1 + x2 + x3 + group"
_GLM_NB = "MASS::glm.nb(y ~ acad_group * (level + size) + room_capacity + time + building, d)"
_FENEGBIN = """fixest::fenegbin(y ~ room_capacity | acad_group^level + acad_group^size + time +
  building, d, notes = FALSE, nthreads = 2)"""


def main(folder):
    for name in ("uconn", "uva"):
        _rit(name, folder / f"{name}.csv")
    _many_zeros(folder / "zeros.csv")
    _whole_process(folder / "large.csv")


def _beside(work, own, peers):
    show(f"{work}: Roomcast", "{:.3f} s, log-likelihood {:.3f}".format(*own))
    for name, (seconds, loglik) in peers.items():
        figures = f"{seconds:.3f} s, log-likelihood {loglik:.3f}"
        show(f"{work}: {name}", f"{figures}; Roomcast is {seconds / own[0]:.1f}x")


def _timed(work, loglik, repeats):
    found = []
    return best_seconds(lambda: found.append(work()), repeats), getattr(found[0], loglik)


def _rit(name, path):
    records = read_records([campuses.sections(name)], None, [], CampusSettings())
    meetings = [meeting for meeting in as_meetings(records.meetings) if meeting.enrollment]
    sizes = cluster_rooms(meetings, None)
    table = pd.DataFrame([variables(m, sizes) | {"y": m.enrollment} for m in meetings])
    table.to_csv(path, index=False)
    setup = f'd <- read.csv("{path}", stringsAsFactors = TRUE, na.strings = character())'
    peers = timed_in_r("fenegbin", 3, setup, _FENEGBIN) | timed_in_r("glm.nb", 1, setup, _GLM_NB)
    own = _timed(lambda: Study.of_meetings(meetings, sizes).fit(RIT_TERMS), "loglik", 5)
    _beside(f"RIT on {name}", own, peers)


def _table(rows, with_zeros):
    random = np.random.default_rng(1)
    x, group = random.normal(size=(3, rows)), random.integers(5, size=rows)
    mean = np.exp(1.5 + 0.4 * x[0] - 0.3 * x[1] + 0.2 * x[2] + 0.1 * group)
    y = random.negative_binomial(2, 2 / (2 + mean))
    y *= random.random(rows) > with_zeros * expit(-1 + 0.8 * x[0])
    columns = {f"x{at}": column.round(4) for at, column in enumerate(x, 1)}
    return pd.DataFrame({"y": y, **columns, "group": np.array(list("abcde"))[group]})


def _many_zeros(path):
    table = _table(50_000, True)
    table.to_csv(path, index=False)
    design = observations(table, f"y ~ {_TERMS}", "1", None).count.matrix.toarray()
    peers = {
        "zinb": ("zeroinfl", lambda: ZeroInflatedNegativeBinomialP(table["y"], design, design)),
        "hurdle_nb": ("hurdle", lambda: HurdleCountModel(table["y"], design, dist="negbin")),
    }
    for family, (in_r, model) in peers.items():
        fit_in_r = f'pscl::{in_r}(y ~ {_TERMS}, d, dist = "negbin")'
        found = timed_in_r("pscl", 2, f'd <- read.csv("{path}")', fit_in_r)
        with warnings.catch_warnings(action="ignore"):
            found["statsmodels"] = _timed(lambda m=model: m().fit(maxiter=200, disp=0), "llf", 2)

        def own(family=family):
            (fit,) = fit_families(observations(table, f"y ~ {_TERMS}", _TERMS, None), [family])
            return fit if fit.covariance.size else None  # the peers give standard errors too

        _beside(f"{family} on 50,000 rows", _timed(own, "loglik", 3), found)


def _whole_process(path):
    _table(100_000, False).to_csv(path, index=False)
    script = f'summary(fixest::fenegbin(y ~ {_TERMS}, read.csv("{path}"), nthreads = 2))'
    commands = {"Roomcast": [ROOMCAST, "compare", path, "--formula", f"y ~ {_TERMS}"]}
    commands["Roomcast"] += ["--families", "nb"]
    if has_r():
        commands["Rscript with fixest"] = [RSCRIPT, "-e", script]
    for name, command in commands.items():
        seconds = min(process_cost(*command).seconds for _ in range(5))
        show(f"NB on 100,000 rows, whole process: {name}", f"{seconds:.2f} s")
