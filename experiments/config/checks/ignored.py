"""Parameters that the libraries' learners and samplers accept, and then ignore without a word.

This is the one module of `experiments` that uses other libraries' private names: LightGBM's list of
its parameters, and scikit-learn's check of their values. `test_classes.py` fails if either changes.
"""

import inspect
from collections.abc import Iterable
from typing import Any

from experiments.config.options import Config

# For each class, parameters that count only if another has a certain value.
ONLY_WITH: dict[str, dict[str, tuple[str, Any]]] = {
    "MLPClassifier": {
        "momentum nesterovs_momentum learning_rate power_t": ("solver", "sgd"),
        "beta_1 beta_2 epsilon": ("solver", "adam"),
        "max_fun": ("solver", "lbfgs"),
        "validation_fraction": ("early_stopping", True),
    },
    "KNeighborsClassifier": {"p": ("metric", "minkowski")},
    "LogisticRegression": {"intercept_scaling": ("solver", "liblinear")},
    "QuadraticDiscriminantAnalysis": {"reg_param": ("solver", "svd")},
    "SVC": {"degree": ("kernel", "poly")},
    "LGBMModel": {"drop_rate max_drop skip_drop": ("boosting_type", "dart")},
    "NearMiss": {"n_neighbors_ver3": ("version", 3)},
    "SMOTEENN": {"sampling_strategy": ("smote", None)},
    "SMOTETomek": {"sampling_strategy": ("smote", None)},
}
# And parameters that count only if another does not have a certain value.
NOT_WITH: dict[str, dict[str, tuple[str, Any]]] = {
    "LGBMModel": {"subsample": ("subsample_freq", 0), "subsample_freq": ("subsample", 1)},
    "GradientBoostingClassifier": {"validation_fraction tol": ("n_iter_no_change", None)},
    "SVC": {"gamma coef0": ("kernel", "linear"), "coef0": ("kernel", "rbf")},
}
# Parameters of `SVC` that the calibrated machine of the learner `svm` takes with one value only.
SETTLED_BY_CALIBRATION = {
    "probability": True,
    "decision_function_shape": "ovr",
    "break_ties": False,
}
TWO_GRADES_ONLY = ("scale_pos_weight", "is_unbalance")


def ignored_parameter(estimator: Any, given: Config, grades: int = 2) -> str | None:
    """Say why one of the given parameters would have no effect, if one would not."""
    kinds, name = _kinds(type(estimator)), type(estimator).__name__
    for path, value in given.items():
        if "__" in path:
            step, parameter = path.rsplit("__", 1)
            reason = ignored_parameter(estimator.get_params()[step], {parameter: value}, grades)
            if reason:
                return reason
    if "CalibratedSVC" in kinds:
        for parameter, value in SETTLED_BY_CALIBRATION.items():
            if given.get(parameter, value) != value:
                return f"{name} gives calibrated probabilities, so {parameter} must be {value}"
        # The learner's file gives gamma its default, which must not rule out a linear kernel.
        changed = {key: value for key, value in given.items() if (key, value) != ("gamma", "scale")}
        return ignored_parameter(estimator.machine(), changed, grades)
    for table, needed, word in ((ONLY_WITH, True, "unless"), (NOT_WITH, False, "while")):
        for kind in kinds & table.keys():
            for parameters, (other, value) in table[kind].items():
                for parameter in given.keys() & parameters.split():
                    if (getattr(estimator, other) == value) != needed:
                        return f"{name} ignores {parameter} {word} {other} is {value}"
    for parameter in TWO_GRADES_ONLY:
        if parameter in given and grades > 2 and kinds & {"LGBMModel", "XGBModel"}:
            return f"{name} ignores {parameter} with more than two grades"
    if "LGBMModel" in kinds:
        # Given two names of one parameter, it ignores one, and its class always gives its own.
        own = inspect.signature(type(estimator)).parameters.keys()
        for names in _lightgbm_synonyms():
            used = [each for each in names if each in own or each in given]
            used.sort(key=lambda each: each in own)
            if len(used) > 1:
                return f"{' and '.join(used)} are one parameter of {name}. Give only {used[-1]}"
    return None


def validate_parameters(estimator: Any) -> None:
    """Make the check with which scikit-learn and imbalanced-learn begin a fit, without the fit."""
    if hasattr(estimator, "_parameter_constraints") and hasattr(estimator, "_validate_params"):
        estimator._validate_params()


def native_parameters(kind: Any) -> set[str] | None:
    """List the `**kwargs` that XGBoost or LightGBM uses, or give None for any other class."""
    kinds = _kinds(kind) if isinstance(kind, type) else set()
    if "XGBModel" in kinds:
        from xgboost import XGBClassifier

        return set(XGBClassifier().get_params())
    return set().union(*_lightgbm_synonyms()) if "LGBMModel" in kinds else None


def _lightgbm_synonyms() -> Iterable[list[str]]:
    """List, for each of LightGBM's parameters, all the names by which it can be given."""
    from lightgbm.basic import _ConfigAliases

    return _ConfigAliases._get_all_param_aliases().values()


def _kinds(kind: type) -> set[str]:
    """Give the names of a class and of all the classes that it inherits from."""
    return {base.__name__ for base in kind.__mro__}
