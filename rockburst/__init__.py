"""Grade rockburst risk in tunnels and mines.

load_cases           The published cases, as a data frame
read_cases           Your own cases, from a CSV or Excel file
simulated_shifts     Simulated shifts of a mine, to try a forward test on
SiteKFold            A scikit-learn splitter that keeps each site on one side
RockburstClassifier  A scikit-learn classifier, with a grade to plan on
load_model           A stored model, as a fitted RockburstClassifier
rps_scorer           The ranked probability score, as `scoring` for scikit-learn
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rockburst.cases.frames import load_cases, read_cases
    from rockburst.cases.simulated import simulated_shifts
    from rockburst.estimator.classifier import RockburstClassifier, load_model
    from rockburst.estimator.scorer import rps_scorer
    from rockburst.estimator.splitter import SiteKFold

__all__ = [
    "RockburstClassifier",
    "SiteKFold",
    "load_cases",
    "load_model",
    "read_cases",
    "rps_scorer",
    "simulated_shifts",
]
# Each is imported when it is first used, so that `rockburst --help` starts at once.
_MODULES = {
    "RockburstClassifier": "estimator.classifier",
    "SiteKFold": "estimator.splitter",
    "load_cases": "cases.frames",
    "load_model": "estimator.classifier",
    "read_cases": "cases.frames",
    "rps_scorer": "estimator.scorer",
    "simulated_shifts": "cases.simulated",
}

# MLflow reads these when it is imported, and every entry point imports this package first.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
