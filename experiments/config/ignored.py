"""Parameters that the libraries' learners accept, and then ignore without a word."""

from collections.abc import Callable
from typing import Any

from experiments.config.options import Config

Condition = Callable[[Config], object]
# A class, its parameters that depend on another, what they need, and the test of that.
NEEDS: tuple[tuple[str, str, str, Condition], ...] = (
    (
        "LGBMModel",
        "subsample",
        "subsample_freq is 1 or more",
        lambda p: p["subsample_freq"] > 0 or p["subsample"] == 1,
    ),
    (
        "LGBMModel",
        "subsample_freq",
        "subsample is below 1",
        lambda p: p["subsample"] < 1 or not p["subsample_freq"],
    ),
    (
        "LGBMModel",
        "drop_rate max_drop skip_drop",
        "boosting_type is dart",
        lambda p: p["boosting_type"] == "dart",
    ),
    (
        "MLPClassifier",
        "momentum nesterovs_momentum learning_rate power_t",
        "solver is sgd",
        lambda p: p["solver"] == "sgd",
    ),
    ("MLPClassifier", "beta_1 beta_2 epsilon", "solver is adam", lambda p: p["solver"] == "adam"),
    ("MLPClassifier", "max_fun", "solver is lbfgs", lambda p: p["solver"] == "lbfgs"),
    ("MLPClassifier", "validation_fraction", "early_stopping is on", lambda p: p["early_stopping"]),
    (
        "GradientBoostingClassifier",
        "validation_fraction tol",
        "n_iter_no_change is set",
        lambda p: p["n_iter_no_change"],
    ),
    ("KNeighborsClassifier", "p", "metric is minkowski", lambda p: p["metric"] == "minkowski"),
    (
        "LogisticRegression",
        "intercept_scaling",
        "solver is liblinear",
        lambda p: p["solver"] == "liblinear",
    ),
    ("QuadraticDiscriminantAnalysis", "reg_param", "solver is svd", lambda p: p["solver"] == "svd"),
    ("LinearDiscriminantAnalysis", "n_components", "it is used to transform", lambda p: False),
    ("BaseEstimator", "warm_start", "it is fitted twice", lambda p: not p.get("warm_start")),
)
TWO_GRADES_ONLY = ("scale_pos_weight", "is_unbalance")


def ignored_parameter(estimator: Any, given: Config, grades: int) -> str | None:
    """Why one of the given parameters would have no effect, if one would not."""
    kinds, name = _kinds(type(estimator)), type(estimator).__name__
    for kind, parameters, needed, holds in NEEDS:
        for parameter in given.keys() & parameters.split():
            if kind in kinds and not holds(estimator.get_params()):
                return f"{name} ignores {parameter} unless {needed}"
    if kinds & {"LGBMModel", "XGBModel"} and grades > 2:
        for parameter in given.keys() & TWO_GRADES_ONLY:
            return f"{name} ignores {parameter} with more than two grades"
    return None


def native_parameters(kind: type) -> set[str] | None:
    """What XGBoost and LightGBM use of their `**kwargs`, or None for any other class.

    LightGBM has several names for most parameters, and ignores all but one if it gets two. So
    only the name in its scikit-learn class is taken, where there is one.
    """
    kinds = _kinds(kind) if isinstance(kind, type) else set()
    if "XGBModel" in kinds:
        from xgboost import XGBClassifier

        return set(XGBClassifier().get_params())
    if "LGBMModel" in kinds:
        from lightgbm import LGBMClassifier
        from lightgbm.basic import _ConfigAliases

        own = set(LGBMClassifier().get_params())
        synonyms = _ConfigAliases._get_all_param_aliases().values()
        return own.union(*(names for names in synonyms if own.isdisjoint(names)))
    return None


def _kinds(kind: type) -> set[str]:
    return {base.__name__ for base in kind.__mro__}
