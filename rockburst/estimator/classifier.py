"""The platform's models as a scikit-learn classifier."""

from collections.abc import Sequence
from copy import copy
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from rockburst.cases.groups import rocks
from rockburst.cases.rows import Rows
from rockburst.cases.tasks import TaskLike
from rockburst.estimator import recipes
from rockburst.estimator.arguments import as_frame, interpret, told_grades
from rockburst.estimator.splitter import site_numbers
from rockburst.estimator.training import Finished, Training
from rockburst.learning.recipe import DEFAULT_RISK, MemberRecipe, Recipe
from rockburst.model.caution import check_risk
from rockburst.model.fitted import Model
from rockburst.site.frames import answer_frame, frame_entries, learned_from
from rockburst.site.log import Entries
from rockburst.task.definition import Task
from rockburst.task.validation import measure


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
        recipe: The content of a run's `recipe.json`. It replaces the first four arguments.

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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from graded cases.

        Args:
            X: The inputs. They may be missing, and in a data frame they may be categories.
            y: The grades: whole numbers that rise with the grade, the task's names for them, or
                an ordered Categorical.
            groups: Each case's site. By default, a column `site` of `X`, or else its rock.
        """
        check_risk(self.risk)
        validate_data(self, X, y, skip_check_array=True)
        task, frame, grades = interpret(X, y, self.task)
        check_consistent_length(frame, grades, groups)
        recipe = self._recipe(task, frame)
        measured = measure(task.requiring(task.sources(recipe.members[0].features)), frame)
        if measured.uncertain.any():
            raise ValueError("A case to learn from needs one value of each input, and not a range.")
        sites = frame.get("site") if groups is None else groups
        sites = np.asarray(rocks(task, measured.values) if sites is None else sites)
        rows = Rows(measured.values, grades, site_numbers(sites))
        self.task_, self._columns = task, list(frame)
        self._log: Entries | None = None
        self.classes_, first = np.unique(np.asarray(y).ravel(), return_index=True)
        self._grades = grades[first]
        self._fitted: Training | Finished = Training(task, recipe, rows, sites, self.folds)
        return self

    @property
    def model_(self) -> Model:
        """The fitted model, with its plan and range calibrated."""
        if not hasattr(self, "task_"):
            raise AttributeError("model_")
        return self._fitted.model

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`.

        Unlike `answer`, it refuses no value, because tools that explain a model ask about rows
        that no rock could have.
        """
        check_is_fitted(self)
        frame, task = as_frame(X, self._columns), self.task_
        if absent := [
            name for name in task.input_names if name in self._columns and name not in frame
        ]:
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
        """The most likely grade. It is not the one to plan for: see `answer`."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def answer(self, X: Any, risk: float | None = None) -> pd.DataFrame:
        """What `rockburst predict` gives: the grade, `plan_for`, the range, flags and criteria.

        Args:
            X: The inputs. A cell may be missing, a range (`110-140`) or uncertain (`125 ± 15`).
            risk: The chance that `plan_for` may be exceeded, if not this classifier's.
        """
        check_is_fitted(self)
        model = self.model_.at_risk(self.risk if risk is None else risk)
        return answer_frame(model, as_frame(X, self._columns), log=getattr(self, "_log", None))

    def learning_from(self, X: Any, y: Any) -> Self:
        """A copy that answers in the light of one site's own graded stretches. Nothing is refitted.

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
        grades = told_grades(self.task_, labels) if pd.isna(grades).any() else grades.astype(int)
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
        self._fitted = Finished(model)
        return self

    def _recipe(self, task: Task, frame: pd.DataFrame) -> Recipe:
        caution = {"risk": self.risk, "level": self.level}
        if self.recipe:
            return Recipe.from_dict(self.recipe | {"caution": caution})
        given = task.made_of(frame)
        features = tuple(given if self.features is None else self.features)
        if unknown := set(features) - set(given):
            raise ValueError(f"X does not give the features {', '.join(sorted(unknown))}.")
        sampler = recipes.sampler(self.sampler)
        members = tuple(
            MemberRecipe(learner, features, sampler, seed=self.random_state)
            for learner in recipes.learners(self.learner)
        )
        fusion, meta = recipes.fusion(self.fusion)
        return Recipe(members, fusion, caution, meta)


def load_model(uri: str | PathLike[str] = "models:/rockburst@champion") -> RockburstClassifier:
    """A stored model, as a fitted classifier whose classes are the grades' numbers from 0.

    Loading a model runs its code, so load only those whose makers you trust.

    Args:
        uri: An MLflow model URI, or a model's folder.

    >>> model = load_model("models:/rockburst@champion")  # doctest: +SKIP
    """
    from rockburst.store.loading import open_model

    model = open_model(str(uri)).model
    task, card = model.task, model.card
    if "recipe" in card:
        chosen = {"recipe": card["recipe"]}
    else:  # Format 1 kept only the options' names.
        chosen = {name: card["params"][name] for name in ("fusion", "sampler")}
        chosen |= {"learner": card["params"]["learner"].split("+"), "features": card["features"]}
    loaded = RockburstClassifier(task=task, **card["caution"], **chosen)
    loaded.task_, loaded._columns = task, list(task.input_names)
    loaded.classes_ = loaded._grades = np.arange(len(task.grades))
    loaded.feature_names_in_ = np.array(task.input_names, object)
    loaded.n_features_in_ = len(task.inputs)
    return loaded._holding(model)
