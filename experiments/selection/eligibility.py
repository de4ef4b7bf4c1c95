"""Which runs are safe to hand to engineers."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.artifacts import download_artifacts
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from experiments.config.options import Config
from experiments.tracking.store import Store, local_folder, model_of

LOAD_SECONDS = 300


def objection(metrics: Mapping[str, float], limits: Config) -> str | None:
    """Why a run with these metrics may not be promoted, if there is a reason."""
    if metrics["rps"] >= metrics["frequency_rps"]:
        return "it is no better than forecasting the grade frequencies"
    for bound, sign, word in (("at_least", 1, "below"), ("at_most", -1, "above")):
        for metric, limit in limits[bound].items():
            if metric not in metrics:
                return f"its {metric} cannot be measured on these cases"
            if sign * (metrics[metric] - limit) < -1e-9:
                return f"its {metric} is {metrics[metric]:.3f}, {word} the limit of {limit}"
    return None


def fault(store: Store, run: Run) -> str | None:
    """Why the run's model does not work in a new process, if it does not."""
    with TemporaryDirectory() as folder:
        try:
            model = download_artifacts(f"models:/{model_of(run)}", dst_path=folder)
        except (MlflowException, OSError) as error:
            if not local_folder(run.info.artifact_uri):
                store.read(run, "check.json")  # a store that is down is not the model's fault
            return f"its files cannot be read ({type(error).__name__})"
        try:
            # Isolated and elsewhere, so that the model cannot lean on the user's folder.
            trial = subprocess.run(
                [sys.executable, "-E", "-P", Path(__file__).with_name("trial_run.py"), model],
                input=store.read(run, "check.json"),
                cwd=folder,
                capture_output=True,
                timeout=LOAD_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"it does not answer within {LOAD_SECONDS} s in a new process"
    if trial.returncode == 0:
        return None
    lines = trial.stderr.decode(errors="replace").strip().splitlines()
    cause = lines[-1] if lines else f"exit code {trial.returncode}"
    return f"it does not load and predict in a new process ({cause})"
