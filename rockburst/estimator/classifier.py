"""The platform's models as a scikit-learn classifier."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.cases.groups import rocks
from rockburst.cases.rows import Rows
from rockburst.cases.tasks import TaskLike
from rockburst.estimator import recipes
from rockburst.estimator.arguments import as_frame, grade_numbers, interpret
from rockburst.estimator.order import refuse_renumbered_words
from rockburst.estimator.splitter import site_numbers
from rockburst.estimator.stored import stored_arguments
from rockburst.estimator.training import Calibrated, Training
from rockburst.learning.recipe import DEFAULT_RISK, Recipe
from rockburst.model.caution import check_risk
from rockburst.model.fitted import Model
from rockburst.site.frames import answer_frame, frame_entries, learned_from
from rockburst.site.log import Entries
from rockburst.task.definition import Task
from rockburst.task.validation import measure

LEARNER = "learner__"
REPLACED_BY_RECIPE = ("learner", "fusion", "sampler", "features", "random_state", "preprocess")


class RockburstClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of ordered grades. By default it is the champion of `experiment=best`.

    Args:
        learner: A learner's or a pool's name, any scikit-learn classifier, or a list of those.
        fusion: How the learners are combined, such as `greedy` or `stack_lr`.
        sampler: A sampler's name, or any imbalanced-learn sampler.
        features: The names of the inputs and derived features to learn from. By default, all.
        task: What the columns mean: a shipped task's name, a YAML file or its values. By default,
            a data frame with the design task's inputs is of that task, and any other table is
            taken as it is.
        risk: The chance that `plan_for` may be exceeded.
        level: How often the range must hold the truth.
        folds: Into how many folds the sites are split, to fit the fusion and to calibrate.
        random_state: The seed of the learners and the sampler.
        recipe: The content of a run's `recipe.json`. It takes the place of `learner`, `fusion`,
            `sampler`, `features`, `random_state` and `preprocess`.
        preprocess: A step's name such as `pca`, a scikit-learn transformer or outlier detector, or
            a list of those.
        learner_params: Parameters of learners that are given by name, such as `{"C": 3}`, or
            `{"svm__C": 3}` in a pool. `set_params(learner__C=3)` and searches fill it in.

    Examples:
        >>> from rockburst.cases.simulated import simulated_rows
        >>> cases = simulated_rows(200, seed=0)
        >>> X = cases[["sigma_theta", "sigma_c", "sigma_t", "wet"]]
        >>> model = RockburstClassifier().fit(X, cases["grade"], groups=cases["site"])
        >>> stretch = pd.DataFrame({"sigma_theta": [130], "sigma_c": ["140-160"], "wet": [9]})
        >>> model.answer(stretch)["plan_for"].tolist()
        ['strong']
    """

    def __init__(
        self,
        learner: Any = "ordinal",
        fusion: str = "vote_equal",
        sampler: Any = None,
        features: Sequence[str] | None = None,
        task: TaskLike | None = None,
        risk: float = DEFAULT_RISK,
        level: float = 0.9,
        folds: int = 5,
        random_state: int = 0,
        recipe: dict[str, Any] | None = None,
        preprocess: Any = None,
        learner_params: dict[str, Any] | None = None,
    ) -> None:
        self.learner = learner
        self.fusion = fusion
        self.sampler = sampler
        self.features = features
        self.task = task
        self.risk = risk
        self.level = level
        self.folds = folds
        self.random_state = random_state
        self.recipe = recipe
        self.preprocess = preprocess
        self.learner_params = learner_params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters. If `deep`, those that were set on a learner too, as `learner__C`."""
        params = super().get_params(deep)
        if deep and isinstance(self.learner_params, dict):
            params |= {LEARNER + name: value for name, value in self.learner_params.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `learner__C` is a lone learner's `C`, and `learner__svm__C` a pool's."""
        if hasattr(params.get("learner", self.learner), "set_params"):
            return super().set_params(**params)
        of_learners = {name: params.pop(name) for name in list(params) if name.startswith(LEARNER)}
        super().set_params(**params)
        for name, value in of_learners.items():
            self.learner_params = (self.learner_params or {}) | {name.removeprefix(LEARNER): value}
        return self

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Learn from graded cases.

        Args:
            X: The inputs. They may be missing, and in a data frame they may be categories.
            y: The grades: whole numbers that rise with the grade, the task's names for them, or
                an ordered Categorical.
            groups: Each case's site. By default, a column `site` of `X`, or else its rock.
            sample_weight: How much each case counts in the learners' fits. A case of weight 0 is
                left out. The fusion and the calibration count all the others alike.
        """
        check_risk(self.risk)
        validate_data(self, X, y, skip_check_array=True)
        task, frame, grades = interpret(X, y, self.task)
        check_consistent_length(frame, grades, groups)
        weights = _checked_weights(sample_weight, len(grades))
        recipe = self._recipe(task, frame)
        measured = measure(task.requiring(task.sources(recipe.members[0].features)), frame)
        if measured.uncertain.any():
            raise ValueError("A case to learn from needs one value of each input, and not a range.")
        sites = frame.get("site") if groups is None else groups
        sites = np.asarray(rocks(task, measured.values) if sites is None else sites)
        refuse_renumbered_words(task, measured.values, grades, y)
        kept = np.ones(len(grades), bool) if weights is None else weights > 0
        rows, sites = Rows(measured.values, grades, site_numbers(sites), weights)[kept], sites[kept]
        self.task_, self._columns = task, list(frame)
        self._log: Entries | None = None
        self.classes_, first = np.unique(np.asarray(y).ravel(), return_index=True)
        self._grades = grades[first]
        self._fitted: Training | Calibrated = Training(task, recipe, rows, sites, self.folds)
        return self

    @property
    def model_(self) -> Model:
        """The fitted model, with its plan and range calibrated."""
        if not hasattr(self, "task_"):
            raise AttributeError("model_")
        return self._fitted.model

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the probability of each of `classes_`.

        Unlike `answer`, it refuses no value, because tools that explain a model ask about rows
        that no rock could have.
        """
        check_is_fitted(self)
        frame, task = as_frame(X, self._columns), self.task_
        absent = [name for name in task.input_names if name in self._columns and name not in frame]
        if absent:
            if task.name == "table":
                raise ValueError(f"X lacks the columns {', '.join(absent)}.")
            probabilities = self.model_.probabilities(measure(self.model_.reading, frame))
        else:
            inputs = task.encode(frame.reindex(columns=list(task.input_names)))
            if np.isinf(inputs).any():
                raise ValueError("X contains infinity.")
            probabilities = self._fitted.predict_proba(inputs)
        return probabilities[:, self._grades]

    __call__ = predict_proba  # shap.Explainer takes a model that can be called.

    def predict(self, X: Any) -> np.ndarray:
        """Give the most likely grade. It is not the one to plan for: see `answer`."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def answer(self, X: Any, risk: float | None = None) -> pd.DataFrame:
        """Answer as `rockburst predict` does: the grade, `plan_for`, the range, flags and criteria.

        Args:
            X: The inputs. A cell may be missing, a range (`110-140`) or uncertain (`125 ± 15`).
            risk: The chance that `plan_for` may be exceeded, if not this classifier's.
        """
        check_is_fitted(self)
        model = self.model_.at_risk(self.risk if risk is None else risk)
        return answer_frame(model, as_frame(X, self._columns), log=getattr(self, "_log", None))

    def learning_from(self, X: Any, y: Any) -> Self:
        """Make a copy that has learned from one site's own graded stretches. Nothing is refitted.

        Args:
            X: The inputs of the stretches that have been excavated. With their drives and
                chainages, they are read as `--observed` reads a log, and matched to the rows
                that `answer` is given.
            y: The grades that were observed there.
        """
        check_is_fitted(self)
        known = dict(zip(self.classes_.tolist(), self._grades.tolist(), strict=True))
        labels = np.asarray(y).ravel()
        grades = pd.Series(labels).map(known).to_numpy()
        grades = grade_numbers(self.task_, labels) if pd.isna(grades).any() else grades.astype(int)
        frame = as_frame(X, self._columns)
        check_consistent_length(frame, grades)
        log = frame_entries(self.model_, frame, grades)
        learned = copy(self)._holding(learned_from(self.model_, log))
        learned._log = log
        return learned

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _holding(self, model: Model) -> Self:
        """Make this classifier answer with a model that is already fitted, and return it."""
        self._fitted = Calibrated(model)
        return self

    def _recipe(self, task: Task, frame: pd.DataFrame) -> Recipe:
        """Turn this classifier's parameters into the full description of what to fit."""
        caution = {"risk": self.risk, "level": self.level}
        recipe = self._given_recipe(caution) if self.recipe else self._named(task, frame, caution)
        members = recipes.with_params(list(recipe.members), self.learner_params or {})
        return replace(recipe, members=tuple(members))

    def _given_recipe(self, caution: dict[str, float]) -> Recipe:
        """Read the parameter `recipe`, and refuse other parameters that it would override."""
        usual = RockburstClassifier()
        unused = [
            name
            for name in REPLACED_BY_RECIPE
            if repr(getattr(self, name)) != repr(getattr(usual, name))
        ]
        if unused:
            raise ValueError(f"Beside a recipe, these would have no effect: {', '.join(unused)}.")
        return Recipe.from_dict({**(self.recipe or {}), "caution": caution})

    def _named(self, task: Task, frame: pd.DataFrame, caution: dict[str, float]) -> Recipe:
        """Describe what to fit from the parameters `learner`, `fusion`, `sampler` and so on."""
        given = task.made_of(frame)
        features = tuple(given if self.features is None else self.features)
        unknown = set(features) - set(given)
        if unknown:
            raise ValueError(f"X does not give the features {', '.join(sorted(unknown))}.")
        shared: dict[str, Any] = {
            "features": features,
            "preprocess": recipes.steps(self.preprocess),
            "sampler": recipes.sampler(self.sampler),
            "seed": self.random_state,
        }
        members = tuple(replace(member, **shared) for member in recipes.members(self.learner))
        fusion, meta = recipes.fusion(self.fusion)
        return Recipe(members, fusion, caution, meta)


def _checked_weights(sample_weight: Any, rows: int) -> np.ndarray | None:
    """Give the sample weights as an array: one for each row, none negative, not all zero."""
    if sample_weight is None:
        return None
    weights = check_array(
        sample_weight,
        ensure_2d=False,
        dtype=float,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and X has {rows} rows.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so there is nothing to learn from.")
    return weights


def load_model(uri: str | PathLike[str] = "models:/rockburst@champion") -> RockburstClassifier:
    """Load a stored model, as a fitted classifier whose classes are the grades' numbers from 0.

    Its parameters are those of its recipe, so `clone` gives a classifier that fits the same.
    Loading a model runs its code, so load only those whose makers you trust.

    Args:
        uri: An MLflow model URI, or a model's folder.

    Examples:
        >>> model = load_model("models:/rockburst@champion")  # doctest: +SKIP
    """
    from rockburst.store.loading import open_model

    model = open_model(str(uri)).model
    task = model.task
    loaded = RockburstClassifier(task=task, **stored_arguments(model.card))
    loaded.task_, loaded._columns = task, list(task.input_names)
    loaded.classes_ = loaded._grades = np.arange(len(task.grades))
    loaded.feature_names_in_ = np.array(task.input_names, object)
    loaded.n_features_in_ = len(task.inputs)
    return loaded._holding(model)
