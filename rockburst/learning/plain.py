"""Plain forms of the libraries' fitted objects, which any later version of a library can use.

No library promises that its pickles open in its next version. Trees become arrays, a scaler its
means and scales, and a booster the model file of its own library, which is promised.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rockburst.learning.trees import Trees

type PlainForm = tuple[Callable[..., Any], tuple]
"""A function, and the plain data from which it makes an object that answers as the original."""


@dataclass(frozen=True, eq=False)
class Scaler:
    """Stands in for a fitted `StandardScaler`."""

    mean_: np.ndarray
    scale_: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Standardise each column by its training mean and standard deviation."""
        return (X - self.mean_) / self.scale_


@dataclass(frozen=True, eq=False)
class Forest:
    """Stands in for a fitted decision tree, random forest or extra-trees classifier."""

    trees: Trees

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Average the trees' class probabilities, into the shape (rows, classes)."""
        return self.trees.mean(X)


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Stands in for a fitted `GradientBoostingClassifier`."""

    trees: list[Trees]
    """Those of each class. With two classes, only the second has any."""
    weight: float
    """The learning rate times the number of rounds."""
    start: np.ndarray
    """The log-odds before the first round."""

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Turn the trees' log-odds into probabilities of the shape (rows, classes)."""
        from scipy.special import softmax

        log_odds = self.log_odds(X)
        if len(self.trees) == 1:
            log_odds = np.hstack([np.zeros_like(log_odds), log_odds])
        return softmax(log_odds, axis=1)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Add up the boosting rounds: a column for each class, or one for two classes."""
        return self.start + self.weight * np.hstack([each.mean(X) for each in self.trees])


@dataclass(frozen=True, eq=False)
class LightGBMClassifier:
    """Stands in for a fitted `LGBMClassifier`, which cannot be made from a model file."""

    booster: Any

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Give the booster's probabilities in the shape (rows, classes), on one thread."""
        answers = self.booster.predict(X, num_threads=1)
        return np.column_stack([1 - answers, answers]) if answers.ndim == 1 else answers


def plain_form(fitted: Any) -> PlainForm | None:
    """Convert a library's fitted object, or return None if it has no plain form.

    The classes are told by name, so that no library is imported. A subclass may answer in another
    way, and is not converted.
    """
    match type(fitted).__module__.partition(".")[0], type(fitted).__name__:
        case "sklearn", "StandardScaler" if _centres_and_scales(fitted):
            return Scaler, (fitted.mean_, fitted.scale_)
        case "sklearn", "DecisionTreeClassifier" if _has_numeric_trees(fitted):
            return Forest, (Trees.from_estimators([fitted]),)
        case "sklearn", "RandomForestClassifier" | "ExtraTreesClassifier" if _has_numeric_trees(
            fitted
        ):
            return Forest, (Trees.from_estimators(fitted.estimators_),)
        case "sklearn", "GradientBoostingClassifier" if _is_usual_boosting(fitted):
            return _boosted_trees(fitted)
        case "lightgbm", "Booster":
            return read_lightgbm, (fitted.model_to_string(),)
        case "lightgbm", "LGBMClassifier" if _is_fitted(fitted):
            return LightGBMClassifier, (fitted.booster_,)
        case "xgboost", "XGBClassifier" if _is_fitted(fitted) and np.isnan(fitted.missing):
            return read_xgboost, (_model_file(fitted, "model.ubj"), fitted.n_jobs)
        case "catboost", "CatBoostClassifier" if fitted.is_fitted():
            return read_catboost, (_model_file(fitted, "model.cbm"),)
    return None


def read_lightgbm(text: str) -> Any:
    """Make a LightGBM booster from its model file."""
    from lightgbm import Booster

    return Booster(model_str=text)


def read_xgboost(content: bytes, threads: int | None) -> Any:
    """Make an XGBoost classifier from its model file."""
    from xgboost import XGBClassifier

    classifier = XGBClassifier(n_jobs=threads)
    classifier.load_model(bytearray(content))
    return classifier


def read_catboost(content: bytes) -> Any:
    """Make a CatBoost classifier from its model file."""
    from catboost import CatBoostClassifier

    return CatBoostClassifier().load_model(blob=content)


def _is_fitted(estimator: Any) -> bool:
    """Tell whether a scikit-learn estimator has been fitted."""
    return hasattr(estimator, "n_features_in_")


def _centres_and_scales(scaler: Any) -> bool:
    """Tell whether a fitted scaler both subtracts the mean and divides by the deviation."""
    return _is_fitted(scaler) and scaler.with_mean and scaler.with_std


def _has_numeric_trees(estimator: Any) -> bool:
    """Whether it is fitted, with none of the splits on categories of scikit-learn 1.10."""
    return _is_fitted(estimator) and getattr(estimator, "is_categorical_", None) is None


def _is_usual_boosting(boosting: Any) -> bool:
    """Tell whether fitted boosting has numeric splits, and the default loss and start."""
    return _has_numeric_trees(boosting) and boosting.loss == "log_loss" and boosting.init is None


def _boosted_trees(boosting: Any) -> PlainForm:
    """Copy a fitted `GradientBoostingClassifier` into the arguments of `BoostedTrees`."""
    trees = [Trees.from_estimators(own) for own in boosting.estimators_.T]
    weight = boosting.learning_rate * len(boosting.estimators_)
    # The start is the same for every row, so it is what the trees leave unexplained in any one.
    row = np.zeros((1, boosting.n_features_in_))
    from_trees = BoostedTrees(trees, weight, np.zeros(1)).log_odds(row)
    return BoostedTrees, (trees, weight, boosting.decision_function(row) - from_trees)


def _model_file(booster: Any, name: str) -> bytes:
    """Give the bytes that a booster saves under this file name, in its library's format."""
    with TemporaryDirectory() as folder:
        booster.save_model(str(Path(folder, name)))
        return Path(folder, name).read_bytes()
