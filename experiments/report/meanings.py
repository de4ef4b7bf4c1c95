"""The names in a sweep, put into words: its learners, samplers, fusions and features.

The words come from the classes in a run's stored recipe, and not from the name that the user gave
it. So they are also true of a user's own file that replaces a shipped one.
"""

import re
from collections.abc import Iterable
from typing import Any

from rockburst.learning.recipe import Component, Learner, Recipe, Tuning
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task

CLASSES = {
    # Learners.
    "CalibratedSVC": "a support vector machine with calibrated probabilities",
    "CatBoostClassifier": "gradient-boosted trees from CatBoost",
    "CumulativeLink": "an ordinal regression, which knows that the grades are in order",
    "DecisionTreeClassifier": "a decision tree",
    "ExtraTreesClassifier": "a forest of extremely randomised trees",
    "GaussianNB": "Gaussian naive Bayes",
    "GradientBoostingClassifier": "gradient-boosted trees",
    "KNeighborsClassifier": "a vote of the nearest training cases",
    "LGBMClassifier": "gradient-boosted trees from LightGBM",
    "LinearDiscriminantAnalysis": "linear discriminant analysis",
    "LogisticRegression": "logistic regression",
    "MLPClassifier": "a small neural network",
    "MonotoneBoosting": "gradient-boosted trees in which more load never lowers the grade",
    "MonotoneForest": "a random forest in which more load never lowers the grade",
    "QuadraticDiscriminantAnalysis": "quadratic discriminant analysis",
    "RandomForestClassifier": "a random forest",
    "RbfGaussianProcess": "a Gaussian process",
    "SVC": "a support vector machine",
    "XGBClassifier": "gradient-boosted trees from XGBoost",
    # Samplers.
    "ADASYN": "synthetic cases of the rarer grades, most of them where the grades mix",
    "BorderlineSMOTE": "synthetic cases of the rarer grades, near the borders between grades",
    "KMeansSMOTE": "synthetic cases of the rarer grades, within clusters of like cases",
    "RandomOverSampler": "copies of cases of the rarer grades",
    "RandomUnderSampler": "dropping cases of the commoner grades at random",
    "SMOTE": "synthetic cases of the rarer grades, each between two real ones",
    "SMOTEENN": "synthetic cases of the rarer grades, less the cases unlike their neighbours",
    "SMOTETomek": "synthetic cases of the rarer grades, less close pairs of unlike grade",
    # Steps before a learner.
    "IsolationForest": "removal of outliers by an isolation forest",
    "LocalOutlierFactor": "removal of outliers by their local outlier factor",
    "Log": "the logarithm of each positive feature",
    "PCA": "principal component analysis",
    "SelectKBest": "selection of the best features",
    "StandardScaler": "standardisation",
    # Searches.
    "NSGAIISampler": "a genetic search",
    "RandomSampler": "a random search",
    "TPESampler": "a Bayesian search with a tree-structured Parzen estimator",
}
"""By the last part of its import path, what a class is."""
CITATIONS = {
    "CalibratedSVC": "Cortes and Vapnik 1995",
    "CatBoostClassifier": "Prokhorenkova et al. 2018",
    "CumulativeLink": "McCullagh 1980",
    "LGBMClassifier": "Ke et al. 2017",
    "LocalOutlierFactor": "Breunig et al. 2000",
    "RandomForestClassifier": "Breiman 2001",
    "SMOTE": "Chawla et al. 2002",
    "SVC": "Cortes and Vapnik 1995",
    "XGBClassifier": "Chen and Guestrin 2016",
}
COMPUTING_PARAMETERS = {
    *("allow_writing_files", "deterministic", "force_col_wise", "logging_level"),
    *("n_jobs", "thread_count", "verbose", "verbosity"),
}
"""These say how a library runs, and not what it learns, so the methods leave them out."""
LIMITS = {
    "reversal": "A reversal is a fall in a model's expected grade when the load rises or the rock "
    "gets weaker, which makes no physical sense.",
    "plan_reversal": "A plan_reversal is a fall in the plan when the load rises or the rock gets "
    "weaker, measured as the fall in the chance of reaching that grade.",
    "plan_covers": "plan_covers is the share of the cases whose plan was at least the true grade.",
    "plan_skill": "plan_skill is 1 for a perfect plan, and 0 for one that never or always warns.",
    "plan_excess": "plan_excess is 0 for a plan that is never too high, and 1 for one that is "
    "always the worst grade.",
}
"""The metrics on which promotion sets limits by default."""


def explain_limits(reasons: Iterable[str]) -> list[str]:
    """Give a sentence on each of promotion's metrics that these reasons name."""
    words = set(re.findall(r"\w+", " ".join(reasons)))
    return [sentence for metric, sentence in LIMITS.items() if metric in words]


def in_words(component: Component) -> str:
    """Say what a learner, sampler or step does. A pipeline or a wrapper is told by its parts.

    >>> steps = [{"_target_": "sklearn.decomposition.PCA"}, {"_target_": "sklearn.svm.SVC"}]
    >>> in_words(Component("sklearn.pipeline.make_pipeline", {"_args_": steps}))
    'principal component analysis, then a support vector machine'
    """
    own, *parts = component.targets
    if _last_name(own) in CLASSES or not parts:
        return CLASSES.get(_last_name(own), own)
    # A library's wrapper, such as a pipeline inside another, adds nothing to its parts' meaning.
    wrappers = ("sklearn.pipeline.", "imblearn.pipeline.")
    words = [CLASSES.get(_last_name(part), part) for part in parts if not part.startswith(wrappers)]
    if own.startswith(wrappers):
        return ", then ".join(words)
    if _last_name(own).startswith("Function"):
        return f"the function {' and '.join(words)}"
    return f"{_last_name(own)} around {' and '.join(words)}"


def as_code(component: Component) -> str:
    """Write a component as the Python call that builds it, with all its parameters.

    >>> as_code(Component("sklearn.svm.SVC", {"C": 2.0, "kernel": "poly", "verbose": False}))
    "SVC(C=2.0, kernel='poly')"
    """
    return _code({"_target_": component.target, **component.params})


def citations(component: Component) -> list[str]:
    """List the works to cite for a component and its parts."""
    names = dict.fromkeys(map(_last_name, component.targets))
    works = [CITATIONS[name] for name in names if name in CITATIONS]
    if component.target.startswith("imblearn."):
        works.append("Lemaitre et al. 2017")
    if component.target.startswith("optuna."):
        works.append("Akiba et al. 2019")
    return works


def learner_in_words(learner: Learner, task: Task) -> str:
    """Say what a learner is. A rule of thumb is given with its cuts."""
    rules = {criterion.name: criterion for criterion in task.criteria}
    if _last_name(learner.target) == "Rule" and learner.params.get("criterion") in rules:
        return rule_in_words(rules[learner.params["criterion"]], task)
    return in_words(learner)


def rule_in_words(criterion: Criterion, task: Task) -> str:
    """Say how an empirical criterion grades a case."""
    quantity = task[criterion.feature]
    name = f"the {quantity.title} ({quantity.label})" if quantity.title else quantity.label
    cuts = ", ".join(f"{cut:g}" for cut in criterion.cuts)
    return f"a rule of thumb that grades by {name} alone, with cuts between the grades at {cuts}"


def fusion_in_words(recipe: Recipe) -> str:
    """Say how the members of a pool give one answer."""
    params = recipe.fusion.params
    if recipe.meta:
        return (
            f"a stack, in which a further model ({in_words(recipe.meta)}) learns the grade from "
            "the members' held-out probabilities"
        )
    match _last_name(recipe.fusion.target):
        case "Best":
            return "the one member with the lowest RPS on inner folds, used alone"
        case "Equal":
            return "the plain mean of the members' probabilities"
        case "Majority":
            return "a majority vote of the members' most likely grades"
        case "Vote":
            score = f"{params['score']} on inner folds"
            if params.get("by_fold"):
                score = f"mean {params['score']} over the inner folds"
            return f"a mean of the members' probabilities, each weighted by its {score}"
        case "Greedy":
            return (
                "a weighted mean of the members' probabilities, built by adding again and again "
                "the member that most lowers the RPS on inner folds"
            )
    return in_words(recipe.fusion)


def search_in_words(tuning: Tuning) -> str:
    """Say which search chooses a learner's parameters, and with what budget."""
    search = CLASSES.get(_last_name(tuning.search.target), f"the search {tuning.search.target}")
    words = f"{search}, with a budget of {tuning.trials:,} evaluations"
    return f"{words} and successive halving" if tuning.halving else words


def _last_name(target: str) -> str:
    """Give a class's or function's own name, without the modules in its dotted path."""
    return target.rpartition(".")[2]


def _code(value: Any) -> str:
    """Write one of a recipe's plain values as Python, and a mapping with `_target_` as a call."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_code, value))}]"
    if not isinstance(value, dict):
        return repr(value)
    if "_target_" not in value:
        return "{" + ", ".join(f"{name!r}: {_code(each)}" for name, each in value.items()) + "}"
    name = value["_target_"]
    if _last_name(name) in CLASSES or name.startswith(
        ("sklearn.", "imblearn.", "optuna.", "rockburst.")
    ):
        name = _last_name(name)
    arguments = [_code(each) for each in value.get("_args_", ())]
    arguments += [
        f"{parameter}={_code(each)}"
        for parameter, each in value.items()
        if not parameter.startswith("_") and parameter not in COMPUTING_PARAMETERS
    ]
    if value.get("_partial_"):
        return f"partial({', '.join([name, *arguments])})" if arguments else name
    return f"{name}({', '.join(arguments)})"
