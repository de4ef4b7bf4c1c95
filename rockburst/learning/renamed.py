"""The classes that stored recipes and users' own YAML files name by an earlier import path."""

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
