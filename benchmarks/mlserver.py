"""MLServer with a scikit-learn pipeline. It pins other versions, so it has its own environment."""

import json
import os
import subprocess
from pathlib import Path

import httpx

from benchmarks.load import rate
from benchmarks.measure import show
from tests import campuses
from tests.running import free_port, started, until

_CATEGORIES = ["subject", "level", "building"]
_FIT = f"""
import sys, joblib, pandas
from sklearn import compose, linear_model, pipeline, preprocessing
table = pandas.read_csv(sys.argv[1]).dropna(subset=["room_capacity"])
columns = compose.make_column_transformer(
    (preprocessing.OneHotEncoder(handle_unknown="ignore"), {_CATEGORIES}),
    (preprocessing.StandardScaler(), ["room_capacity"]),
)
model = pipeline.make_pipeline(columns, linear_model.PoissonRegressor())
joblib.dump(model.fit(table[[*{_CATEGORIES}, "room_capacity"]], table["enrollment"]), sys.argv[2])
"""


def rate_of(classes, folder):
    if not (environment := os.environ.get("MLSERVER_VENV")):
        return show(
            "MLServer", "not run: set MLSERVER_VENV to an environment with mlserver-sklearn"
        )
    tools, folder, port = Path(environment, "bin"), folder / "mlserver", free_port()
    folder.mkdir()
    subprocess.run(
        [tools / "python", "-c", _FIT, campuses.sections("uconn"), folder / "model.joblib"],
        check=True,
    )
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_port": free_port()}
    # Without its worker pool and debug log, which is its fastest setting for one core.
    settings = {"host": "127.0.0.1", "debug": False, "parallel_workers": 0, **ports}
    model = {"name": "peer", "implementation": "mlserver_sklearn.SKLearnModel"}
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with started(tools / "mlserver", "start", folder, cwd=folder, **quiet):
        url = f"http://127.0.0.1:{port}"
        until(lambda: httpx.get(f"{url}/v2/models/peer/ready", trust_env=False).is_success, 60)
        return max(
            rate(url, [("/v2/models/peer/infer", _body(row)) for row in classes]) for _ in range(3)
        )


def _body(row):
    text = {"datatype": "BYTES", "parameters": {"content_type": "str"}}
    inputs = [{"name": name, "shape": [1], "data": [row[name]], **text} for name in _CATEGORIES]
    inputs.append(
        {
            "name": "room_capacity",
            "shape": [1],
            "datatype": "FP64",
            "data": [float(row["room_capacity"])],
        }
    )
    return {"parameters": {"content_type": "pd"}, "inputs": inputs}
