"""The classes and parameters that stored recipes and users' own YAML files know by an old name."""

import inspect
from typing import Any

RENAMED = {
    "rockburst.members.cumulative.CumulativeLink": "rockburst.learning.cumulative.CumulativeLink",
    "rockburst.members.forest.ExtraTrees": "sklearn.ensemble.ExtraTreesClassifier",
    "rockburst.members.forest.RandomForest": "sklearn.ensemble.RandomForestClassifier",
    "rockburst.members.kernels.CalibratedSVC": "rockburst.learning.kernels.CalibratedSVC",
    "rockburst.members.kernels.RbfGaussianProcess": "rockburst.learning.kernels.RbfGaussianProcess",
    "rockburst.members.lgbm.LightGBM": "lightgbm.LGBMClassifier",
    "rockburst.members.monotone.MonotoneBoosting": "rockburst.learning.monotone.MonotoneBoosting",
    "rockburst.members.monotone.MonotoneForest": "rockburst.learning.monotone.MonotoneForest",
    "rockburst.members.rule.Rule": "rockburst.learning.rule.Rule",
    "rockburst.members.xgb.XGBoost": "xgboost.XGBClassifier",
}
"""When a class that a shipped YAML file names is moved, add its old path here."""


def with_current_names(value: Any) -> Any:
    """Replace each old import path in a string, or anywhere in nested lists and mappings."""
    if isinstance(value, str):
        return RENAMED.get(value, value)
    if isinstance(value, list):
        return [with_current_names(each) for each in value]
    if isinstance(value, dict):
        return {name: with_current_names(each) for name, each in value.items()}
    return value


def with_current_parameters(target: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """Give a class its arguments under the names that the installed library uses.

    scikit-learn 1.10 deprecates a logistic regression's `C` for `alpha`, which is its inverse.
    Recipes keep `C`, so that one recipe serves every version.
    """
    is_logistic = "LogisticRegression" in [base.__name__ for base in getattr(target, "__mro__", ())]
    if not is_logistic or "C" not in arguments or "alpha" in arguments:
        return arguments
    if "alpha" not in inspect.signature(target).parameters:
        return arguments
    if not isinstance(arguments["C"], int | float) or arguments["C"] <= 0:
        return arguments  # scikit-learn will say what is wrong with it.
    others = {name: value for name, value in arguments.items() if name != "C"}
    return others | {"alpha": 1 / arguments["C"]}
